"""What reading a source did, beyond taking its rows as they are."""

import logging
from dataclasses import dataclass, field
from typing import Literal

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
