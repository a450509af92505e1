"""A tagger that finds a review's aspects, and its statements too, and judges each."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from random import Random
from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional

from causalnlp import (
    Encoded,
    Example,
    Finder,
    Graph,
    Marks,
    Model,
    Preparation,
    StatementTags,
    Step,
    Tags,
    UserError,
)
from causalnlp_reviews.statements.head import StatementHead, drift
from causalnlp_reviews.statements.matching import REQUEST
from causalnlp_reviews.statements.stated_texts import (
    by_field,
    is_statement,
    separated,
    stated,
    varied,
)

log = logging.getLogger("causalnlp.reviews")

_UNKNOWN = -100  # a target that cross_entropy ignores
_AllTags = tuple[Tags, StatementTags | None]


class AspectTagger(Finder):
    """Tags tokens as outside, first or later in an aspect, and classifies an aspect's mean state.

    It trains on each text once an epoch, for all of its aspects. List it before interventions that
    rewrite rows, so that they work on that one row.
    """

    class Options(Finder.Options):
        tag_weight: NonNegativeFloat = 0.5
        """The weight of a token's tag in the loss, where an aspect's label has 1."""
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
        """The dropout rate on the tokens' states."""
        complete: bool | None = None
        """Whether the rows mark all aspects of their texts. The default is no with `init`.

        If they do not, what is unmarked keeps the tags that the starting model gives it.
        """
        statements: bool = False
        """Whether to read statements too: where they start, their label and their topic."""
        statement_weight: NonNegativeFloat = 1.0
        """The weight of the statements' loss."""
        term_weight: NonNegativeFloat = 0.5
        """The weight of what a statement learns from its aspects, where a labelled one has 1."""

    unnamed_shift: Tensor
    """(1 + labels,): rules unnamed aspects out, if the training set marks none."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        labels = len(graph.labels)
        self.tagger = nn.Linear(self.width, 3)
        self.classifier = nn.Linear(self.width, labels)
        self.unnamed = nn.Linear(self.width, 1 + labels)
        self.register_buffer("unnamed_shift", torch.zeros(1 + labels))
        self.statement_head = None
        if options.statements:
            self.statement_head = StatementHead(graph, self.branch, options.term_weight)
            self.statement_flags = (REQUEST,)
        self._tags_at_start: Callable[[Sequence[Example]], _AllTags] | None = None

    def check(self, examples: Sequence[Example]) -> None:
        if not any(_marks(example).mentions for example in examples):
            raise UserError("no aspect stands in its text. For categories, use a recipe like bert.")
        if self.statement_head is None and all(map(is_statement, examples)):
            raise UserError(
                "every row is a statement, and this model reads only aspects. Continue one that "
                "reads statements, or train the recipe statements."
            )

    def prepare(self, preparation: Preparation) -> None:
        complete = self.options.complete
        if complete is False and not preparation.continued:
            raise UserError("aspect_tagger: complete=false needs a model to start from, as init.")
        self.partial_marks = preparation.continued and not complete
        knows_statements = self.statement_head is not None and self.statement_head.is_trained
        if self.partial_marks:
            start = deepcopy(preparation.model).freeze()
            start.backbone(self.branch).prepare_for_prediction()  # which makes its passes faster
            self._tags_at_start = partial(_tags_of, start, knows_statements)
        if self.statement_head is not None:
            if not (knows_statements or any(map(is_statement, preparation.examples))):
                log.warning("aspect_tagger: no row is a statement, so it learns none from them.")
            self.statement_head.learn_themes(preparation.examples)
        if any(_marks(example).unnamed for example in preparation.examples):
            self.unnamed_shift.zero_()
        elif self._tags_at_start is None:
            self.unnamed.requires_grad_(False)
            self.unnamed_shift[1:] = -1e4

    def examples(self, examples: Sequence[Example], random: Random) -> Sequence[Example]:
        """Keep one of each text's rows. Its aspect is the one that rewrites will be about.

        A text's labelled statements become one example of their own.
        """
        document = self.graph.task.document
        by_text: dict[str, list[Example]] = {}
        for example in examples:
            by_text.setdefault(example.fields[document], []).append(example)
        parts = [separated(rows, document) for rows in by_text.values()]
        kept = [random.choice(rows) for rows, _ in parts if rows]
        if self.statement_head is None:
            return kept
        return kept + varied([whole for _, whole in parts if whole], document, random)

    def batches(
        self, batches: Sequence[Sequence[Example]], random: Random
    ) -> Sequence[Sequence[Example]]:
        return batches if self.statement_head is None else by_field(batches, random)

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        """Classify the mean state of the aspect's tokens, or of all if it is not in the text."""
        tokens = encoded.tokens
        assert tokens is not None
        absent = ~tokens.span.any(dim=1, keepdim=True)
        return self.classifier(tokens.mean(tokens.span | (absent & (tokens.segment >= 0))))

    def tags(self, encoded: Encoded) -> Tags:
        assert encoded.tokens is not None
        states = functional.dropout(encoded.tokens.states, self.options.dropout, self.training)
        unnamed = self.unnamed(states[:, 0]).float() + self.unnamed_shift
        return Tags(self.tagger(states).float(), self.classifier(states).float(), unnamed)

    def statement_tags(self, encoded: Encoded) -> StatementTags | None:
        assert encoded.tokens is not None
        return None if self.statement_head is None else self.statement_head(encoded.tokens.states)

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """tag_weight Σ_tokens CE(tag) + Σ_aspects CE(label) + CE(unnamed), in place of one CE.

        The statements' loss is added to that.
        """
        encoded = step.outputs.encoded[self.branch]
        tokens, tags = encoded.tokens, self.tags(encoded)
        assert tokens is not None
        marks = [_marks(example) for example in step.examples]
        table = self._mention_table(marks).to(losses.device, non_blocking=True)
        starts, ends = tokens.offsets[:, None].unbind(-1)
        real = tokens.segment >= 0
        # (examples, aspects, tokens)
        inside = (starts < table[..., 1:2]) & (ends > table[..., :1]) & real[:, None]
        first = inside & (inside.cumsum(dim=-1) == 1)
        places = torch.where(first.any(dim=1), 1, 2 * inside.any(dim=1))
        overall = torch.tensor([self._unnamed_target(each) for each in marks])
        overall = overall.to(losses.device, non_blocking=True)
        statements_at_start = None
        if self._tags_at_start is None:
            unmarked = torch.tensor([stated(example) is not None for example in step.examples])
            unknown = ~real | unmarked.to(losses.device, non_blocking=True)[:, None]
            tagging = _cross_entropy(tags.places, places.masked_fill(unknown, _UNKNOWN))
            unnamed = _cross_entropy(tags.unnamed[:, None], overall[:, None])
        else:
            start, statements_at_start = self._tags_at_start(step.examples)
            tagging = (_marked_or_kept(tags.places, places, start.places) * real).sum(dim=1)
            unnamed = _marked_or_kept(tags.unnamed, overall, start.unnamed)
        sizes = inside.sum(dim=-1, keepdim=True)  # 0 for an aspect beyond what was read
        logits = (inside / sizes.clamp(min=1)) @ tags.labels
        judging = _cross_entropy(
            logits.float(), table[..., 2].masked_fill(sizes[..., 0] == 0, _UNKNOWN)
        )
        losses = losses - step.cross_entropy + self.options.tag_weight * tagging + judging + unnamed
        if self.statement_head is None:
            return losses
        statements = self.statement_head(tokens.states)
        own = self.statement_head.loss(step, statements, tags.labels)
        if statements_at_start is not None:
            own = own + drift(statements, statements_at_start, tokens, step.examples)
        return losses + self.options.statement_weight * own

    def _mention_table(self, marks: Sequence[Marks]) -> Tensor:
        """Return (examples, aspects, 3): each aspect's start, end and label."""
        numbers = {label: number for number, label in enumerate(self.graph.labels)}
        rows = [
            [(m.start, m.end, numbers.get(m.label or "", _UNKNOWN)) for m in each.mentions]
            for each in marks
        ]
        most = max(1, *map(len, rows))
        return torch.tensor([row + [(0, 0, _UNKNOWN)] * (most - len(row)) for row in rows])

    def _unnamed_target(self, marks: Marks) -> int:
        """Return 0 for no unnamed aspect, and else 1 + the commonest label among them."""
        if marks.unnamed is None:
            return _UNKNOWN
        if not marks.unnamed:
            return 0
        return 1 + self.graph.labels.index(Counter(marks.unnamed).most_common(1)[0][0])


def _marks(example: Example) -> Marks:
    assert example.marks is not None
    return example.marks


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Sum over the second dimension of logits (examples, items, classes)."""
    return functional.cross_entropy(logits.mT, targets, reduction="none").sum(dim=1)


@torch.no_grad()
def _tags_of(model: Model, statements: bool, examples: Sequence[Example]) -> _AllTags:
    assert model.finder is not None
    encoded = model.encode(examples)[model.finder.branch]
    return model.finder.tags(encoded), model.finder.statement_tags(encoded) if statements else None


def _marked_or_kept(logits: Tensor, targets: Tensor, at_start: Tensor) -> Tensor:
    """CE(target) where something is marked, and elsewhere KL(the starting model ‖ this one)."""
    now, before = logits.log_softmax(dim=-1), at_start.log_softmax(dim=-1)
    marked = -now.gather(-1, targets.clamp(min=0)[..., None])[..., 0]
    return torch.where(targets > 0, marked, (before.exp() * (before - now)).sum(dim=-1))
