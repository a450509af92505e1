"""Replacing a word by another of the same list, as in CheckList (Ribeiro et al. 2020)."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

import causalnlp
from causalnlp import Example, Task, Unsure
from causalnlp.toolkit import reading, split_words, word_places
from causalnlp_robust.any_task import swap_lists
from causalnlp_robust.any_task.insertions import Text
from causalnlp_robust.any_task.rewriting import TextPerturbation
from causalnlp_robust.english.text_edits import Edit, edited

_ENGLISH = re.compile(r"\b(the|is|was|am|are|and|of|with|this|it|i)\b", re.I)
_VOWEL_SOUND = re.compile(r"(?!eu|uk|uni|us[eu])[aeiou]|hour|honest", re.I)
_ONLY_AN_ADJECTIVE = re.compile(r"(ish|ese|French)$")

Key = tuple[str, ...]
"""A listed word or phrase, as its words in lower case."""


class Found(NamedTuple):
    """A listed word in a row, with the words on each side of it as they are written."""

    key: Key
    field: str
    start: int
    end: int
    word: str
    before: str
    after: str

    @property
    def describes_next_word(self) -> bool:
        return self.after[:1].isalnum() and self.after.lower() not in swap_lists.FUNCTION_WORDS


class _Swapping(TextPerturbation):
    """Replaces each listed word by another of its list, the same one throughout a row."""

    missing = "it holds no word of the lists"

    def __init__(self, options: Any, examples: Sequence[Example], task: Task) -> None:
        super().__init__(options, examples, task)
        labels = {_key(label.replace("_", " ")) for label in {str(e.label) for e in examples}}
        self.label_words = {word for label in labels for word in label}
        self.lists: dict[Key, Mapping[Key, str]] = {}
        for words in self.word_lists():
            spelt = {_key(word): word for word in words}
            self.lists = dict.fromkeys(spelt, spelt) | self.lists
        self.first_words = {key[0] + end for key in self.lists for end in ("", "'s")}
        self.sizes = sorted({len(key) for key in self.lists}, reverse=True)

    def word_lists(self) -> Iterable[Sequence[str]]:
        raise NotImplementedError

    def is_meant(self, found: Found, text: str) -> bool:
        """Tell whether a word has the sense in which it is listed."""
        return True

    def replacements(self, found: Sequence[Found], random: Random) -> list[str]:
        """Return what takes the place of each word, spelt as in its list."""
        keys = dict.fromkeys(each.key for each in found)
        # Were a claim's word replaced and not the evidence's, they might no longer agree.
        in_document = {each.key for each in found if each.field == self.document}
        if keys.keys() - in_document:
            raise Unsure(f"it holds a listed word that the {self.document} does not")
        chosen: dict[Key, str] = {}
        for key in keys:
            uses = [each for each in found if each.key == key]
            free = [
                word
                for other, word in self.lists[key].items()
                if other != key and word not in chosen.values() and self.fits(word, uses)
            ]
            if not free:
                raise Unsure("its list has no other word that fits")
            new = [word for word in free if _key(word) not in keys] if len(keys) > 1 else free
            chosen[key] = random.choice(new or free)
        return [chosen[each.key] for each in found]

    def fits(self, word: str, uses: Sequence[Found]) -> bool:
        """Tell whether a word can stand in all these places."""
        return True

    def rewrite(self, example: Example, random: Random) -> Example:
        found = [each for field in self.fields for each in self._found(example, field)]
        if not (found := [f for f in found if self.is_meant(f, example.fields[f.field])]):
            raise Unsure(self.missing)
        mentioned = set(split_words(example.fields[self.mention])) if self.mention else set()
        for each in found:
            if mentioned & set(each.key) or self.touches_mention(example, *each[1:4]):
                raise Unsure(f"a listed word is part of the {self.mention}")
        edits: dict[str, list[Edit]] = {}
        for each, word in zip(found, self.replacements(found, random), strict=True):
            word = _in_case_of(each.word, self.lists[each.key][each.key], word)
            edits.setdefault(each.field, []).append(_edit(example.fields[each.field], each, word))
        for field, own in edits.items():
            example = edited(example, own, field)
        return example

    def _found(self, example: Example, field: str) -> Iterator[Found]:
        text = example.fields[field]
        if self.first_words.isdisjoint(words := split_words(text)):
            return
        places, done = [(0, 0), *word_places(text), (0, 0)], 0
        for at in (at for at, word in enumerate(words) if word in self.first_words):
            whole = [tuple(words[at : at + size]) for size in self.sizes]
            keys = [*whole, *((*key[:-1], key[-1].removesuffix("'s")) for key in whole)]
            if at >= done and (key := next((key for key in keys if key in self.lists), None)):
                done = at + len(key)
                before, after = (text[slice(*places[n])] for n in (at, done + 1))
                start, end = places[at + 1][0], places[done][1] - (0 if key in whole else 2)
                yield Found(key, field, start, end, text[start:end], before, after)


def _as_lists(value: Any) -> Any:
    """Return the lists of a file, or a single list as one of several."""
    if isinstance(value, str | Path):
        with reading(path := Path(value).expanduser()):
            lines = path.read_text("utf-8-sig").splitlines()
        lists = [line.strip(" ,").split(",") for line in lines if line.strip(" ,")]
        value = lists if any(len(own) > 1 for own in lists) else [own[0] for own in lists]
    is_flat = isinstance(value, list) and not any(isinstance(each, list) for each in value)
    return [value] if is_flat else value


Lists = Annotated[
    list[Annotated[list[Text], Field(min_length=2)]],
    Field(min_length=1),
    BeforeValidator(_as_lists),
]


class Swap(_Swapping):
    """Replaces the words of your own lists by others of the same list."""

    class Options(causalnlp.Options, coerce_numbers_to_str=True):
        swap: Lists
        """A list of words, a list of lists, or a text file with a list on each line."""

    def word_lists(self) -> Iterable[Sequence[str]]:
        return self.options.swap


class Names(_Swapping):
    """Replaces people's first names by others of the same gender."""

    missing = "it holds no listed first name"

    def word_lists(self) -> Iterable[Sequence[str]]:
        return swap_lists.NAMES

    def is_meant(self, found: Found, text: str) -> bool:
        return found.word[0].isupper() or text.islower()


class _OfIdentity(_Swapping):
    def rewrite(self, example: Example, random: Random) -> Example:
        if not self.label_words.isdisjoint(self.first_words):
            raise Unsure("the labels name such groups, so a swap might change the label")
        return super().rewrite(example, random)


class Identity(_OfIdentity):
    """Replaces a religion, a nationality, a race or a sexual identity by another."""

    missing = "it holds no listed identity term"

    def word_lists(self) -> Iterable[Sequence[str]]:
        return [*swap_lists.IDENTITIES, *swap_lists.OF_PEOPLE]

    def is_meant(self, found: Found, text: str) -> bool:
        if found.after.lower() in swap_lists.PEOPLE:
            return True
        if any(self.lists[found.key][found.key] in words for words in swap_lists.OF_PEOPLE):
            return found.before.lower() in swap_lists.SAID_OF_A_PERSON
        return not (found.after.istitle() and found.after != "I")  # a name: "Christian Bale"

    def fits(self, word: str, uses: Sequence[Found]) -> bool:
        nouns = (u for u in uses if u.before.lower() in ("a", "an") and not u.describes_next_word)
        return not (_ONLY_AN_ADJECTIVE.search(word) and any(nouns))


class Gender(_OfIdentity):
    """Turns every word for a man into that for a woman, and the reverse."""

    missing = "it holds no listed word for a man or a woman"

    def word_lists(self) -> Iterable[Sequence[str]]:
        return swap_lists.OTHER_GENDER.items()

    def replacements(self, found: Sequence[Found], random: Random) -> list[str]:
        def other(each: Found) -> str:
            alone = {} if each.describes_next_word else {"her": "him", "his": "hers"}
            return alone.get(each.key[0]) or swap_lists.OTHER_GENDER[each.key[0]]

        return list(map(other, found))


def _key(phrase: str) -> Key:
    return tuple(split_words(phrase))


def _in_case_of(written: str, listed: str, word: str) -> str:
    """Return a word with its letter case changed as that of `listed` was in `written`."""
    if written == listed:
        return word
    if written.isupper() and len(written) > 1:
        return word.upper()
    return word.lower() if written.islower() else word[0].upper() + word[1:]


def _edit(text: str, found: Found, word: str) -> Edit:
    """Return the edit that puts a word in another's place, with "a" or "an" to suit it."""
    article, gap = found.before, found.start - len(found.before) - 1
    if article.lower() in ("a", "an") and text[gap : found.start] == f"{article} ":
        suited = article[0] + ("n" if _VOWEL_SOUND.match(word) else "")
        if _ENGLISH.search(text):
            return Edit(gap, found.end, f"{suited} {word}")
    return Edit(found.start, found.end, word)
