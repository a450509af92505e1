"""How the time and memory of `score`, `perturb` and `inspect` grow with their input.

Run `python -m benchmarks.growth`, or name some of the cases.
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import causalnlp
from benchmarks.measure import apart, peak_gigabytes

Rows = Iterable[Sequence[object]]

_LABELS = ("negative", "neutral", "positive")


def labels(size: int) -> Rows:
    """Yield predictions for 5000 rows that have `size` labels."""
    yield "label", "prediction"
    yield from ((f"c{n % size}", f"c{n * n % size}") for n in range(5000))


def free_answers(size: int) -> Rows:
    """Yield `size` predictions, each another text that is no label."""
    yield "label", "prediction"
    yield from ((_LABELS[n % 3], f"I would say {n}") for n in range(size))


def aspects(size: int, link: str = ". ") -> Rows:
    """Yield the rows of one text that has `size` aspects."""
    text = link.join(f"the dish{n} was {('great', 'awful')[n % 2]}" for n in range(size))
    yield "text", "aspect", "label"
    yield from ((text, f"dish{n}", ("positive", "negative")[n % 2]) for n in range(size))


def aspects_in_one_clause(size: int) -> Rows:
    """Yield the rows of such a text without punctuation."""
    return aspects(size, " ")


def reviews(size: int) -> Rows:
    """Yield `size` short reviews."""
    yield "text", "aspect", "label"
    yield from (
        (f"On visit {n} the soup was as ever.", "soup", _LABELS[n % 3]) for n in range(size)
    )


CASES: dict[str, tuple[str, Callable[[int], Rows], tuple[int, ...]]] = {
    "labels": ("score", labels, (100, 1000, 5000)),
    "answers": ("score", free_answers, (500, 5000, 50_000)),
    "aspects": ("perturb", aspects, (50, 500)),
    "clause": ("perturb", aspects_in_one_clause, (50, 500)),
    "rows": ("inspect", reviews, (100_000, 1_000_000)),
}


def measure(command: str, file: Path) -> str:
    """Run a command on a file, and return its time and this process's peak memory."""
    work, registry, outcome = getattr(causalnlp, command), causalnlp.Registry(), ""
    start = time.process_time()
    try:
        work(file, registry=registry)
    except causalnlp.UserError:
        outcome = ", refused"
    return f"{time.process_time() - start:.2f} s of CPU, {1000 * peak_gigabytes():.0f} MB{outcome}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    for name in parser.parse_args().cases:
        command, rows, sizes = CASES[name]
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, "rows.csv")
                with file.open("w", encoding="utf-8", newline="") as stream:
                    csv.writer(stream).writerows(rows(size))
                result = apart(partial(measure, command, file))
            print(f"{command}, {size:,} {name}: {result}", flush=True)


if __name__ == "__main__":
    main()
