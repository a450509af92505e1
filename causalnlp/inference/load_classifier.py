"""`causalnlp.load`: opening a trained or an exported model as a classifier."""

from pathlib import Path

from causalnlp.inference.classifier import Classifier
from causalnlp.inference.exported_classifier import ExportedClassifier
from causalnlp.output.layout import model_folder
from causalnlp.output.model_files import MANIFEST
from causalnlp.recipes.model_names import named_folder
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
    from causalnlp.inference.trained_classifier import TrainedClassifier

    return TrainedClassifier(folder, device, registry)
