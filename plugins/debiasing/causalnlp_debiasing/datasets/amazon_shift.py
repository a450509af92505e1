"""Amazon reviews from DMASTE (Xu et al. 2023, MIT), with the department as a planted shortcut."""

from collections import defaultdict
from itertools import islice
from random import Random

from causalnlp import Dataset, PinnedFile
from causalnlp.toolkit import plain

_ORIGIN = "https://raw.githubusercontent.com/NJUNLP/DMASTE/1be462cd7dd1479b314cc85234a59e8bc7cdf89b"
_SUMS = {
    "book": "6fc1a229474e099059d0722c2fe4c11db66ba223d6a1a3706e47b6609fdbf412",
    "electronics": "ea9f08fc194fe141672083ad0682d72b641870728044bc807ea58108e57f1d13",
}
_LINES = 7000
_LABELS = {"1": "negative", "2": "negative", "5": "positive"}
_USUAL = {"book": "positive", "electronics": "negative"}
_SIZES = {"train": (450, 50), "dev": (180, 20), "test": (150, 150)}
"""How many rows of a department have its usual label, and how many the other."""


class AmazonShift(Dataset):
    """One or two stars against five. In train and dev, the department gives nine labels in ten."""

    description = "Amazon reviews whose department gives the label away, except in the test set."
    task = "text_classification"
    slices = ("department",)

    def split(self, name: str) -> list[dict[str, str]]:
        rows = []
        for (department, label), reviews in _reviews().items():
            Random(0).shuffle(reviews)
            remaining = iter(reviews)
            drawn = {
                split: list(islice(remaining, usual if label == _USUAL[department] else unusual))
                for split, (usual, unusual) in _SIZES.items()
            }
            rows += drawn[name]
        return sorted(rows, key=lambda row: row["id"])


def _reviews() -> dict[tuple[str, str], list[dict[str, str]]]:
    """Return the distinct reviews of each department and label."""
    reviews, seen = defaultdict(list), set()
    for department, sha256 in _SUMS.items():
        name = f"amazon/{department}.txt"
        with PinnedFile(name, f"{_ORIGIN}/{name}", sha256).fetch().open(encoding="utf-8") as lines:
            for number, line in enumerate(islice(lines, _LINES), 1):
                stars, _, text = line.strip().partition(" #### ")
                if (label := _LABELS.get(stars)) and text and plain(text) not in seen:
                    seen.add(plain(text))
                    row = {"id": f"{department}-{number}", "text": text, "label": label}
                    reviews[department, label].append(row | {"department": department})
    return reviews
