"""The web application: its routes, and the status of each kind of refusal."""

import json
import secrets
import time
from collections.abc import Collection
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from causalnlp.inference.answerer import Answerer, RefusedRow, TooManyAspects
from causalnlp.inference.classifier import Classifier
from causalnlp.serving.batching import Batcher, ModelFailed, QueueFull
from causalnlp.serving.bodies import read_rows
from causalnlp.serving.limits import Limits
from causalnlp.serving.metrics import Metrics
from causalnlp.serving.openapi import describe_predict
from causalnlp.serving.origins import OriginCheck
from causalnlp.serving.page import page

Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def create_app(
    model: Classifier, name: str, limits: Limits, api_key: str | None, hosts: Collection[str] = ()
) -> FastAPI:
    """Return the application that serves a model.

    Args:
        model: The model.
        name: What the page and `/health` call it.
        limits: How much to take.
        api_key: What `/predict` and `/metrics` ask for as a bearer token, or None for nothing.
        hosts: The server's public names, and those of sites whose pages may call it.
    """
    metrics = Metrics(model.labels)
    answerer = Answerer(model, limits.max_rows)
    batcher = Batcher(answerer, limits.max_queue, metrics.batch_rows.observe)
    metrics.queue.set_function(lambda: len(batcher.waiting))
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

    async def respond(request: Request) -> Response:
        try:
            reply = await batcher.predict(await read_rows(request, model.task, limits))
        except HTTPException as error:
            return _json(error.status_code, {"detail": error.detail}, error.headers)
        except RefusedRow as error:
            return _json(422, {"detail": str(error), "row": error.number})
        except TooManyAspects as error:
            return _json(413, {"detail": str(error)})
        except QueueFull:
            return _json(503, {"detail": "the queue is full. Try again."}, {"Retry-After": "1"})
        except ModelFailed as error:
            return _json(500, {"detail": str(error)})
        for result in reply.results:
            metrics.predictions.labels(result["prediction"]).inc()
        for warning in reply.warnings:
            metrics.warnings.labels(warning["code"]).inc()
        return _json(200, reply._asdict())

    @app.post("/predict", dependencies=guards, openapi_extra=describe_predict(model, limits))
    async def predict(request: Request) -> Response:
        """Predict for one row, a list of rows, or `{"rows": [...]}`."""
        start = time.perf_counter()
        response = await respond(request)
        metrics.requests.labels(response.status_code).inc()
        if response.status_code == 200:
            metrics.seconds.observe(time.perf_counter() - start)
        return response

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
        return page(model, name, needs_key=bool(api_key))

    return app


def _json(status: int, content: dict[str, Any], headers: Any = None) -> Response:
    """Return JSON in ASCII, since a refusal may quote a key that is not valid Unicode."""
    return Response(json.dumps(content), status, headers, "application/json")
