"""The most that is read. All are far above real use, and past them a file is more likely wrong."""

CHARACTERS = 100_000
"""In one text."""
NESTING = 100
"""Levels of JSON or XML."""
LABELS = 1000

TOO_LONG = f"is longer than the limit of {CHARACTERS:,} characters"
TOO_DEEP = f"is nested too deeply: the limit is {NESTING} levels"


def is_too_deep(content: object) -> bool:
    """Return whether parsed JSON has more than `NESTING` levels."""
    level = [content]
    for _ in range(NESTING + 1):
        inner = (
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        )
        if not (level := [value for values in inner for value in values]):
            return False
    return True
