"""Pretrained word vectors as a backbone."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

import causalnlp
from causalnlp import Backbone, Encoded, Example, Tokens, UserError
from causalnlp_baselines.vector_sources import read_vectors, vector_width

_VOCABULARY = "vocabulary.json"
# As the vectors' corpora were split: "do", "n't"; "it", "'s". Chinese goes by character.
_LETTER = r"(?:[^\W\u3040-\u9fff]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])"
_WORD = re.compile(
    rf"{_LETTER}+?(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b|{_LETTER}+|\S", re.IGNORECASE
)


class Word(NamedTuple):
    text: str
    start: int
    end: int
    in_span: bool


def words_of(example: Example, field: str) -> list[Word]:
    """Split a field into lower-case words. A word also ends where the span starts or ends."""
    text, span = example.fields[field].replace("\u2019", "'"), example.span
    edges = [span.start, span.end] if span and span.field == field else []
    return [
        Word(found[0].lower(), *found.span(), part == 1)
        for part, (start, end) in enumerate(pairwise([0, *edges, len(text)]))
        for found in _WORD.finditer(text, start, end)
    ]


class WordVectors(Backbone):
    """A token's state is its word's vector, or zeros if it has none. The feature is their mean."""

    class Options(causalnlp.Options):
        vectors: Annotated[str, Field(min_length=1)]
        """A GloVe or word2vec text file, or a spaCy model's name or folder."""
        frequent: NonNegativeInt = 50_000
        """How many of the source's first words to keep, beside those of the training set."""
        trainable: bool = False
        """Whether the vectors of the training set's words are fine-tuned."""
        max_length: PositiveInt | None = None
        """The most words to read of each field, around its span. If null, all of them."""

    options: Options
    path_options = ("vectors",)
    depth = 1
    fixed: Tensor

    def __init__(self, options: Options, fields: Sequence[str], folder: Path | None = None) -> None:
        super().__init__(options, fields, folder)
        words: list[str] = []
        if folder is None:
            self.width = vector_width(options.vectors)
        else:
            try:
                saved = json.loads((folder / _VOCABULARY).read_text("utf-8"))
            except (OSError, ValueError):
                raise UserError(f"{folder / _VOCABULARY} is missing or damaged.") from None
            self.width, words = saved["width"], saved["words"]
        self._rows = {word: row for row, word in enumerate(words, 1)}
        # The table's rows: zeros, the words that stay as they are, and those that learn.
        self.register_buffer("fixed", torch.empty(0))
        self.learning = nn.Parameter(torch.empty(0), requires_grad=options.trainable)

    def prepare(self, examples: Sequence[Example], labels: Sequence[str]) -> None:
        seen = {word.text for e in examples for field in self.fields for word in words_of(e, field)}
        vectors = read_vectors(self.options.vectors, seen, self.options.frequent)
        if not seen & vectors.keys():
            raise UserError(f"'{self.options.vectors}' has no word of the training set.")
        learning = sorted(seen) if self.options.trainable else []
        words = [*sorted(vectors.keys() - learning), *learning]
        zeros = np.zeros(self.width, np.float32)
        table = torch.from_numpy(np.stack([zeros, *(vectors.get(word, zeros) for word in words)]))
        parts = table.split([len(table) - len(learning), len(learning)])
        self.fixed, self.learning.data = (part.clone() for part in parts)
        self._rows = {word: row for row, word in enumerate(words, 1)}

    def save(self, folder: Path) -> None:
        saved = {"width": self.width, "words": list(self._rows)}
        (folder / _VOCABULARY).write_text(json.dumps(saved), "utf-8")

    def forward(
        self, examples: Sequence[Example], *, tokens: bool = False, layers: int | None = None
    ) -> Encoded:
        rows = [
            [
                (self._rows.get(word.text, 0), segment, word.start, word.end, word.in_span)
                for segment, field in enumerate(self.fields)
                for word in self._window(example, field)
            ]
            for example in examples
        ]
        longest = max(1, *map(len, rows))
        padded = [row + [(0, -1, 0, 0, False)] * (longest - len(row)) for row in rows]
        table = torch.tensor(padded).to(self.fixed.device, non_blocking=True)
        read = Tokens(
            states=self._vectors(table[..., 0]),
            mask=table[..., 1] >= 0,
            segment=table[..., 1],
            offsets=table[..., 2:4],
            span=table[..., 4].bool(),
        )
        return Encoded(read.mean(read.mask), read if tokens else None)

    def _window(self, example: Example, field: str) -> list[Word]:
        words, limit = words_of(example, field), self.options.max_length
        if limit is None or len(words) <= limit:
            return words
        self.cut.add(hash(tuple(example.fields.values())))
        span = [place for place, word in enumerate(words) if word.in_span] or [0]
        start = min(max(span[0] - max(limit - len(span), 0) // 2, 0), len(words) - limit)
        return words[start : start + limit]

    def _vectors(self, rows: Tensor) -> Tensor:
        learns = rows >= len(self.fixed)
        vectors = self.fixed[rows * ~learns]
        if not self.options.trainable:
            return vectors
        learned = functional.embedding((rows - len(self.fixed)) * learns, self.learning)
        return torch.where(learns[..., None], learned, vectors)
