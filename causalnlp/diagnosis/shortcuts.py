"""Finding the words, fields, lengths and columns that go with the label."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any

import numpy as np

from causalnlp.data.confounder import Ranges
from causalnlp.data.example import Example
from causalnlp.data.holding_out import fold_numbers, plain
from causalnlp.data.labels import label_key, label_names, spelling_of
from causalnlp.data.readers.reader import column_key
from causalnlp.data.slice_columns import EMPTY, cell_text
from causalnlp.data.tasks import Task
from causalnlp.diagnosis import probes
from causalnlp.diagnosis.association import MIN_ROWS, RISK, LabelledRows, least_strength, one_hot
from causalnlp.diagnosis.word_counts import WordCounts

FOLDS = 5
_PROBED_ROWS, _PROBED_CELLS = 20_000, 200_000  # at most: rows, and rows times labels
_LISTED_WORDS, _LISTED_VALUES, _PROPOSED_WORDS = 100, 10, 10
_PAIR_GAIN = 1.25  # how much stronger than its words a pair must be, to say something of its own
_CLEAR = 0.2  # the association from which a column is proposed before a field or a word
_ERRORS = 2.58  # standard errors by which a field must beat the majority class
_RARE = "(rare values)"

Finding = dict[str, Any]


def find_shortcuts(
    examples: Sequence[Example], task: Task, against: Mapping[str, Sequence[Example]] | None = None
) -> dict[str, Any]:
    """Return what goes with the label in some rows, and whether it does in the other sets.

    The keys are those of `causalnlp.audit`. `proposal` is the shortcut to treat first.
    """
    search = _Search(examples, task, against or {})
    counts = {
        field: WordCounts([e.fields[field] for e in search.everything]) for field in task.fields
    }
    names = dict.fromkeys(name for example in examples for name in example.columns)
    columns = _strongest_first(
        {"name": str(name)} | search.column(_cells(search.everything, name)) for name in names
    )
    found = {
        **search.fields_alone(counts),
        **search.words(counts),
        "telling": search.values(task.mention[0]) if task.mention else [],
        "length": _strongest_first(
            {"field": field} | search.column(list(map(str, own.lengths)))
            for field, own in counts.items()
        ),
        "columns": [column for column in columns if column["beyond_chance"]],
        "other_columns": [column for column in columns if not column["beyond_chance"]],
    }
    return found | {"proposal": _proposal(found, task)}


class _Search:
    """The rows of all the sets, one after another. The audited set comes first."""

    def __init__(
        self, examples: Sequence[Example], task: Task, against: Mapping[str, Sequence[Example]]
    ) -> None:
        self.task, self.labels = task, sorted({n for e in examples for n in label_names(e.label)})
        self.rows, self.own = (
            LabelledRows(examples, self.labels, task.document),
            slice(len(examples)),
        )
        self.everything = list(examples)
        self.others: dict[str, tuple[LabelledRows, slice]] = {}
        for name, rows in against.items():
            place = slice(len(self.everything), len(self.everything) + len(rows))
            self.others[name] = LabelledRows(rows, self.labels, task.document), place
            self.everything += rows

    def words(self, counts: Mapping[str, WordCounts]) -> dict[str, Any]:
        """List the strongest terms, and the strongest of those that fail in another set."""
        tested = {f: self.rows.strongest_labels(own.holders[self.own]) for f, own in counts.items()}
        least = least_strength(sum(tests for _, _, tests in tested.values()))
        ranked = sorted(
            (-strengths[term], field, term, labels[term])
            for field, (labels, strengths, _) in tested.items()
            for term in np.flatnonzero(
                _without_idle_pairs(counts[field], labels, strengths) > least
            )
        )
        listed, failing = [], 0
        for rank, (_, field, term, label) in enumerate(ranked, 1):
            if rank > _LISTED_WORDS and (failing == _LISTED_WORDS or not self.others):
                break
            holders = counts[field].holders[:, [term]].toarray()[:, 0] > 0
            named = {"word": counts[field].term(int(term)), "field": field}
            found = named | self._link(holders, label, rank)
            if rank <= _LISTED_WORDS or found["holds"] is False:
                listed.append(found)
            failing += found["holds"] is False
        return {"words": listed, "words_found": len(ranked)}

    def values(self, field: str) -> list[Finding]:
        """List the whole values of a field, such as aspects, that go with a label most."""
        names, values = _numbered([plain(example.fields[field]) for example in self.everything])
        labels, strengths, tests = self.rows.strongest_labels(one_hot(values[self.own]))
        return [
            {"value": names[value]} | self._link(values == value, labels[value])
            for value in np.argsort(-strengths, kind="stable")[:_LISTED_VALUES]
            if strengths[value] > least_strength(tests)
        ]

    def column(self, cells: Sequence[str]) -> Finding:
        """Describe a column's association with the label, and the value that shows it best."""
        names, values = self._values_of(cells)
        own, searches = values[self.own], len(self.rows.examples[0].columns) + len(self.task.fields)
        association, label, chance = self.rows.association(own)
        sizes, has = np.bincount(own, minlength=len(names)), self.rows.has_label[:, label]
        excess = np.bincount(own, has, len(names)) - sizes * has.mean()
        best = int((excess / np.sqrt(np.maximum(sizes, 1))).argmax())
        _, kinds = _numbered([str(example.label) for example in self.rows.examples])
        mixed = ((one_hot(own).T @ one_hot(kinds)) > 0).sum(axis=1) > 1
        mixed &= np.array(names[: len(mixed)]) != _RARE
        # Whether the link holds is judged from all the values that lean towards the label.
        whole = self._link((excess > 0)[values], label)
        return {
            "association": association,
            "beyond_chance": bool(chance < RISK / searches),
            "adjustable": bool(mixed[own].mean() >= 0.5),
            "value": names[best],
        } | _with_verdicts(self._link(values == best, label), whole, self._lacking(cells))

    def fields_alone(self, counts: Mapping[str, WordCounts]) -> dict[str, Any]:
        """Give the accuracy from each field alone, and list those that beat the majority class."""
        examples = self.rows.examples
        most = max(
            _PROBED_CELLS // len({example.label for example in examples}), _PROBED_ROWS // 10
        )
        rows = Random(0).sample(range(len(examples)), min(len(examples), most, _PROBED_ROWS))
        folds = np.array(fold_numbers([examples[row] for row in rows], self.task.document, FOLDS))
        gold = np.array([example.label for example in self.everything])
        majority, alone, telling = _majority(gold[rows]), {}, []
        varied = sum(len({e.fields[field] for e in examples}) > 1 for field in counts)
        for field, own in counts.items():
            terms = own.holders.tocsr()
            alone[field] = _accuracy(probes.out_of_fold(terms[rows], gold[rows], folds), gold[rows])
            gain = alone[field] - majority
            if varied < 2 or gain <= _ERRORS * _error(majority, len(rows)):
                continue
            guesses = probes.guessed(terms[rows], gold[rows], terms) if self.others else gold
            against = {
                name: _gain_there(gain, guesses[place], gold[place])
                for name, (_, place) in self.others.items()
            }
            telling.append({"name": field, "accuracy": alone[field]} | _verdicts(against))
        telling.sort(key=lambda found: -alone[str(found["name"])])
        return {"probed": len(rows), "majority": majority, "alone": alone, "fields": telling}

    def _link(self, holders: np.ndarray, label: int, rank: int = 1) -> Finding:
        """Count how something goes with a label in each set, given which rows hold it."""
        here, against = self.rows.tally(holders[self.own], label), {}
        for name, (rows, place) in self.others.items():
            there = rows.tally(holders[place], label)
            against[name] = there.summary() | {"holds": here.holds_in(there, rank)}
        return {"label": self.labels[label], **here.summary(), **_verdicts(against)}

    def _values_of(self, cells: Sequence[str]) -> tuple[list[str], np.ndarray]:
        """Number the cells, with numbers put into ranges and the rare values joined."""
        distinct = list(dict.fromkeys(cells))
        spellings, ranges = spelling_of(distinct), Ranges(cells[self.own])
        value_of = {cell: ranges(spellings[label_key(cell)]) for cell in distinct}
        sizes = Counter(value_of[cells[row]] for row in self.rows.unrelated)
        return _numbered(
            [v if sizes[v] >= MIN_ROWS else _RARE for v in (value_of[c] for c in cells)]
        )

    def _lacking(self, cells: Sequence[str]) -> list[str]:
        """Name the other sets that do not have a column."""
        return [name for name, (_, place) in self.others.items() if set(cells[place]) == {EMPTY}]


def _cells(examples: Sequence[Example], column: str) -> list[str]:
    """Return a column's cells as text. Another file may spell the column's name differently."""
    names = {name for example in examples for name in example.columns}
    same = [column, *(name for name in names if column_key(str(name)) == column_key(str(column)))]
    return [cell_text(next((e.columns[n] for n in same if n in e.columns), None)) for e in examples]


def _numbered(values: Sequence[Any]) -> tuple[list[Any], np.ndarray]:
    """Return the distinct values in their order, and the number of each row's."""
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return list(numbers), np.array([numbers[value] for value in values])


def _without_idle_pairs(
    counts: WordCounts, labels: np.ndarray, strengths: np.ndarray
) -> np.ndarray:
    """Return the terms' strengths, with 0 for each pair that only repeats one of its words."""
    words = len(strengths) - len(counts.pairs)
    of_words = strengths[counts.pairs] * (labels[counts.pairs] == labels[words:, None])
    is_own = strengths[words:] > _PAIR_GAIN * of_words.max(axis=1)
    return np.concatenate([strengths[:words], strengths[words:] * is_own])


def _verdicts(against: Mapping[str, Finding]) -> Finding:
    """Return the keys `holds` and `against`. A link that fails in any set does not hold."""
    known = [there["holds"] for there in against.values() if there["holds"] is not None]
    return {"holds": all(known) if known else None, "against": against}


def _with_verdicts(shown: Finding, judged: Finding, lacking: Sequence[str]) -> Finding:
    """Return one link's counts with another's verdicts, for the sets that have the column."""
    against = {
        name: there | {"holds": judged["against"][name]["holds"]}
        for name, there in shown["against"].items()
        if name not in lacking
    }
    return shown | _verdicts(against)


def _strongest_first(columns: Iterable[Finding]) -> list[Finding]:
    return sorted(columns, key=lambda column: -column["association"])


def _accuracy(guesses: np.ndarray, gold: np.ndarray) -> float:
    return 100 * float((guesses == gold).mean())


def _majority(gold: np.ndarray) -> float:
    return 100 * int(np.unique(gold, return_counts=True)[1].max()) / len(gold)


def _error(percent: float, rows: int) -> float:
    return math.sqrt(percent * (100 - percent) / rows)


def _gain_there(gain: float, guesses: np.ndarray, gold: np.ndarray) -> Finding:
    """Say whether a field keeps half of its gain over the majority class in another set."""
    accuracy, majority = _accuracy(guesses, gold), _majority(gold)
    there, noise = accuracy - majority, 2 * _error(majority, len(gold))
    holds = there >= gain / 2
    is_clear = there > noise if holds else there + noise < gain and np.isin(guesses, gold).any()
    return {"accuracy": accuracy, "majority": majority, "holds": holds if is_clear else None}


def _proposal(found: Mapping[str, Any], task: Task) -> dict[str, Any] | None:
    """Choose a column before a field before words, and first of all one that fails elsewhere."""
    columns = [column for column in found["columns"] if column["adjustable"]]
    # The text in which an aspect is mentioned is meant to say much by itself.
    fields = [f for f in found["fields"] if not (task.mention and f["name"] == task.document)]
    words = [word for word in found["words"] if "," not in word["word"]]
    ranked = [
        *((c, {"confounder": c["name"]}) for c in columns if c["association"] >= _CLEAR),
        *((field, {"field": field["name"]}) for field in fields),
        *((word, {"words": _words_like(word, words)}) for word in words),
        *((c, {"confounder": c["name"]}) for c in columns if c["association"] < _CLEAR),
    ]
    ranked.sort(key=lambda pair: pair[0]["holds"] is not False)
    return ranked[0][1] if ranked else None


def _words_like(word: Finding, words: Sequence[Finding]) -> list[str]:
    """Return a word or, if it fails elsewhere, all such words that give its label as surely."""
    if word["holds"] is not False:
        return [word["word"]]
    least = word["share"] - (word["share"] - word["overall"]) / 3
    failing = (w for w in words if w["holds"] is False and w["label"] == word["label"])
    alike = (w["word"] for w in failing if w["share"] >= least)
    return list(dict.fromkeys(alike))[:_PROPOSED_WORDS]
