"""Where an aspect stands in its text, and the hashes by which stored runs are matched."""

import hashlib
import json

import pytest

from causalnlp.data.spans import locate
from causalnlp.data.word_edges import at_word_edges
from tests.data.reading import brief, examples, read, saved
from tests.data.test_data import splits

TEAS = "Hi\r\n" * 8 + "tea bad, tea good"


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("The price was awful", "rice"),
        ("A fine steak", "tea"),
        ("A fine team", "tea"),
        ("Fresh seafood", "food"),
        ("Nobody cares", "car"),
        ("Это супер", "суп"),
    ],
)
def test_an_aspect_is_not_found_inside_another_word(text, term):
    assert locate(text, term) == locate(text, term, 0, 2) == (None, "absent")


@pytest.mark.parametrize(
    ("text", "term", "offsets", "place"),
    [
        ("Lovely staff but slowservice.", "service", (21, 28), (21, 28)),
        ("The price of rice", "rice", (), (13, 17)),
        ("Steak, and two teas", "tea", (), (15, 18)),
        ("Soggy SANDWICHES", "sandwich", (), (6, 14)),
        ("My iPhone12 broke", "iphone", (), (3, 9)),
        ("这个屏幕很亮", "屏幕", (), (2, 4)),
        ("음식이 맛있어요", "음식", (), (0, 2)),
    ],
)
def test_offsets_plurals_and_scripts_that_join_words_still_find_it(text, term, offsets, place):
    assert locate(text, term, *offsets) == (place, None)


def test_offsets_may_count_a_line_end_as_one_character(caplog):
    row = {"text": TEAS, "aspect": "tea", "label": "good", "start": 33, "end": 36}
    second = [("tea", "good", (41, 44))]
    assert brief(examples([row])) == second
    assert read("a.csv", f'text,aspect,label,start,end\n"{TEAS}",tea,good,33,36\n') == second
    assert read("a.jsonl", [{"text": TEAS, "label": [[33, 36, "good"]]}]) == second
    assert not caplog.text
    assert locate("🙂" + TEAS, "tea", 35, 38) == ((42, 45), None)  # in UTF-16 units too
    assert locate(TEAS, "tea", 32, 35) == ((32, 35), None)


def test_a_term_that_is_listed_twice_means_its_two_mentions(caplog):
    row = {"text": "Dull menu, fine Menu", "aspect": ["menu", "menu"], "label": ["bad", "good"]}
    assert brief(examples([row])) == [("menu", "bad", (5, 9)), ("menu", "good", (16, 20))]
    assert not caplog.text


def test_the_hash_of_a_row_does_not_follow_its_span():
    rows = [
        {"text": "The price", "aspect": "rice", "label": "a"},
        {"text": "Steak, teas", "aspect": "tea", "label": "b"},
        {"text": TEAS, "aspect": "tea", "label": "a", "start": 33, "end": 36},
        {"text": "tea, tea", "aspect": ["tea", "tea"], "label": ["a", "b"]},
    ]
    hashed = [
        ("1", "The price", "rice", "a", 5, 9),
        ("2", "Steak, teas", "tea", "b", 1, 4),
        ("3", TEAS, "tea", "a", 32, 35),
        ("4_0", "tea, tea", "tea", "a", 0, 3),
        ("4_1", "tea, tea", "tea", "b", 0, 3),
    ]
    stored = "".join(
        json.dumps([name, {"aspect": term, "text": text}, label, ["text", *place], None, None, {}])
        for name, text, term, label, *place in hashed
    )
    found = splits(data_train=saved("a.jsonl", rows), data_dev=None, data_test=None)
    assert [place for *_, place in brief(found.train)] == [None, (7, 10), (41, 44), (0, 3), (5, 8)]
    assert found.hashes["train"] == hashlib.sha256(stored.encode()).hexdigest()


@pytest.mark.parametrize(
    ("marked", "terms"),
    [
        ("Great [check]-in.", ["check-in"]),
        ("Rude [wait]-[staff], [non-]smoking", ["wait-staff", "non-smoking"]),
        ("The [chef]'s [special] was bland.", ["chef's special"]),
        ("The [chef\u2019]s[ special]", ["chef\u2019s special"]),
        ("The chef'[s special]", ["special"]),
        ("The [food]'s great, unlike [Joe's]", ["food", "Joe's"]),
        ("The [cafe]\u0301 was lovely.", ["cafe\u0301"]),
        ("[😍Pizza] and[ wifi📶] and [☕\ufe0f]", ["Pizza", "wifi"]),
        ("[tea] [cake] - [C++]", ["tea", "cake", "C++"]),
        ("这[汤]-很冷", ["汤"]),
    ],
)
def test_a_found_span_is_whole_words(marked, terms):
    parts = marked.replace("]", "[").split("[")
    text, ends = "".join(parts), [len("".join(parts[:n])) for n in range(1, len(parts))]
    spans = at_word_edges(text, zip(ends[::2], ends[1::2], strict=True))
    assert [text[start:end] for start, end in spans] == terms
