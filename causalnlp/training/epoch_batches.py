"""Which examples share an optimiser step, and which of those are in memory at once."""

from collections.abc import Iterator, Sequence
from random import Random

from causalnlp.data.example import Example
from causalnlp.errors import UserError
from causalnlp.model.network import Model
from causalnlp.recipes.schema import Train

Batches = list[Sequence[Example]]


def epoch_batches(model: Model, rows: Sequence[Example], settings: Train, seed: str) -> Batches:
    """Return an epoch's batches: one pass over the rows, or more to reach `train.min_steps`."""
    batches = _one_pass(model, rows, settings.batch_size, seed)
    while len(batches) * settings.epochs < settings.min_steps:
        batches += _one_pass(model, rows, settings.batch_size, f"{seed}/again/{len(batches)}")
    return batches


def _one_pass(model: Model, examples: Sequence[Example], size: int, seed: str) -> Batches:
    for number, intervention in enumerate(model.get_interventions()):
        examples = intervention.examples(examples, Random(f"{seed}/{number}"))
    order = list(examples)
    Random(seed).shuffle(order)
    batches: Batches = [order[start : start + size] for start in range(0, len(order), size)]
    for number, intervention in enumerate(model.get_interventions()):
        if batches:
            batches = list(filter(None, intervention.batches(batches, Random(f"{seed}/b{number}"))))
    if not batches:
        raise UserError("the interventions have left no training examples.")
    return batches


def length(example: Example) -> int:
    return sum(map(len, example.fields.values()))


def micro_batches(examples: Sequence[Example], size: int) -> Iterator[Sequence[Example]]:
    """Yield chunks of at most `size` examples, with no more text than `size` average ones have."""
    room, part, used = size * sum(map(length, examples)), list[Example](), 0
    for example in examples:
        weight = len(examples) * length(example)
        if part and (len(part) == size or used + weight > room):
            yield part
            part, used = [], 0
        part.append(example)
        used += weight
    if part:
        yield part
