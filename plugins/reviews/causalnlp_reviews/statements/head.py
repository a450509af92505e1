"""The layers that read statements, and their loss.

A statement's label, request and topic vector v are means over its tokens. A theme's name goes
through the same encoder to give u, and the statement is about it with the probability
sigmoid(12 v·u - 5).
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from causalnlp import Example, Graph, StatementTags, Step, Tokens
from causalnlp_reviews.statements.matching import log_odds
from causalnlp_reviews.statements.stated_texts import (
    Statement,
    field_of,
    is_statement,
    stated,
    themes_of,
)

_RANK = 64  # of the change from a token's state to its topic vector
_UNKNOWN = -1.0
_NEUTRAL = ("neutral", "neu")


class _Taught(NamedTuple):
    """A statement to learn from, in a batch."""

    row: int
    tokens: Tensor
    """(tokens,): true at its own."""
    statement: Statement
    names: Sequence[str]
    """The themes that it is known to be about or not about."""
    weight: float


class StatementHead(nn.Module):
    """Tags where statements start, whether they are requests, and what they are about.

    Args:
        graph: The model's task and labels.
        branch: The branch whose token states it reads.
        term_weight: The weight of what a statement learns from the aspects in it.
    """

    def __init__(self, graph: Graph, branch: str, term_weight: float) -> None:
        super().__init__()
        width = graph.branches[branch].width
        self.starts, self.request = nn.Linear(width, 1), nn.Linear(width, 1)
        self.down, self.up = nn.Linear(width, _RANK, bias=False), nn.Linear(_RANK, width)
        for tensor in self.up.parameters():  # the vectors start as the pretrained encoder's
            nn.init.zeros_(tensor)
        for layer in (self.starts, self.request):  # both are rare
            nn.init.constant_(layer.bias, -2.5)
        self._graph, self._branch, self._term_weight = graph, branch, term_weight
        self._names: dict[str | None, dict[str, None]] = {}
        self._term_themes: dict[tuple[str | None, str], tuple[str, ...]] = {}

    @property
    def is_trained(self) -> bool:
        """Whether it has learned anything. It has not if the starting model had no such head."""
        return bool(self.up.weight.any())

    def learn_themes(self, rows: Sequence[Example]) -> None:
        """Note each field's themes, and those of its terms."""
        for row in rows:
            if themes := themes_of(row):
                self._names.setdefault(field_of(row), {}).update(dict.fromkeys(themes))
                if row.span and not is_statement(row):
                    term = row.fields[row.span.field][row.span.start : row.span.end]
                    self._term_themes[field_of(row), term.lower()] = themes

    def forward(self, states: Tensor) -> StatementTags:
        vectors = states.float() + self.up(self.down(states)).float()
        return StatementTags(
            self.starts(states)[..., 0].float(), self.request(states).float(), vectors
        )

    def loss(self, step: Step, tags: StatementTags, labels: Tensor) -> Tensor:
        """Return Σ_tokens BCE(start) + Σ_statements [CE(label) + BCE(request) + Σ BCE(theme)].

        `labels` are the tokens' label logits. The result has one value for each example.
        """
        tokens = step.outputs.encoded[self._branch].tokens
        assert tokens is not None
        found = (tags.starts > 0).cumsum(dim=1)  # each token's statement, by the model
        table = torch.dstack([tokens.offsets, tokens.segment, found]).cpu()  # one wait for a GPU
        offsets, real, found = table[..., :2], table[..., 2] >= 0, table[..., 3]
        starts = torch.full(real.shape, _UNKNOWN)
        taught: list[_Taught] = []
        for row, example in enumerate(step.examples):
            if (own := stated(example)) is None:
                taught += self._from_terms(row, example, offsets[row], real[row], found[row])
                continue
            starts[row] = torch.where(real[row] & own.is_whole, 0.0, _UNKNOWN)
            for each in own.statements:
                inside = _inside(offsets[row], real[row], each.start, each.end)
                names = () if each.themes is None else self._names.get(field_of(example), ())
                if inside.any():
                    taught.append(_Taught(row, inside, each, list(names), 1.0))
                    starts[row, inside.int().argmax()] = 1.0 if own.is_whole else _UNKNOWN
            starts[row, real[row].int().argmax()] = _UNKNOWN  # a text's first token always starts
        losses = _binary(tags.starts, starts).sum(dim=1)
        step.log("starts", losses)
        if not taught:
            return losses
        columns = ([each.row for each in taught], [each.weight for each in taught])
        rows, weights = (torch.tensor(own).to(losses.device, non_blocking=True) for own in columns)
        own_losses = self._statement_losses(step, taught, tags, labels)
        return losses.index_add(0, rows, weights * own_losses)

    def _from_terms(
        self, row: int, example: Example, offsets: Tensor, real: Tensor, found: Tensor
    ) -> list[_Taught]:
        """Let the aspects that have an opinion teach their statements their label and themes."""
        if not (self._term_weight and example.marks):
            return []
        text, field = example.fields[self._graph.task.document], field_of(example)
        said: dict[int, list[tuple[str | None, tuple[str, ...]]]] = {}
        for start, end, label in example.marks.mentions:
            inside = _inside(offsets, real, start, end)
            if inside.any() and (label or "").casefold() not in _NEUTRAL:
                themes = self._term_themes.get((field, text[start:end].lower()), ())
                said.setdefault(int(found[inside][0]), []).append((label, themes))
        anywhere = {name for own in said.values() for _, themes in own for name in themes}
        absent = [name for name in self._names.get(field, ()) if name not in anywhere]
        taught = []
        for number, own in said.items():
            labels = {label for label, _ in own}
            themes = tuple(dict.fromkeys(name for _, names in own for name in names))
            statement = Statement(0, 0, labels.pop() if len(labels) == 1 else None, None, themes)
            names = [*themes, *absent] if themes else []
            taught.append(
                _Taught(row, real & (found == number), statement, names, self._term_weight)
            )
        return taught

    def _statement_losses(
        self, step: Step, taught: Sequence[_Taught], tags: StatementTags, labels: Tensor
    ) -> Tensor:
        """Return each statement's loss, (statements,)."""
        rows, length = tags.starts.shape
        pooling = torch.zeros(len(taught), rows, length)
        for number, each in enumerate(taught):
            pooling[number, each.row] = each.tokens / each.tokens.sum()
        pooling = pooling.flatten(1).to(labels.device, non_blocking=True)
        logits, request, vectors = (
            (pooling @ each.flatten(0, 1)).float() for each in (labels, tags.flags, tags.vectors)
        )
        numbers = {label: number for number, label in enumerate(self._graph.labels)}
        gold = torch.tensor([numbers.get(each.statement.label or "", -1) for each in taught])
        judging = functional.cross_entropy(
            logits, gold.to(logits.device, non_blocking=True), ignore_index=-1, reduction="none"
        )
        asked = [each.statement.request for each in taught]
        asking = _binary(
            request[:, 0], torch.tensor([_UNKNOWN if a is None else 1.0 * a for a in asked])
        )
        step.log("feelings", judging + asking)
        return judging + asking + self._theme_losses(step, taught, vectors)

    def _theme_losses(self, step: Step, taught: Sequence[_Taught], vectors: Tensor) -> Tensor:
        names = list(dict.fromkeys(name for each in taught for name in each.names))
        if not names:
            return vectors.new_zeros(len(taught))
        task = self._graph.task
        empty = dict.fromkeys(task.fields, "")
        outputs = step.run([Example(fields=empty | {task.document: name}) for name in names])
        tokens = outputs.encoded[self._branch].tokens
        assert tokens is not None
        themes = self(tokens.mean(tokens.segment >= 0)).vectors
        with torch.autocast(vectors.device.type, enabled=False):
            cosines = functional.normalize(vectors) @ functional.normalize(themes).T
        places = {name: place for place, name in enumerate(names)}
        targets = torch.full(cosines.shape, _UNKNOWN)
        for number, each in enumerate(taught):
            targets[number, [places[name] for name in each.names]] = 0.0
            own = each.statement.themes or ()
            targets[number, [places[name] for name in own if name in each.names]] = 1.0
        losses = _binary(log_odds(cosines), targets).sum(dim=1)
        step.log("themes", losses)
        return losses


def drift(
    now: StatementTags, before: StatementTags, tokens: Tokens, examples: Sequence[Example]
) -> Tensor:
    """Return how far each example's tags are from a starting model's, to keep what it knows.

    It is 0 for a text whose statements are all labelled, since that teaches them anew.
    """
    losses = 1 - functional.cosine_similarity(now.vectors, before.vectors, dim=-1)
    for ours, theirs in ((now.starts, before.starts), (now.flags[..., 0], before.flags[..., 0])):
        losses = losses + _binary(ours, theirs.sigmoid()) - _binary(theirs, theirs.sigmoid())
    kept = torch.tensor([not (own and own.is_whole) for own in map(stated, examples)])
    return (losses * (tokens.segment >= 0)).sum(dim=1) * kept.to(losses.device, non_blocking=True)


def _inside(offsets: Tensor, real: Tensor, start: int, end: int) -> Tensor:
    return (offsets[:, 0] < end) & (offsets[:, 1] > start) & real


def _binary(logits: Tensor, targets: Tensor) -> Tensor:
    """Return the binary cross-entropy of each logit, and 0 where the target is unknown."""
    targets = targets.to(logits.device, non_blocking=True)
    losses = functional.binary_cross_entropy_with_logits(
        logits, targets.clamp(min=0), reduction="none"
    )
    return losses * (targets >= 0)
