"""The web application: its routes, and the page at `/` where one tries the model."""

import asyncio
import json
import secrets
import time
from collections.abc import Awaitable, Collection
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from causalnlp.inference.classifier import Classifier
from causalnlp.output.html import templates_of
from causalnlp.serving.openapi import describe_predict
from causalnlp.serving.origin_check import OriginCheck
from causalnlp.serving.prometheus import Metrics
from causalnlp.serving.request_limits import Limits
from causalnlp.serving.request_queue import Body, RequestQueue
from causalnlp.serving.request_rows import RefusedRow, read_rows

Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
_TEMPLATES = templates_of("causalnlp.serving")


def create_app(
    model: Classifier, name: str, limits: Limits, api_key: str | None, hosts: Collection[str] = ()
) -> FastAPI:
    """Return the application that serves a model.

    Args:
        model: The model.
        name: What the page and `/health` call it.
        limits: How large and how many the requests may be.
        api_key: The bearer token that `/predict` and `/metrics` require, if any.
        hosts: The server's public names, and those of sites whose pages may call it.
    """
    metrics = Metrics(model.labels)
    queue = RequestQueue(model, limits, metrics.batch_rows.observe)
    metrics.queue.set_function(lambda: len(queue.waiting))
    app = FastAPIOffline(  # which serves the scripts of /docs itself
        title="causalnlp",
        description=model.task.description,
        version=version("causalnlp-debias"),
        redoc_url=None,
    )
    app.add_middleware(OriginCheck, hosts=hosts, any_host=bool(api_key))

    async def check_key(request: Request, given: Credentials) -> None:
        assert api_key
        if not (given and secrets.compare_digest(given.credentials.encode(), api_key.encode())):
            if request.method == "POST":
                metrics.requests.labels(401).inc()
            problem = "send the API key in the header 'Authorization: Bearer KEY'."
            raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})

    guards = [Depends(check_key)] if api_key else []

    @app.post("/predict", dependencies=guards, openapi_extra=describe_predict(model, limits))
    async def predict(request: Request, statements: bool = False) -> Response:
        """Predict for one row, a list of rows, or `{"rows": [...]}`.

        With `statements`, each statement of a text gets a result, in place of each aspect.
        """
        start = time.perf_counter()
        try:
            rows = await read_rows(request, model.task, limits)
            body = await _unless_gone(request, queue.predict(rows, statements=statements))
        except HTTPException as error:
            metrics.requests.labels(error.status_code).inc()
            row = {"row": error.number} if isinstance(error, RefusedRow) else {}
            return _json(error.status_code, {"detail": error.detail, **row}, error.headers)
        for result in body["results"]:
            said = result["prediction"]
            for label in said if model.task.multi_label else [said]:
                metrics.predictions.labels(label).inc()
        for warning in body["warnings"]:
            metrics.warnings.labels(warning["code"]).inc()
        metrics.requests.labels(200).inc()
        metrics.seconds.observe(time.perf_counter() - start)
        return _json(200, body)

    @app.get("/health")
    async def health() -> dict[str, Any]:
        """Say that the model is loaded, what it takes and what it gives."""
        return {"status": "ok", "model": name, "fields": model.task.fields, "labels": model.labels}

    @app.get("/metrics", dependencies=guards, response_class=Response)
    async def prometheus() -> Response:
        """Give counts and times, in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def try_it() -> Response:
        return _page(model, name, needs_key=bool(api_key))

    return app


async def _unless_gone(request: Request, answering: Awaitable[Body]) -> Body:
    """Return the answer, or cancel the work if the client hangs up first."""
    work, gone = asyncio.ensure_future(answering), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise HTTPException(499, "the client has gone.")  # nginx's code for that
        return work.result()
    finally:
        work.cancel()
        gone.cancel()


def _json(status: int, content: dict[str, Any], headers: Any = None) -> Response:
    """Return JSON in ASCII, since a refusal may quote a key that is not valid Unicode."""
    return Response(json.dumps(content), status, headers, "application/json")


def _page(model: Classifier, name: str, *, needs_key: bool) -> HTMLResponse:
    """Return the page, with a policy that lets no script run but its own."""
    nonce, task = secrets.token_urlsafe(), model.task
    aspect = task.mention[0] if task.mention else None
    html = _TEMPLATES.get_template("page.html").render(
        name=name,
        task=task,
        aspect=aspect,
        needs_aspect=aspect in model.required_fields,
        categories=model.categories,
        needs_key=needs_key,
        nonce=nonce,
        about={"labels": model.labels, "aspect": aspect, "document": task.document},
        example={field: f"The {field}" for field in model.required_fields or [task.document]},
    )
    own = f"'nonce-{nonce}'"
    policy = f"default-src 'none'; script-src {own}; style-src {own}; connect-src 'self'"
    return HTMLResponse(html, headers={"Content-Security-Policy": f"{policy}; img-src data:"})
