"""SemEval-2014 Task 4 (Pontiki et al.) for training, and ARTS (Xing et al. 2020) for testing."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from causalnlp import Dataset, PinnedFile, Request
from causalnlp.toolkit import plain
from causalnlp_absa.formats.semeval_xml_files import XmlReader

_ORIGIN = (
    "https://raw.githubusercontent.com/zhijing-jin/ARTS_TestSet/"
    "bb725433ec49a89cfed221e8b0b72a6a1053282a/data"
)

_XML_ORIGIN = (
    "https://raw.githubusercontent.com/shenwzh3/RGAT-ABSA/"
    "26b9b869e02347c15c4ef96fdf4584034a163c8b/data/semeval14"
)
_XML_SUMS = {
    "Laptop_Train_v2": "efec2ed73b4efb83b47c697114d800149c558118884afa80362a6e975ba7248c",
    "Laptops_Test_Gold": "aa3a30c9dd7e0eacf9b69e898eb4118a36c1b4f391a30a08dfc41a38d8b8745b",
    "Restaurants_Train_v2": "223601da1bded6caa4ef9cf91a7007578141ca6d8ed50d5a5c217565f89d2fc5",
    "Restaurants_Test_Gold": "f21509cfa37e16534cd5b2da043be487355b64ef48fe8d6aaacaeca6b49cc0fb",
}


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


class SemEvalXml(Dataset):
    """Also has the sentences without aspects. Its dev set has the same sentences as `terms`'."""

    task = "aspect_sentiment"

    def __init__(self, domain: str, terms: SemEval, train: str, test: str) -> None:
        self.description = f"SemEval-2014 {domain} sentences, with and without aspects."
        self._terms, self._train, self._test = terms, train, test

    def split(self, name: str) -> Iterator[Mapping[str, Any]]:
        stem = self._test if name == "test" else self._train
        file = PinnedFile(f"semeval14-xml/{stem}.xml", f"{_XML_ORIGIN}/{stem}.xml", _XML_SUMS[stem])
        dev_rows = json.loads(self._terms.split("dev").read_bytes()).values()
        dev = {plain(row["sentence"]) for row in dev_rows}
        for row in XmlReader(XmlReader.Options()).read(file.fetch(), Request()):
            if name == "test" or (plain(row.values["text"]) in dev) == (name == "dev"):
                yield row.values


LAPTOP_XML = SemEvalXml("laptop", LAPTOP, "Laptop_Train_v2", "Laptops_Test_Gold")
RESTAURANT_XML = SemEvalXml(
    "restaurant", RESTAURANT, "Restaurants_Train_v2", "Restaurants_Test_Gold"
)
