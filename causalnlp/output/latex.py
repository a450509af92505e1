"""LaTeX in which any text shows as it is."""

from collections.abc import Sequence

from causalnlp.output.terminal import printable

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # arguments, after a line's end
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "†": r"$\dagger$",
        "Δ": r"$\Delta$",
    }
)


def literal(text: str) -> str:
    return printable(" ".join(text.split())).translate(_ESCAPES)


def comment(text: str) -> str:
    return f"% {printable(' '.join(text.split()))}\n"


def table(cells: Sequence[Sequence[str]], note: str | None = None) -> str:
    """Return a `tabular`. The first line is the header, and columns after the first are numbers."""
    header, *lines = (" & ".join(map(literal, line)) + r" \\" for line in cells)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(cells[0]) - 1)}}}"
    rows = [opening, r"\toprule", header, r"\midrule", *lines, r"\bottomrule"]
    if note:
        rows.append(rf"\multicolumn{{{len(cells[0])}}}{{l}}{{\footnotesize {literal(note)}}} \\")
    return "\n".join([*rows, r"\end{tabular}"]) + "\n"
