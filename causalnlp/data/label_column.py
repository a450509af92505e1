"""Reading a source's labels, and the checks that need all of them."""

import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from io import BytesIO

from causalnlp.data import limits
from causalnlp.data.cells import Cells
from causalnlp.data.labels import CONFLICT, label_key, lookalikes
from causalnlp.data.notes import Notes, warn
from causalnlp.errors import UserError

# What pandas prints for a missing value, and a spreadsheet's errors: #N/A, #NV, #VALUE!, #NAME?
_MISSING = re.compile(r"(?i:nan)|<NA>|#N/?[ADV]|#[^\sa-z#]{3,}[!?]")
_IGNORE_INDEX = "-100"  # PyTorch's mark for a row without a label
_MAY_BE_MISSING = (_IGNORE_INDEX, "na", "n/a", "null")
_NUMBER = re.compile(r"[+-]?[\d.,]+")


class LabelColumn:
    """Reads one source's labels with `data.labels` applied, and counts them."""

    def __init__(self, source: str, mapping: Mapping[str, str], notes: Notes) -> None:
        self._source, self._notes = source, notes
        self._mapping = {label_key(old.strip()): new for old, new in mapping.items()}
        self.used_keys: set[str] = set()
        """The keys of `data.labels` that have matched a cell."""
        self.counts = Counter[str]()
        """The rows of each spelling."""
        self.left_out = Counter[str]()
        """After `check`, the rows of each spelling that has turned out to be no label."""
        self._keys: set[str] = set()
        # Each row's spelling and place, packed: a million rows take 16 MB.
        self._numbers: dict[str, int] = {}
        self._spellings, self._places = array("I"), BytesIO()

    def rename(self, cell: str) -> str:
        """Return the name that `data.labels` gives a cell, or else the cell."""
        key = label_key(cell)
        if key not in self._mapping:
            return cell
        self.used_keys.add(key)
        return self._mapping[key]

    def is_missing(self, cells: Cells) -> bool:
        """Return whether a row's label is blank or an error value that `data.labels` lacks."""
        cell = cells.name("label") or ""
        return (not cell or bool(_MISSING.fullmatch(cell))) and label_key(cell) not in self._mapping

    def read(self, cells: Cells) -> str:
        """Return a row's label, or raise `BadRow` if it has none."""
        if "label" not in cells:
            raise cells.missing("label")
        if self.is_missing(cells):
            cell = cells.required("label").strip()
            raise cells.error(
                f"'{cells.found['label']}' is '{cell}', which stands for a missing value. "
                "If it is a label, name it in data.labels."
            )
        return self.rename(cells.name("label") or "")

    def skip_conflict(self, label: str, where: str) -> bool:
        """Return whether a label is `conflict`, and if so note that its row is left out."""
        if label_key(label) != CONFLICT:
            return False
        outcome = "left out, as is usual; data.keep_conflict=true keeps that label"
        self._notes.add("skipped", CONFLICT, where, outcome)
        return True

    def count(self, label: str, cells: Cells) -> None:
        """Count a row that is kept, and refuse the source once it has too many labels."""
        self.counts[label] += 1
        self._spellings.append(self._numbers.setdefault(label, len(self._numbers)))
        self._places.write(cells.row.where.encode("unicode_escape") + b"\n")
        self._keys.add(label_key(label))
        if len(self._keys) > limits.LABELS:
            raise UserError(
                f"{self._source}, {cells.row.where}: the column '{cells.found['label']}' has "
                f"more than the limit of {limits.LABELS} labels. If they are in another "
                "column, give data.columns.label=NAME."
            )

    def places(self, spellings: Collection[str]) -> Iterator[tuple[str, str]]:
        """Yield the label and the place of each counted row that has one of the spellings."""
        wanted = {self._numbers[label]: label for label in spellings}
        self._places.seek(0)
        for number, line in zip(self._spellings if wanted else (), self._places, strict=False):
            if number in wanted:
                yield wanted[number], line[:-1].decode("unicode_escape")

    def check(self) -> None:
        """After the last row, note the labels that may be typing errors or missing values."""
        totals = Counter[str]()
        for label, count in self.counts.items():
            totals[label_key(label)] += count
        slips = lookalikes(totals)
        doubtful = set(_MAY_BE_MISSING) - set(map(label_key, self._mapping.values()))
        has_words = not all(map(_NUMBER.fullmatch, totals))
        for label, where in self.places([x for x in self.counts if label_key(x) in slips]):
            meant = slips[label_key(label)]
            outcome = f"kept apart; 'data.labels={{{label}: {meant}}}' joins them"
            self._notes.add("repaired", f"'{label}' looks like '{meant}'", where, outcome)
        for label, where in self.places([x for x in self.counts if label_key(x) in doubtful]):
            if has_words and label_key(label) == _IGNORE_INDEX:
                self.left_out[label] += 1
                outcome = "left out; name it in data.labels to keep it"
                self._notes.add("skipped", f"'{label}' stands for no label", where, outcome)
            else:
                outcome = "kept as a label; name it in data.labels if it is one"
                self._notes.add("repaired", f"'{label}' may stand for no label", where, outcome)
        for label in self.left_out:
            del self.counts[label]


def warn_of_unused_keys(source: str, mapping: Mapping[str, str], used: Collection[str]) -> None:
    """Warn of the keys of `data.labels` that matched no cell."""
    if unused := [f"'{key}'" for key in mapping if label_key(key.strip()) not in used]:
        warn(source, f"data.labels names {', '.join(unused)}, which no row has as its label")
