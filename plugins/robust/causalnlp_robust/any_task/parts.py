"""The perturbations for any task by name, and the metric that goes with each."""

from collections.abc import Callable

from causalnlp import Predictions
from causalnlp_robust.any_task.insertions import Insert, Unrelated
from causalnlp_robust.any_task.rewriting import TextPerturbation
from causalnlp_robust.any_task.swaps import Gender, Identity, Names, Swap
from causalnlp_robust.any_task.typos import Typos

PERTURBATIONS: dict[str, type[TextPerturbation]] = {
    "typos": Typos,
    "names": Names,
    "identity": Identity,
    "gender": Gender,
    "unrelated": Unrelated,
    "swap": Swap,
    "insert": Insert,
}


def flip_rate(variant: str) -> Callable[[Predictions], float | None]:
    """Return the metric that says how often one perturbation changes a model's answer."""

    def metric(predictions: Predictions) -> float | None:
        """The percentage of these rewrites whose prediction is not that of their original."""
        said = list(zip(predictions.examples, predictions.predicted, strict=True))
        originals = {row.group: own for row, own in said if row.variant == "original" and row.group}
        flips = [
            own != originals[row.group]
            for row, own in said
            if row.variant == variant and row.group in originals
        ]
        return 100 * sum(flips) / len(flips) if flips else None

    return metric
