"""Bad rows: the error for one, and one message for all those of a source."""

from collections.abc import Sequence

from causalnlp.data.reading_notes import Notes
from causalnlp.errors import UserError

_PROBLEMS_LISTED = 3


class BadRow(UserError):
    """A fault of one row, after which the next can still be read."""

    def __init__(self, source: str, where: str, problem: str) -> None:
        super().__init__(f"{source}, {where}: {problem}")
        self.where, self.problem = where, problem


class BadRows:
    """Collects a source's bad rows, to refuse or skip them once it has been read."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._places: dict[str, list[str]] = {}

    def add(self, fault: BadRow) -> None:
        self._places.setdefault(fault.problem, []).append(fault.where)

    def refuse_or_skip(self, notes: Notes, *, skip: bool, any_good: bool, advice: str = "") -> None:
        """Raise one error for all bad rows, or with `skip` note them, if other rows are good."""
        if self._places and not (skip and any_good):
            advice = " To leave bad rows out, give data.skip_bad=true." if any_good else advice
            raise UserError(f"{self._source}, {_summary(list(self._places.items()))}{advice}")
        for problem, places in self._places.items():
            for where in places:
                notes.add("skipped", problem.partition(". ")[0].rstrip("."), where, "left out")


def _summary(problems: Sequence[tuple[str, list[str]]]) -> str:
    parts = [
        f"{first}{f' and {len(more)} more' if more else ''}: {problem}"
        for problem, (first, *more) in problems[:_PROBLEMS_LISTED]
    ]
    rest = sum(len(places) for _, places in problems[_PROBLEMS_LISTED:])
    return " Also ".join(parts) + (f" Further bad rows: {rest}." if rest else "")
