"""Users' text, made safe to show: none of its characters can act on a terminal."""

import re

# Control codes other than the tab and the line feed, and the marks that reorder a line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    r"""Return a text with each control code spelt out, as in `\u001b`. JSON keeps its value."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def without_controls(text: str) -> str:
    """Return a text with a space for each control code, so that offsets into it still hold."""
    return _CONTROL.sub(" ", text)
