"""What a cell holds: nothing, one value, or a list, which a text may spell as JSON or Python."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from numbers import Number, Real
from typing import Any

from causalnlp.data import input_limits

_INVISIBLE = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]*")
# A value, and the space that follows it if another value comes with no comma between.
_VALUE = re.compile(
    r"""('(?:[^'\\]|\\.)*+(?:'|$)|"(?:[^"\\]|\\.)*+(?:"|$)|[\d}\]])(\s+(?=['"{\[\d-]))?"""
)


def is_empty(value: Any) -> bool:
    """Return whether a cell shows nothing, or holds one of the values that mean 'missing'."""
    if isinstance(value, str):
        return bool(_INVISIBLE.fullmatch(value))
    if isinstance(value, Real):
        return bool(value != value)  # NaN
    return value is None or type(value).__name__ in ("NAType", "NaTType")  # those of pandas


def is_scalar(value: Any) -> bool:
    """Return whether a value is a text, a number or a truth value, NumPy's included."""
    return isinstance(value, str | Number) or type(value).__name__ in ("bool", "bool_")


def as_list(value: Any) -> list[Any] | None:
    """Return the items of a list, a tuple, a Series or an array, and None for anything else."""
    if isinstance(value, str | bytes):
        return None
    if isinstance(value, Sequence):
        return list(value)
    if hasattr(value, "tolist") and getattr(value, "ndim", 1) > 0:
        return list(value.tolist())
    return None


def split_cell(text: str) -> list[str]:
    """Return the parts of a text that has commas, semicolons, bars or line breaks between them."""
    return [part.strip() for part in re.split(r"[,;|\n]", text) if part.strip()]


def parse_literal(text: str) -> Any:
    """Return the value that a text spells as JSON or as a Python literal, with tuples as lists.

    Raises `ValueError`, whose message completes a sentence about the text.
    """
    if len(text) > input_limits.CHARACTERS:
        raise ValueError(input_limits.TOO_LONG)
    try:
        try:
            value = json.loads(text)
        except ValueError:
            value = json.loads(json.dumps(_python_literal(text.strip())))
    except (RecursionError, MemoryError):
        raise ValueError(input_limits.TOO_DEEP) from None
    except (SyntaxError, TypeError, ValueError):
        raise ValueError("is not a valid JSON or Python list") from None
    if input_limits.is_too_deep(value):
        raise ValueError(input_limits.TOO_DEEP)
    return value


def _python_literal(text: str) -> Any:
    # NumPy prints ['soup' 'tea'], which Python would read as the one name 'souptea'.
    with_commas = _VALUE.sub(lambda match: f"{match[1]}," if match[2] else match[1], text)
    with warnings.catch_warnings(action="ignore"):  # of backslashes that escape nothing
        return ast.literal_eval(with_commas)
