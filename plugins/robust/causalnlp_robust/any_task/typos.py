"""Typing errors, as in CheckList (Ribeiro et al. 2020)."""

from collections.abc import Sequence
from random import Random
from typing import Annotated

import regex
from pydantic import Field

import causalnlp
from causalnlp import Example, Task, Unsure
from causalnlp.toolkit import split_words
from causalnlp_robust.any_task.rewriting import TextPerturbation
from causalnlp_robust.english.text_edits import Edit, edited

# Four or more letters of an alphabet, which are no part of an address, a tag or a contraction.
_WORD = regex.compile(r"(?<![\w/@#&<]|\w[.'\u2019])\p{LC}{4,}+(?![\w@]|[.:'\u2019][\w/])")


class Typos(TextPerturbation):
    """Swaps two letters, drops one or doubles one, inside some of the words.

    A word keeps its first and last letter, and never becomes another word of the data.
    """

    class Options(causalnlp.Options):
        typo_rate: Annotated[float, Field(gt=0, le=1)] = 0.1
        """The share of the words of four or more letters that get a typo, and at least one."""

    def __init__(self, options: Options, examples: Sequence[Example], task: Task) -> None:
        super().__init__(options, examples, task)
        self.known: set[str] = set()
        for text in {text for example in examples for text in example.fields.values()}:
            self.known.update(split_words(text))

    def rewrite(self, example: Example, random: Random) -> Example:
        words = [(f, word) for f in self.fields for word in _WORD.finditer(example.fields[f])]
        if self.mention:
            words = [(f, w) for f, w in words if not self.touches_mention(example, f, *w.span())]
        count = min(len(words), max(1, round(self.options.typo_rate * len(words))))
        edits: dict[str, list[Edit]] = {}
        for field, word in random.sample(words, count):
            if typo := self._mistyped(word[0], random):
                edits.setdefault(field, []).append(Edit(*word.span(), typo))
        if not edits:
            raise Unsure("no word of four or more letters can take a typo")
        for field, own in edits.items():
            example = edited(example, own, field)
        return example

    def _mistyped(self, word: str, random: Random) -> str | None:
        at = random.randrange(1, len(word) - 2)
        start, first, second, end = word[:at], word[at], word[at + 1], word[at + 2 :]
        typos = [start + inner + end for inner in (second + first, second, 2 * first + second)]
        typos = [typo for typo in typos if typo != word and typo.lower() not in self.known]
        return random.choice(typos) if typos else None
