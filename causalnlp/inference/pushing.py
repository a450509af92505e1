"""`causalnlp.push`: uploading a model to the Hub, without the user's paths or training texts."""

import json
import logging
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from textwrap import dedent, indent
from typing import Any

from causalnlp.errors import UserError, reading
from causalnlp.migrations import read_stored
from causalnlp.output.layout import CARD, DESCRIPTION
from causalnlp.output.model_files import EXPORTED, MANIFEST, TRAINED, model_files
from causalnlp.recipes import yaml_text
from causalnlp.recipes.model_names import REPOSITORY, hub_patterns, named_folder, own_model_folder
from causalnlp.recipes.portable import portable
from causalnlp.recipes.schema import Architecture
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)

_CARD_METADATA = "---\npipeline_tag: text-classification\ntags:\n- causalnlp-debias\n---\n\n"
_KINDS = ((DESCRIPTION, "architecture", TRAINED), (MANIFEST, "encoders", EXPORTED))
"""For each kind of model: the JSON file that describes it, a key in that file, and its files."""
_RECIPE = re.compile(r"(?<=^## Recipe\n\n)(?:\n* {4}.*\n)+", re.MULTILINE)
_SOURCES = re.compile(r"^\| source \|.*", re.MULTILINE)
_FOLDERS_IN_A_CELL = re.compile(r"(?<=\| )(?:\\.|[^|\\])*(?:/|\\\\)")


def push(
    run: str | Path,
    name: str,
    *,
    public: bool = False,
    overwrite: bool = False,
    texts: bool = False,
    registry: Registry | None = None,
) -> str:
    """Upload a model to the Hugging Face Hub, from where `causalnlp.load` takes it by name.

    Only the model and its card are uploaded, without any path, and not the run's data or
    predictions. The token is that of `HF_TOKEN` or `hf auth login`.

    Args:
        run: A run folder, its model folder, an export, or a model's name.
        name: The repository, as `owner/name`.
        public: Whether anybody may read the model. A new repository is then public. Without it, an
            existing public repository is refused.
        overwrite: Whether to replace the model in a repository that exists. The repository must be
            empty, or hold a model of causalnlp.
        texts: Whether to upload a model that holds text of its training rows, such as the examples
            of a prompt or a vocabulary. Without it, such a model is refused.
        registry: The plugins that the model needs or is named by. By default, the installed ones.

    Returns:
        The commit's hash. `owner/name@HASH` always loads this very model.

    Raises:
        UserError: If there is no such model, or the Hub refuses or cannot be reached.

    Example:
        ```python
        commit = causalnlp.push("runs/laptop/robust/seed-0", "acme/laptops")
        model = causalnlp.load(f"acme/laptops@{commit}")
        ```
    """
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

    if not re.fullmatch(REPOSITORY, name, re.ASCII):
        raise UserError(f"'{name}' is not a name for the Hub. Give it as owner/name.")
    registry = registry or Registry()
    files = _files_to_send(run, name, texts, registry)
    api = HfApi()
    try:
        api.create_repo(name, private=not public, exist_ok=overwrite)
        repository = api.model_info(name)
        replaced = _files_of_its_model(api, name, repository)
        _check_visibility(name, public, bool(repository.private))
        changes: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationDelete(file) for file in replaced if file not in files),
            *(CommitOperationAdd(file, content) for file, content in files.items()),
        ]
        return api.create_commit(
            name, changes, commit_message="Upload with causalnlp", parent_commit=repository.sha
        ).oid
    except Exception as error:  # network errors come from whichever HTTP library the client uses
        raise UserError(f"cannot push to {name}: {_reason(error)}") from None


def _files_to_send(
    run: str | Path, name: str, texts: bool, registry: Registry
) -> dict[str, Path | bytes]:
    folder, rewritten = named_folder(run, registry), {}
    if not (folder / MANIFEST).is_file():  # an export has only pretrained tokenizers, and no paths
        folder = own_model_folder(folder, run)
        description = read_stored("model", folder / DESCRIPTION, registry)
        if not texts and (backbones := _backbones_with_text(description, registry)):
            raise UserError(
                f"{folder} holds text of its training rows, in the backbone '{backbones[0]}'. "
                "Anybody who can read the repository could read it. To upload it, give --texts."
            )
        rewritten[DESCRIPTION] = _description_without_paths(description, registry)
    if (folder / CARD).is_file():
        card = _card_without_paths(folder, registry)
        card = card.replace('load("THIS_FOLDER")', f'load("{name}")')
        rewritten[CARD] = (card if card.startswith("---") else _CARD_METADATA + card).encode()
    return {**model_files(folder), **rewritten}


def _files_of_its_model(api: Any, name: str, repository: Any) -> list[str]:
    """List the files of a repository's causalnlp model. Refuse a repository of anything else."""
    present = [file.rfilename for file in repository.siblings or ()]
    patterns: list[str] = []
    for marker, key, own in _KINDS:
        if marker in present:
            if not _is_ours(Path(api.hf_hub_download(name, marker, revision=repository.sha)), key):
                patterns = []
                break
            patterns += hub_patterns(own)
    if not patterns and (others := [file for file in present if file != ".gitattributes"]):
        raise UserError(
            f"it holds files that are not a causalnlp model, such as {others[0]}. Nothing was "
            "changed. Choose another name."
        )
    return [file for file in present if any(fnmatchcase(file, each) for each in patterns)]


def _is_ours(file: Path, key: str) -> bool:
    """Return whether we wrote a JSON file. TensorFlow.js, for one, also has a `model.json`."""
    try:
        content = json.loads(file.read_bytes())
    except ValueError:
        return False
    return isinstance(content, dict) and content.keys() >= {"format_version", "labels", key}


def _check_visibility(name: str, public: bool, is_private: bool) -> None:
    if not (public or is_private):
        raise UserError("it is public. Give --public to publish the model, or choose another name.")
    if public and is_private:
        log.warning(
            "%s stays private, since its earlier versions would be published too. To change "
            "that, use its settings on the Hub.",
            name,
        )


def _reason(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status == 409:
        return "it exists. Give --overwrite to replace its model."
    if status in (401, 403):
        return "the Hub refused. Set HF_TOKEN, or run `hf auth login`, with a token that may write."
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line.rstrip('.')}."


def _backbones_with_text(description: dict[str, Any], registry: Registry) -> list[str]:
    """Name the backbones that hold training text, in a trained model or in any that it holds."""
    registry.require(need for need in description["needs"] if need["kind"] == "backbone")
    names = []
    for model in _models(description):
        backbone = validate(Architecture, model["architecture"]).backbone
        kind = registry.get("backbone", backbone.name)
        if kind.holds_text(validate(kind.Options, backbone.options, "backbone")):
            names.append(backbone.name)
    return names


def _description_without_paths(description: dict[str, Any], registry: Registry) -> bytes:
    """Return a trained model's `model.json` without paths, whichever release wrote it."""
    for model in _models(description):
        model["architecture"] = portable(model["architecture"], registry)
    return (json.dumps(description, indent=2, ensure_ascii=False) + "\n").encode()


def _card_without_paths(folder: Path, registry: Registry) -> str:
    """Return a model's card without paths in its recipe and its table of data."""
    with reading(folder / CARD):
        card = (folder / CARD).read_text("utf-8")

    def recipe(block: re.Match[str]) -> str:
        values = yaml_text.parse(dedent(block[0]), f"the recipe in {folder / CARD}")
        if not isinstance(values, dict):  # the user has replaced the recipe with other text
            return block[0]
        return indent(yaml_text.dump(portable(values, registry)), "    ")

    return _SOURCES.sub(lambda row: _FOLDERS_IN_A_CELL.sub("", row[0]), _RECIPE.sub(recipe, card))


def _models(description: Mapping[str, Any]) -> list[Any]:
    return [description, *description["held"].values()]
