"""Ratings, as review sites export them, and their scale."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from causalnlp import UserError
from causalnlp.toolkit import warn
from causalnlp_reviews.analysis.bad_cells import Cell, refuse_or_skip

_NUMBER = r"[+-]?\d{1,4}(?:[.,]\d+)?"
_RATING = re.compile(
    rf"[^\d+-]*?(?<![.,])({_NUMBER})(?: ?([¼½¾]))?"
    rf"(?: ?(?:/|[^\W\d]+(?: [^\W\d]+)*) ?({_NUMBER}))?\D*"
)
_STARS = re.compile("([★⭐]*)([¼½¾]?)☆*")
_SCALE = re.compile(rf"({_NUMBER}) ?(?:-|\u2013|to) ?({_NUMBER})")
_USUAL_TOPS = (5, 10, 100)
_ADVICE = "Correct it, or name the scale, as in --scale 1-5: what lies outside is then unrated."


class Scale(NamedTuple):
    """The ends of a scale. `worst` is the larger where 1 is best."""

    worst: float
    best: float

    @classmethod
    def parse(cls, text: str) -> "Scale":
        found = _SCALE.fullmatch(str(text).strip())
        if not found or _number(found[1]) == _number(found[2]):
            raise UserError(
                f"give the scale from its worst rating to its best, as in 1-5, and not as '{text}'."
            )
        return cls(_number(found[1]), _number(found[2]))


@dataclass(frozen=True)
class Ratings:
    """What holds for a whole column of ratings."""

    scale: Scale | None
    """As the user declared it."""
    unit: str
    """`stars` or `points`."""
    zero: Cell | None
    """The first 0 on a scale that was not declared, where it may stand for no rating."""

    @property
    def lower_is_better(self) -> bool:
        return self.scale is not None and self.scale.best < self.scale.worst


class _Rating(NamedTuple):
    value: float
    out_of: float | None


def read_ratings(
    cells: Sequence[Cell], scale: Scale | None = None, *, skip_bad: bool = False
) -> tuple[list[float | None], Ratings]:
    """Return each cell's number or None, and what they share. They must be on one scale."""
    parsed = {text: _parse(text) for text in {cell.text for cell in cells} if text}
    unread = [cell for cell in cells if cell.text and not parsed[cell.text]]
    refuse_or_skip(unread, "rating", "4, 4,5 or 4 out of 5", skip=skip_bad)
    rated = [(cell, rating) for cell in cells if (rating := parsed.get(cell.text))]
    if scale:
        low, high = sorted(scale)
        outside = [c for c, r in rated if not (low <= r.value <= high and r.out_of in (None, high))]
        if outside:
            message = f"{len(outside)}. The first is in {outside[0]}"
            warn("ratings outside the scale, which count as unrated", message)
        parsed |= dict.fromkeys(cell.text for cell in outside)
        is_stars, zero = scale in ((0, 5), (0.5, 5), (1, 5)), None
    else:
        _check_stated_scales(rated)
        _check_strays(rated)
        ends = [each for _, rating in rated for each in rating if each is not None]
        is_stars = min(ends, default=0) >= 0 and 3 < max(ends, default=5) <= 5
        zero = next((cell for cell, rating in rated if rating.value == 0), None)
    values = [rating.value if (rating := parsed.get(cell.text)) else None for cell in cells]
    return values, Ratings(scale, "stars" if is_stars else "points", zero)


def _parse(text: str) -> _Rating | None:
    if found := _STARS.fullmatch(re.sub("[ \ufe0f]", "", text)):
        return _Rating(len(found[1]) + _fraction(found[2]), None)
    if len(text) < 100 and (found := _RATING.fullmatch(re.sub("[\u2212\u2013]", "-", text))):
        out_of = _number(found[3]) if found[3] else 100 if "%" in text else None
        return _Rating(_number(found[1]) + _fraction(found[2]), out_of)
    return None


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _fraction(character: str | None) -> float:
    return unicodedata.numeric(character) if character else 0.0


def _check_stated_scales(rated: Sequence[tuple[Cell, _Rating]]) -> None:
    """Refuse a rating that does not fit the scale which a cell such as 4/5 or 80% states."""
    stated = next(((cell, rating.out_of) for cell, rating in rated if rating.out_of), None)
    if not stated:
        return
    first, top = stated
    for cell, rating in rated:
        if rating.value > top or rating.out_of not in (None, top):
            like = "" if cell == first else f", like the one in {first}"
            raise UserError(f"{cell} is not a rating out of {top:g}{like}. {_ADVICE}")
    if bare := [(rating.value, cell) for cell, rating in rated if rating.out_of is None]:
        highest, cell = max(bare)
        if any(highest <= usual < top for usual in _USUAL_TOPS):
            raise UserError(f"{first} is out of {top:g}, and {cell} may not be. {_ADVICE}")


def _check_strays(rated: Sequence[tuple[Cell, _Rating]]) -> None:
    """Refuse slips and codes, such as 55, 99 or -1 among stars.

    They lie outside a usual scale that holds most ratings, and are either few or far from it.
    """
    values = [rating.value for _, rating in rated]
    for top in _USUAL_TOPS:
        up_to_top = [value for value in values if value <= top]
        highest = max(up_to_top, default=0)
        bottom = -highest if -highest in up_to_top else 0  # as in -2 to 2
        inside = [value for value in up_to_top if value >= bottom]
        outside = [(c, r.value) for c, r in rated if not (r.out_of or bottom <= r.value <= top)]
        if not outside:
            return
        gap = min(max(value - top, bottom - value) for _, value in outside)
        few = 10 * len(outside) <= len(values)
        far = gap > 0.4 * top and len(inside) > len(outside) and min(inside) <= max(5, top / 2)
        if few or far:
            raise UserError(
                f"{outside[0][0]} lies outside the other ratings, which go from {min(inside):g} "
                f"to {highest:g}. Such cells: {len(outside)}. {_ADVICE}"
            )
