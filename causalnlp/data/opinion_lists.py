"""What the formats share that list opinions, of which one aspect may have several."""

from collections.abc import Iterable, Sequence
from typing import Any

from causalnlp.data.labels import CONFLICT, label_key

SENTIMENTS = ("negative", "neutral", "positive")
POLAR_LABELS = (("positive", "negative"), ("pos", "neg"), ("good", "bad"))
"""The usual names of the two opposite labels, in lower case."""

_BY_CODE = {name[:3]: name for name in (*SENTIMENTS, CONFLICT)}
_JOINED = ("category", "opinion")


def sentiment_name(code: str) -> str:
    """Return the label that POS, NEG, NEU or CON stands for. Any other code is its own name."""
    return _BY_CODE.get(code.strip().lower(), code)


def merge_opinions(opinions: Iterable[dict[str, Any]], keys: Sequence[str]) -> list[dict[str, Any]]:
    """Return one item for the opinions that agree in `keys`: a conflict if their labels differ."""
    by_aspect: dict[object, list[dict[str, Any]]] = {}
    for opinion in opinions:
        by_aspect.setdefault(tuple(opinion.get(key) for key in keys), []).append(opinion)
    merged = []
    for same in by_aspect.values():
        item = dict(same[0])
        labels = {label_key(str(each["label"])): each["label"] for each in same if "label" in each}
        if labels:
            item["label"] = CONFLICT if len(labels) > 1 else next(iter(labels.values()))
        for name in _JOINED:
            if values := dict.fromkeys(each[name] for each in same if each.get(name)):
                item[name] = "; ".join(values)
        merged.append(item)
    return merged
