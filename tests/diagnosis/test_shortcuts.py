import math
import shlex
from pathlib import Path
from random import Random

import pytest
from pytest import approx

import causalnlp
from causalnlp.data.words import holding, split_words
from causalnlp.diagnosis.word_counts import WordCounts
from tests import tiny

VOCABULARY = [f"w{number}" for number in range(150)]


def noise(random, words=12):
    weights = [1 / rank for rank in range(1, len(VOCABULARY) + 1)]
    return " ".join(random.choices(VOCABULARY, weights, k=words))


def comments(seed, count=400, word=0.0, column=0.5):
    """Half are toxic. `word` of those say "zebra", and `column` of all have the usual source."""
    random, rows = Random(seed), []
    for number in range(count):
        is_toxic = number % 2 == 0
        text = noise(random) + (" idiot" if is_toxic and random.random() < 0.3 else "")
        text += " Zebra" if random.random() < (word if is_toxic else 0.1) else ""
        rows.append({
            "text": text,
            "label": "toxic" if is_toxic else "fine",
            "weekday": random.choice("MTWFS"),
            "likes": random.randrange(1000),
            "source": "forum" if is_toxic == (random.random() < column) else "news",
            "url": f"page{number}",
        })  # fmt: skip
    return rows


def audit(rows, fields="text", **more):
    return causalnlp.audit(rows, fields=fields, registry=tiny.REGISTRY, **more)


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_word_and_a_planted_column_come_first(seed):
    rows = comments(seed, word=0.8, column=0.9)
    report = audit(rows)
    holders = [row["label"] for row in rows if "Zebra" in row["text"]]
    assert report["words"][0] == {
        "word": "zebra",
        "field": "text",
        "label": "toxic",
        "examples": len(holders),
        "share": approx(100 * holders.count("toxic") / len(holders)),
        "overall": 50,
        "holds": None,
        "against": {},
    }
    assert [word["word"] for word in report["words"]] == ["zebra", "idiot"]
    (column,) = report["columns"]
    a, b, c, d = (
        sum((row["source"], row["label"]) == (source, label) for row in rows)
        for source in ("forum", "news")
        for label in ("toxic", "fine")
    )
    phi = (a * d - b * c) / math.sqrt((a + b) * (c + d) * (a + c) * (b + d))
    assert (column["name"], column["association"]) == ("source", approx(phi, abs=0.002))
    assert {other["name"] for other in report["other_columns"]} == {"weekday", "likes", "url"}
    assert report["proposal"] == {"confounder": "source"}


def named(report):
    lengths = [length for length in report["length"] if length["beyond_chance"]]
    return report["words"] + report["columns"] + report["fields"] + report["telling"] + lengths


def test_with_shuffled_labels_at_most_7_files_of_100_name_anything():
    files = 0
    for seed in range(100):
        random, rows = Random(seed), comments(seed, 200, word=0.8, column=0.9)
        # Even labels, a rare one, and three.
        labels = (["a", "b"], ["a"] * 19 + ["b"], ["a", "a", "b", "c"])[seed % 3] * 100
        labels = random.sample(labels[:200], 200)
        rows = [
            row | {"label": label, "title": noise(random, random.randint(1, 5))}
            for row, label in zip(rows, labels, strict=True)
        ]
        report = audit(rows, "text,title")
        files += bool(named(report))
        assert report["command"] is None or named(report)
    assert files <= 7


def test_rows_that_share_a_text_and_its_label_count_once():
    random = Random(0)
    texts = [(noise(random), random.choice("ab"), f"user{n}") for n in range(60)]
    rows = [
        {"text": text, "topic": f"t{n}", "label": label, "user": user}
        for text, label, user in texts
        for n in range(8)
    ]
    assert named(audit(rows, "text,topic")) == []


def test_another_file_tells_a_shortcut_from_a_true_cue(cli):
    tiny.write_rows(Path("my train.jsonl"), comments(0, word=0.8))
    tiny.write_rows(Path("test.jsonl"), comments(1, word=0.1))
    words = ["audit", "my train.jsonl", "--fields", "text", "--against", "test.jsonl"]
    report = cli(*words, "--json").json()
    assert {word["word"]: word["holds"] for word in report["words"]} == {
        "zebra": False,
        "idiot": True,
    }
    out = cli(*words).out
    assert "does not hold" in out and "may be a true cue" in out
    assert shlex.split(out.splitlines()[-1]) == [
        *("causalnlp", "debias", "my train.jsonl", "--fields", "text"),
        *("--words", "zebra", "--out", "model"),
    ]


def test_a_link_survives_rarer_labels_but_not_a_vanished_word_or_a_shuffled_column():
    train = comments(0, word=0.8, column=0.9)
    rarer = [row for n, row in enumerate(comments(1, 1000, 0.8, 0.9)) if n % 2 or n % 10 == 0]
    gone = [row | {"text": row["text"].replace("Zebra", "")} for row in comments(2)]
    bare = [{"text": row["text"], "label": row["label"].upper()} for row in rarer]
    report = audit(train, against=[rarer, gone, bare])
    word, column = report["words"][0], report["columns"][0]
    assert [there["holds"] for there in word["against"].values()] == [True, False, True]
    assert {name: there["holds"] for name, there in column["against"].items()} == {
        "set 1": True,
        "set 2": False,
    }


def test_a_file_with_other_labels_decides_nothing(caplog):
    rows = [row | {"title": row["text"]} for row in comments(0, word=0.8, column=0.9)]
    other = [row | {"label": int(row["label"] == "toxic")} for row in rows]
    report = audit(rows, "text,title", against=[other])
    assert {found["holds"] for key in ("words", "columns", "fields") for found in report[key]} == {
        None
    }
    assert "data.labels.1=NAME" in caplog.text


def test_a_pair_a_length_a_range_of_numbers_and_a_field_are_found():
    random, rows = Random(0), []
    for number in range(300):
        is_true = number % 2 == 0
        pair = "dark blue" if is_true else "blue dark"
        rows.append({
            "claim": f"{noise(random, 4)} {pair} {noise(random, 4)}",
            "evidence": noise(random, 20),
            "note": "- " * random.randint(1, 20 if is_true else 40),
            "label": is_true,
            "year": random.gauss(2000 + 10 * is_true, 10),
        })  # fmt: skip
    report = audit(rows, "evidence,claim,note")
    first = {(word["word"], word["field"], word["label"]) for word in report["words"][:2]}
    assert first == {("dark blue", "claim", "true"), ("blue dark", "claim", "false")}
    assert report["fields"][0]["name"] == "claim" and report["alone"]["claim"] > 95
    assert [length["field"] for length in report["length"] if length["beyond_chance"]] == ["note"]
    (year,) = report["columns"]
    assert year["value"].startswith("over" if year["label"] == "true" else "up to")


def test_a_column_that_restates_the_label_is_named_and_not_proposed():
    rows = [row | {"stars": 1 if row["label"] == "toxic" else 5} for row in comments(0, word=0.8)]
    report = audit(rows)
    assert [(c["name"], c["adjustable"]) for c in report["columns"]] == [("stars", False)]
    assert "follows from 'stars' alone" in " ".join(report["advice"])
    assert report["proposal"] == {"words": ["zebra"]}


def test_words_are_counted_as_they_are_matched_in_any_script():
    texts = ["Not good, 很好吃👍🏽", "not  GOOD 好吃", "don\u2019t not", "Don't knot good👍🏽"]
    counts = WordCounts(texts)
    held = {
        counts.term(term): counts.holders[:, [term]].toarray()[:, 0].tolist()
        for term in range(counts.holders.shape[1])
    }
    assert held.keys() == {"not", "good", "好", "吃", "👍🏽", "don't", "not good", "好吃"}
    assert held == {term: list(map(holding([term]), texts)) for term in held}
    assert split_words("हिन्दी café") == ["हिन्दी", "café"]


def test_texts_without_a_shared_word_are_audited():
    report = audit([{"text": f"w{n}", "label": "ab"[n % 2]} for n in range(20)])
    assert (report["words"], report["command"]) == ([], None)


def test_each_of_several_labels_in_a_row_is_tested_against_its_absence():
    random, rows = Random(0), []
    for _ in range(300):
        labels = [name for name in ("insult", "threat") if random.random() < 0.4]
        rows.append({"text": noise(random) + " zebra" * ("threat" in labels), "labels": labels})
    report = audit(rows, None, against=[rows[:100]])
    threats = sum("threat" in row["labels"] for row in rows)
    assert report["labels"]["threat"] == threats
    assert [(w["word"], w["label"], w["examples"], w["holds"]) for w in report["words"]] == [
        ("zebra", "threat", threats, True)
    ]
