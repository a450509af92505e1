"""A model beside its exports, on laptop ARTS: `python -m benchmarks.exports --help`."""

import argparse
import logging
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import causalnlp
from benchmarks import records, tables
from benchmarks.measure import apart
from causalnlp import Registry
from causalnlp.output.writers import write_rows


def measure(model: str | Path, repeats: int) -> tuple[float, list[dict[str, Any]], dict[str, Any]]:
    """Return the median rows a second from the file to the results, those, and their scores."""
    logging.disable()
    classifier = causalnlp.load(model, device="cpu")
    dataset = Registry().get("dataset", "laptop")
    classifier.predict(dataset.split("dev"))
    rates = []
    for _ in range(repeats):
        start = time.perf_counter()
        results = classifier.predict(dataset.split("test"))
        rates.append(len(results) / (time.perf_counter() - start))
    with tempfile.TemporaryDirectory() as name:
        write_rows(Path(name, "said.jsonl"), results)
        return median(rates), results, causalnlp.score(Path(name, "said.jsonl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="reviews_en", help="a run, or a model's name")
    parser.add_argument("--repeats", type=int, default=3, help="timed passes; the median counts")
    records.add_save_option(parser)
    arguments = parser.parse_args()
    model, repeats, forms = arguments.model, arguments.repeats, {}
    with tempfile.TemporaryDirectory() as name:
        exports = {form: Path(name, form) for form in ("ONNX", "int8")}
        for form, folder in exports.items():
            causalnlp.export(model, out=folder, int8=form == "int8")
        first: list[float] = []
        for form, source in {"torch": model, **exports}.items():
            rate, results, scores = apart(partial(measure, source, repeats))
            values = [p for result in results for p in result["probabilities"].values()]
            first = first or values
            forms[form] = {
                "rate": rate,
                "accuracy": scores["accuracy"],
                "ars": scores["ars"],
                "largest_change": max(abs(a - b) for a, b in zip(first, values, strict=True)),
            }
        for form, folder in exports.items():
            forms[form]["megabytes"] = sum(f.stat().st_size for f in folder.rglob("*.*")) / 1e6
    figures = {"model": model, "repeats": repeats, "forms": forms}
    record = records.new_record(figures, "onnxruntime")
    if arguments.save:
        records.save("exports", record)
    print(tables.exports(record))


if __name__ == "__main__":
    main()
