"""A classifier without weights, whose answers a test can work out by eye."""

import re

import numpy as np

from causalnlp import Classifier
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.evaluation.mention_decoding import Tagged
from tests import tiny

MOODS = {"soup": "negative", "rice": "neutral", "tea": "positive"}


def scores(word):
    return [2.0 * (MOODS.get(word) == label) for label in tiny.LABELS]


class ByWords(Classifier):
    """Finds the words of `MOODS`, and gives each its mood. Judges a row by its last field."""

    def __init__(self, task=ASPECT_SENTIMENT, **abilities):
        super().__init__(task, tiny.LABELS, 1.0, (), tiny.REGISTRY, **abilities)

    def logits(self, examples, progress=None):
        return np.array([scores(example.fields[self.task.fields[-1]]) for example in examples])

    def _tag(self, texts):
        words = [list(re.finditer(r"\w+|\S", text)) for text in texts]
        return [
            Tagged(
                offsets=np.array([word.span() for word in own]),
                places=np.array([[0, 9 if word[0] in MOODS else -9, -9] for word in own]),
                labels=np.array([scores(word[0]) for word in own]),
                unnamed=np.array([0, -9, -9, 9 if text == "Love it" else -9]),
            )
            for text, own in zip(texts, words, strict=True)
        ]

    def explain(self, **fields):
        raise NotImplementedError
