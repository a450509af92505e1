"""`causalnlp.load`"""

from pathlib import Path

from causalnlp.inference.classifier import Classifier
from causalnlp.inference.exported import ExportedClassifier
from causalnlp.inference.hub import download, hub_name
from causalnlp.inference.model_files import MANIFEST
from causalnlp.output.layout import model_folder
from causalnlp.registration.registry import Registry


def load(
    folder: str | Path, *, device: str = "auto", registry: Registry | None = None
) -> Classifier:
    """Load a trained or an exported model. One given by name needs a network, the first time.

    Args:
        folder: A run folder, its `model/` folder by itself, an export, a shipped model's name,
            or `owner/name` on the Hugging Face Hub, optionally with `@revision`.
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
    """Return the folder of a registered model or of one on the Hub, or else the path.

    A user's own folder wins. A model on the Hub is downloaded, or `UserError` says why not.
    """
    path = Path(name).expanduser()
    if path.exists():
        return path
    if str(name) in registry.names("model"):
        return Path(registry.get("model", str(name)))
    on_the_hub = hub_name(name)
    return download(on_the_hub) if on_the_hub else path
