"""The data that the shipped models learn statements from."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from causalnlp import Dataset, PinnedFile, Registry, Request, UserError
from causalnlp_reviews.statements.labelled_lines import (
    SEPARATOR,
    TAG,
    StatementsReader,
    review_row,
    split_statements,
)

Rows = Iterator[Mapping[str, Any]]

_PLUGIN = Path(__file__).parents[1]
_AMAZON = (
    "https://raw.githubusercontent.com/NJUNLP/DMASTE/"
    "1be462cd7dd1479b314cc85234a59e8bc7cdf89b/amazon"
)
DEPARTMENTS = {
    "book": "6fc1a229474e099059d0722c2fe4c11db66ba223d6a1a3706e47b6609fdbf412",
    "electronics": "ea9f08fc194fe141672083ad0682d72b641870728044bc807ea58108e57f1d13",
    "fashion": "70399d9446c56276e5d5dbde5155d332cd5015c55e7bcd44f7397cf6c52e26bb",
    "grocery": "2bd5e68cee46aabae31671ea5a66056325e7ff922e8051e7656015184cc4f98d",
    "home": "834ca9bcf77db24e4bf17b5925ac64294707faee93e246012497c140930e97e8",
}
_FOR_TRAINING = 7000  # the first reviews of each department. The rest are kept for checking
_BEFORE_MARK = re.compile(r" (?=[.,!?;:)%]|'[a-z]{1,2}\b)|(?<=\() ", re.IGNORECASE)
_CATEGORIES = PinnedFile(
    "mams-categories/train.xml",
    "https://raw.githubusercontent.com/siat-nlp/MAMS-for-ABSA/"
    "cddcdb0f423b3fdb2c76b70744737abed3a00d17/data/MAMS-ACSA/raw/train.xml",
    "24c6a1a9f769ec5a9a1fc9a63077001339cec65317e3e72cf053d8055ec5f1ac",
)
# Its category of ambience is left out, since it also holds terms such as "flavor".
_THEMES = {"food": "food", "service": "service", "staff": "service", "price": "price"}


class _ForTraining(Dataset):
    """A dataset that has only a training split."""

    task = "aspect_sentiment"

    def split(self, name: str) -> Rows | None:
        return self.rows() if name == "train" else None

    def rows(self) -> Rows:
        raise NotImplementedError


class Written(_ForTraining):
    """The files of `written/`."""

    description = "Made-up reviews of many fields, model-written and model-labelled by statement."

    def rows(self) -> Rows:
        reader = StatementsReader(StatementsReader.Options())
        for path in sorted((_PLUGIN / "written").glob("*.txt")):
            for where, values, problem in reader.read(path, Request()):
                if problem:
                    raise UserError(f"{path}, {where}: {problem}")
                yield {"id": f"{path.stem} {where}", **values}


def written_themes() -> set[str]:
    """Return the names of the themes in `written/`."""
    files = (path.read_text("utf-8") for path in (_PLUGIN / "written").glob("*.txt"))
    return {name for text in files for name, _ in TAG.findall(text) if name}


class AmazonStatements(_ForTraining):
    """Real reviews, of which `amazon_labels/` holds only the lines, the places and the labels.

    A line there is `LINE :: END [theme+] END [=] ...`, where a statement ends at character END.
    """

    description = "Amazon reviews of five departments, model-labelled by statement."

    def rows(self) -> Rows:
        for path in sorted((_PLUGIN / "amazon_labels").glob("*.txt")):
            texts = amazon_reviews(path.stem)
            for line in path.read_text("utf-8").splitlines():
                number, _, body = line.partition(SEPARATOR)
                if (text := texts.get(int(number))) is None:
                    continue
                statements, start = [], 0
                for each in split_statements(body):
                    statements.append(each._replace(text=unsplit(text[start : int(each.text)])))
                    start = int(each.text)
                row = review_row(f"amazon {path.stem}", statements, marks_requests=True)
                yield {"id": f"{path.stem}-{number}", **row}


def amazon_file(department: str) -> Path:
    """Return the file that has a line `STARS #### TEXT` for each review of a department."""
    name = f"{department}.txt"
    return PinnedFile(f"amazon/{name}", f"{_AMAZON}/{name}", DEPARTMENTS[department]).fetch()


def amazon_reviews(department: str) -> dict[int, str]:
    """Return the reviews that may be trained on, by their line. None is scored on in DMASTE."""
    dmaste = Registry().get("dataset", "dmaste")
    scored = {
        _letters(row["text"])
        for split in ("dev", "test")
        for row in dmaste.domain(department, split)
    }
    with amazon_file(department).open(encoding="utf-8") as file:
        texts = [line.rstrip("\n").partition(" #### ")[2] for line in islice(file, _FOR_TRAINING)]
    return {n: text for n, text in enumerate(texts, 1) if _letters(text) not in scored}


def unsplit(text: str) -> str:
    """Return a text that was split into words as it was written, with no space before a comma."""
    return _BEFORE_MARK.sub("", text.strip())


class MamsThemes(_ForTraining):
    """MAMS's training sentences, in which a term such as "risotto" has a theme such as food.

    MAMS labels categories for whole sentences. A term has the category that shares its label in
    most of its sentences.
    """

    description = "MAMS's terms, each with the broad theme that its sentences' categories show."

    def split(self, name: str) -> Rows | None:
        return (
            Registry().get("dataset", "mams").split(name) if name == "dev" else super().split(name)
        )

    def rows(self) -> Rows:
        categories = {
            _letters(sentence.findtext("text", "")): [
                (each.attrib["category"], each.attrib["polarity"])
                for each in sentence.iter("aspectCategory")
            ]
            for sentence in ElementTree.parse(_CATEGORIES.fetch()).getroot()
        }
        rows = list(Registry().get("dataset", "mams").split("train"))
        votes: dict[str, Counter[str]] = {}
        for row in rows:
            own = categories.get(_letters(row["text"]), ())
            themes = {_THEMES.get(name, name) for name, label in own if label == row["label"]}
            votes.setdefault(str(row["aspect"]).lower(), Counter()).update(themes)
        for row in rows:
            counts = votes[str(row["aspect"]).lower()]
            best = [name for name in counts if counts[name] == max(counts.values())]
            is_clear = len(best) == 1 and best[0] in _THEMES
            yield {**row, "field": "mams", "themes": best[0] if is_clear else None}


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower())
