"""Models on the Hugging Face Hub: their names, and downloading them."""

import re
from pathlib import Path
from typing import NamedTuple

from causalnlp.errors import UserError, parsing
from causalnlp.inference.model_files import EXPORTED, MANIFEST, TRAINED
from causalnlp.output.layout import DESCRIPTION

PATTERNS = [pattern.replace("**/", "") for pattern in (*TRAINED, *EXPORTED)]
"""A model's files, as the Hub's client matches them: its `*` also crosses folders."""
REPOSITORY = r"(?P<repository>(?P<owner>\w[\w.-]*)/\w[\w.-]*)"

_NAME = re.compile(rf"(?P<scheme>hf://?)?{REPOSITORY}(@(?P<revision>\S+))?", re.ASCII)
_RUNS = "runs"  # where `run` writes by default
_SECONDS_TO_ANSWER = 5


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


def download(name: HubName) -> Path:
    """Return a model's folder in the Hub's cache. If the Hub does not answer, the last one used."""
    from huggingface_hub import HfApi, errors

    api, (repository, revision) = HfApi(), name
    try:
        # A download has no time limit of its own, and a mistyped path should fail soon.
        about = api.model_info(repository, revision=revision, timeout=_SECONDS_TO_ANSWER)
    except errors.RevisionNotFoundError:
        raise UserError(f"{repository} on the Hub has no revision '{revision}'.") from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise UserError(
            f"{name}: no such run folder, and no such model on the Hub. For a private model, "
            "set HF_TOKEN or run `hf auth login`."
        ) from None
    except Exception as error:  # network errors come from whichever HTTP library the client uses
        return _cached(name, type(error).__name__)
    if not {DESCRIPTION, MANIFEST} & {file.rfilename for file in about.siblings or ()}:
        raise UserError(
            f"{name} on the Hub is not a causalnlp model: it has no {DESCRIPTION} or {MANIFEST}. "
            f"To train on an encoder, give backbone.model={repository}."
        )
    with parsing(Path(repository), "a model on the Hub"):
        return Path(api.snapshot_download(repository, revision=revision, allow_patterns=PATTERNS))


def _cached(name: HubName, cause: str) -> Path:
    from huggingface_hub import errors, snapshot_download

    try:
        folder = snapshot_download(
            name.repository, revision=name.revision, allow_patterns=PATTERNS, local_files_only=True
        )
    except errors.LocalEntryNotFoundError:
        raise UserError(
            f"{name}: no such run folder, and the Hub did not give a model of that name ({cause})."
        ) from None
    return Path(folder)
