"""Guessing the label from one field alone, with a linear model on its words and word pairs."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from causalnlp.diagnosis.word_counts import WordCounts


def guesses_from(texts: Sequence[str], labels: Sequence[str], folds: Sequence[int]) -> list[str]:
    """Return each text's label as a model guesses it that was fitted on the other folds."""
    return out_of_fold(
        WordCounts(texts).holders.tocsr(), np.array(labels), np.array(folds)
    ).tolist()


def out_of_fold(terms: sparse.csr_array, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Return the guess for each row of a (rows, terms) matrix, from the rows of the other folds."""
    guesses = np.empty_like(labels)
    for held in (folds == number for number in np.unique(folds)):
        guesses[held] = guessed(terms[~held], labels[~held], terms[held])
    return guesses


def guessed(terms: sparse.csr_array, labels: np.ndarray, others: sparse.csr_array) -> np.ndarray:
    """Fit a model on some rows' terms and labels, and return its guesses for other rows' terms."""
    names, counts = np.unique(labels, return_counts=True)
    known = np.flatnonzero(terms.sum(axis=0))
    if len(names) == 1 or not len(known):
        return np.full(others.shape[0], names[counts.argmax()])
    model = make_pipeline(TfidfTransformer(), LinearSVC(C=0.5, tol=0.01, random_state=0))
    return model.fit(terms[:, known], labels).predict(others[:, known])
