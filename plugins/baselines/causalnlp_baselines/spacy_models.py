"""Finding and loading spaCy's models. Nothing is ever installed from here."""

import re
from pathlib import Path
from typing import Any

from causalnlp import UserError, needing_extra

_UNUSED = ("tagger", "morphologizer", "attribute_ruler", "lemmatizer", "senter", "ner")


def is_package_name(model: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{2,3}(_[a-z0-9]+)+", model))


def spacy() -> Any:
    with needing_extra("spacy"):
        import spacy
    return spacy


def description(model: str) -> dict[str, Any]:
    """Return the `meta.json` of an installed model or a folder."""
    util, folder = spacy().util, Path(model).expanduser()
    if util.is_package(model):
        folder = util.get_package_path(model)
    elif not folder.is_dir() and is_package_name(model):
        raise UserError(
            f"spaCy's model '{model}' is not installed. Run: python -m spacy download {model}"
        )
    if not (folder / "meta.json").is_file():
        raise UserError(f"'{model}' is neither an installed spaCy model nor the folder of one.")
    return dict(util.get_model_meta(folder))


def load(model: str) -> Any:
    """Load a model with only the components that parsing and word vectors need."""
    source = model if spacy().util.is_package(model) else Path(model).expanduser()
    try:
        return spacy().load(source, exclude=_UNUSED)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise UserError(f"cannot load spaCy's model '{model}': {reason}") from None
