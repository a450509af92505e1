"""The lock that lets only one process write a run's folder."""

from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from causalnlp.errors import UserError


def folder_lock(folder: Path) -> BaseFileLock:
    return FileLock(folder / ".lock", blocking=False)


def acquire(lock: BaseFileLock, folder: Path) -> None:
    """Create the folder and take its lock, or raise `UserError`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise UserError(f"another process is writing {folder}.") from None
    except OSError as error:
        raise UserError(f"cannot write to {folder} ({error.strerror}).") from None


def release(lock: BaseFileLock) -> None:
    """Give the lock up and remove its file, if it is held."""
    if lock.is_locked:
        with suppress(OSError):  # Windows refuses while it is held, and removes it on release
            Path(lock.lock_file).unlink()
        lock.release()
