from pathlib import Path

import pytest

import causalnlp
from causalnlp import UserError
from tests.tiny import REGISTRY


def read(content, *options, name="a.seg"):
    Path(name).write_bytes(content.encode())
    return causalnlp.inspect(name, options, registry=REGISTRY)["rows"]


def with_labels(*labels):
    return "".join(f"nice $T$\ntea\n{label}\n" for label in labels)


@pytest.mark.parametrize("name", ["a.xml.seg", "a.raw", "a.txt", "a.dat", "a.dat.apc"])
def test_every_marker_is_the_aspect_in_one_example(name):
    (row,) = read("\ufeff$T$ again ? I adore $T$\r\ntea\r\nPositive\r\n\r\n", name=name)
    assert (row["text"], row["span"]["start"]) == ("tea again ? I adore tea", 0)


@pytest.mark.parametrize("code", [(-1, 0, 1), (0, 1, 2)])
def test_the_two_usual_codes_get_their_names(code):
    assert [r["label"] for r in read(with_labels(*code))] == ["negative", "neutral", "positive"]


def test_zero_and_one_alone_are_never_guessed():
    with pytest.raises(UserError, match="Give a mapping"):
        read(with_labels(0, 1))
    rows = read(with_labels(0, 1), "data.labels={0: negative, 1: positive}")
    assert [row["label"] for row in rows] == ["negative", "positive"]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("bad $T$\n\n-1\n", r"a\.seg, line 5: 'aspect' is empty"),
        ("bad\n$T$\ntea\n-1\n", r"a\.seg, line 4: .* line break"),
        ("bad $T$\ntoday\ntea\n-1\n", r"a\.seg, line 7: .* at line 4, have a line break"),
        ("bad $T$\ntea\n", r"a\.seg, line 4: the record lacks"),
    ],
)
def test_a_broken_record_is_named(record, message):
    with pytest.raises(UserError, match=message):
        read(with_labels(-1) + record)
