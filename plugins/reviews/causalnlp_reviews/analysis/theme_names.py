"""The names that a theme may get: the reviews' own words, and a few that suit any field."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from causalnlp_reviews.analysis.reading_statements import Statement
from causalnlp_reviews.analysis.themes import GENERAL_KEYS, term_form, term_key
from causalnlp_reviews.statements.datasets import written_themes
from causalnlp_reviews.statements.matching import OVERALL

GENERAL_NAMES = (
    *("price", "value for money", "fees", "discounts", "billing", "payments", "refunds", "returns"),
    *("delivery", "packaging", "availability", "choice", "customer service", "staff"),
    *("communication", "waiting time", "booking", "quality", "durability", "reliability"),
    *("performance", "speed", "ease of use", "setup", "instructions", "features", "design"),
    *("appearance", "size", "fit", "weight", "comfort", "materials", "noise", "smell", "taste"),
    *("cleanliness", "safety", "location", "atmosphere", "login", "crashes", "updates"),
    *("connection", "compatibility", "battery life", "notifications", "ads", "privacy"),
    *("accuracy", "effectiveness"),
)
# The tagger takes these verbs for aspects, since its training data marks them so.
_VERBS = ("work", "worked", "working", "look", "looked", "use", "used", "made", "feel", "arrived")
_NO_NAMES = GENERAL_KEYS | set(map(term_key, _VERBS))
_MOST_OWN, _LONGEST = 400, 3  # names, and words in a name


def own_names(statements: Sequence[Statement]) -> list[str]:
    """Return the phrases of the statements that can name a theme, with the commonest first.

    They are the aspects that the model has found, and the names of themes in any field of its
    training data that these statements use themselves. Each must be in more than one review.
    """
    reviews: dict[str, set[int]] = {}
    forms: dict[str, Counter[str]] = {}
    for statement in statements:
        words = re.findall(r"[\w-]+", statement.text.lower())
        runs = (
            " ".join(words[start : start + size])
            for start in range(len(words))
            for size in range(1, _LONGEST + 1)
        )
        aspects = (term_form(aspect.term) for aspect in statement.aspects if aspect.term)
        for form in dict.fromkeys([*aspects, *filter(_known_names().__contains__, runs)]):
            reviews.setdefault(key := term_key(form), set()).add(statement.opinion.review)
            forms.setdefault(key, Counter())[form] += 1
    keys = [key for key in forms if key not in _NO_NAMES and len(reviews[key]) > 1]
    keys.sort(key=lambda key: -len(reviews[key]))
    return [forms[key].most_common(1)[0][0] for key in keys[:_MOST_OWN]]


@cache
def _known_names() -> frozenset[str]:
    return frozenset(written_themes()) - {OVERALL}
