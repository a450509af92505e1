"""The backbone interface: some fields of each example become a feature."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor, nn

from causalnlp.data.example import Example
from causalnlp.errors import UserError
from causalnlp.registration.components import Component, Options


@dataclass(frozen=True, kw_only=True)
class Tokens:
    """Each token's state and origin. Every tensor starts with (examples, tokens)."""

    states: Tensor
    """(examples, tokens, width). Padding holds arbitrary finite values."""
    mask: Tensor
    """True except at padding."""
    segment: Tensor
    """The position of the token's field among the branch's inputs; -1 for markers and padding."""
    offsets: Tensor
    """(examples, tokens, 2): the token's characters in its field."""
    span: Tensor
    """True where the token overlaps the example's span."""
    ids: Tensor | None = None
    """The token's row in `Backbone.embeddings()`, where there is such a table."""

    def mean(self, where: Tensor) -> Tensor:
        """The mean state of the tokens that `where` marks; zeros where it marks none."""
        weights = where / where.sum(dim=1, keepdim=True).clamp(min=1)
        return (self.states * weights.unsqueeze(-1)).sum(dim=1)


@dataclass(frozen=True)
class Encoded:
    feature: Tensor
    """(examples, width)"""
    tokens: Tokens | None = None
    """Present if they were asked for."""


class Backbone(Component, nn.Module, ABC):
    """One branch's encoder.

    Building one is cheap, so that a recipe can be checked before any weights are read. A new model
    then calls `load_pretrained` and `prepare`. A saved one passes the `folder` that `save` wrote:
    the constructor must then create every parameter, and the core fills in their values.
    """

    width: int
    depth: int
    gives_logits: bool = False
    """Whether the feature is the branch's logits. The core then sets `width`."""
    revisions: Mapping[str, str] = {}
    """The Hub commit of each pretrained model that it read, by name. A run records them."""

    def __init__(self, options: Options, fields: Sequence[str], folder: Path | None = None) -> None:
        super().__init__()
        self.options = options
        self.fields = tuple(fields)
        self.cut: set[int] = set()
        """A hash of each example that was too long to be read whole. The core reports the count."""

    def load_pretrained(self) -> None:
        """Read the weights that training starts from."""

    def prepare(self, examples: Sequence[Example], labels: Sequence[str]) -> None:
        """Take what is needed from the training set, such as a vocabulary. Again on resuming."""

    def embeddings(self) -> Tensor:
        """The input vector of each token, (vocabulary, any width)."""
        raise UserError("this method needs a backbone with a trainable vocabulary.")

    def add_word(self, word: str) -> None:
        """From now on, read this text as one new token, with a trainable vector."""
        raise UserError("this method needs a backbone with a trainable vocabulary.")

    def save(self, folder: Path) -> None:
        """Write what the constructor needs, apart from the weights, into an existing folder."""

    @abstractmethod
    def forward(
        self, examples: Sequence[Example], *, tokens: bool = False, layers: int | None = None
    ) -> Encoded:
        """Encode the examples, with all layers or only the lowest `layers`."""
