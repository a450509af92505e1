"""Which files make up a stored model or an export, for sending it elsewhere."""

import hashlib
import logging
from contextlib import suppress
from pathlib import Path

import xxhash

from causalnlp.errors import UserError, reading
from causalnlp.output.layout import CARD, DESCRIPTION

log = logging.getLogger(__name__)

MANIFEST = "export.json"
GRAPH = "model.onnx"
WEIGHTS = "model.safetensors"

TRAINED = (DESCRIPTION, CARD, WEIGHTS, "backbone-*/**/*", "*/backbone-*/**/*")
"""Glob patterns. The last is for models that an intervention holds."""
EXPORTED = (MANIFEST, CARD, GRAPH, f"{GRAPH}.data", "tokenizer*.json")


def model_files(folder: Path) -> dict[str, Path]:
    """Return a model's own files by their names within its folder, and nothing else in there."""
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
    if folder.is_symlink():  # what it leads to is kept elsewhere, on purpose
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


class LoadedFiles:
    """The files that a classifier was loaded from. A pickle of the classifier holds their bytes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._stamps = self._current_stamps()

    def read(self) -> dict[str, bytes]:
        """Return each file's bytes, or raise `UserError` if they are no longer those loaded."""
        if self._current_stamps() != self._stamps:
            raise UserError(
                f"{self._folder} has changed or gone since the model was loaded from it. "
                "Load the model again, and then pickle it."
            )
        with reading(self._folder):
            return {name: (self._folder / name).read_bytes() for name in self._stamps}

    def _current_stamps(self) -> dict[str, tuple[int, int]]:
        files = model_files(self._folder)
        stats = {name: file.stat() for name, file in files.items() if name != CARD}
        return {name: (stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()}
