"""Why a model said what it did of one example."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from causalnlp.data.example import Example
from causalnlp.evaluation.answers import BATCH, answers
from causalnlp.model.intervention import Head, Outputs
from causalnlp.model.network import Model

# Scripts without spaces are taken a character at a time.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:['\u2019]\w+)*|[^\w\s\x00-\x7f]")


@torch.no_grad()
def explain(model: Model, example: Example) -> dict[str, Any]:
    """Return what each branch and intervention predicts for an example, and each word's effect."""

    def said(logits: Tensor) -> dict[str, Any]:
        return answers(logits.cpu().numpy(), model.graph.labels, model.temperature)[0]._asdict()

    outputs = model.eval()([example])
    final = model.final_logits(outputs)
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
        "words": _occlusion(model, example, final),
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


def _occlusion(model: Model, example: Example, logits: Tensor) -> list[dict[str, Any]]:
    """Return how far the predicted label's log-odds fall when each word is left out."""
    task, span = model.graph.task, example.span
    words, variants = [], [example]
    for field, text in example.fields.items():
        for word in () if task.mention and field == task.mention[0] else _WORD.finditer(text):
            start, end = word.span()
            moved = span
            if span and span.field == field and start < span.end:
                if end > span.start:
                    continue  # without the aspect there is no question
                moved = span._replace(start=span.start - len(word[0]), end=span.end - len(word[0]))
            fields = {**example.fields, field: text[:start] + text[end:]}
            variants.append(replace(example, fields=fields, span=moved))
            words.append({"field": field, "start": start, "end": end, "word": word[0]})
    parts = [model.predict(variants[n : n + BATCH]) for n in range(0, len(variants), BATCH)]
    scores, best = torch.cat(parts).double().cpu() / model.temperature, int(logits.argmax())
    odds = scores[:, best] - scores.index_fill(1, torch.tensor(best), -torch.inf).logsumexp(dim=1)
    return [
        word | {"effect": float(odds[0] - without), "probability": float(without.sigmoid())}
        for word, without in zip(words, odds[1:], strict=True)
    ]
