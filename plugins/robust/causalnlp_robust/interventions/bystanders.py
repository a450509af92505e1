"""Bystanders: neutral rows for things that are only mentioned beside an opinion."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from statistics import fmean
from typing import Annotated

from pydantic import Field

import causalnlp
from causalnlp import Example, Graph, Intervention, Preparation, Span
from causalnlp_robust.english import word_lists
from causalnlp_robust.english.category_labels import find_categories
from causalnlp_robust.english.text_edits import require_aspects
from causalnlp_robust.label_roles import find_label

log = logging.getLogger("causalnlp.robust")

_USUAL = ("neutral", "neu")
_MOST_USES = 5  # of one noun or phrase in an epoch, on average
_NEUTRAL_SHARE = 0.1  # of the rows, at least
_MARKED_SHARE, _FEWEST_ROWS = 0.7, 50  # of the uses of aspects' words, and the rows to tell it by
_PLACING = "at|on|in|for|with|from|after|before|during"
_PREPOSITIONS = f"{_PLACING}|to|of|by|near|into"
_DETERMINERS = "the|a|my|our|your|their"
_NOUN_END = rf"\s*[.,;!?)]|\s*$| (?:{_PREPOSITIONS}|and|but|is|was|are|were|that|which|I|we)\b"
# Without "of" and "by", whose object often has the opinion: "the taste of the soup".
_OBJECT = re.compile(
    rf"(?P<before>\w*)\W*\b(?:{_PLACING}|to|near|into) (?:{_DETERMINERS}) "
    rf"(?P<noun>[a-z]{{3,}})(?={_NOUN_END})"
)
_LEAD = re.compile(rf"\b(?:{_PLACING}) (?:(?:{_DETERMINERS}) )?$", re.I)
_LONGEST_LEAD = len("during their ")
_ROOM_FOR_A_PHRASE = re.compile(r"\s*[.,!]|\s+(is|was|are|were|and|but)\b")


class Bystanders(Intervention):
    """Adds rows such as "the waiter at the *bar* was rude", in which the aspect is neutral.

    Nearly every marked aspect that stands near an opinion has that opinion, so a model learns that
    being near is enough. Half of the new rows ask about an unmarked noun after a preposition. The
    others put a neutral aspect, with its preposition, after an aspect that has an opinion. English
    only, and only for data that marks all aspects, those without an opinion too.
    """

    class Options(causalnlp.Options):
        share: Annotated[float, Field(ge=0, le=1)] = 0.2
        """At most this many rows are added in each epoch, as a share of the training rows."""
        neutral: str | int | None = None
        """The label of an aspect that gets no opinion. If left out: neutral or neu."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        require_aspects(graph.task)
        self.neutral = find_label(graph.labels, "neutral", options.neutral, _USUAL)
        self.applies = False

    def prepare(self, preparation: Preparation) -> None:
        examples, self.applies = preparation.examples, False
        only_opposites = self.neutral is None and len(self.graph.labels) == 2
        if only_opposites or find_categories(examples, None):
            return  # such data has no bystanders, and nothing is amiss
        if self.neutral is None:
            log.warning(
                "bystanders cannot apply: no label is called neutral. If one means that, name it "
                "with interventions.bystanders.neutral=LABEL."
            )
        elif not _marks_all_aspects(examples, self.neutral):
            log.warning(
                "bystanders cannot apply: the training rows do not show that every aspect is "
                "marked, those without an opinion too, so what is unmarked may not be neutral."
            )
        else:
            self.applies = True
            if self.options.share and not self._new_rows(examples, Random(0)):
                log.warning(
                    "bystanders cannot apply: it found no noun after a preposition. It knows "
                    "English only, and is not for a model that finds aspects."
                )

    def examples(self, examples: Sequence[Example], random: Random) -> Sequence[Example]:
        return [*examples, *self._new_rows(examples, random)] if self.applies else examples

    def _new_rows(self, examples: Sequence[Example], random: Random) -> list[Example]:
        placed = [(row, row.span) for row in examples if row.span and row.marks is None]
        nouns = list(self._unmarked_nouns(placed))
        terms = [row.fields["aspect"] for row, _ in placed if row.fields["aspect"].count(" ") < 2]
        phrases, hosts = [], []
        for row, span in placed:
            text = row.fields["text"]
            if row.label != self.neutral:
                if _ROOM_FOR_A_PHRASE.match(text, span.end):
                    hosts.append((row, span.end))
            elif lead := _LEAD.search(text, max(span.start - _LONGEST_LEAD, 0), span.start):
                phrases.append((f" {lead[0].lower()}", row.fields["aspect"]))

        half, new = int(self.options.share * len(examples) / 2), []
        for _ in range(min(half, _MOST_USES * len(nouns))):
            host, noun = random.choice(nouns)
            # Often an aspect takes the noun's place, so that the word does not give the label away.
            term = random.choice(terms) if terms and random.random() < 0.5 else noun["noun"]
            if term == noun["noun"] or not _names(host, term):
                new.append(self._row(host, *noun.span("noun"), "", term))
        for _ in range(min(half, _MOST_USES * len(phrases)) if hosts else 0):
            (host, place), (opening, term) = random.choice(hosts), random.choice(phrases)
            if not _names(host, term):
                new.append(self._row(host, place, place, opening, term))
        return new

    def _unmarked_nouns(
        self, placed: Sequence[tuple[Example, Span]]
    ) -> Iterator[tuple[Example, re.Match[str]]]:
        """Yield the unmarked objects of prepositions, in texts that hold an opinion.

        One that follows an opinion word, as in "happy with the evening", is its target. One that is
        an aspect elsewhere may have lost its row, as those with the label conflict do.
        """
        aspects = {row.fields["aspect"].casefold() for row, _ in placed}
        marked: dict[str, set[int]] = {}
        for row, span in placed:
            marked.setdefault(row.fields["text"], set()).update(range(span.start, span.end))
        hosts = {row.fields["text"]: row for row, _ in placed if row.label != self.neutral}
        for text, host in hosts.items():
            for noun in _OBJECT.finditer(text):
                said = {noun["before"].lower(), noun["noun"]}
                judges = noun["noun"] in word_lists.HEDGES or not said.isdisjoint(
                    word_lists.valences()
                )
                unmarked = marked[text].isdisjoint(range(*noun.span("noun")))
                if unmarked and not judges and noun["noun"] not in aspects:
                    yield host, noun

    def _row(self, host: Example, start: int, end: int, opening: str, term: str) -> Example:
        """Return a neutral row for a term that replaces these characters of the host's text."""
        text = host.fields["text"]
        before = text[:start] + opening
        return replace(
            host,
            fields={**host.fields, "text": before + term + text[end:], "aspect": term},
            label=self.neutral,
            id=f"{host.id} bystander",
            span=Span("text", len(before), len(before) + len(term)),
            twin=None,
        )


def _marks_all_aspects(examples: Sequence[Example], neutral: str) -> bool:
    """Return whether the rows show that all aspects are marked, those without an opinion too.

    In such data many rows are neutral, and an aspect's word is marked in most other texts that
    have it. In SemEval-2014 and MAMS that share is 0.77 or more, and in DMASTE under 0.5.
    """
    if sum(row.label == neutral for row in examples) < _NEUTRAL_SHARE * len(examples):
        return False
    marked: dict[str, set[str]] = {}  # by text
    for row in examples:
        marked.setdefault(row.fields["text"], set()).update(
            word_lists.words_of(row.fields["aspect"])
        )
    uses = Counter(word for text in marked for word in set(word_lists.words_of(text)))
    marks = Counter(word for own in marked.values() for word in own)
    heads = (word for row in examples for word in word_lists.words_of(row.fields["aspect"])[-1:])
    elsewhere = [(marks[word] - 1) / (uses[word] - 1) for word in heads if uses[word] > 1]
    return len(elsewhere) >= _FEWEST_ROWS and fmean(elsewhere) >= _MARKED_SHARE


def _names(host: Example, term: str) -> bool:
    """Return whether a text holds the term already, and so may have an opinion of it."""
    return term.casefold() in host.fields["text"].casefold()
