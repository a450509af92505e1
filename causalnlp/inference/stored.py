"""A classifier that was loaded from a folder, and is pickled as that folder's files."""

import tempfile
from pathlib import Path
from typing import Any

from causalnlp.inference.classifier import Classifier
from causalnlp.inference.model_files import LoadedFiles
from causalnlp.registration.registry import Registry


class StoredClassifier(Classifier):
    """A subclass is built from `(folder, device, registry)`, and calls `_remember`."""

    _files: LoadedFiles | dict[str, bytes]
    """After unpickling there is no folder, so the bytes are kept for any further pickle."""

    def _remember(self, folder: Path, device: str) -> None:
        self._files, self._device = LoadedFiles(folder), device

    def __reduce__(self) -> tuple[Any, ...]:
        files = self._files.read() if isinstance(self._files, LoadedFiles) else self._files
        arguments = (type(self), files, self._device, self._registry)
        return _unpack, arguments, {"temperature": self.temperature}


def _unpack(kind: Any, files: dict[str, bytes], device: str, registry: Registry) -> Classifier:
    with tempfile.TemporaryDirectory(prefix="causalnlp-", ignore_cleanup_errors=True) as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        classifier = kind(Path(folder), device, registry)
    classifier._files = files
    return classifier
