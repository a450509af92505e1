"""Choosing among the trained models by their worst slice on the dev rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from causalnlp.comparison.paired_differences import worst_slice_difference
from causalnlp.evaluation.scores import Scores
from causalnlp.runs.finished_run import Run

PLAIN = "plain"
ENOUGH_ROWS = 30
"""From this many dev rows in every slice, the best score decides."""
_SOME_ROWS = 10
_ERRORS_IN_AN_INTERVAL = 3.92

Reason = Literal["best", "default", "nothing better"]


@dataclass(frozen=True)
class Choice:
    """The name of the chosen model, and why it was chosen."""

    name: str
    reason: Reason


def dev_score(runs: Sequence[Run]) -> tuple[float, float]:
    """Return the mean over seeds of the worst slice's accuracy on dev, and of the accuracy."""
    scores = [run.metrics["dev"] for run in runs]
    return fmean(s["worst_slice"]["accuracy"] for s in scores), fmean(s["accuracy"] for s in scores)


def choose(runs: Mapping[str, Sequence[Run]], default: str, fewest_rows: int) -> Choice:
    """Choose a model, given how many dev rows the smallest slice has. No test row is read.

    With enough rows, the best method wins if it is more than one standard error above the plain
    model. With fewer, the ranking is mostly noise. So `default` stays, unless no method does better
    than the plain model, or the best one's worst slice is above an interval of the default's.
    """
    scores = {name: dev_score(own) for name, own in runs.items()}
    best = max((name for name in runs if name != PLAIN), key=scores.__getitem__)
    worst, plain_worst = scores[best][0], scores[PLAIN][0]
    if fewest_rows >= ENOUGH_ROWS:
        name = best if _gains_a_standard_error(runs[best], runs[PLAIN]) else PLAIN
    elif fewest_rows and plain_worst >= (worst if fewest_rows >= _SOME_ROWS else 100):
        name = PLAIN
    elif fewest_rows and worst > _lowest_upper_bound(runs[default]):
        name = best
    elif (name := default) != PLAIN:
        return Choice(default, "default")
    return Choice(name, "nothing better" if name == PLAIN else "best")


def _gains_a_standard_error(runs: Sequence[Run], plain: Sequence[Run]) -> bool:
    gain = worst_slice_difference(*([r.outcomes_on("dev") for r in own] for own in (runs, plain)))
    low, high = gain["interval"]
    return gain["mean"] > (high - low) / _ERRORS_IN_AN_INTERVAL


def _lowest_upper_bound(runs: Sequence[Run]) -> float:
    """Return how good the worst slice may be at best, by the slices' 95% intervals on dev."""
    return fmean(min(own["interval"][1] for own in pairs(r.metrics["dev"]).values()) for r in runs)


def pairs(scores: Scores) -> dict[tuple[str, str, str], Scores]:
    """Return the scores of each slice, by its column, value and label."""
    return {
        (column, value, label): own
        for column, values in scores["slices"].items()
        for value, of_value in values.items()
        for label, own in of_value["labels"].items()
    }
