"""Aspect anchoring: classify from the aspect's own tokens."""

from torch import Tensor

import causalnlp
from causalnlp import Encoded, Graph, Intervention, UserError


class AspectAnchoring(Intervention):
    """The feature is the mean state of the aspect's tokens inside the review.

    The first token has to learn to look for the aspect, and mostly reads the overall mood. An
    example without a span takes the tokens of the aspect's own segment.
    """

    class Options(causalnlp.Options):
        branch: str | None = None
        """The main branch, if left out."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.branch = graph.branch(options.branch)
        inputs, mention = graph.branches[self.branch].inputs, graph.task.mention
        if mention is None or mention[1] not in inputs:
            raise UserError(f"the branch '{self.branch}' reads no text that mentions an aspect.")
        self.segment = inputs.index(mention[0] if mention[0] in inputs else mention[1])
        self.token_branches = (self.branch,)

    def feature(self, branch: str, encoded: Encoded) -> Tensor:
        if branch != self.branch:
            return encoded.feature
        tokens = encoded.tokens
        assert tokens is not None
        absent = ~tokens.span.any(dim=1, keepdim=True)
        return tokens.mean(tokens.span | (absent & (tokens.segment == self.segment)))
