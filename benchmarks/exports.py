"""A model beside its exports, on laptop ARTS: `python -m benchmarks.exports --help`."""

import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import causalnlp
from benchmarks import records, tables
from benchmarks.measure import apart, seconds
from causalnlp import Registry


def measure(model: str | Path, repeats: int) -> tuple[float, list[dict[str, Any]], dict[str, Any]]:
    """Return the median rows a second from the file to the results, those, and their scores."""
    classifier, dataset = causalnlp.load(model, device="cpu"), Registry().get("dataset", "laptop")
    test = dataset.split("test")
    results = classifier.predict(test)  # which also warms up
    taken = median(seconds(partial(classifier.predict, test)) for _ in range(repeats))
    return len(results) / taken, results, classifier.evaluate(test)


def main() -> None:
    parser = records.argument_parser(__doc__)
    parser.add_argument("model", nargs="?", default="reviews_en", help="a run, or a model's name")
    parser.add_argument("--repeats", type=int, default=3, help="timed passes; the median counts")
    arguments = parser.parse_args()
    model, repeats, forms = arguments.model, arguments.repeats, {}
    with tempfile.TemporaryDirectory() as name:
        exports = {form: Path(name, form) for form in ("ONNX", "int8")}
        sizes = {
            form: causalnlp.export(model, out=folder, int8=form == "int8")["megabytes"]["onnx"]
            for form, folder in exports.items()
        }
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
    for form, size in sizes.items():
        forms[form]["megabytes"] = size
    figures = {"model": model, "repeats": repeats, "forms": forms}
    record = records.new_record("exports", figures, "onnxruntime", saved=arguments.save)
    print(tables.exports(record))


if __name__ == "__main__":
    main()
