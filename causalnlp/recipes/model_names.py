"""Finding a model by its name: a folder, a model that a plugin ships, or one on the Hub."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from causalnlp.data.hub_cache import hub_snapshot
from causalnlp.errors import UserError, reading
from causalnlp.output.layout import CARD, DESCRIPTION, model_folder
from causalnlp.output.model_files import (
    CONFIG,
    EXPORTED,
    GRAPH,
    MANIFEST,
    TRAINED,
    TRANSFORMERS,
    WEIGHTS,
    holds_model,
    model_files,
)
from causalnlp.recipes import classifier_files
from causalnlp.registration.registry import Registry

REPOSITORY = r"(?P<repository>(?P<owner>\w[\w.-]*)/\w[\w.-]*)"

_NAME = re.compile(rf"(?P<scheme>hf://?)?{REPOSITORY}(@(?P<revision>\S+))?", re.ASCII)
_RUNS = "runs"  # where `run` writes by default


def named_folder(name: str | Path, registry: Registry) -> Path:
    """Return the folder of a shipped model or of one on the Hub, or else the name as a path.

    A path that exists always wins. A model on the Hub is downloaded, or `UserError` says why not.
    """
    if not is_model_name(name, registry):
        return Path(name).expanduser()
    on_the_hub = hub_name(name)
    return downloaded(*on_the_hub) if on_the_hub else Path(registry.get("model", str(name)))


def is_model_name(name: str | Path, registry: Registry) -> bool:
    """Return whether a name is that of a shipped model or has the form of one on the Hub."""
    is_shipped = str(name) in registry.names("model") and not Path(name).exists()
    return is_shipped or hub_name(name) is not None


def holds_any_model(folder: Path) -> bool:
    """Return whether a folder holds a trained model, an export or a transformers model."""
    return holds_model(folder) or classifier_files.holds_transformers_model(folder)


def model_checksum(name: str | Path, registry: Registry) -> str:
    """Return a checksum of a model's own files, without loading it. Its card does not count."""
    folder, digest = named_folder(name, registry), hashlib.sha256()
    for own, path in model_files(
        folder if holds_any_model(folder) else model_folder(folder)
    ).items():
        if own != CARD:
            with reading(path), path.open("rb") as file:
                digest.update(own.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def own_model_folder(folder: Path, name: object) -> Path:
    """Return the model's folder, for a command that takes only models that were trained here."""
    if classifier_files.holds_transformers_model(folder):
        raise UserError(
            f"{name} is a transformers model, and this takes a run of causalnlp. To make one from "
            f"a classifier, train it further with init={name}."
        )
    return model_folder(folder)


def pinned(name: str) -> str:
    """Return a Hub model's name with its commit, which needs no network again. Others stay."""
    on_the_hub = hub_name(name)
    return f"{name.partition('@')[0]}@{downloaded(*on_the_hub).name}" if on_the_hub else name


def hub_name(name: str | Path) -> tuple[str, str | None] | None:
    """Return the repository and revision in `[hf://]owner/name[@revision]`, or None for a path.

    Without `hf://`, a name is a path if its first part is `runs` or a folder that exists.
    """
    match = _NAME.fullmatch(name.as_posix() if isinstance(name, Path) else name)
    if match is None or Path(name).exists():
        return None
    if not match["scheme"] and (match["owner"] == _RUNS or Path(match["owner"]).is_dir()):
        return None
    return match["repository"], match["revision"]


def hub_patterns(globs: Iterable[str]) -> list[str]:
    """Return glob patterns as the Hub's client matches them: its `*` also crosses folders."""
    return [pattern.replace("**/", "") for pattern in globs]


def downloaded(repository: str, revision: str | None) -> Path:
    """Return a model's folder in the Hub's cache. `hub_snapshot` says when the Hub is asked."""
    folder = _small_files(repository, revision, [DESCRIPTION, MANIFEST, CONFIG], holds_any_model)
    if classifier_files.holds_transformers_model(folder):
        return _with_classifier(repository, folder)
    if not holds_model(folder):
        raise UserError(
            f"{repository} on the Hub is neither a causalnlp model nor a transformers sequence "
            f"classifier: it has no {DESCRIPTION}, {MANIFEST} or {CONFIG}."
        )
    files, weights = (EXPORTED, GRAPH) if (folder / MANIFEST).is_file() else (TRAINED, WEIGHTS)
    # The weights come last, so a cached folder that has them is whole.
    for globs in ([glob for glob in files if glob != weights], [weights]):
        hub_snapshot(
            repository, folder.name, hub_patterns(globs), lambda own: (own / weights).is_file()
        )
    return folder


def _small_files(
    repository: str, revision: str | None, names: Sequence[str], is_whole: Callable[[Path], bool]
) -> Path:
    """Download without a progress bar, which would be shown even for files in the cache."""
    from huggingface_hub.utils.tqdm import (
        are_progress_bars_disabled,
        disable_progress_bars,
        enable_progress_bars,
    )

    shown = not are_progress_bars_disabled()
    disable_progress_bars()
    try:
        return hub_snapshot(repository, revision, names, is_whole)
    finally:
        if shown:
            enable_progress_bars()


def _with_classifier(repository: str, folder: Path) -> Path:
    """Download the rest of a classifier, once its configuration shows that it is one."""
    classifier_files.classifier_config(folder, repository)
    _small_files(repository, folder.name, TRANSFORMERS, classifier_files.has_weights)
    weights = [n for n in classifier_files.weight_names(folder) if n.endswith(".safetensors")]
    return hub_snapshot(repository, folder.name, weights, classifier_files.has_weights)
