"""JSON Lines, and JSON as a list of rows or in the layout of ARTS."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from pydantic import ConfigDict

from causalnlp.data import input_limits
from causalnlp.data.readers.json_rows import NO_OBJECT, inner_rows, unwrapped
from causalnlp.data.readers.reader import Request, Row, TextReader
from causalnlp.errors import UserError


class JsonLinesReader(TextReader):
    """One JSON object on each line."""

    class Options(TextReader.Options):
        model_config = ConfigDict(coerce_numbers_to_str=True)

        rows: str | None = None
        """The keys that lead to the rows, as in `feed.entry`. If left out, they are looked for."""

    suffixes: ClassVar[tuple[str, ...]] = (".jsonl", ".ndjson")
    streams = True

    def read(self, path: Path, request: Request) -> Iterator[Row]:
        return inner_rows(path, self._outer_rows(path, request), request, self.options.rows)

    def _outer_rows(self, path: Path, request: Request) -> Iterator[Row]:
        for number, line in enumerate(self.lines(path), 1):
            if line.strip():
                try:
                    yield _row(f"line {number}", _parse(line))
                except ValueError as error:
                    yield Row(f"line {number}", {"line": line.strip()}, _problem(error))


class JsonReader(JsonLinesReader):
    """A list of objects, objects by row id as in ARTS, or JSON Lines as `datasets` names them."""

    suffixes = (".json",)
    streams = False

    def _outer_rows(self, path: Path, request: Request) -> Iterator[Row]:
        text = "".join(self.lines(path))
        try:
            content = _parse(text) if text.strip() else []
        except json.JSONDecodeError as error:
            if error.msg != "Extra data" or "\n" in text[: error.pos].strip():
                raise UserError(f"{path}, line {error.lineno}: {_problem(error)}") from None
            yield from super()._outer_rows(path, request)
            return
        except ValueError as error:
            raise UserError(f"{path}: {_problem(error)}") from None
        if isinstance(content, dict):
            content = unwrapped(path, content, request, self.options.rows)
        if isinstance(content, list):
            for number, values in enumerate(content, 1):
                yield _row(f"row {number}", values)
        elif isinstance(content, dict):
            grouped = any(split_id(key)[1] != "original" for key in content)
            for key, values in content.items():
                row = _row(f"row '{key}'", values)
                own = {"id": key}
                if grouped:
                    own["group"], own["variant"] = split_id(key)
                yield row._replace(values={**row.values, **own})
        else:
            raise UserError(f"{path}: expected a JSON list of rows, or an object of rows by id.")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, value in pairs:
        if key in content:
            raise ValueError(f"the key '{key}' stands twice in one object")
        content[key] = value
    return content


def _parse(text: str) -> Any:
    try:
        content = json.loads(text, object_pairs_hook=_object)
    except RecursionError:
        raise ValueError(f"it {input_limits.TOO_DEEP}") from None
    if input_limits.is_too_deep(content):
        raise ValueError(f"it {input_limits.TOO_DEEP}")
    return content


def _problem(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg})."
    return f"the JSON is not read: {str(error).partition(';')[0]}."


def _row(where: str, values: Any) -> Row:
    if not isinstance(values, dict):
        return Row(where, {}, NO_OBJECT)
    return Row(where, values)


# ARTS (Xing et al. 2020) writes a row's group and variant into its id.
# The test set calls AddDiff 3, and the authors' prediction files call it 4.
_VARIANTS = {"1": "revtgt", "2": "revnon", "3": "adddiff", "4": "adddiff"}


def split_id(row_id: str) -> tuple[str, str]:
    """Return the group and the variant that a row's id names."""
    group, marker, number = row_id.rpartition("_adv")
    if marker and number in _VARIANTS:
        return group, _VARIANTS[number]
    return row_id, "original"
