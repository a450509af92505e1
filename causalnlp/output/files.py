"""Replacing files and folders whole, and reading and writing the project's own JSON files."""

import json
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from causalnlp.errors import UserError, reading


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` only once it is whole and on the disk.

    A symbolic link stays, and its target is replaced. A file that is replaced keeps its mode.
    """
    target = Path(os.path.realpath(path))
    partial = target.with_name(f"{target.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        old = target.stat() if os.path.lexists(target) else None
        if old and not stat.S_ISREG(old.st_mode):
            raise UserError(f"cannot write {path}: it is not an ordinary file.")
        partial.touch(0o600 if old else 0o666, exist_ok=False)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        if old:
            _copy_access(old, partial)
        partial.replace(target)
    except OSError as error:
        raise UserError(f"cannot write {path} ({error.strerror or error}).") from None
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """Yield a copy of a folder to write in, which takes the folder's place once it is whole.

    Old and new files are never seen together. The swap is two renames, and if the process is killed
    between them, `restore_folder` puts the old folder back.
    """
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        if target.exists():
            shutil.copytree(target, partial, symlinks=True)
        else:
            partial.mkdir(parents=True)
        yield partial
        if target.exists():
            target.rename(_set_aside(target))
        partial.rename(target)
    except (OSError, UserError) as error:
        reason = getattr(error.__context__ or error, "strerror", None) or error
        raise UserError(f"cannot write {path} ({reason}). It is as it was.") from None
    finally:
        restore_folder(path)
        shutil.rmtree(partial, ignore_errors=True)


def restore_folder(path: Path) -> None:
    """Finish or undo a swap of `replacing_folder` that was cut short."""
    target = Path(os.path.realpath(path))
    if target.exists():
        shutil.rmtree(_set_aside(target), ignore_errors=True)
    elif _set_aside(target).exists():
        _set_aside(target).rename(target)


def _set_aside(folder: Path) -> Path:
    return folder.parent / f".{folder.name}.replaced"


def _copy_access(old: os.stat_result, path: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # only a member of the group may
            os.chown(path, -1, old.st_gid)
    with suppress(PermissionError):  # some file systems have no modes
        path.chmod(stat.S_IMODE(old.st_mode))


def write_json(path: Path, value: object) -> None:
    """Write a value as indented JSON, replacing the file only once it is whole."""
    with atomically(path) as partial:
        partial.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    """Read a JSON object with a `format_version`, refusing one newer than `version`."""
    with reading(path):
        try:
            content = json.loads(path.read_text("utf-8-sig"))
        except json.JSONDecodeError as error:
            raise UserError(f"{path} is damaged: {error}.") from None
    if not isinstance(content, dict) or not isinstance(content.get("format_version"), int):
        raise UserError(f"{path} was not written by causalnlp: it has no format_version.")
    if content["format_version"] > version:
        raise UserError(
            f"{path} has format version {content['format_version']}, and this causalnlp reads "
            f"up to {version}. Upgrade causalnlp-debias."
        )
    return content
