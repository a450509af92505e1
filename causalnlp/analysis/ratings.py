"""Star ratings, as review sites export them."""

import re
from collections.abc import Sequence
from typing import Any

from causalnlp.data.values import is_empty
from causalnlp.errors import UserError

NO_VALUE = ("-", "na", "n/a", "#n/a", "nan", "null", "none")
_NUMBER = r"(\d{1,3}(?:[.,]\d+)?)"
_RATING = re.compile(rf"[^\d-]*{_NUMBER}(?:\s*(?:/|[^\W\d]+(?: [^\W\d]+)*)\s*{_NUMBER})?\D*")
_FULL_STARS, _EMPTY_STARS = "★⭐", "☆\ufe0f "


def read_ratings(cells: Sequence[tuple[str, Any]]) -> list[float | None]:
    """Return the number in each cell, or None for an empty one. Each cell comes after its place."""
    ratings: list[float | None] = []
    scales: dict[float, str] = {}
    for where, cell in cells:
        text = "" if is_empty(cell) else str(cell).strip()
        if not text or text.casefold() in NO_VALUE:
            ratings.append(None)
        elif not text.strip(_FULL_STARS + _EMPTY_STARS):
            ratings.append(sum(map(text.count, _FULL_STARS)))
        elif len(text) < 100 and (found := _RATING.fullmatch(text)):
            rating, scale = (part and float(part.replace(",", ".")) for part in found.groups())
            ratings.append(float(rating))
            if scale and scales.setdefault(scale, where) and len(scales) > 1:
                (first, place), _ = scales.items()
                raise UserError(
                    f"{where}: the rating is out of {scale:g}, and in {place} of {first:g}."
                )
        else:
            raise UserError(f"{where}: '{text[:40]}' is not a rating such as 4, 4,5 or 4 out of 5.")
    return ratings
