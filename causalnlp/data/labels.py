"""Which spellings are one label, such as `Positive` and `positive.`, and sets of labels."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, Self
from unicodedata import normalize

from causalnlp.data.example import Example
from causalnlp.errors import UserError

CONFLICT = "conflict"
NO_LABELS = "(none)"

_FAR_COMMONER = 20  # times as many rows
_DIGITS = re.compile(r"[+-]?\d+")
_UNNAMED_CLASS = re.compile(r"LABEL_(\d+)")  # as transformers calls a class that has no name
_WHOLE_NUMBER = re.compile(r"(?:\+|(-))?([0-9]+)(?:\.0+|,00?)?")


class LabelSet(str):
    """The labels of a row that may have several. As a text, it is their names with commas."""

    names: tuple[str, ...]

    def __new__(cls, names: Iterable[str]) -> Self:
        distinct = {label_key(name): name for name in names}
        ordered = tuple(distinct[key] for key in sorted(distinct))
        labels = super().__new__(cls, ", ".join(ordered) or NO_LABELS)
        labels.names = ordered
        return labels

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.names,)


def label_names(label: str | None) -> tuple[str, ...]:
    """Return the names in a row's label: its one name, those of a set, or none."""
    return label.names if isinstance(label, LabelSet) else () if label is None else (label,)


def written_label(label: str) -> str | list[str]:
    """Return a row's label as files hold it: a set is a list of names."""
    return list(label.names) if isinstance(label, LabelSet) else label


def respelt(label: str, names: Mapping[str, str]) -> str:
    """Return a row's label with the `names` of `spelling_of`. Raises `KeyError` for another."""
    if isinstance(label, LabelSet):
        return LabelSet(names[label_key(name)] for name in label.names)
    return names[label_key(label)]


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """Return what all spellings of a label have in common."""
    if unnamed := _UNNAMED_CLASS.fullmatch(label):
        return unnamed[1]
    if number := _WHOLE_NUMBER.fullmatch(_plain(label)):
        return (number[1] or "") + number[2]
    return normalize("NFC", _plain(label).casefold())


def _plain(label: str) -> str:
    """Return a label with composed accents, ordinary letters, and no full stop or comma after."""
    return normalize("NFKC", label).rstrip(".,;") or label


def spelling_of(labels: Iterable[str]) -> dict[str, str]:
    """Return each label's name by its key: as typed, or in its plainest form if that varies."""
    names: dict[str, str] = {}
    for label in (name for each in labels for name in label_names(each)):
        key = label_key(label)
        if (known := names.setdefault(key, label)) == label:
            continue
        plain = _plain(label)
        if _WHOLE_NUMBER.fullmatch(plain):
            names[key] = key
        else:
            names[key] = plain if _plain(known) == plain else plain.lower()
    return names


def lookalikes(counts: Counter[str]) -> dict[str, str]:
    """Return the labels that look like typing errors, each with the far commoner one that is meant.

    Labels such as "unsafe" beside "safe", or "class 10" beside "class 1", are meant to differ.
    """
    found: dict[str, str] = {}
    for label, count in counts.items():
        candidates = [
            other
            for other in counts
            if counts[other] >= _FAR_COMMONER * count
            and not (abs(len(label) - len(other)) > 1 and (label in other or other in label))
            and _DIGITS.findall(label) == _DIGITS.findall(other)
        ]
        if close := get_close_matches(label, candidates, n=1, cutoff=0.8):
            found[label] = close[0]
    return found


def with_labels(examples: Sequence[Example], labels: Iterable[str], source: str) -> list[Example]:
    """Return the examples with their labels spelt as in `labels`. Any other label is an error."""
    known = dict.fromkeys(labels)
    names = {label_key(label): label for label in known}
    kept = []
    for example in examples:
        if not (others := [name for name in label_names(example.label) if name not in known]):
            kept.append(example)
        elif unknown := next((name for name in others if label_key(name) not in names), None):
            raise UserError(
                f"{source}: the label '{unknown}' (id {example.id}) is not one of the model's, "
                f"which are: {', '.join(known)}. If it is another name for one of them, give "
                f"data.labels.{unknown}=NAME."
            )
        else:
            kept.append(replace(example, label=respelt(example.label or "", names)))
    return kept
