"""Pickling a loaded classifier as the files of the folder that it was loaded from."""

import tempfile
from pathlib import Path
from typing import Any

from causalnlp.errors import UserError, reading
from causalnlp.inference.classifier import Classifier
from causalnlp.output.layout import CARD
from causalnlp.output.model_files import model_files
from causalnlp.registration.registry import Registry


class StoredClassifier(Classifier):
    """A classifier, built from `(folder, device, registry, *more)`, that calls `_remember`."""

    _files: dict[str, bytes] | None = None
    """After unpickling there is no folder, so the bytes are kept for any further pickle."""

    def _remember(self, folder: Path, device: str, *more: object) -> None:
        self._folder, self._stamps, self._device = folder.absolute(), _stamps(folder), device
        self._more = more

    def __reduce__(self) -> tuple[Any, ...]:
        if (files := self._files) is None:
            if _stamps(self._folder) != self._stamps:
                raise UserError(
                    f"{self._folder} has changed or gone since the model was loaded from it. "
                    "Load the model again, and then pickle it."
                )
            with reading(self._folder):
                files = {name: (self._folder / name).read_bytes() for name in self._stamps}
        arguments = (type(self), files, self._device, self._registry, *self._more)
        return _unpack, arguments, {"temperature": self.temperature}


def _stamps(folder: Path) -> dict[str, tuple[int, int]]:
    """Return the size and the time of change of each file that a model needs."""
    stats = {name: file.stat() for name, file in model_files(folder).items() if name != CARD}
    return {name: (stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()}


def _unpack(
    kind: Any, files: dict[str, bytes], device: str, registry: Registry, *more: object
) -> Classifier:
    with tempfile.TemporaryDirectory(prefix="causalnlp-", ignore_cleanup_errors=True) as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        classifier = kind(Path(folder), device, registry, *more)
    classifier._files = files
    return classifier
