"""Finding which labels mean praise, blame, no opinion and "not mentioned"."""

import re
from collections.abc import Iterable, Sequence

from causalnlp import Options, UserError
from causalnlp.toolkit import POLAR_LABELS

_ABSENT = (
    *("not mentioned", "unmentioned", "no mention", "absent", "not present"),
    *("not applicable", "n a", "na", "irrelevant", "none", "unknown"),
)


class Opposites(Options):
    positive: str | int | None = None
    """The label of praise. If left out: positive, pos or good."""
    negative: str | int | None = None
    """The label of blame. If left out: negative, neg or bad."""

    def among(self, labels: Iterable[str]) -> dict[str, int]:
        """Return 1 and -1 for the two opposite labels, or nothing if they are not known.

        Beside a label such as "very positive" they are not known, since an antonym may be of
        either grade.
        """
        names = {label.casefold(): label for label in labels}
        if self.positive is None and self.negative is None:
            pair = next((pair for pair in POLAR_LABELS if names.keys() >= set(pair)), None)
            if pair is None or any(set(_words(name)) & set(pair) for name in names.keys() - pair):
                return {}
            return {names[pair[0]]: 1, names[pair[1]]: -1}
        praise, blame = (names.get(str(x).casefold()) for x in (self.positive, self.negative))
        if praise is None or blame is None or praise == blame:
            raise UserError(
                f"positive and negative must name two of the labels: {', '.join(names.values())}."
            )
        return {praise: 1, blame: -1}


class Absence(Options):
    absent: str | int | None = None
    """The label of a category that a text does not speak of. If left out, one with a usual name,
    such as not mentioned, absent, none or unknown."""

    def absent_among(self, labels: Sequence[str]) -> str | None:
        """Return the label that means "not mentioned", if there is one."""
        return find_label(labels, "absent", self.absent, _ABSENT)


def find_label(
    labels: Sequence[str], option: str, given: str | int | None, usual: Sequence[str]
) -> str | None:
    """Return the label that an option names or, if it is left out, one with a usual name."""
    if given is None:
        plain = {" ".join(_words(label)): label for label in labels}
        return next((plain[name] for name in usual if name in plain), None)
    names = {label.casefold(): label for label in labels}
    if str(given).casefold() not in names:
        raise UserError(f"{option} must name one of the labels: {', '.join(labels)}.")
    return names[str(given).casefold()]


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W_]+", label.casefold())
