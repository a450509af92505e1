"""Dependency parses by spaCy."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from causalnlp import Example, UserError, space_emoji
from causalnlp_baselines import spacy_models

Integers = NDArray[np.int64]


class Parse(NamedTuple):
    """The dependency tree of one text."""

    words: Integers
    """Each word's start and end character, (words, 2)."""
    heads: Integers
    """The index of each word's head, (words,). A root is its own head."""

    def edges(self, nodes: Integers) -> NDArray[np.bool_]:
        """Return the adjacency matrix [head, dependent] of nodes given as character ranges.

        `nodes` is (nodes, 2). Each takes the edges of the words that it overlaps, so the nodes may
        come from another tokeniser.
        """

        def overlaps(words: Integers) -> NDArray[np.float32]:
            found = (nodes[:, None, 0] < words[:, 1]) & (nodes[:, None, 1] > words[:, 0])
            return found.astype(np.float32)

        dependents = self.heads != np.arange(len(self.heads))
        edges = overlaps(self.words[self.heads[dependents]]) @ overlaps(self.words[dependents]).T
        return (edges > 0) & ~np.eye(len(nodes), dtype=bool)


class Parser(nn.Module):
    """A spaCy pipeline, kept in buffers so that a saved model parses as it did in training."""

    config: Tensor
    pipeline: Tensor

    def __init__(self, model: str, field: str) -> None:
        super().__init__()
        spacy_models.spacy()
        self.model, self.field = model, field
        self.register_buffer("config", torch.empty(0, dtype=torch.uint8))
        self.register_buffer("pipeline", torch.empty(0, dtype=torch.uint8))
        self._parses: WeakKeyDictionary[Example, Parse] = WeakKeyDictionary()

    def check(self) -> None:
        if "parser" not in spacy_models.description(self.model).get("pipeline", ()):
            raise UserError(f"spaCy's model '{self.model}' has no parser.")

    def load_pretrained(self) -> None:
        nlp = spacy_models.load(self.model)
        config = nlp.config.copy()
        config["paths"] = dict.fromkeys(config["paths"])
        self.config, self.pipeline = (
            torch.frombuffer(bytearray(data), dtype=torch.uint8).to(self.config.device)
            for data in (config.to_bytes(interpolate=False), nlp.to_bytes())
        )

    def forward(self, examples: Sequence[Example]) -> list[Parse]:
        """Parse each example's text. A parse is cached for as long as its example exists."""
        parses = {e.fields[self.field]: p for e in examples if (p := self._parses.get(e))}
        texts = [example.fields[self.field] for example in examples]
        new = [text for text in dict.fromkeys(texts) if text not in parses]
        for text, document in zip(new, self._nlp.pipe(map(space_emoji, new)), strict=True):
            places = [0]  # in the text, of each character of the spaced text
            for character in document.text:
                places.append(places[-1] + text.startswith(character, places[-1]))
            rows = [(places[w.idx], places[w.idx + len(w)], w.head.i) for w in document]
            table = np.array(rows, np.int64).reshape(-1, 3)
            parses[text] = Parse(table[:, :2], table[:, 2])
        self._parses.update(zip(examples, map(parses.__getitem__, texts), strict=True))
        return [parses[text] for text in texts]

    @cached_property
    def _nlp(self) -> Any:
        util = spacy_models.spacy().util
        config, pipeline = (data.cpu().numpy().tobytes() for data in (self.config, self.pipeline))
        with torch.random.fork_rng(devices=[]):  # spaCy seeds torch
            nlp = util.load_model_from_config(util.load_config_from_str(config.decode()))
            return nlp.from_bytes(pipeline)
