"""Models on the Hugging Face Hub: their names, and downloading them."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from causalnlp.backbones.hub_cache import hub_snapshot
from causalnlp.errors import UserError
from causalnlp.inference.model_files import EXPORTED, GRAPH, MANIFEST, TRAINED, WEIGHTS
from causalnlp.output.layout import DESCRIPTION

REPOSITORY = r"(?P<repository>(?P<owner>\w[\w.-]*)/\w[\w.-]*)"

_NAME = re.compile(rf"(?P<scheme>hf://?)?{REPOSITORY}(@(?P<revision>\S+))?", re.ASCII)
_RUNS = "runs"  # where `run` writes by default


class HubName(NamedTuple):
    repository: str
    revision: str | None

    def __str__(self) -> str:
        return f"{self.repository}@{self.revision}" if self.revision else self.repository


def hub_name(name: str | Path) -> HubName | None:
    """Return what `[hf://]owner/name[@revision]` names, or None if it is meant as a path.

    Without `hf://`, a name is a path if its first part is `runs` or a folder that exists.
    """
    match = _NAME.fullmatch(name.as_posix() if isinstance(name, Path) else name)
    if match is None:
        return None
    if not match["scheme"] and (match["owner"] == _RUNS or Path(match["owner"]).is_dir()):
        return None
    return HubName(match["repository"], match["revision"])


def hub_patterns(globs: Iterable[str]) -> list[str]:
    """Return glob patterns as the Hub's client matches them: its `*` also crosses folders."""
    return [pattern.replace("**/", "") for pattern in globs]


def download(name: HubName) -> Path:
    """Return a model's folder in the Hub's cache. `hub_snapshot` says when the Hub is asked."""
    folder = hub_snapshot(*name, [DESCRIPTION, MANIFEST], _is_described)
    if not _is_described(folder):
        raise UserError(
            f"{name} on the Hub is not a causalnlp model: it has no {DESCRIPTION} or {MANIFEST}. "
            f"To train on an encoder, give backbone.model={name.repository}."
        )
    files, weights = (EXPORTED, GRAPH) if (folder / MANIFEST).is_file() else (TRAINED, WEIGHTS)
    # The weights come last, so a cached folder that has them is whole.
    for globs in ([glob for glob in files if glob != weights], [weights]):
        hub_snapshot(
            name.repository, folder.name, hub_patterns(globs), lambda own: (own / weights).is_file()
        )
    return folder


def _is_described(folder: Path) -> bool:
    return (folder / DESCRIPTION).is_file() or (folder / MANIFEST).is_file()
