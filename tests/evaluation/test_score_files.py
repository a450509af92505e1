"""`score` reads a file as `evaluate` does."""

import pytest
from pytest import approx

import causalnlp
from causalnlp import UserError
from tests import tiny
from tests.data.reading import saved


def score(rows, *options, header="label,prediction"):
    saved("a.csv", "".join(f"{line}\n" for line in (header, *rows)))
    return causalnlp.score("a.csv", options=options, registry=tiny.REGISTRY)


def test_score_and_evaluate_agree_on_a_file_with_conflicts(finished):
    rows = tiny.sample("dev")[:9]
    rows = [*rows, rows[0] | {"label": "Conflict"}]
    model = finished.load()
    model.write(rows, out="said.csv")
    scored, evaluated = causalnlp.score("said.csv"), model.evaluate("said.csv")
    assert scored == {key: evaluated[key] for key in scored}
    assert scored["examples"] == 9
    assert causalnlp.score("said.csv", options=["data.keep_conflict=true"])["examples"] == 10


def test_a_model_that_knows_conflict_is_scored_on_it(train):
    rows = [{"text": f"{x} tea", "aspect": "tea", "label": x} for x in ("a", "b", "c", "conflict")]
    data = {"data.train": rows, "data.dev": None, "data.test": rows[3:], "data.keep_conflict": True}
    run = train("bert", data)
    run.load().write(rows, out="said.csv")
    assert causalnlp.score(run.folder) == run.metrics["test"]
    assert causalnlp.score("said.csv")["examples"] == 4


def test_bad_rows_can_be_skipped(caplog):
    rows = ["1,1.0", "0.0,1", ",1", "nan,0", "0,"]
    with pytest.raises(UserError, match=r"line 4: 'label' is empty.*data\.skip_bad"):
        score(rows)
    scores = score(rows, "data.skip_bad=true")
    assert (scores["examples"], scores["accuracy"]) == (2, 50)
    assert "'prediction' is empty in line 6 (left out)" in caplog.text


def test_free_text_answers_are_one_wrong_class(caplog):
    scores = score(["a,a", "b,B", *(f"a,Perhaps {n}" for n in range(1200))])
    assert scores["confusion"]["a"] == {"(not a label)": 1200, "a": 1, "b": 0}
    assert scores["macro_f1"] == approx(100 * (0 + 2 / 1202 + 1) / 3)
    assert "and 1190 more. Unknown ones count as one wrong class" in caplog.text
    assert list(score(["a,a", "a,other"])["classes"]) == ["a", "other"]


def test_the_limit_of_labels_holds():
    with pytest.raises(UserError, match=r"line 1002: .* limit of 1000 labels"):
        score(f"c{n},c{n}" for n in range(5000))


def test_identity_groups_give_no_ars():
    rows, header = [f"a,a,{'xyz'[n % 3]}" for n in range(60)], "label,prediction,group"
    assert score(rows, header=header)["ars"] is None
    assert score(rows, "data.columns.group=group", header=header)["groups"] == 3
