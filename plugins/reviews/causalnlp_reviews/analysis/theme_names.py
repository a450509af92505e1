"""Naming a group of statements: in its own words, or with a general name that fits it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp_reviews.analysis.reading_statements import Statement
from causalnlp_reviews.analysis.themes import GENERAL_KEYS, Embed, term_form, term_key
from causalnlp_reviews.statements.matching import OVERALL

# These suit many kinds of product or business, so none is far off where it fits best.
_GENERAL_NAMES = (
    *(OVERALL, "price", "value for money", "fees", "discounts", "billing", "payments", "refunds"),
    *("returns", "delivery", "packaging", "availability", "choice", "customer service", "staff"),
    *("communication", "waiting time", "booking", "quality", "durability", "reliability"),
    *("performance", "speed", "ease of use", "setup", "instructions", "features", "design"),
    *("appearance", "size", "fit", "weight", "comfort", "materials", "noise", "smell", "taste"),
    *("cleanliness", "safety", "location", "atmosphere", "login", "crashes", "updates"),
    *("connection", "compatibility", "battery life", "notifications", "ads", "privacy"),
    *("accuracy", "effectiveness", "as described"),
)
_WORD = re.compile(r"[^\W\d_]{3,}(?:-\w+)*")
_CANDIDATES, _TERMS = 20, 8
_FITS = 0.5  # the least cosine of a general name, or of a listed term, with the group's centre
_PLAIN_WORD = -0.25  # added to the cosine of a word that is no aspect, and so may be no noun
_OWN_WORD = 0.3  # times the share of the statements that have the word, added to its cosine


class Namer:
    """Names groups of the statements that it is given, each as a list of their positions."""

    def __init__(self, statements: Sequence[Statement], embed: Embed) -> None:
        self._statements, self._embed = statements, embed
        self._general = embed(_GENERAL_NAMES)

    def name(self, rows: Sequence[int], centre: NDArray[Any]) -> str:
        """Return the aspect, word or general name that is nearest to the group's centre."""
        texts = [self._statements[row].text.lower() for row in rows]
        words = Counter(word for text in texts for word in dict.fromkeys(_WORD.findall(text)))
        aspects = dict(self._aspects(rows).most_common(_CANDIDATES))
        own = dict(words.most_common(_CANDIDATES)) | aspects or {texts[0]: 1}
        cosines = dict(zip(own, self._embed(list(own)) @ centre, strict=True))
        scores = {
            word: cosines[word]
            + _OWN_WORD * count / len(rows)
            + _PLAIN_WORD * (word not in aspects)
            for word, count in own.items()
        }
        for name, cosine in zip(_GENERAL_NAMES, self._general @ centre, strict=True):
            if cosine >= _FITS:
                scores[name] = cosine + _OWN_WORD * sum(name in text for text in texts) / len(rows)
        return max(scores, key=scores.__getitem__)

    def terms(self, rows: Sequence[int], centre: NDArray[Any]) -> list[str]:
        """Return the group's commonest aspects that are about what it is about."""
        counts = self._aspects(rows).most_common(_CANDIDATES)
        terms = [term for term, n in counts if n > 1 and term_key(term) not in GENERAL_KEYS]
        near = np.flatnonzero(self._embed(terms) @ centre >= _FITS) if terms else ()
        return [terms[number] for number in near][:_TERMS]

    def _aspects(self, rows: Sequence[int]) -> Counter[str]:
        aspects = (aspect for row in rows for aspect in self._statements[row].aspects)
        return Counter(term_form(aspect.term) for aspect in aspects if aspect.term)
