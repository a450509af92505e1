"""The model card: `model/README.md`."""

from collections import Counter
from collections.abc import Mapping
from textwrap import indent
from typing import Any

from causalnlp.data.data_options import SPLITS
from causalnlp.data.splits import Splits
from causalnlp.data.tasks import Task
from causalnlp.evaluation.scores import HEADLINE, TITLES
from causalnlp.output import markdown
from causalnlp.recipes import yaml_text
from causalnlp.recipes.portable import last_part, portable
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry


def model_card(
    recipe: Recipe,
    task: Task,
    splits: Splits,
    metrics: Mapping[str, Any],
    registry: Registry,
) -> str:
    """Return the card's Markdown: how to use the model, and its data, scores and recipe."""
    fields = ", ".join(f'{field}="..."' for field in task.fields)
    versions = ", ".join(f"{name} {number}" for name, number in metrics["versions"].items())
    parts = [
        "# Model card",
        markdown.literal(f"Task: {task.description} {recipe.description}"),
        indent(f'import causalnlp\ncausalnlp.load("THIS_FOLDER").predict({fields})', "    "),
        *_encoders(recipe, metrics),
        "## Data and labels",
        _data(recipe, splits),
        "## Scores",
        *_scores(metrics),
        "## Recipe",
        indent(yaml_text.dump(portable(recipe.to_dict(), registry)), "    "),
        markdown.literal(f"Trained with {versions}."),
    ]
    return "\n\n".join(part.rstrip() for part in parts) + "\n"


def _encoders(recipe: Recipe, metrics: Mapping[str, Any]) -> list[str]:
    """Name the model on the Hub that an adapter was trained on."""
    options = recipe.backbone.options
    if not (options.get("lora") and (commit := metrics["revisions"].get(options.get("model")))):
        return []
    return [markdown.literal(f"It is an adapter on {options['model']}, at the commit {commit}.")]


def _data(recipe: Recipe, splits: Splits) -> str:
    data, used = recipe.data, [split for split in SPLITS if getattr(splits, split)]
    counts = [Counter(example.label for example in getattr(splits, split)) for split in used]
    sources = [last_part(getattr(data, s) or "") or data.name or "held out of train" for s in used]
    return markdown.table(
        [
            ["", *used],
            ["source", *sources],
            ["hash", *(str(splits.hashes[split])[:12] for split in used)],
            ["rows", *(str(count.total()) for count in counts)],
            *([f"label {name}", *(str(c[name]) for c in counts)] for name in splits.labels),
        ]
    )


def _scores(metrics: Mapping[str, Any]) -> list[str]:
    used, calibration = [s for s in ("dev", "test") if metrics[s]], metrics["calibration"]
    note = f"Probabilities have a temperature of {calibration['temperature']}, fitted on dev."
    if not calibration["fitted"]:
        cause = "With so few dev rows" if metrics["dev"] else "Without dev data"
        note = f"{cause}, the probabilities are not calibrated."
    if metrics["cross_validation"] and not metrics["data_hashes"]["dev"]:
        note += " The dev rows are the training rows, each scored by a model that never saw it."
    if not used:
        return [f"None: the run had no dev or test data. {note}"]

    def score(scores: Mapping[str, Any], name: str) -> str:
        if scores[name] is None:
            return "-"
        return "{:.1f} ({:.1f} to {:.1f})".format(scores[name], *scores["intervals"][name])

    lines = [[TITLES[name], *(score(metrics[s], name) for s in used)] for name in HEADLINE] + [
        [f"calibration error {when}", *(f"{calibration[s][when]:.1f}" for s in used)]
        for when in ("before", "after")
    ]
    return [
        markdown.table([["", *used], *lines]),
        f"Percent, with 95% intervals; one seed. {note} Other kinds of text may score lower.",
        *(markdown.literal(f"Warning: {warning}") for warning in metrics["warnings"]),
    ]
