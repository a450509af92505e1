"""Saving a file and reading it back, for the tests of readers."""

import json
from pathlib import Path

import causalnlp
from causalnlp.data.documents import read_documents
from causalnlp.data.rows import read_examples
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.recipes.layers import reading_options
from tests.tiny import REGISTRY


def saved(name, content):
    if not isinstance(content, str | bytes):
        content = "".join(json.dumps(row) + "\n" for row in content)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def examples(source, *options):
    return read_examples(source, ASPECT_SENTIMENT, REGISTRY, reading_options(options))


def documents(source, *options):
    return read_documents(source, ASPECT_SENTIMENT, REGISTRY, reading_options(options))


def inspected(source, *options):
    return causalnlp.inspect(source, options, registry=REGISTRY)


def brief(found):
    """Each example's aspect, label and offsets."""
    return [(e.fields["aspect"], e.label, e.span and e.span[1:]) for e in found]


def read(name, content, *options):
    return brief(examples(saved(name, content), *options))
