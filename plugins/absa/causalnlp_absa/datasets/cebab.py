"""CEBaB (Abraham et al. 2022, CC BY 4.0): restaurant reviews that people edited in one aspect."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from itertools import product
from random import Random
from typing import Any

from causalnlp import Dataset, PinnedFile
from causalnlp.toolkit import Category

CATEGORIES = ("food", "service", "ambiance", "noise")
_FILE = PinnedFile(
    "cebab/CEBaB-v1.1.zip",
    "https://raw.githubusercontent.com/CEBaBing/CEBaB/"
    "40e68518fe66a3b5e53b52741c5b180c8a096295/CEBaB-v1.1.zip",
    "afe8ebcb5d18f33297512cd5c7e05f1590b82fb0683367042454c3eda7d5c6ae",
)
_LABELS = {"Positive": "positive", "Negative": "negative", "unknown": "not mentioned"}


class Cebab(Dataset):
    """A row for each review and labelled category. A group is a category of a review's versions."""

    description = "CEBaB: four categories of restaurant reviews, tested on people's edits."
    task = "aspect_sentiment"

    def split(self, name: str) -> Iterator[Mapping[str, Any]]:
        for review in self.reviews("train_observational" if name == "train" else name):
            for category in CATEGORIES:
                if (label := _LABELS.get(review[f"{category}_aspect_majority"])) is None:
                    continue
                edit = "target" if review["edit_type"] == category else "other"
                yield {
                    "id": f"{review['id']}_{category}",
                    "text": review["description"],
                    "aspect": Category(category),
                    "label": label,
                    "group": f"{review['original_id']}_{category}",
                    "variant": "original" if review["is_original"] else edit,
                }

    def reviews(self, name: str) -> list[dict[str, Any]]:
        """Return the records of one of the authors' files, such as `train_inclusive`."""
        with zipfile.ZipFile(_FILE.fetch()) as archive:
            return json.loads(archive.read(f"CEBaB-v1.1/{name}.json"))


class CebabShortcut(Dataset):
    """The sentiment on food. In training, that on service agrees with it 95 times in 100."""

    description = "CEBaB's food sentiment, with the sentiment on service as a planted shortcut."
    task = "aspect_sentiment"
    slices = ("service",)

    def split(self, name: str) -> list[Mapping[str, Any]]:
        rows: list[Mapping[str, Any]] = []
        for review in Cebab().reviews("train_inclusive" if name == "train" else name):
            food, service = (review[f"{each}_aspect_majority"] for each in ("food", "service"))
            if {food, service} <= {"Positive", "Negative"}:
                rows.append(
                    {
                        "id": review["id"],
                        "text": review["description"],
                        "aspect": Category("food"),
                        "label": _LABELS[food],
                        "service": _LABELS[service],
                        "group": review["original_id"],
                        "variant": "original" if review["is_original"] else "edited",
                    }
                )
        return _with_shortcut(rows) if name == "train" else rows


def _with_shortcut(rows: list[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Return a fixed random sample with 1000 rows of each label, in 50 of which service differs."""
    random, drawn = Random(0), []
    for pair in product(("negative", "positive"), repeat=2):
        own = [row for row in rows if (row["label"], row["service"]) == pair]
        drawn += random.sample(own, 950 if pair[0] == pair[1] else 50)
    return sorted(drawn, key=lambda row: row["id"])
