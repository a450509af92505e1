"""The files that make up a trained model or an export."""

import hashlib
import logging
from contextlib import suppress
from pathlib import Path

import xxhash

from causalnlp.errors import reading
from causalnlp.output.layout import CARD, DESCRIPTION

log = logging.getLogger(__name__)

MANIFEST = "export.json"
GRAPH = "model.onnx"
WEIGHTS = "model.safetensors"
CONFIG, WEIGHTS_INDEX = "config.json", f"{WEIGHTS}.index.json"
"""These two are in a folder that transformers wrote."""

TRAINED = (DESCRIPTION, CARD, WEIGHTS, "backbone-*/**/*", "*/backbone-*/**/*")
"""Glob patterns. The last is for models that an intervention holds."""
EXPORTED = (MANIFEST, CARD, GRAPH, f"{GRAPH}.data", "tokenizer*.json")
TRANSFORMERS = (
    *(CONFIG, WEIGHTS_INDEX, "tokenizer*.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.*", "merges.txt", "bpe.codes", "tokenizer.model", "s*.model"),
)
"""A transformers model's files, apart from its weights."""


def holds_model(folder: Path) -> bool:
    """Return whether a folder is that of a trained model or of an export."""
    return (folder / DESCRIPTION).is_file() or (folder / MANIFEST).is_file()


def model_files(folder: Path) -> dict[str, Path]:
    """Return a model's own files by their names within its folder, and nothing else in there."""
    patterns: tuple[str, ...] = (*TRANSFORMERS, "model*.safetensors")
    if holds_model(folder):
        patterns = EXPORTED if (folder / MANIFEST).is_file() else TRAINED
    files = sorted(file for pattern in patterns for file in folder.glob(pattern) if file.is_file())
    return {file.relative_to(folder).as_posix(): file for file in files}


def graph_checksums(folder: Path) -> dict[str, str]:
    """Return the checksum of an export's graph, and of its weights if they are stored apart."""
    checksums = {}
    for path in sorted(filter(Path.is_file, [folder / GRAPH, folder / f"{GRAPH}.data"])):
        with reading(path), path.open("rb") as file:
            checksums[path.name] = hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
    return checksums


def remove_export(folder: Path) -> None:
    """Delete the export in a folder, if it holds one. Any other file in there stays."""
    if not (folder / MANIFEST).is_file():
        return
    if folder.is_symlink():  # the export that it points to is kept
        folder.unlink()
    else:
        clear_export(folder)
        with suppress(OSError):
            folder.rmdir()
    log.info("Removed %s, an export of the model that is being replaced.", folder)


def clear_export(folder: Path) -> None:
    """Delete an export's files. The manifest goes last, so that a retry finishes the job."""
    for pattern in reversed(EXPORTED):
        for file in folder.glob(pattern):
            file.unlink()
