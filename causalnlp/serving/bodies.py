"""From a request's body to its rows."""

import asyncio
import json
from typing import Any

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from causalnlp.data.tasks import Task
from causalnlp.serving.limits import Limits


async def read_rows(request: Request, task: Task, limits: Limits) -> list[Any]:
    """Return the rows of one row, of a list or of `{"rows": [...]}`, whatever the content type."""
    try:
        body = json.loads(await _read_body(request, limits))
    except json.JSONDecodeError as error:
        raise HTTPException(400, f"the body is not JSON: {error}.") from None
    except (ValueError, RecursionError):
        raise HTTPException(400, "the body cannot be read as JSON in UTF-8.") from None
    if isinstance(body, dict) and "rows" in body and task.document not in body:
        body = body["rows"]
        if not isinstance(body, list):
            raise HTTPException(422, "'rows' must be a list.")
    rows = body if isinstance(body, list) else [body]
    if len(rows) > limits.max_rows:
        raise HTTPException(413, f"a request may have at most {limits.max_rows} rows.")
    return rows


async def _read_body(request: Request, limits: Limits) -> bytearray:
    body = bytearray()
    try:
        async with asyncio.timeout(limits.seconds_to_send):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.max_bytes:
                    raise HTTPException(413, f"a body may have at most {limits.max_bytes} bytes.")
    except (TimeoutError, ClientDisconnect):
        problem = f"the body did not arrive within {limits.seconds_to_send:g} seconds."
        raise HTTPException(408, problem, {"Connection": "close"}) from None
    return body
