"""Finding the rows in JSON that wraps them, as the answers of web APIs do."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from causalnlp.data.readers.look_ahead import peek
from causalnlp.data.readers.nested_columns import flattened, is_wrapped_value
from causalnlp.data.readers.reader import Request, Row, column_key
from causalnlp.data.readers.text_columns import TEXT_KEYS, cells_by_column, text_columns
from causalnlp.data.reading_notes import warn
from causalnlp.errors import UserError, did_you_mean

Keys = tuple[str, ...]
"""The keys that lead to a value, from the outside in."""

AS_IT_IS = "."
"""The value of `data.rows` with which nothing is unwrapped."""
NO_OBJECT = "a row must be a JSON object of columns and values."

_ROWS_SEEN = 100
_OWN_LIST = re.compile(r"(?i).*reviews?(_?list)?")
_ANY_LIST = re.compile(
    r"(?i)comments|feedback|messages|tweets|responses|data|items|results|records|rows|entry"
    r"|entries|nodes|edges"
)


def unwrapped(path: Path, content: dict[str, Any], request: Request, chosen: str | None) -> Any:
    """Return a list of rows or an object of rows by id, from the object that a file holds."""
    if chosen == AS_IT_IS:
        return content
    if chosen:
        return [content]  # which `inner_rows` opens
    if content.keys() >= {"columns", "data"} and _is_list_of(list, content["data"]):  # from pandas
        return [dict(zip(map(str, content["columns"]), r, strict=False)) for r in content["data"]]
    if _has_text(content, request, but="message"):  # which an API may give its status in
        return [content]
    if _holds_columns(content, request):
        return _transposed(content)
    found = dict(_collections(content, (), request))
    if not found:
        is_row = not all(isinstance(value, dict) for value in content.values())
        return [content] if is_row else content
    with_texts = [keys for keys, rows in found.items() if _hold_texts(_objects(rows), request)]
    fitting = with_texts or [keys for keys in found if isinstance(found[keys], list)] or [*found]
    best = [keys for keys in fitting if keys and column_key(keys[-1]) in TEXT_KEYS] or fitting
    names = [".".join(keys) for keys in fitting]
    if len(best) > 1:
        raise UserError(
            f"{path}: the rows could be in {', '.join(names[:30])}. Choose one, as in "
            f"data.rows={names[0]}. To read all of them, give * in place of the key that differs."
        )
    if others := [name for name in names if with_texts and name != ".".join(best[0])]:
        warn(str(path), f"'{others[0]}' has texts too. To read those, give data.rows={others[0]}")
    for key in content if best[0] else ():
        if key != best[0][0]:
            request.notes.add("ignored", "a key beside the rows", f"'{key}'")
    return found[best[0]]


def inner_rows(
    path: Path, rows: Iterator[Row], request: Request, chosen: str | None
) -> Iterator[Row]:
    """Yield the rows that each row lists, as a page of results does, or else those rows."""
    if chosen and chosen != AS_IT_IS:
        yield from _chosen_rows(path, rows, chosen)
        return
    first, rows = peek(rows, 1)
    keys = None
    if not chosen and first and not _has_text(first[0].values, request, but="message"):
        first, rows = peek(rows, _ROWS_SEEN)
        keys = _list_of_rows([row.values for row in first], request)
    for row in rows:
        yield from _below(row, keys) if keys and not row.problem else [row]


def _chosen_rows(path: Path, rows: Iterator[Row], chosen: str) -> Iterator[Row]:
    first, rows = peek(rows, 1)
    any_found = False
    for row in rows:
        for inner in [row] if row.problem else _below(row, tuple(chosen.split("."))):
            any_found = True
            yield inner
    if first and not any_found:
        known = [".".join(keys) for keys, _ in _collections(first[0].values, (), Request())]
        raise UserError(f"{path} has no rows under '{chosen}'. {did_you_mean(chosen, known)}")


def _below(row: Row, keys: Keys) -> Iterator[Row]:
    """Yield the rows that some keys lead to. What is beside them becomes the columns `parent.*`."""
    found = _follow(row.values, keys, {})
    for number, (values, parent) in enumerate(found, 1):
        where = f"{row.where}, item {number}"
        if isinstance(values, dict):
            yield Row(where, values | parent)
        else:
            yield Row(where, {}, NO_OBJECT)


def _follow(value: Any, keys: Keys, parent: dict[str, Any]) -> Iterator[tuple[Any, dict[str, Any]]]:
    if isinstance(value, list):
        for item in value:
            yield from _follow(item, keys, parent) if keys else [(item, parent)]
    elif not keys and isinstance(value, dict) and _is_list_of(dict, [*value.values()]):
        is_by_id = not any(map(is_wrapped_value, value.values()))
        rows = [{**row, "id": key} for key, row in value.items()] if is_by_id else [value]
        yield from ((row, parent) for row in rows)
    elif not keys:
        yield from [(value, parent)] if value else ()
    elif isinstance(value, Mapping):
        plain = {f"parent.{k}": v for k, v in value.items() if not isinstance(v, dict | list)}
        for key in value if keys[0] == "*" else value.keys() & keys[:1]:
            if isinstance(value[key], dict | list):
                own = {"parent.key": key} if keys[0] == "*" else {}
                yield from _follow(value[key], keys[1:], parent | plain | own)


def _list_of_rows(rows: Sequence[Mapping[str, Any]], request: Request) -> Keys | None:
    """Return the keys of a list that holds the real rows, in rows that have no text themselves."""
    if any(_has_text(row, request, but="message") for row in rows):
        return None
    lists: dict[Keys, list[Any]] = {}
    for row in rows:
        for keys, found in _collections(row, (), request):
            if keys and found is reduce(getitem, keys, row):  # and so is no single object
                lists.setdefault(keys, []).extend(_objects(found))
    # A product has a description beside its reviews, but a post's comments are not the post.
    has_prose = _hold_texts(rows, request)
    fitting = [
        keys
        for keys, items in lists.items()
        if (_OWN_LIST.fullmatch(keys[-1]) or (not has_prose and _ANY_LIST.fullmatch(keys[-1])))
        and _hold_texts(items, request)
    ]
    best = [keys for keys in fitting if column_key(keys[-1]) in TEXT_KEYS] or fitting
    return best[0] if len(best) == 1 else None


def _collections(
    content: Mapping[str, Any], keys: Keys, request: Request
) -> Iterator[tuple[Keys, Any]]:
    """Yield the lists of objects and the objects of rows by id, or else any single rows."""
    values = list(content.values())
    if _is_list_of(dict, values) and not any(map(is_wrapped_value, values)):
        shared = set.intersection(*map(set, values[:_ROWS_SEEN]))
        if shared and (len(values) > 1 or _has_text(values[0], request) or _is_id(*content)):
            yield keys, content
            return
    found: list[tuple[Keys, Any]] = []
    single: list[tuple[Keys, Any]] = []
    for key, value in content.items():
        if isinstance(value, list) and any(isinstance(item, dict) for item in value[:_ROWS_SEEN]):
            found.append(((*keys, key), value))
        elif isinstance(value, list) and column_key(key) in TEXT_KEYS:
            found.append(((*keys, key), [{key: text} for text in value]))
        elif isinstance(value, dict) and _has_text(value, request):
            single.append(((*keys, key), [value]))
        elif isinstance(value, dict):
            found += _collections(value, (*keys, key), request)
    if len(single) > 1 and not found and _is_list_of(dict, values):  # some of the rows are bare
        yield keys, content
    elif any(not rows or _hold_texts(_objects(rows), request) for _, rows in found):
        yield from found
    else:
        yield from single or found


def _is_id(key: str) -> bool:
    return any(character.isdigit() for character in key)


def _has_text(values: Mapping[str, Any], request: Request, but: str = "") -> bool:
    """Return whether an object has a text under a usual name, or one that the caller needs."""
    needed = request.required[0] if request.required else ()
    return any(
        (isinstance(value, str) or is_wrapped_value(value))
        and (key := column_key(name)) != but
        and (key in TEXT_KEYS or key in needed)
        for name, value in values.items()
    )


def _hold_texts(objects: Sequence[Mapping[str, Any]], request: Request) -> bool:
    """Return whether some objects have texts, under a usual name or as prose."""
    if any(_has_text(each, request) for each in objects):
        return True
    columns = cells_by_column(flattened(Row("", each)) for each in objects[:_ROWS_SEEN])
    return bool(text_columns(columns | {"": []}))


def _objects(rows: list[Any] | Mapping[str, Any]) -> list[dict[str, Any]]:
    items = rows if isinstance(rows, list) else list(rows.values())
    return [item for item in items[:_ROWS_SEEN] if isinstance(item, dict)]


def _is_list_of(kind: type, value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(x, kind) for x in value)


def _holds_columns(content: Mapping[str, Any], request: Request) -> bool:
    """Return whether an object has a list for each column, or an object of cells by row."""
    columns = list(content.values())
    if _is_list_of(dict, columns):
        if all(column and all(map(str.isdigit, column)) for column in columns):
            return any(not isinstance(x, dict) for column in columns for x in column.values())
        if any(_has_text(column, request) for column in columns):
            return False
    elif not _is_list_of(list, columns):
        return False
    of_texts = [
        column_key(name)
        for name, column in content.items()
        if any(
            isinstance(x, str) for x in (column if isinstance(column, list) else column.values())
        )
    ]
    if any(key in TEXT_KEYS or key in request.columns for key in of_texts):
        return True
    is_even = isinstance(columns[0], list) and len(set(map(len, columns))) == 1
    return is_even and bool(of_texts) and not any(_is_list_of(dict, each) for each in columns)


def _transposed(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    rows: dict[object, dict[str, Any]] = {}
    for name, column in columns.items():
        for key, value in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(key, {})[name] = value
    return list(rows.values())
