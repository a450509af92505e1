"""CEBaB (Abraham et al. 2022, CC BY 4.0): restaurant reviews that people edited in one aspect."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

from causalnlp.data.datasets.base import Dataset
from causalnlp.data.datasets.downloads import PinnedFile
from causalnlp.data.readers.base import Category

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
