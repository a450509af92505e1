"""The limits on the server's requests. The command reads them without the extra `serve`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    max_bytes: int = 1_000_000
    """The size of a request's body."""
    max_rows: int = 1000
    """The rows of one request, and also the aspects that it names."""
    max_queue: int = 256
    """The requests that wait for the model, beside those that are being answered."""
    seconds_to_send: float = 30
    """The time for a body to arrive. Without it, a stalled client would delay a shutdown."""
