"""Small data, made on the spot."""

import json
from functools import cache
from types import SimpleNamespace

import pytest

from causalnlp import Example, Graph, Registry, Span, hookimpl
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.model.graph import Node
from causalnlp_absa.datasets.sample import Sample

REGISTRY = Registry()
LABELS = ("negative", "neutral", "positive")
FAMILIES = ("bert", "roberta", "xlm-roberta", "mpnet", "distilbert")


@cache
def sample(split):
    return [json.loads(line) for line in Sample().split(split).read_text("utf-8").splitlines()]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def read_rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def example(text, aspect, label=None, start=None):
    start = text.find(aspect) if start is None else start
    span = Span("text", start, start + len(aspect)) if start >= 0 else None
    return Example(fields={"text": text, "aspect": aspect}, label=label, span=span)


def examples(rows):
    return [example(row["text"], row["aspect"], row["label"]) for row in rows]


def graph(width=4, labels=LABELS):
    inputs = {"fused": ("text", "aspect"), "aspect": ("aspect",), "review": ("text",)}
    return Graph(ASPECT_SENTIMENT, labels, {k: Node(v, width, 3) for k, v in inputs.items()})


def registry_with(**kinds):
    """A registry with more parts, as in `interventions={"mine": Mine}`."""

    def hook(parts):
        return hookimpl(lambda register: [register(name, part) for name, part in parts.items()])

    return Registry([SimpleNamespace(**{f"register_{k}": hook(v) for k, v in kinds.items()})])


def sourced(split, rows):
    """Sample rows with a column `Source`, whose values are a and b."""
    return [row | {"Source": "ab"[n % 2]} for n, row in enumerate(sample(split)[:rows])]


def case(name, *values, quick):
    """A case of a test that covers a whole registry. Unless `quick`, only `test-all` runs it."""
    return pytest.param(*values, id=name, marks=() if quick else pytest.mark.slow)
