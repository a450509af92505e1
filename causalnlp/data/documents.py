"""A source as texts, each with all of its aspects, which may be none."""

from dataclasses import dataclass, field

from causalnlp.data.example import Example
from causalnlp.data.label_column import warn_of_unused_keys
from causalnlp.data.rows import Labels, Parser
from causalnlp.data.sources import Reading, Source
from causalnlp.data.tasks import Task
from causalnlp.registration.registry import Registry


@dataclass(frozen=True)
class Document:
    """One text, and what is said in it. Labels are as typed, and `conflict` is among them."""

    text: str
    terms: list[Example] = field(default_factory=list)
    """The aspects that the text names. One that could not be found in it has no span."""
    categories: list[Example] = field(default_factory=list)
    """The aspects that the source gives as categories, with no term."""
    unnamed: list[Example] = field(default_factory=list)
    """The opinions that have neither a term nor a category. Their aspect is empty."""


def read_documents(
    source: Source,
    task: Task,
    registry: Registry,
    options: Reading | None = None,
    split: str | None = None,
    labels: Labels = "required",
) -> list[Document]:
    """Return a source's distinct texts, in order, each with the aspects of all its rows.

    An aspect that is repeated, with the same span and label, is given once.
    """
    options = (options or Reading()).model_copy(update={"keep_conflict": True})
    parser = Parser(source, task, registry, options, split, labels, keep_unnamed=True)
    aspects: dict[str, dict[object, tuple[str, Example]]] = {}
    for row, entries in parser.records():
        found = aspects.setdefault(parser.columns.of(row).required(task.document), {})
        for example, _, kind in entries:
            key = (kind, example.span, example.label, *example.fields.values())
            found.setdefault(key, (kind, example))
    parser.notes.warn(parser.name)
    if labels != "unread":
        warn_of_unused_keys(parser.name, options.labels, parser.label_column.used_keys)
    documents = []
    for text, found in aspects.items():
        document = Document(text)
        lists = {
            "term": document.terms,
            "category": document.categories,
            "unnamed": document.unnamed,
        }
        for name, example in found.values():
            if kept := parser.revised(example):
                lists[name].append(kept)
        documents.append(document)
    return documents
