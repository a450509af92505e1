"""The files of a transformers sequence classifier. Nothing here needs torch.

Only configuration, tokenizer and safetensors files are ever downloaded or read.
"""

import json
from pathlib import Path
from typing import Any

from causalnlp.data.labels import label_key
from causalnlp.errors import UserError, parsing, reading
from causalnlp.output.model_files import (
    CONFIG,
    WEIGHTS,
    WEIGHTS_INDEX,
    holds_model,
)

_HEAD = "ForSequenceClassification"


def holds_transformers_model(folder: Path) -> bool:
    """Return whether a folder is one that transformers wrote, with or without a head."""
    return (folder / CONFIG).is_file() and not holds_model(folder)


def has_head(architectures: Any) -> bool:
    """Return whether a configuration's `architectures` are those of a sequence classifier."""
    return isinstance(architectures, list) and any(str(x).endswith(_HEAD) for x in architectures)


def classifier_config(folder: Path, name: str) -> dict[str, Any]:
    """Return the configuration of the model `name`. Refuse any but a classifier's."""
    config = _read(folder / CONFIG)
    if "AutoModelForSequenceClassification" in (config.get("auto_map") or ()):
        raise UserError(
            f"{name} comes with its own code, which is never run here. If you trust it, load it "
            "yourself, and give causalnlp.load a function that calls it."
        )
    if not has_head(config.get("architectures")):
        raise UserError(
            f"{name} is neither a causalnlp model nor a transformers sequence classifier: it has "
            f"no head that labels a text. To train one on it, give backbone.model={name}."
        )
    if config.get("problem_type") == "regression" or len(labels_of(config, name)) < 2:
        raise UserError(
            f"{name} gives a number, and not a probability for each of several labels. To score "
            "it, give causalnlp.load a function that turns the number into probabilities."
        )
    return config


def labels_of(config: dict[str, Any], name: str) -> list[str]:
    """Return a classifier's labels in the order of its logits, as transformers names them."""
    names = config.get("id2label")
    if not names:
        return [f"LABEL_{number}" for number in range(config.get("num_labels", 2))]
    labels = [str(names[str(n)]) for n in range(len(names)) if str(n) in names]
    if len(set(map(label_key, labels))) < len(names):
        raise UserError(f"{name}: id2label in its {CONFIG} must name each output differently.")
    return labels


def is_multi_label(config: dict[str, Any]) -> bool:
    """Return whether a classifier gives a yes or no for each label."""
    return config.get("problem_type") == "multi_label_classification"


def weight_names(folder: Path) -> list[str]:
    """Return the names of the files that should hold the weights: one, or those in the index."""
    if (folder / WEIGHTS).is_file() or not (folder / WEIGHTS_INDEX).is_file():
        return [WEIGHTS]
    with parsing(folder / WEIGHTS_INDEX, "an index of weights"):
        return sorted(set(map(str, _read(folder / WEIGHTS_INDEX)["weight_map"].values())))


def has_weights(folder: Path) -> bool:
    return all(n.endswith(".safetensors") and (folder / n).is_file() for n in weight_names(folder))


def check_classifier(folder: Path, name: str) -> dict[str, Any]:
    """Return a classifier's configuration, once it is sure that loading it reads no pickle."""
    config = classifier_config(folder, name)
    if (folder / "adapter_config.json").exists():
        raise UserError(
            f"{name} holds a peft adapter. Merge it with merge_and_unload, and save the model."
        )
    if not has_weights(folder) or "transformers_weights" in config:
        raise UserError(
            f"{name} has no whole {WEIGHTS}. Weights in another form, such as pytorch_model.bin, "
            "are a pickle, which is never read here. If you trust the model, load it with "
            "transformers, and write it to a folder with save_pretrained."
        )
    return config


def _read(path: Path) -> dict[str, Any]:
    with reading(path):
        content = path.read_bytes()
    with parsing(path, "a JSON object"):
        return dict(json.loads(content))
