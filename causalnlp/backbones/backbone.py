"""The backbone interface, for encoding some fields of each example as a feature vector."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from causalnlp.data.example import Example
from causalnlp.errors import UserError
from causalnlp.registration.components import Component, Options


@dataclass(frozen=True, kw_only=True)
class Tokens:
    """The hidden state of each token in a batch, and where in the text the token came from.

    Every tensor's shape starts with (examples, tokens).
    """

    states: Tensor
    """The hidden states, (examples, tokens, width). Padding holds arbitrary finite values."""
    mask: Tensor
    """True at real tokens, and false at padding."""
    segment: Tensor
    """The index of the token's field in the branch's inputs; -1 for special tokens and padding."""
    offsets: Tensor
    """The token's start and end character in its field, (examples, tokens, 2)."""
    span: Tensor
    """True where the token overlaps the example's span."""
    ids: Tensor | None = None
    """The token's row in `Backbone.embeddings()`, where there is such a table."""

    def mean(self, where: Tensor) -> Tensor:
        """Average the states of the selected tokens of each example.

        Args:
            where: A boolean mask of the tokens to average, (examples, tokens).

        Returns:
            The mean states, (examples, width). An example with no selected token gets zeros.
        """
        weights = where / where.sum(dim=1, keepdim=True).clamp(min=1)
        return (self.states * weights.unsqueeze(-1)).sum(dim=1)


@dataclass(frozen=True)
class Encoded:
    """A backbone's output for a batch of examples."""

    feature: Tensor
    """One vector for each example, (examples, width)."""
    tokens: Tokens | None = None
    """The token states, if the backbone was called with `tokens=True`."""


class Backbone(Component, nn.Module, ABC):
    """The base class of encoders. Each branch of a model has its own backbone.

    The constructor must be cheap, so that a recipe can be checked before any weights are read. A
    new model then calls `load_pretrained` and `prepare`.

    Args:
        options: The validated options, an instance of the class's `Options`.
        fields: The names of the example fields to encode.
        folder: When a saved model is loaded, the folder that `save` wrote. The constructor must
            then create every parameter, and the core fills in their values.
    """

    width: int
    """The size of the feature vector. A subclass sets it."""
    depth: int
    """The number of layers. A subclass sets it."""
    gives_logits: bool = False
    """Whether the feature is the branch's logits. The core then sets `width`."""
    revisions: Mapping[str, str] = {}
    """The Hub commit of each pretrained model that it read, by name. A run records them."""

    def __init__(self, options: Options, fields: Sequence[str], folder: Path | None = None) -> None:
        super().__init__()
        self.options = options
        self.fields = tuple(fields)
        self.cut: set[int] = set()
        """A hash of each example that had to be truncated. The core reports the count."""

    @classmethod
    def holds_text(cls, options: Any) -> bool:
        """Say whether a saved backbone may hold text or words of its training set.

        `push` uploads such a model only when asked to. By default, it is true of every backbone
        that overrides `prepare`.

        Args:
            options: The validated options, an instance of the class's `Options`.

        Returns:
            Whether the files that `save` writes may hold such text.
        """
        return cls.prepare is not Backbone.prepare

    def load_pretrained(self) -> None:
        """Load the pretrained weights that training starts from."""

    def prepare(self, examples: Sequence[Example], labels: Sequence[str]) -> None:
        """Build whatever depends on the training set, such as a vocabulary.

        It is called after `load_pretrained`, and again when a run resumes.

        Args:
            examples: The training set.
            labels: The label names, in the order of the logits.
        """

    def embeddings(self) -> Tensor:
        """Return the input embedding matrix, whose rows `Tokens.ids` refers to.

        Returns:
            A tensor of shape (vocabulary, embedding size). The size need not equal `width`.

        Raises:
            UserError: If the backbone has no trainable vocabulary, which is the default.
        """
        raise UserError("this method needs a backbone with a trainable vocabulary.")

    def add_word(self, word: str) -> None:
        """Add a token with a trainable embedding to the vocabulary.

        Args:
            word: The text to read as one token from now on.

        Raises:
            UserError: If the backbone has no trainable vocabulary, which is the default.
        """
        raise UserError("this method needs a backbone with a trainable vocabulary.")

    def prepare_for_prediction(self) -> None:
        """Get faster, now that the model has been loaded only to predict or to be exported."""

    def save(self, folder: Path) -> None:
        """Write the files that the constructor needs, apart from the weights.

        Args:
            folder: An existing folder, which the constructor gets back when the model is loaded.
        """

    @abstractmethod
    def forward(
        self, examples: Sequence[Example], *, tokens: bool = False, layers: int | None = None
    ) -> Encoded:
        """Encode a batch of examples.

        Args:
            examples: The batch. The examples have no labels.
            tokens: Whether to return the token states too.
            layers: Run only this many of the lowest layers. None runs them all.

        Returns:
            The feature, (examples, width), and the token states if `tokens` is true.
        """
