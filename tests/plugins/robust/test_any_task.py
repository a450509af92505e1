"""The perturbations for any text task, and training on them."""

from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
import torch
from pytest import approx

import causalnlp
from causalnlp import UserError
from causalnlp_robust.any_task import swap_lists
from tests import tiny


def perturb(rows, *options, **more):
    rows = [{"text": row} if isinstance(row, str) else row for row in rows]
    rows = [{"label": "ab"[number % 2]} | row for number, row in enumerate(rows)]
    if "aspect" not in rows[0]:
        more.setdefault("fields", [key for key in rows[0] if key != "label"])
    return causalnlp.perturb(rows, list(options), registry=tiny.REGISTRY, **more)


def rewritten(text, only, *options, seed=0):
    variants = perturb([text], *options, only=only, seed=seed).rows[1:]
    return variants[0]["text"] if variants else None


def outcomes(text, only, *options):
    return {rewritten(text, only, *options, seed=seed) for seed in range(40)}


def test_a_plain_file_gets_groups_that_keep_their_labels_and_columns(cli):
    rows = [
        {"text": "Mary said that her Muslim friend loved the soup.", "label": "good", "shop": "x"},
        {"text": "Bad.", "label": "bad", "shop": "y"},
    ]
    tiny.write_rows(Path("a.jsonl"), rows)
    counts = cli("perturb", "a.jsonl", "insert=zebra", "--out", "b.jsonl", "--json").json()
    assert {name: count["examples"] for name, count in counts.items()} == {
        **dict.fromkeys(("original", "unrelated", "insert"), 2),
        **dict.fromkeys(("typos", "names", "identity", "gender"), 1),
    }
    made = tiny.read_rows(Path("b.jsonl"))
    assert {(row["group"], row["label"], row["shop"]) for row in made} == {
        ("1", "good", "x"),
        ("2", "bad", "y"),
    }
    assert len({row["text"] for row in made}) == len(made) == 10


def test_a_typo_keeps_a_words_ends_and_makes_no_other_word():
    assert outcomes("a form, see http://some.site/page", "typos") == {
        f"a {word}, see http://some.site/page" for word in ("from", "frm", "foorm")
    }
    texts = {perturb(["form", "from"], only="typos", seed=s).rows[1]["text"] for s in range(20)}
    assert texts == {"frm", "foorm"}
    typos = rewritten("table " * 20, "typos", "typo_rate=0.25").split()
    assert sum(word != "table" for word in typos) == 5
    assert rewritten("很好吃的饭菜", "typos") is None


def test_a_name_becomes_one_other_of_its_gender_throughout():
    women, men = swap_lists.NAMES
    for text in outcomes("Mary met Tom in the john. MARY's hat!", "names"):
        her, _, him, *_ = text.split()
        assert text == f"{her} met {him} in the john. {her.upper()}'s hat!"
        assert her in set(women) - {"Mary"} and him in set(men) - {"Tom"}


@pytest.mark.parametrize(
    "text", ["a black dog", "Christian Bale acts", "go straight home", "that is so gay"]
)
def test_a_term_that_names_no_ones_identity_stays(text):
    assert rewritten(text, "identity") is None


def test_an_identity_is_swapped_with_its_article():
    others = ("a Christian", "a Hindu", "a Buddhist", "a Sikh", "a Catholic", "an atheist")
    assert outcomes("She is a Muslim.", "identity") == {f"She is {each}." for each in others}
    assert "I met an Asian man" in outcomes("I met a black man", "identity")


def test_gender_is_reversed_unless_it_is_the_label():
    text = "He gave her his book, and I told her. It's his. Her son's glad."
    assert rewritten(text.replace("gave her", "lent"), "gender") == (
        "She lent her book, and I told him. It's hers. His daughter's glad."
    )
    rows = [{"text": text, "label": "male"}]
    assert perturb(rows, only="gender").counts["gender"]["examples"] == 0


def test_users_lists_come_from_an_option_or_a_file():
    assert rewritten("It is an Iced tea", "swap", "swap=[iced tea, coffee]") == "It is a Coffee"
    Path("lists.txt").write_text("猫,狗\n\ntea, coffee\n", "utf-8")
    assert rewritten("我的猫 likes steam and tea", "swap", "swap=lists.txt") == (
        "我的狗 likes steam and coffee"
    )
    assert rewritten("tea or coffee", "swap", "swap=[tea,coffee]") == "coffee or tea"
    with pytest.raises(UserError, match=r"nowhere\.txt"):
        rewritten("tea", "swap", "swap=nowhere.txt")


def test_a_word_or_a_sentence_is_added_between_sentences():
    assert outcomes("Not good. Mr. X left", "insert", "insert=zebra") == {
        "zebra Not good. Mr. X left",
        "Not good. zebra Mr. X left",
        "Not good. Mr. X left zebra",
    }
    assert outcomes("Not good", "unrelated", "sentences=It is May.") == {
        "It is May. Not good",
        "Not good. It is May.",
    }


def test_the_fields_of_a_pair_still_agree():
    rows = [
        {"premise": "Tom is eating soup.", "hypothesis": "Tom eats."},
        {"premise": "A cook is eating soup.", "hypothesis": "Tom eats."},
    ]
    made = perturb(rows, only="names,unrelated", fields=None, task="nli").rows
    assert [row["id"] for row in made] == ["1", "1:names", "1:unrelated", "2", "2:unrelated"]
    assert made[1]["premise"].split()[0] == made[1]["hypothesis"].split()[0] != "Tom"
    assert made[2]["hypothesis"] == "Tom eats."


def test_an_aspect_is_left_alone_and_keeps_its_offsets():
    rows = [
        {"text": "Mary thought the Italian dishes were lovely. She left.", "aspect": aspect}
        for aspect in ("Italian dishes", "dishes")
    ]
    names = "typos,names,identity,gender,unrelated,insert"
    result = perturb(rows, "insert=zebra", "typo_rate=1", only=names)
    assert len(result.rows) == 13
    assert result.counts["identity"]["skipped"] == {"a listed word is part of the aspect": 1}
    assert all(row["text"][row["start"] : row["end"]] == row["aspect"] for row in result.rows)
    with_arts = perturb(rows, "insert=zebra").counts
    assert with_arts.keys() == {"original", "revtgt", "revnon", "adddiff", "insert"}


@pytest.mark.parametrize(
    ("options", "only", "message"),
    [
        ([], "typo", "Did you mean 'typos'"),
        ([], "revtgt", "this task has no perturbation 'revtgt'"),
        ([], "insert", "'insert' is missing"),
        (["insert=x"], "typos", "is for 'insert', which is not chosen"),
        (["swap=[tea]"], None, "at least 2"),
    ],
)
def test_a_wrong_choice_is_refused(options, only, message):
    with pytest.raises(UserError, match=message):
        perturb(["some text"], *options, only=only)


def test_flips_are_counted_against_each_rows_original():
    def row(group, variant):
        return causalnlp.Example(fields={}, label="a", group=group, variant=variant)

    rows = [row(g, v) for g in "123" for v in ("original", "typos")] + [row("4", "original")]
    said = causalnlp.Predictions(
        examples=rows, labels="ab", predicted="aabbbab", probabilities=None, texts=[]
    )
    assert tiny.REGISTRY.get("metric", "flipped_by_typos")(said) == approx(100 / 3)
    assert tiny.REGISTRY.get("metric", "flipped_by_names")(said) is None


def test_training_compares_each_rewrite_with_its_original(train, cli, quick):
    Path("lists.txt").write_text("great, superb", "utf-8")
    options = {"only": ["insert", "swap"], "insert": "zebra", "swap": "lists.txt", "probability": 1}
    run = train("consistency", {"interventions.augmentation": options})
    Path("lists.txt").unlink()
    model = run.load().model.eval()
    augmentation, _ = model.get_interventions()
    rows = [causalnlp.Example(fields={"text": "good tea", "aspect": "tea"}, label="positive")]
    (made,) = augmentation.examples(rows, Random(0))
    assert (made.twin, "zebra" in made.fields["text"]) == (rows[0], True)
    p, q = model([made, *rows]).fused.softmax(dim=-1)
    added = model.losses([made]) - model.losses([replace(made, twin=None)])
    torch.testing.assert_close(added[0], ((p * (p / q).log() + q * (q / p).log()).sum() / 2))

    causalnlp.perturb(quick["data.dev"], ["insert=zebra"], out="p.csv", only="insert")
    scored = cli("evaluate", run.folder, "p.csv")
    assert "flatter the model" in scored.err and "flipped_by_insert" in scored.out
    with pytest.raises(UserError, match="no training row can be rewritten by names"):
        train("consistency", {"interventions.augmentation.only": "names"}, out="other")


@pytest.mark.parametrize("file", ["p.csv", "p.jsonl"])
def test_several_labels_in_a_row_are_kept_and_trained_on(train, file):
    labels = ([], ["rude"], ["rude", "spam"], ["spam"])
    rows = [{"text": f"some words {n}", "labels": labels[n % 4]} for n in range(16)]
    causalnlp.perturb(rows, out=file, only="unrelated")
    data = {"data.train": file, "data.dev": None, "data.test": file, "train.epochs": 1}
    scores = train("consistency", data).metrics["test"]
    assert {name: own["examples"] for name, own in scores["classes"].items()} == {
        "rude": 16,
        "spam": 16,
    }
