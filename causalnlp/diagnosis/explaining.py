"""Explaining one prediction: by branch, by intervention and by word."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from random import Random
from typing import Any

import torch
from torch import Tensor

from causalnlp.data.example import Example, Span
from causalnlp.diagnosis import shapley
from causalnlp.diagnosis.removable_words import parts, removable_words, with_space_before, without
from causalnlp.evaluation.predictions import BATCH, answers, softmax
from causalnlp.model.intervention import Head, Outputs
from causalnlp.model.network import Model

_MOST_VARIANTS = 512  # of a text, for its Shapley values
_WORDS_READ, _FEWEST_PAIRS = 16_000, 3  # bounds on the word orders sampled for a long text


@torch.no_grad()
def explain(model: Model, example: Example) -> dict[str, Any]:
    """Return what each branch and intervention predicts for an example, and each word's effect."""

    def said(logits: Tensor) -> dict[str, Any]:
        return answers(logits.cpu().numpy(), model.graph.labels, model.temperature)[0]._asdict()

    outputs = model.eval()([example])
    final = model.final_logits(outputs)
    words, label = removable_words(example, model.graph.task), int(final.argmax())
    return {
        **example.fields,
        "span": example.span and example.span._asdict(),
        **said(final),
        "branches": {name: said(logits) for name, logits in outputs.logits.items()},
        "interventions": [
            {"name": part.name, "before": pair and said(pair[0]), "after": pair and said(pair[1])}
            for part, pair in zip(
                model.architecture.interventions, _effects(model, example, outputs), strict=True
            )
        ],
        "words": _occlusion(model, example, words, label),
        "branch_inputs": {name: list(node.inputs) for name, node in model.graph.branches.items()},
        "shapley": _shapley(model, example, words, label),
    }


def _effects(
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


def _occlusion(
    model: Model, example: Example, words: Sequence[Span], label: int
) -> list[dict[str, Any]]:
    """Return how far a label's log-odds fall when each word is left out."""
    variants = chain([example], (without(example, [word]) for word in words))
    scores = _logits(model, variants).double() / model.temperature
    odds = scores[:, label] - scores.index_fill(1, torch.tensor(label), -torch.inf).logsumexp(dim=1)
    return [
        _described(example, word)
        | {"effect": float(odds[0] - rest), "probability": float(rest.sigmoid())}
        for word, rest in zip(words, odds[1:], strict=True)
    ]


def _shapley(model: Model, example: Example, words: Sequence[Span], label: int) -> dict[str, Any]:
    """Return each word's share of a label's probability.

    Leaving out one word hides a cue that the text repeats. A Shapley value is the word's mean gain
    over all the orders in which the text could be built up, and so it credits each such cue.
    """
    players = parts(words, example.span)
    cuts = [with_space_before(example, part) for part in players]

    def probabilities(coalitions: Sequence[shapley.Coalition]) -> list[float]:
        variants = (
            without(example, (cut for number, cut in enumerate(cuts) if number not in kept))
            for kept in coalitions
        )
        return softmax(_logits(model, variants).numpy(), model.temperature)[:, label].tolist()

    is_exact = 2 ** len(players) <= _MOST_VARIANTS
    if is_exact:
        shares = shapley.exact(len(players), probabilities)
    else:
        # A pair of orders makes two variants for each player, which hold half the words on average.
        pairs = min(_MOST_VARIANTS // 2, _WORDS_READ // len(words)) // len(players)
        shares = shapley.sampled(len(players), probabilities, max(pairs, _FEWEST_PAIRS), Random(0))
    return {
        "exact": is_exact,
        "baseline": shares.baseline,
        "parts": [
            _described(example, part) | {"value": value, "error": error}
            for part, value, error in zip(players, shares.values, shares.errors, strict=True)
        ],
    }


@torch.no_grad()
def _logits(model: Model, examples: Iterator[Example]) -> Tensor:
    batches = iter(lambda: list(islice(examples, BATCH)), [])
    return torch.cat([model.predict(batch).cpu() for batch in batches])


def _described(example: Example, part: Span) -> dict[str, Any]:
    return part._asdict() | {"word": example.fields[part.field][part.start : part.end]}
