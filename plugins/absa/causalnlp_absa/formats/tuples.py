"""A text and its opinions on one line: ASTE, DMASTE, ASQP, M-ABSA and ACOS."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from causalnlp import Request, Row, TextReader
from causalnlp.toolkit import SENTIMENTS, Category, merge_opinions, parse_literal, sentiment_name
from causalnlp_absa.formats.layouts import LIST_OPENS, SharedSuffixReader, unquoted

Opinion = dict[str, Any]

_QUAD = re.compile(r"(-?\d{1,9}),(-?\d{1,9}) +(\S+) +([012]) +(-?\d{1,9}),(-?\d{1,9})")


class LineReader(SharedSuffixReader):
    """One text on each line, followed by its aspects."""

    streams = True

    def read(self, path: Path, request: Request) -> Iterator[Row]:
        for number, line in enumerate(self.lines(path), 1):
            if line.strip():
                try:
                    yield Row(f"line {number}", self._values(line.rstrip("\r\n")))
                except ValueError as error:
                    yield Row(f"line {number}", {"line": line.strip()}, f"{error}.")

    @abstractmethod
    def _values(self, line: str) -> dict[str, Any]:
        """Return a line's columns, or raise `ValueError` with what is wrong."""


class _OpinionReader(LineReader):
    class Options(TextReader.Options):
        categories: bool = False
        """Take the categories as aspects, even where there are terms."""

    def _aspects(self, opinions: Sequence[Opinion]) -> list[Opinion]:
        """Return one item for each term, or for each category where there is no term."""
        items = []
        for opinion in opinions:
            if self.options.categories and not opinion.get("category"):
                raise ValueError("the line has no categories. Leave out data.categories")
            if opinion.get("category") and (self.options.categories or not opinion["aspect"]):
                rest = {k: v for k, v in opinion.items() if k not in ("start", "end")}
                opinion = rest | {"aspect": Category(opinion["category"])}
            items.append(opinion)
        return merge_opinions(items, ("aspect", "start"))


class TuplesReader(_OpinionReader):
    """`text####[...]`: the triplets of ASTE and DMASTE, and the lists of ASQP and M-ABSA."""

    layout = "tuples"

    def _values(self, line: str) -> dict[str, Any]:
        if not (opening := LIST_OPENS.search(line)):
            raise ValueError("the line has no list after ####")
        text, rest = line[: opening.start()], line[opening.end() :]
        if LIST_OPENS.search(rest):
            raise ValueError("the line has two lists, so a line break may be missing")
        listed, domain = rest, ""
        if re.search(r"\]\s*####", rest):
            listed, _, domain = rest.rpartition("####")
        try:
            tuples = parse_literal(listed)
        except ValueError as error:
            raise ValueError(f"what follows #### {error}") from None
        words = _words(text)
        opinions = [_opinion(each, text, words) for each in tuples]
        values = {"text": text, "aspect": self._aspects(opinions)}
        return values | ({"domain": domain.strip()} if domain.strip() else {})


class AcosReader(_OpinionReader):
    """ACOS: a text, and after tabs its quadruples, such as `1,2 FOOD#QUALITY 0 3,4`."""

    layout = "acos"

    def _values(self, line: str) -> dict[str, Any]:
        text, *quads = map(unquoted, line.split("\t"))
        words, opinions = _words(text), []
        for quad in filter(None, map(str.strip, quads)):
            if not (match := _QUAD.fullmatch(quad)):
                raise ValueError(f"'{quad[:40]}' is not a quadruple like '1,2 FOOD#QUALITY 0 3,4'")
            first, end, category, label, opinion_first, opinion_end = match.groups()
            opinion = _span(text, words, int(opinion_first), int(opinion_end) - 1)["aspect"]
            opinions.append(
                _span(text, words, int(first), int(end) - 1)
                | {"label": SENTIMENTS[int(label)], "category": category, "opinion": opinion}
            )
        return {"text": text, "aspect": self._aspects(opinions)}


def _words(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(r"\S+", text)]


def _span(text: str, words: Sequence[tuple[int, int]], first: int, last: int) -> Opinion:
    """Return the phrase and the offsets of some words. The first is -1 if there are none."""
    if first == -1:
        return {"aspect": None}
    if not 0 <= first <= last < len(words):
        raise ValueError(
            f"the words {first} to {last} are not in the text, which has {len(words)}, "
            "counted from 0"
        )
    start, end = words[first][0], words[last][1]
    return {"aspect": text[start:end], "start": start, "end": end}


def _opinion(item: Any, text: str, words: Sequence[tuple[int, int]]) -> Opinion:
    match item:
        case [str(term), str(category), str(label), *rest] if len(rest) <= 1:
            opinion: Opinion = {"aspect": None if term == "NULL" else term}
            opinion |= {"label": sentiment_name(label), "category": category}
            if rest:
                opinion["opinion"] = None if rest[0] == "NULL" else str(rest[0])
            return opinion
        case [[int(), *_] as numbers, *rest, str(label)] if len(rest) <= 1:
            opinion = _listed_span(numbers, text, words) | {"label": sentiment_name(label)}
            if rest:
                opinion["opinion"] = _listed_span(rest[0], text, words)["aspect"]
            return opinion
    raise ValueError(
        f"{str(item)[:60]} is neither a triplet like ([1], [3], 'NEG') nor a list like "
        "['soup', 'food quality', 'negative']"
    )


def _listed_span(numbers: Any, text: str, words: Sequence[tuple[int, int]]) -> Opinion:
    """Return the span from the first word listed to the last. ASTE lists those between too."""
    if not (isinstance(numbers, list) and all(isinstance(number, int) for number in numbers)):
        raise ValueError(f"{str(numbers)[:40]} is not a list of word numbers")
    return _span(text, words, numbers[0], numbers[-1]) if numbers else {"aspect": None}
