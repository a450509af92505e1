"""A model whose answers are known, since it goes by a few words, and reviews for it."""

import re
from random import Random

import numpy as np

from causalnlp import Classifier
from causalnlp.evaluation.mention_decoding import Tagged

SCRIPT = '<script>document.title = "ran"</script>'


class ByRule(Classifier):
    """Finds soup and waiters, and takes the word before as the opinion.

    Like the shipped model, it also gives an unnamed complaint for some named ones.
    """

    def _tag(self, texts):
        tagged = []
        for text in texts:
            words = list(re.finditer(r"\w+", text.lower()))
            is_aspect = np.array([w[0] in ("soup", "soups", "waiter") for w in words], bool)
            good = np.array([False, *(w[0] == "good" for w in words)])[:-1]
            offsets = np.array([word.span() for word in words], int).reshape(-1, 2)
            unnamed = 1 if re.search("bad|sent it back", text) else 3 * ("Love it" in text)
            unnamed = 9.0 * np.eye(4)[unnamed]
            tagged.append(
                Tagged(offsets, 9 * np.eye(3)[1 * is_aspect], 9 * np.eye(3)[2 * good], unnamed)
            )
        return tagged

    explain = logits = None


def reviews():
    """The soup is worth 2 stars and the waiter 1. Shop b's soup is always bad."""
    random, rows = Random(0), []
    for number in range(200):
        shop = "ab"[number % 2]
        soup, waiter = shop == "a" and random.random() < 0.8, random.random() < 0.5
        words = ["good" if each else "bad" for each in (soup, waiter)]
        text = f"It was {words[0]} {'Soups' if number % 5 else 'soup'}, and a {words[1]} waiter."
        stars = f"{1 + 2 * soup + waiter},0 out of 5"
        rows.append(
            {
                "Comment": text,
                "Stars": stars,
                "When": f"{1 + number % 28}.{1 + number % 12}.2025",
                "Shop": shop,
                "Id": number,
            }
        )
    return [
        *rows,
        {"Comment": "", "Stars": "1"},
        {"Comment": f"Love it. =good soup {SCRIPT}", "Shop": SCRIPT},
    ]
