"""Where runs go when no folder is given."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from causalnlp.data.schema import SPLITS, Data
from causalnlp.output.files import read_versioned
from causalnlp.output.layout import CHECKPOINTS, METRICS, PLAN
from causalnlp.recipes.layers import Layer, rows_in_memory
from causalnlp.runs.folder import FORMAT_VERSION
from causalnlp.runs.identity import essential


def default_root(data: Data) -> Path:
    """Return the folder `runs/<data>`."""
    return Path("runs", _safe_name(data.name or Path(str(data.train)).stem))


def sweep_root(data: Data, name: str) -> Path:
    """Return the folder `runs/<data>/sweep-<recipe>`."""
    return default_root(data) / f"sweep-{_safe_name(name)}"


def run_folder(
    root: Path,
    name: str,
    preset: str | None,
    overrides: Layer,
    seed: int,
    hashes: Mapping[str, str | None] | None = None,
) -> Path:
    """Return the folder `<root>/<recipe>[-<preset>][-<a hash of the overrides>]/seed-<n>`.

    Rows in memory have no name to tell them apart, so their `hashes` count among the overrides.
    """
    changed = {key: value for key, value in essential(overrides).items() if key != "seed"}
    data = overrides.get("data")
    if isinstance(data, dict):
        changed |= {f"data.{k}": file for k, file in data.items() if k not in ("name", "tests")}

    def folder(settings: Mapping[str, object]) -> Path:
        digest = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode())
        parts = (_safe_name(name), preset, digest.hexdigest()[:6] if settings else None)
        return root / "-".join(filter(None, parts)) / f"seed-{seed}"

    in_memory = rows_in_memory(overrides).keys() & SPLITS
    if not (hashes and in_memory) or _stored_hashes(folder(changed)) == hashes:
        return folder(changed)  # where earlier versions put runs on rows in memory too
    return folder(changed | {f"data.{split}": hashes[split] for split in in_memory})


def _stored_hashes(folder: Path) -> object:
    for file in (folder / METRICS, folder / CHECKPOINTS / PLAN):
        if file.is_file():
            return read_versioned(file, FORMAT_VERSION).get("data_hashes")
    return None


def _safe_name(name: str) -> str:
    return re.sub(r"[^\w.+-]", "_", name)
