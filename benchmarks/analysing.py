"""How `analyse`'s time and memory grow with the reviews: `python -m benchmarks.analysing`."""

import argparse
import logging
import tempfile
from functools import partial
from pathlib import Path
from random import Random

import torch

import causalnlp
from benchmarks import records, tables
from benchmarks.measure import apart, peak_gigabytes, seconds
from causalnlp.output.writers import write_rows
from causalnlp_absa.datasets.cebab import Cebab


def time_analyse(file: Path) -> tuple[float, float]:
    """Return the seconds from the file to the written findings, and the peak of memory."""
    logging.disable()
    analyse = partial(causalnlp.analyse, rating="stars", date="date", by="cuisine", device="cpu")
    out, cpu = file.with_suffix(""), torch.device("cpu")
    work = partial(analyse, file, out=out, keep_repeats=True, progress=False)
    return seconds(work, cpu), peak_gigabytes(cpu)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 10_000], help="of reviews")
    records.add_save_option(parser)
    arguments = parser.parse_args()
    reviews = [r for r in Cebab().reviews("train_inclusive") if r["review_majority"].isdecimal()]
    random, sizes = Random(0), []
    with tempfile.TemporaryDirectory() as folder:
        for count in arguments.counts:
            rows = (
                {
                    "text": review["description"],
                    "stars": review["review_majority"],
                    "date": f"2025-{random.randint(1, 12):02}-{random.randint(1, 28):02}",
                    "cuisine": review["opentable_metadata"]["cuisine"],
                }
                for review in random.choices(reviews, k=count)
            )
            write_rows(file := Path(folder, f"{count}.csv"), rows)
            taken, gigabytes = apart(partial(time_analyse, file))
            sizes.append({"reviews": count, "seconds": taken, "gigabytes": gigabytes})
    record = records.new_record({"sizes": sizes})
    if arguments.save:
        records.save("analysing", record)
    print(tables.analysing(record))


if __name__ == "__main__":
    main()
