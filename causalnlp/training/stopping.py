"""Deferring Ctrl-C and SIGTERM until a checkpoint can be saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from causalnlp.output.progress import Progress


@contextmanager
def stop_requests(progress: Progress, *, insistent: bool) -> Iterator[threading.Event]:
    """Yield an event that the first signal sets. If `insistent`, a second stops at once."""
    asked = threading.Event()

    def handle(*_: object) -> None:
        if asked.is_set() and insistent:
            raise KeyboardInterrupt
        asked.set()
        progress.say("stopping after this step, with a checkpoint")

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
