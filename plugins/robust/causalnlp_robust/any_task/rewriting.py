"""What the perturbations for any task share: which parts of a row they may change."""

from collections.abc import Sequence

from causalnlp import Example, Options, Perturbation, Task


class TextPerturbation(Perturbation):
    """A perturbation for any task. It leaves a mention, such as an aspect, as it is."""

    def __init__(self, options: Options, examples: Sequence[Example], task: Task) -> None:
        super().__init__(options, examples)
        self.document = task.document
        self.mention = task.mention and task.mention[0]
        self.fields = [field for field in task.fields if field != self.mention]

    def touches_mention(self, example: Example, field: str, start: int, end: int) -> bool:
        """Tell whether some characters of a field overlap a mention, or lie inside one."""
        places = [
            (each.start, each.end) for each in (example.marks.mentions if example.marks else ())
        ]
        places += [(example.span.start, example.span.end)] if example.span else []
        return field == self.document and any(
            first < end and start < last for first, last in places
        )
