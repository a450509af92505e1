"""SemEval-2014 Task 4 (Pontiki et al.) with every sentence, also those that have no aspect."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from causalnlp import Dataset, PinnedFile, Request
from causalnlp.toolkit import plain
from causalnlp_absa.datasets import semeval
from causalnlp_absa.formats.semeval_xml_files import XmlReader

_ORIGIN = (
    "https://raw.githubusercontent.com/shenwzh3/RGAT-ABSA/"
    "26b9b869e02347c15c4ef96fdf4584034a163c8b/data/semeval14"
)
_SUMS = {
    "Laptop_Train_v2": "efec2ed73b4efb83b47c697114d800149c558118884afa80362a6e975ba7248c",
    "Laptops_Test_Gold": "aa3a30c9dd7e0eacf9b69e898eb4118a36c1b4f391a30a08dfc41a38d8b8745b",
    "Restaurants_Train_v2": "223601da1bded6caa4ef9cf91a7007578141ca6d8ed50d5a5c217565f89d2fc5",
    "Restaurants_Test_Gold": "f21509cfa37e16534cd5b2da043be487355b64ef48fe8d6aaacaeca6b49cc0fb",
}


class SemEvalXml(Dataset):
    """Its dev set is the training sentences that `terms` has in its own dev set."""

    task = "aspect_sentiment"

    def __init__(self, domain: str, terms: semeval.SemEval, train: str, test: str) -> None:
        self.description = f"SemEval-2014 {domain} sentences, with and without aspects."
        self._terms, self._train, self._test = terms, train, test

    def split(self, name: str) -> Iterator[Mapping[str, Any]]:
        stem = self._test if name == "test" else self._train
        file = PinnedFile(f"semeval14-xml/{stem}.xml", f"{_ORIGIN}/{stem}.xml", _SUMS[stem])
        dev_rows = json.loads(self._terms.split("dev").read_bytes()).values()
        dev = {plain(row["sentence"]) for row in dev_rows}
        for row in XmlReader(XmlReader.Options()).read(file.fetch(), Request()):
            if name == "test" or (plain(row.values["text"]) in dev) == (name == "dev"):
                yield row.values


LAPTOP = SemEvalXml("laptop", semeval.LAPTOP, "Laptop_Train_v2", "Laptops_Test_Gold")
RESTAURANT = SemEvalXml(
    "restaurant", semeval.RESTAURANT, "Restaurants_Train_v2", "Restaurants_Test_Gold"
)
