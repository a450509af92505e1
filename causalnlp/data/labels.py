"""Which spellings are one label, such as `Positive` and `positive.`, or `1` and `1.0`."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from unicodedata import normalize

from causalnlp.data.example import Example
from causalnlp.errors import UserError

CONFLICT = "conflict"

_FAR_COMMONER = 20  # times as many rows
_DIGITS = re.compile(r"[+-]?\d+")
_UNNAMED_CLASS = re.compile(r"LABEL_(\d+)")  # as transformers calls a class that has no name
_WHOLE_NUMBER = re.compile(r"(?:\+|(-))?([0-9]+)(?:\.0+|,00?)?")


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
    for label in labels:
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
    respelt = []
    for example in examples:
        if example.label is None or example.label in known:
            respelt.append(example)
        elif (name := names.get(label_key(example.label or ""))) is not None:
            respelt.append(replace(example, label=name))
        else:
            raise UserError(
                f"{source}: the label '{example.label}' (id {example.id}) is not one of the "
                f"model's, which are: {', '.join(known)}. If it is another "
                f"name for one of them, give data.labels.{example.label}=NAME."
            )
    return respelt
