"""The small encoder with 8-bit weights, as a Hub cache for a host that has no network."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

Weights = dict[str, NDArray[Any]]

_SHIPPED = Path(__file__).parents[1] / "plugins/reviews/causalnlp_reviews/reviews_en/model.json"
_WEIGHTS, _SCALE = "model.safetensors", ".scale"
_FILES = [_WEIGHTS, "config.json", "tokenizer.json", "tokenizer_config.json"]


def quantised(weights: Weights) -> Weights:
    """Return each matrix as whole numbers from -127 to 127, beside a scale for each of its rows."""
    found = dict(weights)
    for name, matrix in weights.items():
        if matrix.ndim == 2 and matrix.dtype.kind == "f":
            scale = np.abs(matrix).max(axis=1, keepdims=True).clip(min=1e-12) / 127
            found |= {name: np.rint(matrix / scale).astype(np.int8), name + _SCALE: scale}
    return found


def restored(stored: Weights) -> Weights:
    """Undo `quantised`, but for its rounding."""
    return {
        name: values * stored[name + _SCALE] if name + _SCALE in stored else values
        for name, values in stored.items()
        if not name.endswith(_SCALE)
    }


def pack(archive: Path) -> None:
    """Write a zip file of a Hub cache that holds the encoder of `reviews_en`."""
    from causalnlp.data.hub_cache import hub_snapshot

    backbone = json.loads(_SHIPPED.read_bytes())["architecture"]["backbone"]
    source = hub_snapshot(backbone["model"], backbone["revision"], _FILES, lambda _: False)
    with tempfile.TemporaryDirectory() as cache:
        model = Path(cache, source.parents[1].name)
        (model / "refs").mkdir(parents=True)
        (model / "refs" / "main").write_text(source.name)
        (snapshot := model / "snapshots" / source.name).mkdir(parents=True)
        for name in _FILES:
            shutil.copyfile(source / name, snapshot / name)
        save_file(quantised(load_file(source / _WEIGHTS)), snapshot / _WEIGHTS)
        shutil.make_archive(str(archive.with_suffix("")), "zip", cache)


def unpack(archive: Path, cache: Path) -> None:
    """Fill a Hub cache from what `pack` wrote."""
    shutil.unpack_archive(archive, cache)
    (file,) = cache.rglob(_WEIGHTS)
    save_file(restored(load_file(file)), file, {"format": "pt"})
