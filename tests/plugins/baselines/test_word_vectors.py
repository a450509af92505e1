from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from causalnlp import UserError
from causalnlp_baselines.vector_sources import read_vectors
from causalnlp_baselines.word_vectors import WordVectors, words_of
from tests import tiny

CLEAN = "the 1 2\nsoup 0.5 -3e-1\ncafé 3 4\n".encode()
WANTED = {"the": [1, 2], "soup": [0.5, -0.3], "café": [3, 4]}


def read(content, needed=(), first=100):
    Path("vectors.txt").write_bytes(content)
    found = read_vectors("vectors.txt", needed, first)
    return {word: vector.astype(float).round(3).tolist() for word, vector in found.items()}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        b"3 2\n" + CLEAN.replace(b"\n", b" \n"),
        b"\xef\xbb\xbf3 2\r\n" + CLEAN.replace(b"\n", b"\r\n") + b"\r\n",
        b"\xef\xbb\xbf" + CLEAN.replace(b" ", b"\t").rstrip(),
        b"The 9 9\n" + CLEAN + b"SOUP 8 8\nsoup 7 7\n. . . 5 5\nat a@b.example 6 6\n",
    ],
)
def test_files_as_they_come_give_the_same_vectors(content):
    assert read(content) == WANTED


def test_the_first_words_and_the_needed_ones_are_kept():
    assert list(read(CLEAN, {"café", "absent"}, first=1)) == ["the", "café"]
    assert read("a\u00a0b 1\n\u00a0 2\n".encode()) == {"a\u00a0b": [1], "\u00a0": [2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "does not start with a word"),
        (CLEAN + b"cut 1", "line 4: this is not a word and 2 numbers"),
        (CLEAN + b"long 1 2 3", "line 4: this is not a word and 2 numbers"),
        (CLEAN + b"odd nan 2", "line 4"),
        (CLEAN.replace(b".", b","), "line 2"),
        (CLEAN.decode().encode("cp1252"), "line 3: this is not UTF-8"),
        (b"1 2\nthe \x00\x00\x80\x3f\x00\x00\x00\x40\n", "unpacked UTF-8 text file"),
    ],
)
def test_a_bad_file_is_refused_by_line(content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_a_spacy_model_gives_its_vectors(stand_ins):
    import spacy

    nlp = spacy.blank("en")
    nlp.vocab.set_vector("Soup", np.array([1, 2], np.float32))
    nlp.to_disk("model")
    assert read_vectors("model", (), 10)["soup"].tolist() == [1, 2]
    with pytest.raises(UserError, match="has no word vectors"):
        WordVectors(WordVectors.Options(vectors=stand_ins.parsers[0]), ["text"])


def test_words_are_split_as_the_vectors_corpora_were():
    words = words_of(tiny.example("It\u2019s 'OK', isn't WiFi-less屏幕", "Fi"), "text")
    assert " ".join(word.text for word in words) == "it 's ' ok ' , is n't wi fi - less 屏 幕"
    assert [word.text for word in words if word.in_span] == ["fi"]


@given(st.text(), st.text("abc", min_size=1), st.text())
def test_words_cover_the_text_and_the_span(before, aspect, after):
    text = before + aspect + after
    words = words_of(tiny.example(text, aspect, start=len(before)), "text")
    assert "".join(text[word.start : word.end] for word in words) == "".join(text.split())
    assert "".join(word.text for word in words if word.in_span) == aspect


@pytest.mark.parametrize("trainable", [False, True])
def test_the_backbone_looks_words_up_in_a_window_around_the_span(trainable):
    Path("vectors.txt").write_bytes(CLEAN)
    options = WordVectors.Options(vectors="vectors.txt", trainable=trainable, max_length=3)
    backbone = WordVectors(options, ["text", "aspect"])
    backbone.prepare([tiny.example("new soup", "soup")], tiny.LABELS)
    tokens = backbone([tiny.example("x x x x The café zzz x x", "café")], tokens=True).tokens
    assert tokens.states.tolist() == [[[1, 2], [3, 4], [0, 0], [3, 4]]]
    assert (tokens.segment.tolist(), tokens.span.tolist()) == ([[0, 0, 0, 1]], [[0, 1, 0, 0]])
    assert (len(backbone.cut), len(backbone.learning)) == (1, 2 * trainable)
