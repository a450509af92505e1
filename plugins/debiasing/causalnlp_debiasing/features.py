"""Reading a trained model's features, for the methods that fit something on them."""

from collections.abc import Sequence

from torch import Tensor

from causalnlp import Example, Preparation, computed_for


def features(preparation: Preparation, examples: Sequence[Example], branch: str) -> Tensor:
    """Return the feature that the branch's head reads, (examples, width), on the CPU in float64."""
    model = preparation.model
    others, width = set(model.graph.branches) - {branch}, model.graph.branches[branch].width
    return computed_for(
        preparation, examples, lambda batch: model(batch, others).encoded[branch].feature, width
    ).double()
