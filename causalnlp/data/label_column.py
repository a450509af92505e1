"""Reading a source's labels, and the checks that need all of them."""

import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from io import BytesIO

from causalnlp.data import input_limits
from causalnlp.data.cell_values import is_empty, parse_literal, split_cell
from causalnlp.data.cells import Cells
from causalnlp.data.label_lists import listed
from causalnlp.data.labels import CONFLICT, LabelSet, label_key, label_names, lookalikes
from causalnlp.data.opinion_lists import SENTIMENTS
from causalnlp.data.readers.text_columns import name_in_words
from causalnlp.data.reading_notes import BadRow, BadRows, Notes, warn
from causalnlp.errors import UserError

# What pandas prints for a missing value, a spreadsheet's errors (#N/A, #NV, #VALUE!, #NAME?), and
# a formula that was never computed.
_MISSING = re.compile(r"(?i:nan)|<NA>|#N/?[ADV]|#[^\sa-z#]{3,}[!?]|=[A-Z]+(?:\(|\d).*")
_IGNORE_INDEX = "-100"  # PyTorch's mark for a row without a label
_MAY_BE_MISSING = ("na", "n/a", "null")
_NUMBER = re.compile(r"[+-]?[\d.,]+(?:e[+-]?\d+)?%?")
_FRACTION = re.compile(r"[+-]?\d*[.,]\d+(?:e[+-]?\d+)?%?")
_MOST_FRACTIONS = 15  # different ones, which is more than half or quarter stars give
_MOST_NUMBERS = 20  # different whole ones, unless they number the classes
_AMOUNT = re.compile(r"\b(score|rating|price|count|amount|value|percent|age|year|length|total)s?\b")
_NAME_IT = "If it is a label, name it in data.labels."
_TAKES_ONE = (
    "an example takes one label. Give each its own row or column. Without aspects, a model that is "
    "trained with task.multi_label=true takes several."
)
_SEVERAL = f"lists several labels, and {_TAKES_ONE}"
_HOLDS_A_LIST = f"holds a list, and {_TAKES_ONE}"


class LabelColumn:
    """Reads one source's labels with `data.labels` applied, and counts them."""

    def __init__(
        self,
        source: str,
        mapping: Mapping[str, str],
        notes: Notes,
        *,
        skip_bad: bool = False,
        multi_label: bool = False,
    ) -> None:
        self._source, self._notes = source, notes
        self._skip_bad, self._multi_label = skip_bad, multi_label
        self._mapping = {label_key(old.strip()): new for old, new in mapping.items()}
        self.known = set(map(label_key, mapping.values()))
        """The keys of the labels that the user or a trained model names, which are not doubted."""
        self.used_keys: set[str] = set()
        """The keys of `data.labels` that have matched a cell."""
        self.counts = Counter[str]()
        """The rows of each spelling."""
        self.left_out = Counter[str]()
        """After `check`, the rows of each spelling that has turned out to be no label."""
        self._column, self._keys = "label", set[str]()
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
        if self._multi_label:
            return self.read_set(cells, "label")
        if isinstance(cells.value("label"), str) or not (names := listed(cells.value("label"))):
            return self._read_one(cells)
        if len(names) > 1:
            raise cells.error(f"'{cells.found['label']}' {_HOLDS_A_LIST}")
        return self.rename(names[0])

    def read_set(self, cells: Cells, name: str) -> LabelSet:
        """Return the labels that a cell lists. A blank text or an empty list has none."""
        value = cells.value(name)
        if (names := listed(value)) is None:
            text = "" if isinstance(value, str) and is_empty(value) else cells.required(name)
            is_whole = label_key(text.strip()) in self._mapping
            names = [text.strip()] if is_whole else split_cell(text)
            if not is_whole and (_MISSING.fullmatch(text.strip()) or text.lstrip().startswith("[")):
                raise cells.error(f"'{cells.found[name]}' is '{text[:40]}', and no list of labels.")
            if not names and name == "label":
                where = cells.row.where
                self._notes.add("repaired", "the label is empty", where, "read as an empty list")
        return LabelSet(map(self.rename, names))

    def _read_one(self, cells: Cells) -> str:
        if self.is_missing(cells):
            cell = cells.required("label").strip()
            raise cells.error(
                f"'{cells.found['label']}' is '{cell}', which stands for a missing value. "
                f"{_NAME_IT}"
            )
        label = self.rename(cells.name("label") or "")
        if _is_list(label) and label_key(label) not in self.known:
            raise cells.error(f"'{cells.found['label']}' {_HOLDS_A_LIST}")
        return label

    def skip_conflict(self, label: str, where: str) -> bool:
        """Return whether a label is `conflict`, and if so note that its row is left out."""
        if self._multi_label or label_key(label) != CONFLICT:
            return False
        outcome = "left out, as is usual; data.keep_conflict=true keeps that label"
        self._notes.add("skipped", CONFLICT, where, outcome)
        return True

    def count(self, label: str, cells: Cells) -> None:
        """Count a row that is kept, and refuse the source once it has too many labels."""
        self._column = cells.found["label"]
        for name in label_names(label):
            self.counts[name] += 1
            self._spellings.append(self._numbers.setdefault(name, len(self._numbers)))
            self._places.write(cells.row.where.encode("unicode_escape") + b"\n")
            self._keys.add(label_key(name))
        if len(self._keys) > input_limits.LABELS:
            self._refuse_scores(self._keys)
            raise UserError(
                f"{self._source}, {cells.row.where}: the column '{cells.found['label']}' has "
                f"more than the limit of {input_limits.LABELS} labels. If they are in another "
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
        """After the last row, refuse the labels that are no class, or leave their rows out."""
        totals = Counter[str]()
        for label, count in self.counts.items():
            totals[label_key(label)] += count
        self._refuse_scores(totals.keys() - self.known)
        problems = {key: problem for key, problem in _problems(totals) if key not in self.known}
        has_words = not all(map(_NUMBER.fullmatch, totals))
        doubtful = {*problems, _IGNORE_INDEX} - self.known
        bad = BadRows(self._source)
        for label, where in self.places([x for x in self.counts if label_key(x) in doubtful]):
            if problem := problems.get(label_key(label)):
                self.left_out[label] += 1
                bad.add(BadRow(self._source, where, f"the label '{label}' {problem}"))
            elif has_words:
                self.left_out[label] += 1
                outcome = "left out; name it in data.labels to keep it"
                self._notes.add("skipped", f"'{label}' stands for no label", where, outcome)
            else:
                outcome = "kept as a label; name it in data.labels if it is one"
                self._notes.add("repaired", f"'{label}' may stand for no label", where, outcome)
        for label in self.left_out:
            del self.counts[label]
        bad.refuse_or_skip(self._notes, skip=self._skip_bad, any_good=bool(self.counts))

    def _refuse_scores(self, keys: Collection[str]) -> None:
        if self._multi_label or not all(map(is_number, keys)):
            return
        fractions = [key for key in keys if _FRACTION.fullmatch(key)]
        if len(fractions) > _MOST_FRACTIONS or self._are_amounts(keys):
            raise UserError(
                f"{self._source}: the column '{self._column}' holds {len(keys)} different numbers, "
                f"such as {min(fractions or keys)}, so it is a score, and each number would be a "
                "class. Predicting a number is not supported. Put the scores into a few classes, "
                "or give data.columns.label=NAME."
            )

    def _are_amounts(self, keys: Collection[str]) -> bool:
        """Return whether many numbers are amounts: the column says so, or they are spread thin."""
        if len(keys) <= _MOST_NUMBERS:
            return False
        if _AMOUNT.search(name_in_words(str(self._column))):
            return True
        numbers_classes = all(key.isdecimal() and int(key) <= 2 * len(keys) for key in keys)
        return not numbers_classes and 3 * sum(n == 1 for n in self.counts.values()) > len(keys)


def is_number(label: str) -> bool:
    """Return whether a label is written as a number."""
    return bool(_NUMBER.fullmatch(label))


def _problems(totals: Counter[str]) -> Iterator[tuple[str, str]]:
    """Yield each label that is most likely no class, with the end of a sentence that says why."""
    for label, meant in lookalikes(totals).items():
        joining = f"To join them, give 'data.labels.{label}={meant}'."
        yield label, f"looks like '{meant}'. {joining} {_NAME_IT}"
    parts = {label: frozenset(map(label_key, split_cell(label))) for label in totals}
    orders = Counter(parts.values())
    for label, own in parts.items():
        if label in _MAY_BE_MISSING:
            yield label, f"may stand for a missing value. {_NAME_IT}"
        elif len(split_cell(label)) > 1 and not _FRACTION.fullmatch(label):
            is_listed = own <= totals.keys() or own <= {*SENTIMENTS, CONFLICT}
            if is_listed or orders[own] > 1:
                yield label, f"{_SEVERAL} {_NAME_IT}"


def _is_list(cell: str) -> bool:
    """Return whether a cell spells a list that does not have exactly one item."""
    try:
        items = parse_literal(cell) if cell.startswith(("[", "('", '("')) else None
    except ValueError:
        return False
    return isinstance(items, list) and len(items) != 1


def warn_of_unused_keys(source: str, mapping: Mapping[str, str], used: Collection[str]) -> None:
    """Warn of the keys of `data.labels` that matched no cell."""
    if unused := [f"'{key}'" for key in mapping if label_key(key.strip()) not in used]:
        warn(source, f"data.labels names {', '.join(unused)}, which no row has as its label")
