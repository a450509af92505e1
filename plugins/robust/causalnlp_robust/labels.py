"""Finding the label that plays a part, such as the neutral one."""

from collections.abc import Sequence

from causalnlp import UserError


def find_label(
    labels: Sequence[str], option: str, given: str | int | None, usual: Sequence[str]
) -> str | None:
    """Return the label that an option names or, if it is left out, one with a usual name."""
    names = {label.casefold(): label for label in labels}
    if given is None:
        return next((names[name] for name in usual if name in names), None)
    if str(given).casefold() not in names:
        raise UserError(f"{option} must name one of the labels: {', '.join(labels)}.")
    return names[str(given).casefold()]
