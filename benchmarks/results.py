"""Train the runs of `results/runs.txt` that are missing: `python -m benchmarks.results --help`.

Each is trained in `runs/`, where it resumes, and then copied to `results/` without its weights.
"""

import argparse
import gzip
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

import causalnlp
from causalnlp import Run
from causalnlp.errors import Interrupted
from causalnlp.output.layout import (
    ALTERNATIVES,
    METRICS,
    PREDICTIONS,
    RECIPE,
    is_finished,
    predictions_file,
)
from causalnlp.output.writers import json_line

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_SETTINGS = {
    "paper": [],
    "own": [],
    "long": ["train.epochs=50"],
    "minilm": [f"backbone.model={SMALL_ENCODER}"],
    "brief": [
        f"backbone={{model: {SMALL_ENCODER}, max_length: 128}}",
        "train={epochs: 2, batch_size: 32, lr: 1.0e-4}",
    ],
    "slices": [
        f"backbone.model={SMALL_ENCODER}",
        "train={epochs: 2, batch_size: 32, lr: 1.0e-4, select: worst_slice}",
    ],
}
"""The overrides of each setting that is not a preset."""
_NAMED_TESTS = {
    "restaurant": ["data.tests.mams=mams"],
    "laptop_xml": ["data.tests.arts=laptop"],
    "restaurant_xml": ["data.tests.arts=restaurant"],
}
_FIRST_STAGES = {
    "senta": "bert",
    "distill": "bert",
    "senta_paper": "senta_paper_plain",
    "distill_paper": "senta_paper_plain",
}
_SCORED_EACH_EPOCH = ("laptop/bert_xu-paper", "laptop/bert-long")  # to see why BERT falls short
_DECIMALS = 4  # of a committed probability


class Job(NamedTuple):
    """A line of `runs.txt`."""

    domain: str
    recipe: str
    setting: str
    seed: str
    precision: str

    @property
    def place(self) -> Path:
        return Path(self.domain, f"{self.recipe}-{self.setting}", f"seed-{self.seed}")

    @property
    def preset(self) -> str | None:
        return None if self.setting in _SETTINGS else self.setting

    @property
    def overrides(self) -> list[str]:
        own = [f"data={self.domain}", f"seed={self.seed}", f"train.precision={self.precision}"]
        return [*own, *_SETTINGS.get(self.setting, ())]

    def is_done(self, results: Path) -> bool:
        """A run in another precision than the listed one is still to be replaced."""
        folder = results / self.place
        return (
            is_finished(folder)
            and Run.open(folder).metrics["device"]["precision"] == self.precision
        )


def jobs(results: Path) -> Iterator[Job]:
    for line in (results / "runs.txt").read_text("utf-8").splitlines():
        if words := line.partition("#")[0].split():
            yield Job(*words)


def train(job: Job) -> Run:
    """Train through `compare`, so that a finished plain run serves as a first stage."""
    rows = [_FIRST_STAGES[job.recipe], job.recipe] if job.recipe in _FIRST_STAGES else [job.recipe]
    overrides = job.overrides + _NAMED_TESTS.get(job.domain, [])
    if job.place.parent.as_posix() in _SCORED_EACH_EPOCH:
        overrides.append("train.record_test=true")
    (run,) = causalnlp.compare(rows, overrides, preset=job.preset).runs[job.recipe]
    return run


def write_packed(file: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Write `FILE.gz`, with rounded probabilities. The same rows always give the same bytes."""
    lines = []
    for row in map(dict, rows):
        if "probabilities" in row:
            row["probabilities"] = {k: round(p, _DECIMALS) for k, p in row["probabilities"].items()}
        lines.append(json_line(row))
    file.with_name(f"{file.name}.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


def copy_without_weights(run: Run, folder: Path) -> None:
    for name in (PREDICTIONS, ALTERNATIVES, *map(predictions_file, run.metrics["tests"])):
        if (run.folder / name).exists():
            with (run.folder / name).open(encoding="utf-8") as lines:
                write_packed(folder / name, map(json.loads, lines))
    for name in (RECIPE, METRICS):
        shutil.copyfile(run.folder / name, folder / name)


def main() -> None:
    from causalnlp.devices.hardware import find_device, has_bfloat16

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", default=["*"], help="as in 'laptop/*-paper/seed-0'")
    parser.add_argument("--results", type=Path, default=Path("results"))
    arguments = parser.parse_args()
    for job in jobs(arguments.results):
        wanted = any(fnmatch(job.place.as_posix(), pattern) for pattern in arguments.only)
        if not wanted or job.is_done(arguments.results):
            continue
        folder = arguments.results / job.place
        if job.precision == "bf16" and not has_bfloat16(find_device("auto")):
            print(f"{folder} waits for a processor that has bfloat16.")
            continue
        try:
            run = train(job)
        except Interrupted as stop:
            parser.exit(130, f"{stop} Run the same command again.\n")
        folder.mkdir(parents=True, exist_ok=True)
        copy_without_weights(run, folder)
        print(f"{folder} is done.")


if __name__ == "__main__":
    main()
