from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import causalnlp
from causalnlp import Example, Task, UserError
from causalnlp.data.parser import read_examples
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp_robust.edit_files import edited_rows, edits_path
from causalnlp_robust.interventions.edits import Edits
from tests import tiny

TEXT = "Tasty fries, but soggy fries"
ROW = replace(tiny.example(TEXT, "fries", "negative", start=23), id="7")
REVERSED = {"id": 7, "edits": [[17, 22, "very crisp"], [13, 16, "and"]], "label": "Positive"}
KEPT = {"id": "7", "edits": [[0, 5, "Vile"]], "label": "negative"}


def applied(*lines, rows=(ROW,)):
    path = tiny.write_rows(Path("edits.jsonl"), lines)
    return edited_rows(path, rows, ASPECT_SENTIMENT, tiny.LABELS)


def test_an_edit_moves_the_span_and_sets_the_label():
    _, edits = applied(REVERSED, KEPT, KEPT | {"id": "held out"})["7"]
    assert [(e.fields["text"], e.span[1:], e.label) for e in edits] == [
        ("Tasty fries, and very crisp fries", (28, 33), "positive"),
        ("Vile fries, but soggy fries", (22, 27), "negative"),
    ]


def test_a_sheet_may_give_places_or_whole_fields_of_any_task():
    Path("edits.csv").write_text(
        '\ufeffID;Evidence;edits;Label\r\n1;It is dry.;;no\r\n1;;"[[6, 9, ""dry""]]";no\r\n'
    )
    row = Example(fields={"claim": "It is wet.", "evidence": "It rains."}, label="yes", id="1")
    task = Task(description="", fields=("claim", "evidence"))
    _, edits = edited_rows(Path("edits.csv"), [row], task, ["no", "yes"])["1"]
    assert [(*e.fields.values(), e.label) for e in edits] == [
        ("It is wet.", "It is dry.", "no"),
        ("It is dry.", "It rains.", "no"),
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"edits": [[0, 99, "x"]]}, "line 1: its places overlap, or pass the text's 28"),
        ({"edits": [[0, 5, "x"], [3, 8, "y"]]}, "overlap"),
        ({"edits": "soon"}, "must be a list"),
        ({"edits": None}, "changes nothing"),
        ({"edits": [[0, 28, "Good chips"]]}, "no longer has 'fries'"),
        ({"label": "fine"}, "the label 'fine' is none of"),
        ({"label": None}, "needs an id and a label"),
        ({"id": "8"}, "no edit whose id is that of a training row"),
    ],
)
def test_a_bad_edit_is_named(change, message):
    with pytest.raises(UserError, match=message):
        applied(KEPT | change)


def test_an_id_must_name_one_row():
    with pytest.raises(UserError, match="2 training rows have the id '7'"):
        applied(KEPT, rows=[ROW, ROW])


def test_an_epoch_keeps_its_length_and_draws_each_kind_as_asked():
    applied(REVERSED, KEPT)
    part = Edits(Edits.Options(file="edits.jsonl", probability=0.5, others=0.2), tiny.graph())
    part.check([ROW])
    drawn = Counter(e.fields["text"][:16] for e in part.examples([ROW] * 2000, Random(0)))
    wanted = {"Tasty fries, and": 1000, "Vile fries, but ": 200, "Tasty fries, but": 800}
    assert drawn == pytest.approx(wanted, abs=60) and drawn.total() == 2000
    rewritten = replace(ROW, fields=ROW.fields | {"text": f"{TEXT}!"})
    assert part.examples([rewritten] * 20, Random(0)) == [rewritten] * 20


def test_held_out_rows_take_their_edits_along_and_other_edits_make_another_run(quick, monkeypatch):
    def write(word):
        rows = tiny.sample("train")[:90]
        lines = [{"id": r["id"], "text": f"{word} {r['text']}", "label": r["label"]} for r in rows]
        return str(tiny.write_rows(Path("edits.jsonl"), lines))

    seen, examples = set(), Edits.examples

    def watched(self, rows, random):
        drawn = examples(self, rows, random)
        seen.update(row.id for row in drawn if row.fields["text"].startswith("Well"))
        return drawn

    monkeypatch.setattr(Edits, "examples", watched)
    given = {"interventions": [{"name": "edits", "file": write("Well"), "others": 1}]}
    given |= {k: v for k, v in quick.items() if k not in ("data.dev", "data.test")}
    given["data.train"] = tiny.sample("train")[:90]
    held = {outcome.id for outcome in causalnlp.run("bert", given, out="run").outcomes}
    assert held and seen and not held & seen
    write("So")
    with pytest.raises(UserError, match="checksum was"):
        causalnlp.run("bert", given, out="run", resume=True)


@pytest.mark.parametrize(("name", "folder"), [("laptop", "laptop"), ("restaurant", "rest")])
def test_the_shipped_edits_apply_to_their_training_rows(shared, name, folder):
    file = shared / "data/semeval14" / folder / "train.json"
    rows = read_examples(file, ASPECT_SENTIMENT, tiny.REGISTRY)
    found = edited_rows(edits_path(name), rows, ASPECT_SENTIMENT, tiny.LABELS)
    assert sum(len(edits) for _, edits in found.values()) == len(tiny.read_rows(edits_path(name)))
    kinds = Counter(e.label == row.label for row, edits in found.values() for e in edits)
    assert min(kinds[True], kinds[False]) > len(rows) / 5
