"""Where runs go when no folder is given."""

import hashlib
import json
import re
from pathlib import Path

from causalnlp.data.schema import Data
from causalnlp.recipes.layers import Layer
from causalnlp.runs.identity import essential


def default_root(data: Data) -> Path:
    """Return the folder `runs/<data>`."""
    return Path("runs", _safe_name(data.name or Path(str(data.train)).stem))


def run_folder(root: Path, name: str, preset: str | None, overrides: Layer, seed: int) -> Path:
    """Return the folder `<root>/<recipe>[-<preset>][-<a hash of the overrides>]/seed-<n>`."""
    changed = {key: value for key, value in essential(overrides).items() if key != "seed"}
    data = overrides.get("data")
    if isinstance(data, dict):
        changed |= {f"data.{split}": file for split, file in data.items() if split != "name"}
    digest = hashlib.sha256(json.dumps(changed, sort_keys=True, default=str).encode()).hexdigest()
    parts = (_safe_name(name), preset, digest[:6] if changed else None)
    return root / "-".join(filter(None, parts)) / f"seed-{seed}"


def _safe_name(name: str) -> str:
    return re.sub(r"[^\w.+-]", "_", name)
