import pytest

from causalnlp import UserError
from tests.inference.by_words import ByWords


def test_accuracy_is_broken_down_by_a_column():
    rows = [
        {"text": word, "aspect": word, "label": "positive", "Shop": shop}
        for word, shop in [("tea", "a"), ("tea", "b"), ("soup", "b")]
    ]
    shops = ByWords().evaluate(rows, slices=["shop"])["slices"]["shop"]
    assert {shop: own["accuracy"] for shop, own in shops.items()} == {"a": 100, "b": 50}
    assert "slices" not in ByWords().evaluate(rows)
    with pytest.raises(UserError, match="no column 'town' to slice by"):
        ByWords().evaluate(rows, slices=["town"])
