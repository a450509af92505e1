"""Finding a model by its name: a folder, a model that a plugin ships, or one on the Hub."""

import re
from collections.abc import Iterable
from pathlib import Path

from causalnlp.data.hub_cache import hub_snapshot
from causalnlp.errors import UserError
from causalnlp.output.layout import DESCRIPTION
from causalnlp.output.model_files import EXPORTED, GRAPH, MANIFEST, TRAINED, WEIGHTS, holds_model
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
    on_the_hub = _hub_name(name)
    return _download(*on_the_hub) if on_the_hub else Path(registry.get("model", str(name)))


def is_model_name(name: str | Path, registry: Registry) -> bool:
    """Return whether a name is that of a shipped model or has the form of one on the Hub."""
    is_shipped = str(name) in registry.names("model") and not Path(name).exists()
    return is_shipped or _hub_name(name) is not None


def pinned(name: str) -> str:
    """Return a Hub model's name with its commit, which needs no network again. Others stay."""
    on_the_hub = _hub_name(name)
    return f"{name.partition('@')[0]}@{_download(*on_the_hub).name}" if on_the_hub else name


def _hub_name(name: str | Path) -> tuple[str, str | None] | None:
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


def _download(repository: str, revision: str | None) -> Path:
    """Return a model's folder in the Hub's cache. `hub_snapshot` says when the Hub is asked."""
    folder = hub_snapshot(repository, revision, [DESCRIPTION, MANIFEST], holds_model)
    if not holds_model(folder):
        raise UserError(
            f"{repository} on the Hub is not a causalnlp model: it has no {DESCRIPTION} or "
            f"{MANIFEST}. To train on an encoder, give backbone.model={repository}."
        )
    files, weights = (EXPORTED, GRAPH) if (folder / MANIFEST).is_file() else (TRAINED, WEIGHTS)
    # The weights come last, so a cached folder that has them is whole.
    for globs in ([glob for glob in files if glob != weights], [weights]):
        hub_snapshot(
            repository, folder.name, hub_patterns(globs), lambda own: (own / weights).is_file()
        )
    return folder
