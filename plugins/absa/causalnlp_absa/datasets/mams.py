"""MAMS (Jiang et al. 2019, Apache-2.0): restaurant sentences whose aspects disagree."""

from collections.abc import Iterator, Mapping
from typing import Any

from causalnlp import Dataset, PinnedFile, Request
from causalnlp_absa.formats.semeval_xml_files import XmlReader

_ORIGIN = (
    "https://raw.githubusercontent.com/siat-nlp/MAMS-for-ABSA/"
    "cddcdb0f423b3fdb2c76b70744737abed3a00d17/data/MAMS-ATSA/raw"
)
_SUMS = {
    "train": "26ba39142b28169ebc80408294f4e27493bd1e127c6aa2e85ab4bc750bf8017a",
    "val": "5b7d225e2f9482a3814f15aed04ff8323105171a47d22d9899d871c4e0ba86ca",
}
_IN_SEMEVAL_TEST = {101, 118, 527, 666, 1894, 2063, 2249, 2829, 3418, 3927}  # training sentences
_DEV_SENTENCES = 250


class Mams(Dataset):
    """Its validation file's first half is the dev set, and the second half the test set."""

    description = "MAMS: restaurant sentences that each have aspects with different labels."
    task = "aspect_sentiment"

    def split(self, name: str) -> Iterator[Mapping[str, Any]]:
        part = "train" if name == "train" else "val"
        file = PinnedFile(f"mams/{part}.xml", f"{_ORIGIN}/{part}.xml", _SUMS[part]).fetch()
        for row in XmlReader(XmlReader.Options()).read(file, Request()):
            number = int(row.where.removeprefix("sentence "))
            if name == "train":
                wanted = number not in _IN_SEMEVAL_TEST
            else:
                wanted = (number <= _DEV_SENTENCES) == (name == "dev")
            if wanted:
                yield row.values
