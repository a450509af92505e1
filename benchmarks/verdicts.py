"""Each claim's paired difference in the committed runs, and what follows from its interval."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.claims import CLAIMS, Claim
from causalnlp.evaluation import bootstrap
from causalnlp.evaluation.prediction_files import run_outcomes
from causalnlp.evaluation.scores import TITLES, Outcome, Tally
from causalnlp.output import markdown
from causalnlp.output.layout import ALTERNATIVES, PREDICTIONS, is_finished, predictions_file

Seeds = Sequence[Sequence[Outcome]]
_TITLES = TITLES | {"mams": "MAMS accuracy", "polar": "polar ARS"}


class Difference(NamedTuple):
    mean: float
    low: float
    high: float


def verdict(low: float, high: float, margin: float = 0, *, seeds: int) -> str:
    """With one seed the interval leaves out the noise of training, so no claim holds or fails."""
    if low > -margin:
        return "holds" if seeds > 1 else "agrees, in one run"
    if high < -margin:
        return "does not hold" if seeds > 1 else "disagrees, in one run"
    return "cannot tell"


def polar(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Return the groups whose original row is positive or negative."""
    groups = {o.group for o in outcomes if o.variant == "original" and o.label != "neutral"}
    return [outcome for outcome in outcomes if outcome.group in groups]


def difference(row: Seeds, reference: Seeds, score: str, *, same_runs: bool = False) -> Difference:
    """Return the difference of the means over seeds, with its interval over groups and seeds.

    With `same_runs`, both sides are one model's answers, so only their difference varies by seed.
    """
    if score == "polar":
        row, reference, score = list(map(polar, row)), list(map(polar, reference)), "ars"
    tally = Tally(row[0])
    if score == "ars":
        group, parts = np.arange(tally.groups), [np.ones(tally.groups)]
    else:
        variants, group = np.array([outcome.variant for outcome in row[0]]), tally.group
        parts = [(variants == v) | (v in ("accuracy", "mams")) for v in score.split(" less ")]

    def right(seeds: Seeds) -> NDArray[Any]:
        return 100.0 * np.array(
            [t.group_right if score == "ars" else t.right for t in map(Tally, seeds)]
        )

    def scored(values: NDArray[Any], draws: NDArray[Any]) -> NDArray[Any]:
        weights = (draws[:, group] * part for part in parts)
        first, *less = (each @ values / each.sum(axis=1) for each in weights)
        return first - sum(less)

    ours, theirs, once = right(row), right(reference), np.ones((1, tally.groups))
    gains = ours.mean(axis=0) - theirs.mean(axis=0)
    (interval,) = bootstrap.intervals(lambda d: scored(gains, d)[:, None], tally.groups, len(group))
    sides = [ours - theirs] if same_runs else [ours, theirs]
    by_seed = [[scored(seed, once).item() for seed in side] for side in sides]
    mean = scored(gains, once).item()
    return Difference(mean, *bootstrap.with_seed_noise(mean, interval, *by_seed))


def verdicts(results: Path) -> str:
    """Return Markdown: for each claim a line that sums it up, and a table of its comparisons."""
    header = ["difference", "domain", "score", "published", "ours", "seeds", "verdict"]
    parts = []
    for title, claims in CLAIMS.items():
        lines = [line for claim in claims if (line := _line(claim, results))]
        counts = Counter(line[-1] for line in lines) + Counter(
            {"not run": len(claims) - len(lines)}
        )
        summary = "; ".join(f"{said} ({count})" for said, count in counts.most_common())
        parts.append(f"**{markdown.literal(title)}.** Of {len(claims)} comparisons: {summary}.\n")
        parts += [markdown.table([header, *lines])] if lines else []
    return "\n".join(parts)


def _line(claim: Claim, results: Path) -> list[str] | None:
    def read(name: str, setting: str | None) -> Seeds:
        file = predictions_file("mams") if claim.score == "mams" else PREDICTIONS
        file, column = (ALTERNATIVES, setting) if setting else (file, "prediction")
        runs = filter(is_finished, sorted((results / claim.domain / name).glob("seed-*")))
        return [run_outcomes(run / file, column) for run in runs]

    ours, theirs = read(claim.row, None), read(claim.reference, claim.setting)
    if not (ours and theirs):
        return None
    found = difference(ours, theirs, claim.score, same_runs=claim.row == claim.reference)
    return [
        f"{claim.row} over {claim.setting or claim.reference}",
        claim.domain,
        _TITLES.get(claim.score, claim.score),
        "-" if claim.published is None else f"{claim.published:+.2f}",
        "{:+.2f} ({:+.2f} to {:+.2f})".format(*found),
        str(len(ours)) if len(ours) == len(theirs) else f"{len(ours)} and {len(theirs)}",
        verdict(found.low, found.high, claim.margin, seeds=min(len(ours), len(theirs))),
    ]
