"""A review as clauses, found by punctuation and conjunctions alone."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from causalnlp import Span
from causalnlp_robust import words

_TOKEN = re.compile(r"\w+(?:['’.-]\w+)*|[^\w\s]")  # noqa: RUF001


class Token(NamedTuple):
    word: str
    """In lower case."""
    start: int
    end: int
    in_aspect: bool


@dataclass
class Clause:
    """A run of tokens. Its properties are cached, so it does not change once `split` returns."""

    opener: list[Token] = field(default_factory=list)
    """The marks and conjunctions before it."""
    tokens: list[Token] = field(default_factory=list)

    @cached_property
    def words(self) -> list[str]:
        """The tokens' words, with an empty string for each that is part of an aspect."""
        return ["" if token.in_aspect else token.word for token in self.tokens]

    @cached_property
    def has_aspect(self) -> bool:
        return any(token.in_aspect for token in self.tokens)

    @cached_property
    def has_verb(self) -> bool:
        return not (words.VERBS | words.SUBJECTS).isdisjoint(self.words)

    @cached_property
    def starts_sentence(self) -> bool:
        return any(token.word in ".!?;" for token in self.opener)

    def places(self, span: Span) -> list[int]:
        """Return the positions of the tokens that overlap a span."""
        first = bisect_right(self.tokens, span.start, key=lambda token: token.end)
        return list(range(first, bisect_left(self.tokens, span.end, key=lambda token: token.start)))

    @cached_property
    def opinions(self) -> list[int]:
        """The positions of the words that may carry an opinion."""
        places, before = [], None
        for place, word in enumerate(self.words):
            if word == "like":
                counts = before in words.SUBJECTS or before in words.POSITIVE_FORMS
            elif word == "well":
                counts = before not in (None, "as")
            else:
                counts = word in words.valences() or word in words.SCALES
            if counts:
                places.append(place)
            if word not in words.DEGREES:
                before = word
        return places


def split(text: str, aspects: Sequence[Span]) -> list[Clause]:
    """Return a text's clauses. None ends inside an aspect, or between two that are listed."""
    in_aspect = bytearray(len(text))
    for span in aspects:
        in_aspect[span.start : span.end] = b"\1" * (span.end - span.start)
    tokens = [
        Token(
            match[0].lower().replace("’", "'"),  # noqa: RUF001
            *match.span(),
            any(in_aspect[match.start() : match.end()]),
        )
        for match in _TOKEN.finditer(text)
    ]
    clauses = [Clause()]
    for number, token in enumerate(tokens):
        if token.in_aspect or token.word not in words.BREAKS or _joins_aspects(tokens, number):
            clauses[-1].tokens.append(token)
        elif clauses[-1].tokens:
            clauses.append(Clause([token]))
        else:
            clauses[-1].opener.append(token)
    return [clause for clause in clauses if clause.tokens]


def _joins_aspects(tokens: Sequence[Token], number: int) -> bool:
    """Return whether a token is the link in "the food and the service"."""
    after = [t for t in tokens[number + 1 : number + 3] if t.word not in words.DETERMINERS]
    linked = number > 0 and tokens[number - 1].in_aspect and bool(after) and after[0].in_aspect
    return linked and tokens[number].word in ("and", ",")
