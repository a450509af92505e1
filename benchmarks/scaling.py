"""How a run's and a prediction's cost grow with their rows: `python -m benchmarks.scaling`.

The encoder is tiny, so that the framework's own work is a large share of what is measured.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import causalnlp
from benchmarks import workload
from benchmarks.measure import apart, peak_gigabytes, seconds


def time_run(folder: Path, encoder: Path, rows: int) -> tuple[float, float]:
    overrides = {
        "backbone.model": encoder,
        "data.train": workload.write_rows(folder, "train", rows),
        "data.test": workload.write_rows(folder, "test", rows // 2),
        "train.epochs": 1,
        "device": "cpu",
    }
    out = folder / f"run-{rows}"
    run = partial(causalnlp.run, "diner", overrides, preset="short", out=out, progress=False)
    return seconds(run), peak_gigabytes()


def predicting_peak(folder: Path, run: Path, rows: int) -> float:
    source = workload.write_rows(folder, "test", rows)
    causalnlp.load(run, device="cpu").write(source, out=folder / "answers.csv")
    return peak_gigabytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=3000, help="training rows of the smaller run")
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as name:
        encoder = workload.write_encoder(Path(name) / "encoder", "tiny")
        (short, low), (long, high) = (
            apart(partial(time_run, Path(name), encoder, count)) for count in (rows, 10 * rows)
        )
        peak = partial(predicting_peak, Path(name), Path(name, f"run-{rows}"))
        for count in (10_000, 100_000):
            print(f"Predicting {count} rows: {apart(partial(peak, count)):.3f} GB")
    print(f"{rows} training rows, and half as many to test: {short:.1f} s, {low:.2f} GB")
    print(f"{10 * rows}: {long:.1f} s, {high:.2f} GB")
    print(f"{long / short:.1f} times as long; {(high - low) * 1e6 / (13.5 * rows):.1f} kB a row")


if __name__ == "__main__":
    main()
