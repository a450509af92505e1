"""Explaining one prediction: by branch, by intervention and by word."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from causalnlp.data.example import Example
from causalnlp.diagnosis.word_effects import WordEffects
from causalnlp.model.intervention import Head, Outputs
from causalnlp.model.network import Model


@torch.no_grad()
def explain(model: Model, example: Example) -> dict[str, Any]:
    """Return what each branch and intervention predicts for an example, and each word's effect."""

    def said(logits: Tensor) -> dict[str, Any]:
        return by_words.said(logits.cpu().numpy())

    def by_label(logits: Tensor) -> dict[str, float]:
        return dict(zip(model.graph.labels, logits[0].tolist(), strict=True))

    outputs = model.eval()([example])
    by_words = WordEffects(
        lambda batch: model.predict(batch).cpu().numpy(),
        model.graph.task,
        model.graph.labels,
        model.temperature,
    )
    return by_words.explain(example) | {
        "branches": {
            name: said(logits) | {"logits": by_label(logits)}
            for name, logits in outputs.logits.items()
        },
        "effects": {name: by_label(effect) for name, effect in _causal_effects(model, outputs)},
        "interventions": [
            {"name": part.name, "before": pair and said(pair[0]), "after": pair and said(pair[1])}
            for part, pair in zip(
                model.architecture.interventions, _changes(model, example, outputs), strict=True
            )
        ],
        "branch_inputs": {name: list(node.inputs) for name, node in model.graph.branches.items()},
    }


def _causal_effects(model: Model, outputs: Outputs) -> Iterator[tuple[str, Tensor]]:
    logits = outputs.fused
    for intervention in model.get_interventions():
        yield from intervention.effects(logits, outputs).items()
        logits = intervention.prediction(logits, outputs)


def _changes(
    model: Model, example: Example, outputs: Outputs
) -> Iterator[tuple[Tensor, Tensor] | None]:
    """Yield the logits before and after each intervention, or None if it cannot be switched off."""
    logits = outputs.fused
    for intervention in model.get_interventions():
        before, logits = logits, intervention.prediction(logits, outputs)
        if logits is not before:
            yield before, logits
        elif isinstance(intervention, Head):
            branch = intervention.branch
            plain = intervention.unadjusted(outputs.encoded[branch], [example.blind])
            if plain is None:
                yield None
            else:
                main, *sides = (dict(outputs.logits) | {branch: plain}).values()
                yield outputs.fusion(main, sides), outputs.fused
        else:
            yield None
