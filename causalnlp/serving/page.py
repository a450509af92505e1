"""The page at `/`, where one tries the model. It loads nothing from elsewhere."""

import secrets

from fastapi.responses import HTMLResponse

from causalnlp.inference.classifier import Classifier
from causalnlp.output.html import templates_of
from causalnlp.serving.openapi import required_fields

_TEMPLATES = templates_of("causalnlp.serving")


def page(model: Classifier, name: str, *, needs_key: bool) -> HTMLResponse:
    """Return the page, with a policy that lets no script run but its own."""
    nonce, task = secrets.token_urlsafe(), model.task
    aspect = task.mention[0] if task.mention else None
    html = _TEMPLATES.get_template("page.html").render(
        name=name,
        task=task,
        aspect=aspect,
        needs_aspect=aspect in required_fields(model),
        categories=model.categories,
        needs_key=needs_key,
        nonce=nonce,
        about={"labels": model.labels, "aspect": aspect, "document": task.document},
    )
    own = f"'nonce-{nonce}'"
    policy = f"default-src 'none'; script-src {own}; style-src {own}; connect-src 'self'"
    return HTMLResponse(html, headers={"Content-Security-Policy": f"{policy}; img-src data:"})
