"""How well a bag of words predicts the label from one field alone."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

FOLDS = 5
MAX_ROWS = 20_000


def accuracy(texts: Sequence[str], labels: Sequence[str], fold_of: Sequence[int]) -> float:
    """Return the cross-validated accuracy, in percent, of a linear model on words and bigrams."""
    inputs, gold, fold = np.array(texts, object), np.array(labels, object), np.array(fold_of)
    right = 0
    for held in (fold == number for number in set(fold_of)):
        if len(set(gold[~held])) == 1:
            right += int((gold[held] == gold[~held][0]).sum())
            continue
        # Scripts without spaces are read a character at a time.
        words = TfidfVectorizer(
            token_pattern=r"[\u0e00-\u0eff\u3040-\u9fff]|\w+|\S",
            ngram_range=(1, 2),
            sublinear_tf=True,
        )
        model = LinearSVC(C=0.5, random_state=0).fit(
            words.fit_transform(inputs[~held]), gold[~held]
        )
        right += int((model.predict(words.transform(inputs[held])) == gold[held]).sum())
    return 100 * right / len(gold)
