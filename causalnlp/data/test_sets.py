"""Reading the rows on which a trained model is scored."""

from collections.abc import Sequence

from causalnlp.data.example import Example
from causalnlp.data.labels import CONFLICT, with_labels
from causalnlp.data.marks import with_marks
from causalnlp.data.parser import read_examples
from causalnlp.data.sources import Reading, Source, source_name
from causalnlp.data.tasks import Task
from causalnlp.errors import UserError
from causalnlp.registration.registry import Registry


def read_test_set(
    source: Source,
    task: Task,
    registry: Registry,
    reading: Reading,
    labels: Sequence[str],
    *,
    marked: bool,
) -> list[Example]:
    """Read labelled rows, and spell their labels as the model does.

    With `marked`, each text's mentions are kept too, for scoring a model that finds them.
    """
    if CONFLICT in map(str.casefold, labels):
        reading = reading.model_copy(update={"keep_conflict": True})
    examples = read_examples(
        source, task, registry, reading, "test", whole_texts=marked, known_labels=labels
    )
    examples = with_labels(examples, labels, source_name(source))
    if marked and task.mention:
        examples = with_marks(examples, task.mention)
    if all(example.label is None for example in examples):
        raise UserError(f"{source_name(source)}: no row has a named aspect with a label.")
    return examples
