"""How `/openapi.json` describes `/predict`, for one model's fields and labels."""

from typing import Any

from causalnlp.inference.classifier import Classifier
from causalnlp.inference.row_questions import WARNINGS
from causalnlp.serving.request_limits import Limits

Schema = dict[str, Any]

_TEXT = {"type": "string"}
_OFFSET = {"type": ["integer", "null"], "description": "In Unicode code points, from 0."}
_ROW_NUMBER = {"type": "integer", "description": "The row's place in the request, from 1."}


def describe_predict(model: Classifier, limits: Limits) -> Schema:
    """Return the operation's request body and responses."""
    required = model.required_fields
    given = dict.fromkeys(model.task.fields, _TEXT)
    row = _object(given | _mention(model, {"anyOf": [_TEXT, _list(_TEXT)]}), required)
    rows = _list({"anyOf": [row, _TEXT]} if len(required) == 1 else row)
    rows["maxItems"] = limits.max_rows
    example = dict.fromkeys(required, "The soup was cold, but the staff were kind.")
    if model.task.mention and model.task.mention[0] in example:
        example[model.task.mention[0]] = "soup"
    refusals = {
        "400": "The body is not JSON.",
        "401": "The server has an API key, and the request does not.",
        "403": "The host name is unknown to the server, or another site's page sent the request.",
        "408": f"The body took more than {limits.seconds_to_send:g} seconds to arrive.",
        "413": f"More than {limits.max_bytes} bytes, or {limits.max_rows} rows or aspects.",
        "422": "A row is bad. `row` is its number.",
        "500": "The model failed on this request.",
        "503": f"{limits.max_queue} requests are waiting already. Try again.",
    }
    refusal = _json(_object({"detail": _TEXT, "row": _ROW_NUMBER}, ["detail"]))
    code = _TEXT | {"enum": list(WARNINGS)}
    warning = _object({"row": _ROW_NUMBER, "code": code, "detail": _TEXT})
    results = _json(_object({"results": _list(_result(model)), "warnings": _list(warning)}))
    body = {"anyOf": [row, rows, _object({"rows": rows})]}
    return {
        "requestBody": {"required": True, "content": _json(body, example=example)},
        "responses": {
            "200": {"description": "The results, in the rows' order.", "content": results},
            **{code: {"description": why, "content": refusal} for code, why in refusals.items()},
        },
    }


def _mention(model: Classifier, aspect: Schema) -> Schema:
    """Return the properties of the aspect and its place, if the task has aspects."""
    mention = model.task.mention
    return {mention[0]: aspect, "start": _OFFSET, "end": _OFFSET} if mention else {}


def _result(model: Classifier) -> Schema:
    fields = {"row": _ROW_NUMBER} | _mention(model, {"type": ["string", "null"]})
    probabilities = _object({label: {"type": "number"} for label in model.labels})
    prediction = _TEXT | {"examples": list(model.labels)}
    prediction = _list(prediction) if model.task.multi_label else prediction
    answer = {"prediction": prediction, "probabilities": probabilities}
    if model.statement_flags is None:
        return _object(fields | answer)
    statement = {"row": _ROW_NUMBER, "statement": _TEXT, "start": _OFFSET, "end": _OFFSET}
    flags = {flag: {"type": "boolean"} for flag in model.statement_flags}
    return {"anyOf": [_object(fields | answer), _object(statement | flags | answer)]}


def _object(fields: Schema, required: list[str] | None = None) -> Schema:
    return {"type": "object", "properties": fields, "required": required or list(fields)}


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _json(schema: Schema, **more: Any) -> Schema:
    return {"application/json": {"schema": schema, **more}}
