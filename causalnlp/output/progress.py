"""Progress on standard error: a bar in a terminal, and a line now and then anywhere else."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import timedelta

import rich.progress
from rich.console import Console

from causalnlp.output.terminal import printable

_LINE_EVERY = 30  # seconds


@dataclass(frozen=True)
class Progress:
    """Shows the progress of long work on standard error, under a title."""

    shown: bool = True
    title: str = ""
    live: bool = True
    """Whether a terminal gets a bar. Runs that share the terminal print lines."""

    def within(self, title: str) -> "Progress":
        return replace(self, title=f"{self.title}, {title}" if self.title else title)

    def say(self, message: str) -> None:
        if self.shown:
            Console(stderr=True).out(self._titled(message), highlight=False)

    @contextmanager
    def bar(self, doing: str, total: int, done: float = 0) -> Iterator[Callable[[float], None]]:
        """Yield a function to call with each further amount of work done."""
        console = Console(stderr=True)
        live = self.shown and self.live and console.is_interactive
        display = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.TextColumn("{task.fields[status]}"),
            console=console,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=2,
        )
        task = display.add_task(self._titled(doing), total=total, status="")
        start, before, next_line = time.monotonic(), done, 0.0

        def advance(amount: float) -> None:
            nonlocal done, next_line
            done += amount
            elapsed = time.monotonic() - start
            left = timedelta(seconds=round(elapsed * max(total - done, 0) / (done - before)))
            status = f"{done / total:.0%}, {left} left"
            display.update(task, completed=done, status=status)
            if not live and elapsed >= next_line and done < total:
                self.say(f"{doing} {status}")
                next_line = elapsed + _LINE_EVERY

        with display if live else nullcontext():
            yield advance

    def _titled(self, text: str) -> str:
        return printable(f"{self.title}: {text}" if self.title else text)


@contextmanager
def without_warnings() -> Iterator[None]:
    """Hide our warnings, for work that would only repeat those of a run."""
    log = logging.getLogger("causalnlp")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
