"""SemEval-2014 Task 4 (Pontiki et al.) for training, and ARTS (Xing et al. 2020) for testing."""

from pathlib import Path

from causalnlp import Dataset, PinnedFile

_ORIGIN = (
    "https://raw.githubusercontent.com/zhijing-jin/ARTS_TestSet/"
    "bb725433ec49a89cfed221e8b0b72a6a1053282a/data"
)


class SemEval(Dataset):
    task = "aspect_sentiment"

    def __init__(self, domain: str, folder: str, *, train: str, dev: str, test: str) -> None:
        """Pin one domain's files: `train`, `dev` and `test` are their SHA-256 sums."""
        self.description = f"SemEval-2014 {domain} reviews, tested on ARTS."
        arts = f"{folder}_test_enriched.json"
        self.files = {
            split: PinnedFile(
                f"semeval14/{folder}/{split}.json",
                f"{_ORIGIN}/src_data/{folder}/{split}.json",
                sha256,
            )
            for split, sha256 in (("train", train), ("dev", dev))
        } | {"test": PinnedFile(f"arts/{arts}", f"{_ORIGIN}/arts_testset/{arts}", test)}

    def split(self, name: str) -> Path:
        return self.files[name].fetch()


LAPTOP = SemEval(
    "laptop",
    "laptop",
    train="5240f78ee59b9c2d37baa3b7d1e3669ce23bc0a23970b77c28f896fbb8d31258",
    dev="67a17df7da660cc849479bbf98e508734c33f40451765258a35cddcfa15cba0a",
    test="678c27d8f59dc5fb1c764da7691f0c965e64273642227b4e4882e27ff003b047",
)
RESTAURANT = SemEval(
    "restaurant",
    "rest",
    train="65cd5acaa60e5080a6d89736bdee96d4865bebd4bc84bf38bdd1a048ac0d3ec9",
    dev="d996b140c9120ba0534ea7575891c973e05973eac6d6d8bb7146844d8adc4076",
    test="c949b3b712fef3f1b746c77554f8ca4b086fe83b0b4a7d84313d191a3e9790f1",
)
