"""`causalnlp.push`"""

import re
from fnmatch import fnmatchcase
from pathlib import Path

from causalnlp.errors import UserError
from causalnlp.inference.hub import PATTERNS, REPOSITORY
from causalnlp.inference.loading import named_folder
from causalnlp.inference.model_files import MANIFEST, model_files
from causalnlp.output.layout import CARD, model_folder
from causalnlp.registration.registry import Registry

_CARD_METADATA = "---\npipeline_tag: text-classification\ntags:\n- causalnlp-debias\n---\n\n"


def push(
    run: str | Path,
    name: str,
    *,
    public: bool = False,
    overwrite: bool = False,
    registry: Registry | None = None,
) -> str:
    """Upload a model to the Hugging Face Hub, from where `causalnlp.load` takes it by name.

    Only the model and its card are uploaded, and not the run's data or predictions. The token is
    that of `HF_TOKEN` or `hf auth login`.

    Args:
        run: A run folder, its model folder, an export, or a model's name.
        name: The repository, as `owner/name`.
        public: Whether a new repository is public. One that exists stays as it is.
        overwrite: Whether to replace the model in a repository that exists.
        registry: The plugins whose models `run` may name. By default, the installed ones.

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
    folder = named_folder(run, registry or Registry())
    folder = folder if (folder / MANIFEST).is_file() else model_folder(folder)
    files: dict[str, Path | bytes] = {**model_files(folder)}
    if CARD in files:
        files[CARD] = _card_for_the_hub((folder / CARD).read_bytes(), name)
    api = HfApi()
    try:
        api.create_repo(name, private=not public, exist_ok=overwrite)
        changes: list[CommitOperationAdd | CommitOperationDelete] = [
            CommitOperationDelete(file)
            for file in api.list_repo_files(name)
            if file not in files and any(fnmatchcase(file, pattern) for pattern in PATTERNS)
        ]
        changes += [CommitOperationAdd(file, content) for file, content in files.items()]
        return api.create_commit(name, changes, commit_message="Upload with causalnlp").oid
    except Exception as error:  # network errors come from whichever HTTP library the client uses
        raise UserError(f"cannot push to {name}: {_reason(error)}") from None


def _card_for_the_hub(card: bytes, name: str) -> bytes:
    card = card.replace(b'load("THIS_FOLDER")', f'load("{name}")'.encode())
    return card if card.startswith(b"---") else _CARD_METADATA.encode() + card


def _reason(error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status == 409:
        return "it exists. Give --overwrite to replace its model."
    if status in (401, 403):
        return "the Hub refused. Set HF_TOKEN, or run `hf auth login`, with a token that may write."
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line.rstrip('.')}."
