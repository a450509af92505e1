"""Which spellings are one label: those that differ in letter case, composition, or as 1 and 1.0."""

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

_WHOLE_NUMBER = re.compile(r"(?:\+|(-))?([0-9]+)(?:\.0+|,00?)?")


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """Return what all spellings of a label have in common."""
    if number := _WHOLE_NUMBER.fullmatch(label):
        return (number[1] or "") + number[2]
    return normalize("NFC", label.casefold())


def spelling_of(labels: Iterable[str]) -> dict[str, str]:
    """Return each label's name by its key: as typed, or in its plainest form if that varies."""
    names: dict[str, str] = {}
    for label in labels:
        key = label_key(label)
        if (known := names.setdefault(key, label)) == label:
            continue
        composed = normalize("NFC", label)
        if _WHOLE_NUMBER.fullmatch(label):
            names[key] = key
        else:
            names[key] = composed if normalize("NFC", known) == composed else composed.lower()
    return names


def lookalikes(counts: Counter[str]) -> dict[str, str]:
    """Return the labels that may be typing errors, each with the commoner one that it resembles."""
    found: dict[str, str] = {}
    commoner: dict[str, str] = {}
    for label, count in counts.most_common():
        bare = normalize("NFKC", label).rstrip(".,;")
        far_commoner = [other for other in commoner.values() if counts[other] >= 20 * count]
        if bare in commoner:
            found[label] = commoner[bare]
        elif close := get_close_matches(label, far_commoner, n=1, cutoff=0.8):
            found[label] = close[0]
        commoner.setdefault(bare, label)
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
                f"{source}: the label '{example.label}' (id {example.id}) does not occur in the "
                f"training data, whose labels are: {', '.join(known)}. If it is another "
                f"name for one of them, give data.labels.{example.label}=NAME."
            )
    return respelt
