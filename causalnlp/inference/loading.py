"""`causalnlp.load`"""

from pathlib import Path

from causalnlp.inference.classifier import Classifier
from causalnlp.inference.exported import MANIFEST, ExportedClassifier
from causalnlp.model.layout import model_folder
from causalnlp.registration.registry import Registry


def load(
    folder: str | Path, *, device: str = "auto", registry: Registry | None = None
) -> Classifier:
    """Load a trained or an exported model. It needs no network.

    Args:
        folder: A run folder, its `model/` folder by itself, or an export.
        device: `auto`, `cpu`, `cuda` or `cuda:N`. An export runs on the CPU.
        registry: The plugins to use. By default, the installed ones.

    Returns:
        A classifier, with `predict`, `evaluate` and `explain`.

    Example:
        ```python
        model = causalnlp.load("runs/laptop/robust/seed-0")
        (result,) = model.predict(text="The screen is dim", aspect="screen")
        print(result["prediction"])
        ```
    """
    folder, registry = Path(folder).expanduser(), registry or Registry()
    if (folder / MANIFEST).is_file():
        return ExportedClassifier(folder, device, registry)
    folder = model_folder(folder)
    from causalnlp.inference.trained import TrainedClassifier

    return TrainedClassifier(folder, device, registry)
