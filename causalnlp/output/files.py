"""Reading and writing the project's own JSON files."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from causalnlp.errors import UserError, reading


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It becomes `path` only once it is whole and on the disk."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise UserError(f"cannot write {path} ({error.strerror}).") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def write_json(path: Path, value: object) -> None:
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
