"""Reading a trained model's features, for the methods that fit something on them."""

from collections.abc import Sequence

import torch
from torch import Tensor

from causalnlp import Example, Preparation


def features(preparation: Preparation, examples: Sequence[Example], branch: str) -> Tensor:
    """Return the feature that the branch's head reads, (examples, width), on the CPU in float64."""
    model, places = preparation.model, {id(example): n for n, example in enumerate(examples)}
    others = [name for name in model.graph.branches if name != branch]
    table = torch.zeros(len(examples), model.graph.branches[branch].width, device=model.device)
    for batch in preparation.batches(examples):
        first = places[id(batch[0])]
        table[first : first + len(batch)] = model(batch, others).encoded[branch].feature
    return preparation.pool(table).cpu().double()
