"""How a statement's vector is matched with that of a theme. Nothing here needs torch."""

from typing import TypeVar

Cosines = TypeVar("Cosines")

REQUEST = "request"
"""The flag of a statement that asks for a change."""
OVERALL = "overall"
"""The training data's theme for a verdict that names nothing."""


def log_odds(cosines: Cosines) -> Cosines:
    """Return the log-odds of statements being about themes, from their vectors' cosines."""
    return 12 * cosines - 5  # type: ignore[operator, return-value]
