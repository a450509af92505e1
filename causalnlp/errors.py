"""Errors that the user can put right."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class UserError(Exception):
    """A mistake in a recipe, a file or an argument. Commands print its message and exit 2."""


class Interrupted(KeyboardInterrupt):
    """Training was asked to stop, and has saved a checkpoint."""


def did_you_mean(name: object, known: Iterable[str]) -> str:
    """Return a sentence that offers the known name nearest to an unknown one, or all of them."""
    choices = {choice.casefold(): choice for choice in known}
    nearest = get_close_matches(str(name).casefold(), choices, n=1)
    if nearest:
        return f"Did you mean '{choices[nearest[0]]}'?"
    return f"Choose from: {', '.join(choices.values())}." if choices else "None is possible here."


@contextmanager
def prefixing_errors(place: object) -> Iterator[None]:
    """Put a file's or a key's name before the message of any `UserError`."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to open or decode a file into a `UserError` that names it."""
    try:
        yield
    except FileNotFoundError:
        raise UserError(f"{path}: no such file.") from None
    except OSError as error:
        raise UserError(f"{path}: cannot be read ({error.strerror}).") from None
    except UnicodeDecodeError:
        raise UserError(f"{path}: this is not UTF-8 text. Save the file as UTF-8.") from None


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Turn any exception of a library that reads a damaged file into a `UserError`."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise UserError(f"{path} cannot be read as {kind}: {reason.rstrip('.')}.") from None


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    """Turn a failed import inside the `with` block into advice on what to install.

    Args:
        name: The extra of this project that has the module, such as `onnx`.

    Returns:
        A context manager, which raises `UserError` if a module is missing.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(
            f"'{error.name}' is not installed. It comes with the extra '{name}': in the project's "
            f'folder, run pip install ".[{name}]"'
        ) from None
