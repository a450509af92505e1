"""Getting a model's files from the Hugging Face Hub or its cache. Nothing here needs torch."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from causalnlp.errors import UserError

_COMMIT = re.compile(r"[0-9a-f]{40}")
_SECONDS_TO_ANSWER = 10


def hub_snapshot(
    repository: str,
    revision: str | None,
    patterns: Sequence[str],
    is_complete: Callable[[Path], bool],
) -> Path:
    """Download a model's files, and return their folder in the cache. Its name is the commit.

    The Hub is not asked if `revision` is a commit whose files are in the cache, or if the user has
    set HF_HUB_OFFLINE. Otherwise any failure is a `UserError`, since the cache may be out of date.

    Args:
        repository: The model's name on the Hub.
        revision: A branch, tag or commit. None is the main branch.
        patterns: The files to download.
        is_complete: Whether a folder in the cache has all the files that are needed.
    """
    from huggingface_hub import HfApi, constants, errors

    name, offline = f"{repository}@{revision}" if revision else repository, constants.HF_HUB_OFFLINE
    if offline or _COMMIT.fullmatch(revision or ""):
        folder = cached_snapshot(repository, revision)
        if folder and is_complete(folder):
            return folder
    if offline:
        raise UserError(f"{name}: no such folder or cached model, and HF_HUB_OFFLINE is set.")
    api = HfApi()
    try:
        # A download would fall back on the cache, and has no time limit of its own.
        commit = api.model_info(repository, revision=revision, timeout=_SECONDS_TO_ANSWER).sha
        downloaded = api.snapshot_download(
            repository, revision=revision, allow_patterns=[*patterns]
        )
    except errors.RevisionNotFoundError:
        raise UserError(f"{repository} on the Hub has no revision '{revision}'.") from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise UserError(
            f"{name}: no such folder, and no such model on the Hub. For a private or gated model, "
            "set HF_TOKEN or run `hf auth login`."
        ) from None
    except Exception as error:  # network errors come from whichever HTTP library the client uses
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
        raise _failure(name, cause) from None
    if Path(str(downloaded)).name != commit:
        raise _failure(name, f"the commit {commit} did not arrive")
    return Path(str(downloaded))


def cached_snapshot(repository: str, revision: str | None) -> Path | None:
    """Return the cache's folder for a revision, as it was last downloaded. It may lack files."""
    from huggingface_hub import constants

    root = Path(constants.HF_HUB_CACHE, "--".join(["models", *repository.split("/")]))
    reference = root / "refs" / (revision or "main")
    commit = reference.read_text("utf-8").strip() if reference.is_file() else revision or ""
    folder = root / "snapshots" / commit
    return folder if _COMMIT.fullmatch(commit) and folder.is_dir() else None


def _failure(name: str, cause: str) -> UserError:
    return UserError(
        f"{name}: no such folder, and the download from the Hub failed ({cause}). To use a copy "
        "that was downloaded earlier, set HF_HUB_OFFLINE=1."
    )
