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
    *("accuracy", "bugs", "not working", "damage", "missing items", "wrong item", "scams"),
    *("not as described", "listing accuracy", "defects", "verification"),
)
# The tagger takes these verbs for aspects, since its training data marks them so.
_VERBS = (
    *("work", "worked", "working", "look", "looked", "use", "used", "made", "feel", "arrived"),
    *("buy", "bought", "performs", "looking"),
)
_NO_NAMES = GENERAL_KEYS | set(map(term_key, _VERBS))
_WHOLES = frozenset(
    map(term_key, ("app", "application", "software", "platform", "device", "unit", "model"))
) | frozenset(map(term_key, ("company", "brand", "business")))
_POINTED_AT, _CAPITALISED = 0.15, 0.6  # shares of a word's uses, from which it is a product's name
_LEAST_USED = 0.004  # the share of the reviews that must use a name
_MOST_OWN, _LONGEST = 400, 3  # names, and words in a name


def own_names(statements: Sequence[Statement]) -> dict[str, int]:
    """Return the phrases that can name a theme, with their numbers of reviews, commonest first.

    They are the aspects that the model has found, and the names of themes in any field of its
    training data that these statements use themselves. Each must be in several reviews.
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
        for form in dict.fromkeys([*aspects, *filter(usual_names().__contains__, runs)]):
            reviews.setdefault(key := term_key(form), set()).add(statement.opinion.review)
            forms.setdefault(key, Counter())[form] += 1
    fewest = max(_LEAST_USED * len({each.opinion.review for each in statements}), 2)
    keys = [key for key in forms if key not in _NO_NAMES and len(reviews[key]) >= fewest]
    keys.sort(key=lambda key: -len(reviews[key]))
    return {forms[key].most_common(1)[0][0]: len(reviews[key]) for key in keys[:_MOST_OWN]}


def product_names(names: Sequence[str], statements: Sequence[Statement]) -> list[str]:
    """Return those of the names that stand for the product or its maker, and so for no theme.

    Reviews point at such a word ("this blender", "these shoes"), or write it with a capital.
    """
    uses, pointed, inside, capitals = (Counter[str]() for _ in range(4))
    for statement in statements:
        words = re.findall(r"[\w-]+|[^\w\s]", statement.text)
        is_shouted = sum(map(str.islower, words)) < len(words) / 2
        for before, word in zip(["", *words], words, strict=False):
            uses[key := term_key(word)] += 1
            pointed[key] += before.lower() in ("this", "these")
            if before.isalpha() and not is_shouted:
                inside[key] += 1
                # An abbreviation such as USB is no name, but one with digits is a model's.
                capitals[key] += word[0].isupper() and not (word.isupper() and word.isalpha())
    has_capitals = _is_english(uses)

    def is_product(name: str) -> bool:
        keys = list(map(term_key, name.split()))
        is_named = any(capitals[key] > max(_CAPITALISED * inside[key], 1) for key in keys)
        is_pointed_at = pointed[keys[-1]] > max(_POINTED_AT * uses[keys[-1]], 1)
        return keys[-1] in _WHOLES or is_pointed_at or (has_capitals and is_named)

    # What kind of thing the product is, as "banking" in "banking app", is no theme either.
    kinds = {name.rpartition(" ")[0] for name in names if term_key(name.split()[-1]) in _WHOLES}
    return [n for n in names if n not in GENERAL_NAMES and (n in kinds or is_product(n))]


def _is_english(uses: Counter[str]) -> bool:
    """Tell it by its commonest word. German, for one, gives every noun a capital."""
    return uses[term_key("the")] > 0.01 * uses.total()


@cache
def usual_names() -> frozenset[str]:
    """Return the general names, and those of the themes in any field of the training data."""
    return frozenset({*written_themes(), *GENERAL_NAMES}) - {OVERALL}
