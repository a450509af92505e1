"""The interface of a head that also finds mentions and statements in a text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from causalnlp.backbones.backbone import Encoded
from causalnlp.errors import UserError
from causalnlp.model.graph import Graph
from causalnlp.model.intervention import Head


class Tags(NamedTuple):
    """What a `Finder` says of each token and text."""

    places: Tensor
    """(texts, tokens, 3): the logits of being outside a mention, first in one, or later."""
    labels: Tensor
    """(texts, tokens, labels). A mention's logits are the mean of its tokens'."""
    unnamed: Tensor
    """(texts, 1 + labels): the logits of there being no unnamed mention, or one with each label."""


class StatementTags(NamedTuple):
    """What a `Finder` says of each token, if it also cuts a text into statements.

    A statement's flags, vector and `Tags.labels` are the means of its tokens'.
    """

    starts: Tensor
    """(texts, tokens): the logit of a statement starting at the token."""
    flags: Tensor
    """(texts, tokens, flags): a logit for each of the finder's `statement_flags`."""
    vectors: Tensor
    """(texts, tokens, width): what the statement is about."""


class Finder(Head, ABC):
    """A head that also finds the task's mentions in a text.

    Its branch reads the text alone. In training, each example carries the `marks` of its whole
    text, and a text without any named mention comes as one example that has no label.

    Args:
        options: The validated options, an instance of the class's `Options`.
        graph: The model's task, labels and branches.
    """

    partial_marks: bool = False
    """Whether the training file may leave mentions unmarked. Its rows then score no finding."""
    statement_flags: Sequence[str] | None = None
    """If it has `statement_tags`, the names of what a statement may be beside its label."""

    def __init__(self, options: Head.Options, graph: Graph) -> None:
        super().__init__(options, graph)
        if graph.task.mention is None:
            raise UserError("this task has no mentions to find.")
        if graph.branches[self.branch].inputs != (graph.task.document,):
            raise UserError(f"the branch '{self.branch}' must read only '{graph.task.document}'.")
        self.token_branches = (self.branch,)

    @abstractmethod
    def tags(self, encoded: Encoded) -> Tags:
        """Tag each token of a batch of texts.

        Args:
            encoded: The branch's encoding, with its tokens.

        Returns:
            The logits from which the core reads the mentions and their labels.
        """

    def statement_tags(self, encoded: Encoded) -> StatementTags | None:
        """Tag each token for statements. A finder that does so also sets `statement_flags`.

        Args:
            encoded: The branch's encoding, with its tokens.

        Returns:
            What the core reads the statements from, or None if the finder has none.
        """
        return None
