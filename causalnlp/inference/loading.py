"""`causalnlp.load`"""

from pathlib import Path

from causalnlp.inference.classifier import Classifier
from causalnlp.inference.exported import MANIFEST, ExportedClassifier
from causalnlp.output.layout import model_folder
from causalnlp.registration.registry import Registry


def load(
    folder: str | Path, *, device: str = "auto", registry: Registry | None = None
) -> Classifier:
    """Load a trained or an exported model. Only a shipped one needs a network, the first time.

    Args:
        folder: A run folder, its `model/` folder by itself, an export, or a shipped model's name.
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
    registry = registry or Registry()
    folder = named_folder(folder, registry)
    if (folder / MANIFEST).is_file():
        return ExportedClassifier(folder, device, registry)
    folder = model_folder(folder)
    from causalnlp.inference.trained import TrainedClassifier

    return TrainedClassifier(folder, device, registry)


def named_folder(name: str | Path, registry: Registry) -> Path:
    """Return the folder of a registered model, or else the path. A user's own folder wins."""
    path = Path(name).expanduser()
    if not path.exists() and str(name) in registry.names("model"):
        return Path(registry.get("model", str(name)))
    return path
