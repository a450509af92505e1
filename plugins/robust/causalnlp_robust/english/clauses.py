"""A review as clauses, found by punctuation and conjunctions alone, and how they are joined."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from causalnlp import Span
from causalnlp_robust.english import word_lists

_TOKEN = re.compile(r"\w+(?:['’.-]\w+)*|[^\w\s]")  # noqa: RUF001
_SHOWS_A_VERB = word_lists.VERBS | word_lists.SUBJECTS
_OWN_SUBJECT = word_lists.DETERMINERS | word_lists.SUBJECTS | word_lists.BACK_REFERENCES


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
        return not _SHOWS_A_VERB.isdisjoint(self.words)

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
                counts = before in word_lists.SUBJECTS or before in word_lists.POSITIVE_FORMS
            elif word in ("love", "enjoy"):  # not as in "love letters" or "go and enjoy the view"
                opens = before is None and word == "love"
                counts = (
                    opens or before in word_lists.SUBJECTS or before in word_lists.POSITIVE_FORMS
                )
            elif word == "well":
                counts = before not in (None, "as")
            else:
                counts = word in word_lists.valences() or word in word_lists.SCALES
            if counts:
                places.append(place)
            if word not in word_lists.DEGREES:
                before = word
        return places

    @cached_property
    def opens_with_opinion(self) -> bool:
        return bool(self.opinions) and word_lists.DEGREES.issuperset(self.words[: self.opinions[0]])

    @cached_property
    def is_phrase(self) -> bool:
        """Whether it is an opinion and then its aspect, as "very friendly staff" is."""
        return self.opens_with_opinion and self.words[self.opinions[0] + 1 :][:1] == [""]


def goes_on(clause: Clause, following: Clause) -> bool:
    """Return whether a clause has no subject, and so says more of that of the one before."""
    has_subject = following.tokens[0].in_aspect or following.words[0] in _OWN_SUBJECT
    if clause.tokens[-1].in_aspect or has_subject or following.is_phrase:
        return False
    if not following.starts_sentence:
        return True
    describes = following.words[0] in word_lists.LINKING | word_lists.DEGREES | {
        "not"
    }  # "Felt itchy."
    return describes and not following.has_aspect


def ends_list(before: Clause, clause: Clause) -> bool:
    """Return whether a clause's opinion begins before it, as in "we had slow and rude service"."""
    finished = before.tokens[-1].in_aspect or (before.has_aspect and before.has_verb)
    return not finished and not clause.starts_sentence and clause.opens_with_opinion


def joins_statements(left: Clause, right: Clause) -> bool:
    """Return whether a conjunction is between two statements, and not as in "blue and crimson"."""
    if len(right.opener) > 1 or right.words[0] in _OWN_SUBJECT | word_lists.VERBS:
        return True
    ended = left.tokens[-1].in_aspect or len(left.tokens) - 1 in left.opinions
    return ended and (right.tokens[0].in_aspect or right.opens_with_opinion)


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
        if token.in_aspect or token.word not in word_lists.BREAKS or _joins_aspects(tokens, number):
            clauses[-1].tokens.append(token)
        elif clauses[-1].tokens:
            clauses.append(Clause([token]))
        else:
            clauses[-1].opener.append(token)
    return [clause for clause in clauses if clause.tokens]


def _joins_aspects(tokens: Sequence[Token], number: int) -> bool:
    """Return whether a token is the link in "the food and the service"."""
    after = [t for t in tokens[number + 1 : number + 3] if t.word not in word_lists.DETERMINERS]
    linked = number > 0 and tokens[number - 1].in_aspect and bool(after) and after[0].in_aspect
    return linked and tokens[number].word in ("and", ",")
