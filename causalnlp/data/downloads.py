"""Benchmark files: found in `CAUSALNLP_DATA`, or downloaded from a pinned commit."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from causalnlp.errors import UserError, reading

log = logging.getLogger(__name__)

_ALLOWED = ContextVar("downloads", default=True)


class NotDownloadedError(UserError):
    """A file is needed inside `no_downloads`, and is not there yet."""


@contextmanager
def no_downloads() -> Iterator[None]:
    """Make a file that has not been downloaded an error, inside the `with` block."""
    token = _ALLOWED.set(False)
    try:
        yield
    finally:
        _ALLOWED.reset(token)


@dataclass(frozen=True)
class PinnedFile:
    """A dataset's file that is downloaded once and checked against its checksum.

    Attributes:
        name: The file's path inside the data folder, which `CAUSALNLP_DATA` sets.
        url: Where to download it from.
        sha256: Its SHA-256 sum, in hexadecimal.
    """

    name: str
    url: str
    sha256: str

    def fetch(self) -> Path:
        """Download the file, unless it is already there, and check it.

        Returns:
            The file's path.

        Raises:
            UserError: If it cannot be downloaded or its checksum differs. It is never replaced.
        """
        import pooch

        folder = os.environ.get("CAUSALNLP_DATA") or pooch.os_cache("causalnlp")
        path = Path(folder).expanduser() / self.name
        if path.exists():
            with reading(path):
                found = hashlib.sha256(path.read_bytes()).hexdigest()
            if found != self.sha256:
                raise UserError(
                    f"{path} is not the benchmark's file: its SHA-256 is {found}, not "
                    f"{self.sha256}. Move it away, and it will be downloaded from {self.url}"
                )
            return path
        if not _ALLOWED.get():
            raise NotDownloadedError(f"{self.name} has not been downloaded.")
        log.info("Downloading %s", self.url)
        pooch.get_logger().setLevel(logging.WARNING)
        try:
            pooch.retrieve(self.url, f"sha256:{self.sha256}", fname=path.name, path=path.parent)
        except (OSError, ValueError) as error:
            cause = "wrong checksum" if type(error) is ValueError else type(error).__name__
            raise UserError(
                f"could not download {self.url} ({cause}). Get that file and save it as {path}, "
                f"or set CAUSALNLP_DATA to a folder that holds {self.name}."
            ) from None
        return path
