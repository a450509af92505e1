"""Counterfactually augmented SNLI (Kaushik et al. 2020)."""

import csv
from pathlib import Path

from causalnlp import Dataset, PinnedFile

_ORIGIN = (
    "https://raw.githubusercontent.com/acmi-lab/counterfactually-augmented-data/"
    "6f232a1d2a11462a30ce08fb4825b734ab30828e/NLI"
)
_SUMS = {
    "original/train": "016b1657b1c0eb89e163aa194e5e2da6ca890fd6e97ee42c33de914e7e0a7ce6",
    "original/dev": "27ef042f87b7181c79609b56734caed8fb9c09ba2627d0fe876f7248141fdff7",
    "original/test": "07154b31ea7cf1bb0ac33e37bec143b928edbf2c964a73988973e5c0fe039b07",
    "revised_premise/test": "808f4689dcfe71da62bc9395260fe45dd6f3771f0d867783dff913cb8d2fe7aa",
    "revised_hypothesis/test": "eff28a3c8c4a99150a81b36ad1c4840a9ea91ad0f488e514b1c143d12a4032b5",
}
FILES = {
    name: PinnedFile(f"cad-nli/{name}.tsv", f"{_ORIGIN}/{name}.tsv", sha256)
    for name, sha256 in _SUMS.items()
}


class CounterfactualSnli(Dataset):
    description = "SNLI rows, tested with revisions of their premises and hypotheses."
    task = "nli"

    def split(self, name: str) -> Path | list[dict[str, str]]:
        """Return a split's file or rows.

        Train and dev have original rows only. A test group is an original and its four revisions.
        """
        if name != "test":
            return FILES[f"original/{name}"].fetch()
        rows = []
        for variant, each in (("original", 1), ("revised_premise", 2), ("revised_hypothesis", 2)):
            with FILES[f"{variant}/test"].fetch().open(encoding="utf-8", newline="") as file:
                rows += [
                    row | {"id": f"{variant}:{n}", "group": str(n // each), "variant": variant}
                    for n, row in enumerate(csv.DictReader(file, delimiter="\t"))
                ]
        return rows
