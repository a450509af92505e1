"""Several columns that are read as one text, such as a title and a body."""

import re
from collections.abc import Collection, Iterable, Sequence

from causalnlp.data.readers.reader import column_key

# What people and forms put into a field in which there is nothing to say. Amazon titles a review
# that has no title with its rating.
_FILLER = re.compile(
    r"\W*(n ?/? ?a|nil|nan|null|no|nope|(none|nothing)( at all| really| much| else| to add)?"
    r"|no (negatives?|positives?|cons|pros|comments?|title)|not applicable"
    r"|there are no comments available for this review|(one|two|three|four|five) stars?)\W*"
    r"|[\s.,_/?\u2013\u2014-]*",
    re.IGNORECASE,
)
_NO_WORD = re.compile(r"[\W_]+")


def is_filler(text: str) -> bool:
    """Return whether a cell only says that there is nothing to say, as `n/a` and `Nothing` do."""
    return len(text) < 100 and bool(_FILLER.fullmatch(text))


def joined_text(cells: Iterable[str | None]) -> str:
    """Return the cells with line breaks between them, without fillers and repetitions.

    Some sites make a title of the first words of the body. Such a title is left out.
    """
    parts = [cell for cell in cells if cell and not is_filler(cell)]
    if len(parts) < 2:
        return "".join(parts)
    words = [_NO_WORD.sub(" ", part.casefold()).strip() or part for part in parts]
    return "\n".join(
        part.strip()
        for number, part in enumerate(parts)
        if words[number] not in words[:number] and not _opens_another(part, words[number], words)
    )


def _opens_another(part: str, own: str, others: Sequence[str]) -> bool:
    opening = own if part.rstrip().endswith(("…", "...")) else f"{own} "
    return any(other != own and other.startswith(opening) for other in others)


def listed_columns(name: str, columns: Collection[str]) -> list[str]:
    """Return the names in `title,body`, or the whole if a column has that name, commas and all."""
    if column_key(name) in map(column_key, columns):
        return [name]
    return [part.strip() for part in name.split(",") if part.strip()] or [name]
