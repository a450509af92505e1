import numpy as np
import pytest

from causalnlp.data.tasks import ASPECT_SENTIMENT
from tests import tiny
from tests.plugins.reviews.by_rule import ByRule


@pytest.fixture
def by_rule(monkeypatch):
    model = ByRule(ASPECT_SENTIMENT, tiny.LABELS, 1.0, (), tiny.REGISTRY, True, (), "en")
    monkeypatch.setattr("causalnlp_reviews.analysis.analysing.load", lambda *_, **__: model)
    monkeypatch.setattr(
        "causalnlp_reviews.analysis.term_vectors.TermEncoder",
        lambda name: lambda terms: np.eye(2)[[int("soup" in term) for term in terms]],
    )
    return model
