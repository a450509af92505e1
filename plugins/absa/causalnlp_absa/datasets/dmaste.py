"""DMASTE (Xu et al. 2023, MIT): whole Amazon reviews of several kinds of product."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import Any

from causalnlp import Dataset, PinnedFile, Request
from causalnlp_absa.formats.tuples import TuplesReader

_ORIGIN = (
    "https://raw.githubusercontent.com/NJUNLP/DMASTE/"
    "1be462cd7dd1479b314cc85234a59e8bc7cdf89b/dataset"
)
_SUMS = {
    "electronics/train": "3c5289fd4c02f6e38eabca3872f45988bc96e3ed786c8a4097b2759da0ddb64e",
    "electronics/dev": "64afaaa9fffe14d16485aee487e12750a8fdc684ce217c9a8c9604e0daef994d",
    "electronics/test": "9b73c580fb1fe7a682c803a15972bca5be4df456ee0eae56a3f415a81446ebbb",
    "home/train": "1b1feaf2bfe49d62ec84c77d99ea8e215ea642c17b0a9045149dc3ac3cc90ffa",
    "home/dev": "003bdaaa2c0319aadeb710ab8966e6aa5b59904e6e2b256dea9d2a33977b0429",
    "home/test": "55a2e4d8e94b06d5fc4c33b3b7711a906e4a9127f69a3bbf08d3142c3516dc63",
    "fashion/train": "e0dba42ba613efa015d4b3d25e67f8f4be7ef34cf7f7fea55166693991e8b27b",
    "fashion/dev": "e796797deb1cffe55a5433189d6108de60c01280bba952e444390ce2fef8a866",
    "fashion/test": "7120152b49abd27d262adc2d28dffa37f69885d056b74870a72f4ce0fdac19e1",
    "beauty/train": "84f21dad67479c4def3b9f0e558ebcf19065ba5efb7f082d3ffc48c1e71761e7",
    "beauty/dev": "91716cd69a771bebba62c107c064e74240c0e79a39642a98dff34cead7f07834",
    "beauty/test": "a9d2b1eca11af4703ecd5eb435852374e382f7173488c912fa50c40a4d2e461c",
    "book/dev": "1e2798c34c7693bababce8792199b8dfdbecb5bc1ecd8f35994f142e783210e0",
    "book/test": "a802737f92c63c586361350ce1c0796f98a12617cb5d4e409fc7063cb5d6989b",
    "grocery/dev": "2363b6a9af4cf1a0da819fbc8c46ca1282fcacf04c690a28fb4eb624260b8bfc",
    "grocery/test": "1f4d8b15e67c992a0ecfaf5b06a0444ac2edb35eee45264cca9941e75a037fd7",
}
_SEEN, _UNSEEN = ("electronics", "home", "fashion", "beauty"), ("book", "grocery")
_SPLITTING_SPACE = re.compile(r" (?=[.,!?;:)%]|'(?:t|s|ve|m|re|ll|d)\b)|(?<=\() ", re.IGNORECASE)


class Dmaste(Dataset):
    """Trained on four domains, and chosen and tested on two others."""

    description = "DMASTE: product reviews, with dev and test sets of unseen domains."
    task = "aspect_sentiment"

    def split(self, name: str) -> Iterator[Mapping[str, Any]]:
        for domain in _SEEN if name == "train" else _UNSEEN:
            yield from self.domain(domain, name)

    def domain(self, domain: str, split: str) -> Iterator[Mapping[str, Any]]:
        """Yield the rows of one domain's file."""
        name = f"{domain}/{split}"
        file = PinnedFile(f"dmaste/{name}.txt", f"{_ORIGIN}/{name}.txt", _SUMS[name]).fetch()
        for number, row in enumerate(TuplesReader(TuplesReader.Options()).read(file, Request()), 1):
            yield {"id": f"{domain}-{number}", **as_written(row.values)}


def as_written(row: Mapping[str, Any]) -> dict[str, Any]:
    """Return a row without the spaces that split punctuation and contractions off its words."""
    gaps = [space.start() for space in _SPLITTING_SPACE.finditer(row["text"])]
    text, aspects = _SPLITTING_SPACE.sub("", row["text"]), []
    for aspect in map(dict, row["aspect"]):
        if "start" in aspect:
            start, end = (aspect[key] - bisect_left(gaps, aspect[key]) for key in ("start", "end"))
            aspect |= {"aspect": text[start:end], "start": start, "end": end}
        aspects.append(aspect)
    return {**row, "text": text, "aspect": aspects}
