"""Telling the thing that a review is about ("this cable") from its parts ("the plug").

All of a review bears on the first, so a rewrite must treat it with more care. English only.
"""

from collections import Counter
from collections.abc import Iterable

from causalnlp import Example
from causalnlp.toolkit import noun_key
from causalnlp_robust.english import word_lists
from causalnlp_robust.english.word_lists import head, words_of

_WHOLE_SHARE, _PART_SHARE = 0.15, 0.05  # of a word's uses, which follow "this" or "these"
_FEWEST_USES = 3
GENERAL = frozenset(("product", "item", "purchase", "buy", "unit", "thing", "stuff"))


class Wholes:
    """The nouns that some data often puts after "this" or "these"."""

    def __init__(self, examples: Iterable[Example]) -> None:
        uses, pointed = Counter[str](), Counter[str]()
        for text in {example.fields["text"] for example in examples}:
            said = words_of(text)
            uses.update(map(noun_key, said))
            for place, word in enumerate(said):
                following = said[place + 1 : place + 3]
                if word in ("this", "these") and following and following[0] not in word_lists.VERBS:
                    pointed.update(map(noun_key, following))
        self._uses, self._pointed = uses, pointed

    def __contains__(self, aspect: str) -> bool:
        word = head(aspect)
        often = self._pointed[word] >= max(_WHOLE_SHARE * self._uses[word], 1)
        return often or word in map(noun_key, GENERAL)

    def is_part(self, aspect: str) -> bool:
        """Return whether the data uses an aspect's noun often, and hardly ever as a whole."""
        uses, pointed = self._uses[head(aspect)], self._pointed[head(aspect)]
        return uses >= _FEWEST_USES and pointed < _PART_SHARE * uses
