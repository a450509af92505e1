"""Where runs go when no folder is given."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from causalnlp.data.data_options import SPLITS, Data
from causalnlp.recipes.layers import Layer, rows_in_memory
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
    if hashes:
        changed |= {f"data.{s}": hashes[s] for s in rows_in_memory(overrides).keys() & SPLITS}
    digest = hashlib.sha256(json.dumps(changed, sort_keys=True, default=str).encode())
    parts = (_safe_name(name), preset, digest.hexdigest()[:6] if changed else None)
    return root / "-".join(filter(None, parts)) / f"seed-{seed}"


def _safe_name(name: str) -> str:
    return re.sub(r"[^\w.+-]", "_", name)
