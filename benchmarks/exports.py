"""A laptop model beside its exports, on laptop ARTS: `python -m benchmarks.exports RUN`."""

import argparse
import logging
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import causalnlp
from benchmarks.measure import apart
from causalnlp import Registry
from causalnlp.output.writers import write_rows


def measure(folder: Path) -> tuple[float, list[dict[str, Any]], dict[str, Any]]:
    """Rows a second from the file to the results, those results, and their scores."""
    logging.disable()
    model = causalnlp.load(folder, device="cpu")
    dataset = Registry().get("dataset", "laptop")
    model.predict(dataset.split("dev"))
    start = time.perf_counter()
    results = model.predict(dataset.split("test"))
    rate = len(results) / (time.perf_counter() - start)
    with tempfile.TemporaryDirectory() as name:
        write_rows(Path(name, "said.jsonl"), results)
        return rate, results, causalnlp.score(Path(name, "said.jsonl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    run = parser.parse_args().run
    print("| | MB | Rows a second | Accuracy | ARS | Largest change of a probability |")
    with tempfile.TemporaryDirectory() as name:
        forms = {"torch": run / "model", "ONNX": Path(name, "a"), "int8": Path(name, "b")}
        for form in ("ONNX", "int8"):
            causalnlp.export(run, out=forms[form], int8=form == "int8")
        first: list[float] = []
        for form, folder in forms.items():
            rate, results, scores = apart(partial(measure, folder))
            values = [p for result in results for p in result["probabilities"].values()]
            first = first or values
            change = max(abs(a - b) for a, b in zip(first, values, strict=True))
            size = sum(file.stat().st_size for file in folder.rglob("*.*")) / 1e6
            figures = f"{scores['accuracy']:.2f} | {scores['ars']:.2f} | {change:.1g}"
            print(f"| {form} | {size:.0f} | {rate:.0f} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
