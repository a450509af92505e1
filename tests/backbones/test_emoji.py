"""An emoji that touches a word is read as if spaces stood around it."""

from pathlib import Path

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

import causalnlp
from causalnlp.backbones.tokenising import END, ID, SPAN, START, tokenise
from causalnlp.data.word_edges import space_emoji
from tests.tiny import example

RELEASES = Path(__file__).parents[1] / "releases"


@pytest.mark.parametrize(
    ("text", "spaced"),
    [
        ("dirty😡", "dirty 😡"),
        ("😍Pizza ☕\ufe0f was📶slow", "😍 Pizza ☕\ufe0f was 📶 slow"),
        ("ok👍🏽👩\u200d💻🇩🇪1\ufe0f\u20e3!", "ok 👍🏽 👩\u200d💻 🇩🇪 1\ufe0f\u20e3 !"),
        ("great★★", "great ★ ★"),
        ("25°C café #1 汤很冷", "25°C café #1 汤很冷"),
    ],
)
def test_each_whole_emoji_gets_its_spaces(text, spaced):
    assert space_emoji(text) == space_emoji(spaced) == spaced


def test_words_keep_their_tokens_and_offsets_point_into_the_users_text():
    words = ["[UNK]", "tea", "was", "dirty"]
    tokenizer = Tokenizer(models.WordPiece({w: n for n, w in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    row = example("😍😍tea☕ was dirty😡", "tea☕")
    (pieces,) = tokenise(tokenizer, [row], ("text", "aspect"), False, 99, set())
    assert pieces[:, ID].tolist() == [0, 0, 1, 0, 2, 3, 0, 1, 0]
    assert pieces[:, START].tolist() == [0, 1, 2, 5, 7, 11, 16, 0, 3]
    assert pieces[:, END].tolist() == [1, 2, 5, 6, 10, 16, 17, 3, 4]
    assert pieces[:, SPAN].nonzero()[0].tolist() == [2, 3]


@pytest.mark.parametrize("export", sorted(RELEASES.glob("*/export")), ids=lambda p: p.parent.name)
def test_a_stored_export_reads_emoji_so(export):
    touching, apart = causalnlp.load(export).predict(
        text=["The soup😡😡 was cold😡.", "The soup 😡 😡 was cold 😡 ."], aspect="soup"
    )
    assert touching["probabilities"] == pytest.approx(apart["probabilities"])
