"""How `analyse`'s time and memory grow with the reviews: `python -m benchmarks.analysing`."""

import os
import tempfile
from functools import partial
from pathlib import Path
from random import Random

import causalnlp
from benchmarks import records, tables
from benchmarks.measure import apart, peak_gigabytes, seconds
from benchmarks.reviews import rated_reviews
from causalnlp.output.writers import write_rows


def time_analyse(file: Path) -> tuple[float, float]:
    """Return the seconds from the file to the written findings, and the peak of memory."""
    analyse = partial(causalnlp.analyse, rating="stars", date="date", by="cuisine", device="cpu")
    work = partial(analyse, file, out=file.with_suffix(""), keep_repeats=True, progress=False)
    return seconds(work), peak_gigabytes()


def main() -> None:
    parser = records.argument_parser(__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 10_000], help="of reviews")
    arguments = parser.parse_args()
    reviews, random, sizes = rated_reviews("train_inclusive"), Random(0), []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CAUSALNLP_CACHE"] = folder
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
            again, _ = apart(partial(time_analyse, file))
            sizes.append(
                {"reviews": count, "seconds": taken, "gigabytes": gigabytes, "again": again}
            )
    record = records.new_record("analysing", {"sizes": sizes}, saved=arguments.save)
    print(tables.analysing(record))


if __name__ == "__main__":
    main()
