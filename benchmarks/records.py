"""Keeping what a benchmark measured: as a record in `results/measured/`, or as lines of scores."""

import argparse
import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from causalnlp.devices.hardware import Hardware
from causalnlp.output.files import write_json

FOLDER = Path(__file__).parents[1] / "results" / "measured"

Record = dict[str, Any]
"""A benchmark's own figures, and the keys `machine` and `versions`."""


def argument_parser(description: str) -> argparse.ArgumentParser:
    """Return a parser that has `--save`, without which a benchmark only prints."""
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=description, formatter_class=layout)
    parser.add_argument("--save", action="store_true", help="keep the figures for `make docs`")
    return parser


def new_record(
    name: str, figures: dict[str, Any], *libraries: str, saved: bool, device: str = "cpu"
) -> Record:
    """Add this machine to some figures, and the versions of torch, transformers and `libraries`."""
    versions = {each: version(each) for each in ("torch", "transformers", *libraries)}
    record = figures | {
        "machine": Hardware(device, "auto").describe(),
        "versions": {"Python": platform.python_version(), **versions},
    }
    if saved:
        save(name, record)
    return record


def save(name: str, record: Record) -> None:
    """Write a record, in place of the last one of that name."""
    write_json(FOLDER / f"{name}.json", record)


def load(name: str) -> Record:
    """Return the record of that name."""
    return json.loads((FOLDER / f"{name}.json").read_bytes())


def read_lines(file: Path) -> list[dict[str, Any]]:
    """Return the lines of a file of scores, which need not exist yet."""
    return list(map(json.loads, file.read_text("utf-8").splitlines())) if file.exists() else []


def append_line(file: Path, line: dict[str, Any]) -> None:
    with file.open("a", encoding="utf-8") as out:
        out.write(json.dumps(line) + "\n")
