"""`causalnlp.load`"""

from pathlib import Path

from causalnlp.inference.classifier import Classifier
from causalnlp.inference.exported import MANIFEST, ExportedClassifier
from causalnlp.model.layout import model_folder
from causalnlp.registration.registry import Registry


def load(
    folder: str | Path, *, device: str = "auto", registry: Registry | None = None
) -> Classifier:
    """The model of a run folder, a `model/` folder by itself, or an export. It needs no network."""
    folder, registry = Path(folder).expanduser(), registry or Registry()
    if (folder / MANIFEST).is_file():
        return ExportedClassifier(folder, device, registry)
    folder = model_folder(folder)
    from causalnlp.inference.trained import TrainedClassifier

    return TrainedClassifier(folder, device, registry)
