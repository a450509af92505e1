"""Ratings, as review sites export them, and their scale."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from causalnlp import UserError
from causalnlp.toolkit import printable, warn
from causalnlp_reviews.analysis.bad_cells import Cell, refuse_or_skip

_NUMBER = r"[+-]?\d{1,4}(?:[.,]\d+)?"
_RATING = re.compile(
    rf"[^\d+-]*?(?<![.,])({_NUMBER})(?: ?([¼½¾]))?"
    rf"(?: ?(?:/|[^\W\d]+(?: [^\W\d]+)*) ?({_NUMBER}))?\D*"
)
_STARS = re.compile("([★⭐]*)([¼½¾]?)☆*")
_SCALE = re.compile(rf"({_NUMBER}) ?(?:-|\u2013|to) ?({_NUMBER})")
_NUMERALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMERAL = re.compile(rf"\b({'|'.join(_NUMERALS)})\b")
_IN_NUMERALS = re.compile(rf"(rated )?{_NUMERAL.pattern}( out of (\w+))?( stars?)?")
# A spreadsheet saves true and false in its own language.
_YES = re.compile(
    r"true|wahr|vrai|verdadeiro|verdadero|vero|waar|y|yes|(thumbs? )?up|recommended|👍"
)
_NO = re.compile(r"false|falsch|faux|falso|onwaar|n|no|(thumbs? )?down|not recommended|👎")
_UNRATED = re.compile(r"unrated|not rated|no rating|(star rating )?unspecified")
_USUAL_TOPS = (5, 10, 100)
_MOST_WORDS = 15
_ADVICE = "Correct it, or name the scale, as in --scale 1-5: what lies outside is then unrated."


class Scale(NamedTuple):
    """The ends of a scale. `worst` is the larger where 1 is best."""

    worst: float
    best: float
    words: tuple[str, ...] = ()
    """The ratings from the worst to the best, one point apart, if the user has listed them."""

    @classmethod
    def parse(cls, text: str) -> "Scale":
        """Read `1-5`, or words with commas or else semicolons between them, which count from 1.

        Numbers among the words keep their values, as in `Unlikely,1,2,3,Likely`.
        """
        text = str(text).strip()
        if (found := _SCALE.fullmatch(text)) and _number(found[1]) != _number(found[2]):
            return cls(_number(found[1]), _number(found[2]))
        words = tuple(map(_plain, text.split(";" if ";" in text else ",")))
        firsts = {int(word) - n for n, word in enumerate(words) if re.fullmatch(r"-?\d{1,4}", word)}
        if found or not all(words) or not 1 < len(set(words)) == len(words) or len(firsts) > 1:
            raise UserError(
                "give the scale from its worst rating to its best, as in 1-5 or Poor,Fair,Good, "
                f"and not as '{text}'."
            )
        first = min(firsts, default=1)
        return cls(first, first + len(words) - 1, words)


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
    named = {w: _Rating(scale.worst + n, None) for n, w in enumerate(scale.words)} if scale else {}
    texts = {cell.text: _plain(cell.text) for cell in cells if cell.text}
    parsed = {
        text: named.get(plain) or _parse(text) or (None if named else _from_word(plain))
        for text, plain in texts.items()
        if plain in named or not _UNRATED.fullmatch(plain)
    }
    unread = [cell for cell in cells if not parsed.get(cell.text, True)]
    if unread and not skip_bad:
        _ask_for_words(unread, any_listed=bool(named))
    refuse_or_skip(unread, "rating", "4, 4,5 or 4 out of 5", skip=skip_bad)
    rated = [(cell, rating) for cell in cells if (rating := parsed.get(cell.text))]
    if scale:
        low, high = sorted((scale.worst, scale.best))
        outside = [c for c, r in rated if not (low <= r.value <= high and r.out_of in (None, high))]
        if outside:
            message = f"{len(outside)}. The first is in {outside[0]}"
            warn("ratings outside the scale, which count as unrated", message)
        parsed |= dict.fromkeys(cell.text for cell in outside)
        is_stars, zero = not named and scale[:2] in ((0, 5), (0.5, 5), (1, 5)), None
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


def _plain(text: str) -> str:
    """Return a rating in lower case, without underscores, a full stop or an emoji's skin tone."""
    text = re.sub("[\ufe0f\U0001f3fb-\U0001f3ff]", "", unicodedata.normalize("NFC", text))
    return " ".join(text.casefold().replace("_", " ").replace("\u2019", "'").split()).rstrip(".")


def _from_word(plain: str) -> _Rating | None:
    """Read `five`, or a yes or a no, which is 1 or 0 out of 1."""
    if _IN_NUMERALS.fullmatch(plain):
        return _parse(_NUMERAL.sub(lambda found: str(_NUMERALS.index(found[1])), plain))
    if _YES.fullmatch(plain) or _NO.fullmatch(plain):
        return _Rating(float(bool(_YES.fullmatch(plain))), 1)
    return None


def _ask_for_words(unread: Sequence[Cell], *, any_listed: bool) -> None:
    """Refuse ratings that are a few words, and show how to give their order."""
    words = list({_plain(cell.text): cell.text for cell in reversed(unread)}.values())
    if len(words) > _MOST_WORDS or any(character.isdigit() for character in "".join(words)):
        return
    listed = printable(", ".join(f"'{word[:40]}'" for word in sorted(words)))
    if any_listed:
        raise UserError(
            f"{unread[0]} is not a rating of the scale, which lacks {listed}. Add them to --scale, "
            "or give data.skip_bad=true to count their reviews without a rating."
        )
    raise UserError(
        f"{unread[0]} is not a rating such as 4 or 4 out of 5. The column has {listed}. If that "
        "is a scale, list all of its steps from the worst to the best, as in --scale "
        '"Very bad,Bad,Neutral,Good,Very good", which counts them as 1 to 5. To count such reviews '
        "without a rating, give data.skip_bad=true."
    )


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
