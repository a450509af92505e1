"""From tags to mentions, with a tagger whose answers are known."""

import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from causalnlp.evaluation.mention_decoding import FIRST, LATER, OUTSIDE, Tagged, find_mentions

TAGS = {"win": FIRST, "lis": LATER, "tea": FIRST, "汤": FIRST}


def tagger(limit, read):
    """Reads `limit` tokens of up to three letters. A token's second logit is its length."""

    def tag(texts):
        read.extend(texts)
        for text in texts:
            tokens = list(re.finditer(r"[a-z]{1,3}|\S", text))[:limit]
            places = np.eye(3)[[TAGS.get(token[0], OUTSIDE) for token in tokens]]
            labels = np.array([[0, len(token[0])] for token in tokens]).reshape(-1, 2)
            unnamed = np.array([0, -9, 2 if any(token[0] == "!" for token in tokens) else -9])
            offsets = np.array([token.span() for token in tokens], int).reshape(-1, 2)
            yield Tagged(offsets, 9 * places, labels, unnamed)

    return lambda texts: list(tag(texts))


def test_words_go_whole_and_a_mentions_logits_are_its_tokens_mean():
    texts, read = ["a wine list, tea tea! asktea", "这汤很冷", "", "list"], []
    first, chinese, empty, later = find_mentions(texts, tagger(99, read))
    assert [(m.start, m.end) for m in first] == [(2, 11), (13, 16), (17, 20), (None, None)]
    assert [m.logits.tolist() for m in first[::3]] == [[0, (3 + 1 + 3 + 1) / 4], [-9, 2]]
    assert ([m[:2] for m in chinese], empty, [m[:2] for m in later]) == ([(1, 2)], [], [(0, 4)])
    assert read == texts  # each once, however many mentions it has


@given(st.lists(st.sampled_from(["wine list", "tea", "so", "absolutely", ",", "!"]), max_size=300))
def test_windows_find_what_one_reading_would(words):
    text, read = " ".join(words), []
    (whole,), (windowed,) = (find_mentions([text], tagger(n, read)) for n in (9999, 100))
    assert [m[:2] for m in windowed] == [m[:2] for m in whole]


def test_the_longest_text_is_read_whole_in_linear_work():
    read, text = [], "so so tea " * 10_000
    (found,) = find_mentions([text], tagger(200, read))
    assert len(found) == 10_000 and len(read) == 200
    assert find_mentions(["x" * 9000 + " tea"], tagger(20, read))[0][0][:2] == (9001, 9004)
