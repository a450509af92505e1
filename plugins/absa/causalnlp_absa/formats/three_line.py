"""The three-line format of ABSA-PyTorch and PyABSA: a text with `$T$`, its aspect, its label."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from causalnlp import Request, Row, UserError
from causalnlp.toolkit import SENTIMENTS, Unclear
from causalnlp_absa.formats.layouts import MARKER, SharedSuffixReader


class ThreeLineReader(SharedSuffixReader):
    """Three lines for each example. Every `$T$` stands for the aspect; the first is its span."""

    layout = "three_line"
    suffixes = (".seg", ".raw", ".txt", ".dat", ".apc")

    def read(self, path: Path, request: Request) -> Iterator[Row]:
        # A first pass checks the frame, and finds out what the labels mean.
        labels = {label for *_, label in self._records(path)} - {""}
        names = {} if request.labels_named else _meanings(labels)
        for number, text, aspect, label in self._records(path):
            start = text.index(MARKER)
            values = {
                "text": text.replace(MARKER, aspect or MARKER),
                "aspect": aspect,
                "label": names.get(label, label),
                "start": start,
                "end": start + len(aspect),
            }
            yield Row(f"line {number}" if aspect else f"line {number + 1}", values)

    def _records(self, path: Path) -> Iterator[tuple[int, str, str, str]]:
        """Yield each record's line number, text, aspect and label, past any blank lines between."""
        lines = enumerate(map(str.strip, self.lines(path)), 1)
        before = None
        for number, text in lines:
            if not text:
                continue
            rest = [line for _, line in islice(lines, 2)]
            if MARKER not in text:
                problem = f"the text has no {MARKER}"
            elif len(rest) < 2 or any(MARKER in line for line in rest):
                problem = "the record lacks its aspect or its label"
            else:
                yield number, text, rest[0], rest[1]
                before = number
                continue
            suspect = f"this record, or the one at line {before}," if before else "this record"
            raise UserError(
                f"{path}, line {number}: {problem}. A record is three lines: a text with "
                f"{MARKER}, the aspect and the label. Does {suspect} have a line break too many "
                "or too few?"
            )


def _meanings(labels: set[str]) -> dict[str, str]:
    """Return the names of labels coded -1, 0, 1 or 0, 1, 2. Those that fit both are `Unclear`."""
    for code in (("-1", "0", "1"), ("0", "1", "2")):
        if labels.issubset(code) and labels - {"0", "1"} and code[0] in labels:
            return dict(zip(code, SENTIMENTS, strict=True))
    if not labels.issubset(("0", "1", "2")):
        return {}
    problem = (
        f"the labels are only {' and '.join(sorted(labels))}, and files differ in what those mean. "
        "Give a mapping, as in 'data.labels={0: negative, 1: positive}'."
    )
    return {label: Unclear(label).because(problem) for label in labels}
