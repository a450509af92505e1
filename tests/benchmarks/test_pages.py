"""The generated parts of the docs."""

import pytest

from benchmarks import pages, records, tables

MACHINE = {
    "machine": {"type": "cpu", "name": "Z80", "precision": "bf16", "threads": 2},
    "versions": {"torch": "2.0"},
}


@pytest.fixture
def fill(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "FOLDER", tmp_path / "measured")

    def filled(part):
        page = tmp_path / "page.md"
        page.write_text(f"<!-- {part} -->\nstale\n<!-- end -->", "utf-8")
        return pages.filled(page).splitlines()[1:-1]

    return filled


def test_a_page_shows_a_saved_record_with_its_machine(fill):
    sizes = [{"reviews": 1000, "seconds": 6.7, "again": 1.2, "gigabytes": 0.876}]
    records.save("mine", {"sizes": sizes, **MACHINE})
    assert fill("measured analysing mine")[2:] == [
        "| 1,000 | 7 s | 1 s | 0.88 GB |",
        "",
        "Measured on 2 threads of a CPU with bfloat16 instructions (Z80), with torch 2.0.",
    ]


def test_speeds_are_set_against_both_plain_forms():
    def form(training, prediction):
        sizes = {"steps": 1, "rows": 32, "gigabytes": 1}
        return {"training": training, "prediction": prediction, **sizes}

    record = MACHINE | {
        "encoder": "tiny",
        "batch_size": 32,
        "authors": form(1, 2),
        "careful": form(3, 4),
        "ours": form(12, 20) | {"all_branches": 8, "operations": [5e9, 1e9]},
        "matrix_rates": [120e9, 80e9],
        "training_in_float32": 6,
    }
    table = tables.speed(record)
    assert "| Training, examples a second | 1.00 | 3.00 | 12.00 | 12.0x, 4.0x |" in table
    assert "| Prediction, examples a second | 2.00 | 4.00 | 20.00 | 10.0x, 5.0x |" in table
    assert "50% of the peak (120 GFLOP/s) in training and 25% of the peak (80 GFLOP/s)" in table
    said = tables.speed_up(record)
    assert "trains 12 times" in said and "predicts 10 times" in said
    assert said.endswith("In float32, it trains 6 times as fast.\n")


def test_the_error_of_effects_leaves_out_a_category_without_an_estimate():
    effects = {
        "reviews": 9,
        "edited": {"food": 2, "service": 1, "noise": 1},
        "naive": {"food": 3, "service": 1.5},
        "adjusted": {"food": 1.7, "service": 1.1},
    }
    table = tables.effects({"effects": effects})
    assert "| Naive difference | 3.00 | 1.50 | too few mentions | 0.75 |" in table
    assert "| Adjusted | 1.70 | 1.10 | too few mentions | 0.20 |" in table
    assert "off by up to 0.30 stars" in table


def test_published_figures_stand_only_beside_the_papers_encoder(fill):
    rows = "laptop/bert-short laptop/bert-small restaurant/roberta-paper"
    bert, minilm, with_another_test_set = fill(f"headline {rows}")[2:]
    assert "(49.5)" in bert and "(" not in minilm and "(60.0)" in with_another_test_set
