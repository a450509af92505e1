"""Computing a model's logits for a set of examples, on any number of processes."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from causalnlp.data.example import Example
from causalnlp.devices.hardware import Hardware
from causalnlp.evaluation.mention_decoding import Tagged, by_text
from causalnlp.evaluation.predictions import BATCH, Evaluation
from causalnlp.evaluation.split_scoring import predict_split
from causalnlp.model.network import Model
from causalnlp.output.progress import Progress


def share(
    examples: Sequence[Example], hardware: Hardware, progress: Progress, doing: str
) -> Iterator[tuple[int, Sequence[Example]]]:
    """Yield this process's batches, each with the index of its first example.

    The examples are split into the same batches whatever the number of processes. `doing` is the
    progress bar's title.
    """
    starts = range(0, len(examples), BATCH)[hardware.rank :: hardware.processes]
    with progress.bar(doing, len(starts)) as advance:
        for start in starts:
            yield start, examples[start : start + BATCH]
            advance(1)


def evaluate(
    model: Model,
    examples: Sequence[Example],
    hardware: Hardware,
    progress: Progress,
    *,
    alternatives: bool = False,
) -> Evaluation:
    """Compute the model's logits in float32, and gather them from all processes.

    With `alternatives`, no branch is skipped, and the logits of the interventions' alternative
    settings are included.
    """
    model.eval()
    computed: list[tuple[int, dict[str | None, Tensor]]] = []
    with torch.no_grad(), hardware.computing("Lower backbone.max_length, or use device=cpu."):
        for start, batch in share(examples, hardware, progress, "predicting"):
            if alternatives:
                outputs = model(batch)
                logits = {None: model.final_logits(outputs)} | {
                    name: value
                    for intervention in model.get_interventions()
                    for name, value in intervention.alternatives(outputs).items()
                }
            else:
                logits = {None: model.predict(batch)}
            computed.append((start, logits))
        # They are fetched only now, so that a GPU works while the next batch is tokenised.
        parts = [(start, {k: v.cpu().numpy() for k, v in own.items()}) for start, own in computed]
    batches = [part for _, part in sorted(hardware.gather(parts), key=lambda entry: entry[0])]
    whole = {name: np.concatenate([part[name] for part in batches]) for name in batches[0]}
    others = {name: values for name, values in whole.items() if name is not None}
    return Evaluation(examples, model.graph.labels, whole[None], others)


def evaluate_split(
    model: Model,
    examples: Sequence[Example],
    hardware: Hardware,
    progress: Progress,
    *,
    alternatives: bool = False,
) -> Evaluation:
    """Evaluate the labelled examples and, for a model that finds mentions, all the texts."""
    classify = partial(
        evaluate, model, hardware=hardware, progress=progress, alternatives=alternatives
    )
    tagger = partial(tag, model, hardware) if model.finder else None
    return predict_split(examples, model.graph.task.document, classify, tagger)


def tag(model: Model, hardware: Hardware, texts: Sequence[str]) -> list[Tagged]:
    """Run the model's finder on a batch of texts. Each is read once, as far as it fits."""
    finder, task = model.finder, model.graph.task
    assert finder is not None
    empty = dict.fromkeys(task.fields, "")
    examples = [Example(fields=empty | {task.document: text}) for text in texts]
    backbone = model.eval().backbone(finder.branch)
    cut = set(backbone.cut)
    with torch.no_grad(), hardware.computing("Lower backbone.max_length, or use device=cpu."):
        encoded = backbone(examples, tokens=True)
        assert encoded.tokens is not None
        tags = (*finder.tags(encoded), *(finder.statement_tags(encoded) or ()))
        arrays = (encoded.tokens.segment >= 0, encoded.tokens.offsets, *tags)
    backbone.cut.intersection_update(cut)  # the rest of a long text is read in the next window
    return by_text(*(array.cpu().numpy() for array in arrays))
