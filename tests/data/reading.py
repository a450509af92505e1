"""Saving a file and reading it back, for the tests of readers."""

import json
from collections import namedtuple
from pathlib import Path

import causalnlp
from causalnlp.data.parser import Parser, read_examples
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.recipes.layers import reading_options
from tests.tiny import REGISTRY

Document = namedtuple("Document", "text terms categories unnamed")


def saved(name, content):
    if not isinstance(content, str | bytes):
        content = "".join(json.dumps(row) + "\n" for row in content)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def examples(source, *options):
    return read_examples(source, ASPECT_SENTIMENT, REGISTRY, reading_options(options))


def documents(source, *options):
    """Each distinct text, with the `terms`, `categories` and `unnamed` aspects of all its rows."""
    reading = reading_options([*options, "data.keep_conflict=true"])
    parser, found = Parser(source, ASPECT_SENTIMENT, REGISTRY, reading, keep_unnamed=True), {}
    for row, entries in parser.records():
        text = parser.columns.of(row).required("text")
        own = found.setdefault(text, {"term": {}, "category": {}, "unnamed": {}})
        for example, _, kind in entries:
            own[kind].setdefault((example.span, example.label, example.fields["aspect"]), example)
    return [
        Document(text, *(list(e.values()) for e in own.values())) for text, own in found.items()
    ]


def inspected(source, *options):
    return causalnlp.inspect(source, options, registry=REGISTRY)


def brief(found):
    """Each example's aspect, label and offsets."""
    return [(e.fields["aspect"], e.label, e.span and e.span[1:]) for e in found]


def read(name, content, *options):
    return brief(examples(saved(name, content), *options))
