"""How much the server takes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    max_bytes: int = 1_000_000
    """In a request's body."""
    max_rows: int = 1000
    """In a request. It may name as many aspects."""
    max_queue: int = 256
    """Requests that wait for the model."""
    seconds_to_send: float = 30
    """For a request's body, so that a stalled client cannot keep the server from stopping."""
