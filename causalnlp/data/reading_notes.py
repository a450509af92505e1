"""What reading a source skipped or repaired, and the rows that it could not read."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from causalnlp.errors import UserError
from causalnlp.output.terminal import printable

log = logging.getLogger(__name__)

Kind = Literal["skipped", "repaired", "ignored"]
"""A row that was left out; one that was kept, with a doubt; something that is not a row."""


@dataclass
class Note:
    kind: Kind
    reason: str
    outcome: str
    count: int = 0
    places: list[str] = field(default_factory=list)

    def rows(self) -> str:
        first = self.places[0]
        return first if self.count == 1 else f"{self.count} rows, first in {first}"


class Notes:
    """Counts what was skipped, repaired or ignored, with the first place or `all_places`."""

    def __init__(self, *, all_places: bool = False) -> None:
        self.format: str | None = None
        self.columns: dict[str, str] = {}
        """The source's column for each of ours."""
        self._all_places = all_places
        self._notes: dict[tuple[Kind, str], Note] = {}

    def add(self, kind: Kind, reason: str, where: str, outcome: str = "") -> None:
        if (note := self._notes.get((kind, reason))) is None:
            note = self._notes[kind, reason] = Note(kind, reason, outcome)
        note.count += 1
        if self._all_places or not note.places:
            note.places.append(where)

    def of(self, *kinds: Kind) -> list[Note]:
        return [note for note in self._notes.values() if note.kind in kinds]

    def count(self, reason: str) -> int:
        """Return the number of rows that were noted for a reason."""
        return sum(note.count for note in self._notes.values() if note.reason == reason)

    def warn(self, source: str) -> None:
        """Log one warning for all the rows that were skipped or repaired."""
        if notes := self.of("skipped", "repaired"):
            parts = (f"{note.reason} in {note.rows()} ({note.outcome})" for note in notes)
            warn(source, "; ".join(parts))


def warn(source: str, message: str) -> None:
    """Log a warning about a source. The message may quote its cells."""
    log.warning("%s", printable(f"{source}: {message}."))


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
