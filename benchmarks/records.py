"""What a benchmark measured, with its machine and versions, as a file of `results/measured/`."""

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


def new_record(figures: dict[str, Any], *libraries: str, device: str = "cpu") -> Record:
    """Add this machine to some figures, and the versions of torch, transformers and `libraries`."""
    versions = {name: version(name) for name in ("torch", "transformers", *libraries)}
    return figures | {
        "machine": Hardware(device, "auto").describe(),
        "versions": {"Python": platform.python_version(), **versions},
    }


def add_save_option(parser: argparse.ArgumentParser) -> None:
    """Add `--save`, without which a benchmark only prints."""
    parser.add_argument("--save", action="store_true", help="keep the figures for `make docs`")


def save(name: str, record: Record) -> None:
    """Write a record, in place of the last one of that name."""
    FOLDER.mkdir(exist_ok=True)
    write_json(FOLDER / f"{name}.json", record)


def load(name: str) -> Record:
    """Return the record of that name."""
    return json.loads((FOLDER / f"{name}.json").read_bytes())
