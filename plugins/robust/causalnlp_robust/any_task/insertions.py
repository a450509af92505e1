"""Adding a word, or a sentence that has nothing to do with the text."""

import re
from random import Random
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints

import causalnlp
from causalnlp import Example
from causalnlp_robust.any_task.rewriting import TextPerturbation
from causalnlp_robust.english.text_edits import Edit, edited

_BETWEEN_SENTENCES = re.compile(r"(?:\w{4}|[ )])[.!?]+\s+(?=[A-Z])|[\u3002\uff01\uff1f]+(?=\w)")
_FULL_STOP = re.compile(r"[.!?\u3002\uff01\uff1f][\"')\u201d\u2019]*\s*$")

# None has an opinion, a negation, a person or a subject by which texts are commonly sorted.
_UNRELATED = (
    "Tuesday comes after Monday.",
    "A triangle has three sides.",
    "There are twelve months in a year.",
    "An hour has sixty minutes.",
    "The alphabet begins with the letter A.",
    "Two and two make four.",
    "A week has seven days.",
    "October follows September.",
    "A dozen is the same as twelve.",
    "East is the opposite of west.",
    "Noon is the middle of the day.",
    "A square has four corners.",
    "Ten years make a decade.",
    "The letter C comes before the letter D.",
    "Half of twenty is ten.",
    "April has thirty days.",
)


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[list[Text], Field(min_length=1), BeforeValidator(_as_list)]


class Insert(TextPerturbation):
    """Puts a given word before or after a sentence, to see if the word alone moves a model."""

    class Options(causalnlp.Options, coerce_numbers_to_str=True):
        insert: Texts
        """A word or a phrase, or a list from which each row gets one."""

    def rewrite(self, example: Example, random: Random) -> Example:
        text, word = example.fields[self.document], random.choice(self.options.insert)
        starts = [gap.end() for gap in _BETWEEN_SENTENCES.finditer(text)]
        starts = [at for at in starts if not self.touches_mention(example, self.document, at, at)]
        at = random.choice([0, *starts, len(text)])
        added = f" {word}" if at == len(text) else f"{word} "
        return edited(example, [Edit(at, at, added)], self.document)


class Unrelated(TextPerturbation):
    """Adds a sentence that says nothing of the text's subject, before the text or after it."""

    class Options(causalnlp.Options):
        sentences: Texts | None = None
        """The sentences to draw from. The default is 16 plain facts in English."""

    def rewrite(self, example: Example, random: Random) -> Example:
        text = example.fields[self.document]
        sentence = random.choice(self.options.sentences or _UNRELATED)
        edit = Edit(0, 0, f"{sentence} ")
        if random.random() < 0.5:
            stop = "" if _FULL_STOP.search(text[-20:]) else "."
            edit = Edit(len(text), len(text), f"{stop} {sentence}")
        return edited(example, [edit], self.document)
