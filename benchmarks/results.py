"""Train the runs of `results/runs.txt` that are missing: `python -m benchmarks.results --help`.

Each is trained in `runs/`, where it resumes, and then copied to `results/` without its weights.
"""

import argparse
import json
import shutil
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import causalnlp
from benchmarks.mams import mams_rows
from causalnlp import Run
from causalnlp.data.writers import write_rows
from causalnlp.evaluation.files import ALTERNATIVES, PREDICTIONS
from causalnlp.files import write_json
from causalnlp.runs.folder import METRICS, RECIPE, is_finished

MAMS_PREDICTIONS, MAMS_SCORES = "mams_predictions.jsonl", "mams.json"


class Job(NamedTuple):
    domain: str
    recipe: str
    preset: str
    seed: str

    @property
    def place(self) -> Path:
        return Path(self.domain, f"{self.recipe}-{self.preset}", f"seed-{self.seed}")


def jobs(results: Path) -> Iterator[Job]:
    for line in (results / "runs.txt").read_text("utf-8").splitlines():
        if words := line.partition("#")[0].split():
            yield Job(*words)


def train(job: Job, precision: str) -> Run:
    """Through `compare`, so that a finished `bert` run serves as a first stage."""
    preset = None if job.preset == "paper" else job.preset
    rows = ["bert", job.recipe] if job.recipe in ("senta", "distill") else [job.recipe]
    overrides = [f"data={job.domain}", f"seed={job.seed}", f"train.precision={precision}"]
    (run,) = causalnlp.compare(rows, overrides, preset=preset).runs[job.recipe]
    return run


def score_mams(run: Run, mams: Path, folder: Path) -> None:
    kept = ("id", "label", "prediction", "probabilities")
    said = run.load().predict(mams_rows(mams, "reporting"))
    write_rows(folder / MAMS_PREDICTIONS, ({key: row[key] for key in kept} for row in said))
    write_json(folder / MAMS_SCORES, causalnlp.score(folder / MAMS_PREDICTIONS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mams", type=Path, help="MAMS's ATSA_val.xml, for the restaurant models")
    parser.add_argument("only", nargs="*", default=["*"], help="as in 'laptop/*-short/seed-0'")
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--precision", default="auto", help="as train.precision")
    arguments = parser.parse_args()
    mams_rows(arguments.mams, "reporting")  # before hours of training
    for job in jobs(arguments.results):
        folder = arguments.results / job.place
        if is_finished(folder) or not any(fnmatch(job.place.as_posix(), p) for p in arguments.only):
            continue
        run = train(job, arguments.precision)
        folder.mkdir(parents=True, exist_ok=True)
        if job.domain == "restaurant":
            score_mams(run, arguments.mams, folder)
        for name in (RECIPE, PREDICTIONS, ALTERNATIVES, METRICS):
            if (run.folder / name).exists():
                shutil.copyfile(run.folder / name, folder / name)
        print(folder, json.dumps({key: run.metrics["test"][key] for key in ("accuracy", "ars")}))


if __name__ == "__main__":
    main()
