"""NADS, no-aspect differential sentiment (Cao et al. 2022)."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor, nn
from torch.nn import functional

from causalnlp import Encoded, Example, Graph, Preparation, Step, Tokens
from causalnlp_baselines.token_states import ReviewHead, masked_mean

PLACEHOLDER = "\U000f0000"  # a character for private use, so that no word of a text is taken for it


def _cosines(rows: Tensor, columns: Tensor) -> Tensor:
    return (functional.normalize(rows, dim=-1) @ functional.normalize(columns, dim=-1).T).float()


class NADS(ReviewHead):
    """Predicts the nearest label vector, and holds a review close to its copy with no aspect."""

    class Options(ReviewHead.Options):
        contrast: NonNegativeFloat = 0.4
        """The weight of L_con, the contrastive loss between a review and its aspect-free copy."""
        temperature: PositiveFloat = 0.05
        """The temperature of the contrastive loss."""
        recovery: NonNegativeFloat = 0.1
        """The weight of L_asp, the loss for predicting the masked aspect."""
        margin: NonNegativeFloat = 0.4
        """The margin by which the true label's cosine must exceed another label's."""
        opposite_margin: NonNegativeFloat = 0.6
        """The margin between the two `opposites`, if the data has both labels."""
        opposites: tuple[str, str] = ("positive", "negative")
        """The two labels of opposite polarity."""
        tied: bool = False
        """Whether L_asp predicts through the input embeddings, and not a layer of its own."""

    whole_batch = True
    margins: Tensor
    """The margin for each pair of labels, (true label, other label)."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        opposites = {label.casefold() for label in options.opposites}
        polar = torch.tensor([label.casefold() in opposites for label in graph.labels])
        margins = torch.where(polar[:, None] & polar, options.opposite_margin, options.margin)
        self.register_buffer("margins", margins.fill_diagonal_(0), persistent=False)
        self.label_vectors = nn.Parameter(0.02 * torch.randn(len(graph.labels), self.width))
        self.decoder = nn.Parameter(torch.empty(0))
        self.decoder_bias = None if options.tied else nn.Parameter(torch.empty(0))

    def prepare(self, preparation: Preparation) -> None:
        backbone = preparation.model.backbone(self.branch)
        backbone.add_word(PLACEHOLDER)
        self.embeddings = backbone.embeddings
        table = self.embeddings()
        if self.decoder_bias is None:
            self.decoder.data = torch.eye(self.width, table.shape[1], device=table.device)
        else:  # Eq. 8
            layer = nn.Linear(self.width, len(table)).to(table.device)
            self.decoder.data, self.decoder_bias.data = layer.weight.data, layer.bias.data

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        return _cosines(encoded.feature, self.label_vectors)

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """L_ds + 0.4 L_con + 0.1 L_asp, in place of the cross-entropy."""
        own = step.outputs.encoded[self.branch]
        twin = step.run([self.without_aspect(e) for e in step.examples]).encoded[self.branch]
        near = step.outputs.logits[self.branch]  # 1 - d
        gaps = near - near.gather(1, step.labels[:, None])
        differential = (gaps + self.margins[step.labels]).relu().sum(dim=-1)
        similarities = _cosines(own.feature, twin.feature) / self.options.temperature
        contrast = -similarities.log_softmax(dim=-1).diagonal()
        assert own.tokens is not None
        recovery = self._recovery_loss(twin, own.tokens)
        others = self.options.contrast * contrast + self.options.recovery * recovery
        return losses - step.cross_entropy + differential + others

    def without_aspect(self, example: Example) -> Example:
        """Return a copy of the example with the aspect replaced by the placeholder."""
        fields, span = {**example.fields, self.aspect_field: PLACEHOLDER}, example.span
        if span is not None:
            text = fields[self.text_field]
            fields[self.text_field] = text[: span.start] + PLACEHOLDER + text[span.end :]
            span = span._replace(end=span.start + len(PLACEHOLDER))
        return replace(example, fields=fields, span=span)

    def _recovery_loss(self, twin: Encoded, tokens: Tokens) -> Tensor:
        """Return the mean cross-entropy of the aspect's tokens, given the placeholder's state."""
        review = self.review(twin)
        state = masked_mean(review.states, review.span)
        if self.decoder_bias is None:
            logits = state @ self.decoder @ self.embeddings().T
        else:
            logits = functional.linear(state, self.decoder, self.decoder_bias)
        pieces = logits.float().log_softmax(dim=-1)
        assert tokens.ids is not None
        wanted = pieces.gather(1, tokens.ids)[..., None]
        return -masked_mean(wanted, tokens.segment == self.aspect_segment)[:, 0]
