"""A tag for each word: `word=TAG` lines, and CoNLL-style columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

from causalnlp import Request, Row
from causalnlp.toolkit import SENTIMENTS, Notes, input_limits, sentiment_name
from causalnlp_absa.formats.layouts import TAG, SharedSuffixReader, is_conll_comment, unquoted
from causalnlp_absa.formats.tuples import LineReader

_TAG = re.compile(TAG)
_ONLY_AN_ASPECT = ("", "a", "asp", "aspect", "term")  # as in B-ASP, which gives no label
_NOT_THIS_ASPECT = ("-100", "-999")


class WordTagsReader(LineReader):
    """`Cold soup.####Cold=O soup=T-NEG .=O`. Neighbouring words with one tag are one aspect."""

    layout = "word_tags"

    def _values(self, line: str) -> dict[str, Any]:
        if not (separator := re.search("####(?!#)", line)):
            raise ValueError("the line has no tagged words after ####")
        text, tagged = line[: separator.start()], line[separator.end() :].partition("####")[0]
        words, tags = [], []
        for pair in tagged.split():
            word, equals, tag = pair.rpartition("=")
            if not (equals and _TAG.fullmatch(tag)):
                raise ValueError(f"'{pair[:40]}' is not a word with a tag, like soup=T-NEG")
            words.append(word)
            tags.append(tag)
        joined, aspects = " ".join(words), _aspects(words, tags)
        if max(len(text), len(joined)) > input_limits.CHARACTERS:
            raise ValueError(f"the text {input_limits.TOO_LONG}")
        moved = _in_text(aspects, joined, text)
        if moved is None:
            return {"text": joined, "aspect": aspects}
        return {"text": text, "aspect": moved}


class ConllReader(SharedSuffixReader):
    """A word and its BIO tag on each line, with a blank line after each sentence.

    In PyABSA's `.atepc`, a third column has the label of one aspect, and -100 for the others.
    """

    layout = "conll"
    suffixes = (".atepc", ".conll", ".bio", ".iob")
    streams = True

    def read(self, path: Path, request: Request) -> Iterator[Row]:
        lines = (each for each in enumerate(self.lines(path), 1) if not is_conll_comment(each[1]))
        for filled, block in groupby(lines, lambda each: bool(each[1].strip())):
            if filled:
                yield _sentence(list(block), request.notes)


def _sentence(lines: Sequence[tuple[int, str]], notes: Notes) -> Row:
    words, tags, labels = [], [], []
    for number, line in lines:
        cells = re.split(r" *\t[ \t]*" if "\t" in line.strip() else " +", line.strip(" \t\r\n"))
        has_label = len(cells) > 2 and not _TAG.fullmatch(cells[-1])
        if len(cells) < 2 or not _TAG.fullmatch(tag := cells[-2 if has_label else -1]):
            problem = (
                "the line is not a word and a tag, like 'soup B-NEG' or 'soup B-ASP Negative'."
            )
            return Row(f"line {number}", {"line": line.strip()}, problem)
        words.append(unquoted(cells[0]) if "\t" in line else cells[0])
        tags.append(tag)
        labels.append(cells[-1] if has_label else None)
    if tags[0][0] in "IE":  # a blank line may have cut an aspect in two
        reason = "a sentence opens inside an aspect"
        notes.add("repaired", reason, f"line {lines[0][0]}", "taken as its beginning")
    # Older files fill the third column with -1, so whatever the other words have is no label.
    filler = {None, *_NOT_THIS_ASPECT, *(x for x, t in zip(labels, tags, strict=True) if t == "O")}
    aspects = _aspects(words, tags)
    if any(labels) and not any(sentiment_name(t[2:]).lower() in SENTIMENTS for t in tags):
        firsts = (labels[first] for first, _ in _chunks(tags))
        labelled = [
            aspect | {"label": sentiment_name(str(label))}
            for aspect, label in zip(aspects, firsts, strict=True)
            if label not in filler
        ]
        aspects = labelled or aspects
    return Row(f"line {lines[0][0]}", {"text": " ".join(words), "aspect": aspects})


def _chunks(tags: Sequence[str]) -> list[tuple[int, int]]:
    """Return the first and last word of each aspect, in the BIO, BIOES or T scheme."""
    chunks: list[tuple[int, int]] = []
    before = "O"
    for number, tag in enumerate(tags):
        if tag[0] in "IET" and before[0] in "BIT" and tag[2:] in (before[2:], ""):
            chunks[-1] = chunks[-1][0], number
        elif tag != "O":
            chunks.append((number, number))
        before = tag
    return chunks


def _aspects(words: Sequence[str], tags: Sequence[str]) -> list[dict[str, Any]]:
    """Return the tagged aspects, with their offsets in the words joined by spaces."""
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    aspects = []
    for first, last in _chunks(tags):
        term, code = " ".join(words[first : last + 1]), tags[first][2:]
        aspect = {"aspect": term, "start": starts[first], "end": starts[first] + len(term)}
        if code.lower() not in _ONLY_AN_ASPECT:
            aspect["label"] = sentiment_name(code)
        aspects.append(aspect)
    return aspects


def _in_text(
    aspects: Sequence[dict[str, Any]], joined: str, text: str
) -> list[dict[str, Any]] | None:
    """Return the aspects with offsets in the original text, or None if one cannot be placed.

    The tagged words may have lost or gained punctuation. So the nth occurrence of a term among
    them is taken for the nth in the text, provided that both have as many.
    """
    moved = []
    for aspect in aspects:
        pattern = re.compile(r"\s*".join(map(re.escape, aspect["aspect"].split())))
        among_words = [match.start() for match in pattern.finditer(joined)]
        in_text = list(pattern.finditer(text))
        if len(in_text) != len(among_words) or aspect["start"] not in among_words:
            return None
        match = in_text[among_words.index(aspect["start"])]
        moved.append(aspect | {"aspect": match[0], "start": match.start(), "end": match.end()})
    return moved
