"""Counterfactually augmented IMDb (Kaushik et al. 2020, Apache-2.0)."""

import csv
import re

from causalnlp import Dataset, PinnedFile

_ORIGIN = (
    "https://raw.githubusercontent.com/acmi-lab/counterfactually-augmented-data/"
    "6f232a1d2a11462a30ce08fb4825b734ab30828e/sentiment"
)
_FILES = {
    "train": PinnedFile(
        "cad-imdb/train.tsv",
        f"{_ORIGIN}/orig/train.tsv",
        "adccf2763b67ddbfbd4571b7ee96c9bb689e98c4295e779151148c014b2b1050",
    ),
    "dev": PinnedFile(
        "cad-imdb/dev_paired.tsv",
        f"{_ORIGIN}/combined/paired/dev_paired.tsv",
        "4c2d8a70cbce23eba27fb1f0bb5043cf044811912435cf8d10c3ea6fc7a51363",
    ),
    "test": PinnedFile(
        "cad-imdb/test_paired.tsv",
        f"{_ORIGIN}/combined/paired/test_paired.tsv",
        "9534b20850205c59015b313983cae7afb31c54c04ffcbd19cea7f1bce5011275",
    ),
}
_GENRES = {"horror": r"(?i)\bhorror\b", "romance": r"(?i)\broman(ce|tic)\b"}


class CounterfactualImdb(Dataset):
    """Trained on original reviews. A dev or test group is a review and its reversing edit.

    The column `genre` is the first of `_GENRES` that a review names. In the training rows, horror
    is nearly always negative and romance nearly always positive.
    """

    description = "Film reviews, tested with people's edits that reverse their sentiment."
    task = "text_classification"
    slices = ("genre",)

    def split(self, name: str) -> list[dict[str, str]]:
        with _FILES[name].fetch().open(encoding="utf-8", newline="") as file:
            records = list(csv.DictReader(file, delimiter="\t"))
        rows = []
        for number, record in enumerate(records):
            text = re.sub(r"(<br />)+", " ", record["Text"])
            genre = next((g for g, words in _GENRES.items() if re.search(words, text)), "other")
            row = {"id": str(number), "text": text, "label": record["Sentiment"].lower()}
            if "batch_id" in record:  # each original is followed by its edit
                row |= {"group": record["batch_id"], "variant": ("original", "edited")[number % 2]}
            rows.append(row | {"genre": genre})
        return rows
