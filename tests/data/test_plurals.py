import pytest

from causalnlp.data.plurals import noun_key


@pytest.mark.parametrize(
    "pair", ["tomato tomatoes", "battery batteries", "knife knives", "lens lenses", "movie movies"]
)
def test_a_singular_and_its_plural_share_a_key(pair):
    assert len(set(map(noun_key, pair.split()))) == 1


@pytest.mark.parametrize("pair", ["car care", "win wine", "plan plane"])
def test_different_nouns_do_not(pair):
    assert len(set(map(noun_key, pair.split()))) == 2
