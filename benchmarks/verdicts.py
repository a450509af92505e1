"""Each claim's paired difference in the committed runs, and what follows from its interval."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.claims import DOMAINS, Claim, Pair
from causalnlp import Registry
from causalnlp.evaluation import bootstrap
from causalnlp.evaluation.prediction_files import run_outcomes
from causalnlp.evaluation.scores import TITLES, Outcome, Tally
from causalnlp.output import markdown
from causalnlp.output.layout import ALTERNATIVES, PREDICTIONS, is_finished, predictions_file
from causalnlp.papers.published import figures_by_recipe

Seeds = Sequence[Sequence[Outcome]]
_REGISTRY = Registry()
_TITLES = TITLES | {"mams": "MAMS accuracy", "polar": "polar ARS"}
_WORST_FIRST = (
    "does not hold",
    "disagrees, in one run",
    "cannot tell",
    "agrees, in one run",
    "holds",
)


class Difference(NamedTuple):
    mean: float
    low: float
    high: float


class _Judged(NamedTuple):
    pair: Pair
    found: Difference
    seeds: tuple[int, int]
    verdict: str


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


def verdicts(results: Path, claims: Sequence[Claim]) -> str:
    """Return a table with a line for each claim, and a column for each domain that has runs."""
    used = {pair.domain for claim in claims for pair in claim.pairs}
    domains = [domain for domain in DOMAINS if domain in used]
    lines = [
        [
            claim.statement,
            _TITLES.get(claim.score, claim.score),
            *(_cell(claim, domain, results) for domain in domains),
        ]
        for claim in claims
    ]
    return markdown.table([["claim", "score", *domains], *lines])


def _cell(claim: Claim, domain: str, results: Path) -> str:
    """Describe the pair that is least favourable to a claim, since that one decides it."""
    judged = [_judge(claim, pair, results) for pair in claim.pairs if pair.domain == domain]
    if not judged:
        return ""
    pair, found, seeds, said = min(judged, key=lambda j: (_WORST_FIRST.index(j.verdict), j.found))
    counts = " and ".join(map(str, dict.fromkeys(seeds)))
    parts = [
        "{}: {:+.2f} ({:+.2f} to {:+.2f})".format(said, *found),
        "1 seed" if counts == "1" else f"{counts} seeds",
    ]
    if (published := _published_difference(pair, claim.score)) is not None:
        parts.append(f"published {published:+.2f}")
    if len(judged) > 1:
        parts.append(f"the worst of {len(judged)}, {pair.row} against {pair.reference}")
    return "; ".join(parts)


def _published_difference(pair: Pair, score: str) -> float | None:
    figures = figures_by_recipe(pair.domain, _REGISTRY)
    row, reference = (figures.get(x.rpartition("-")[0], {}) for x in (pair.row, pair.reference))
    names = score.split(" less ")
    if pair.row == pair.reference or not all(name in row and name in reference for name in names):
        return None
    first, *less = (row[name] - reference[name] for name in names)
    return float(first - sum(less))


def _judge(claim: Claim, pair: Pair, results: Path) -> _Judged:
    def read(name: str, setting: str | None) -> Seeds:
        file = predictions_file("mams") if claim.score == "mams" else PREDICTIONS
        file, column = (ALTERNATIVES, setting) if setting else (file, "prediction")
        runs = filter(is_finished, sorted((results / pair.domain / name).glob("seed-*")))
        return [run_outcomes(run / file, column) for run in runs]

    ours, theirs = read(pair.row, None), read(pair.reference, claim.setting)
    found = difference(ours, theirs, claim.score, same_runs=pair.row == pair.reference)
    seeds = len(ours), len(theirs)
    return _Judged(
        pair, found, seeds, verdict(found.low, found.high, claim.margin, seeds=min(seeds))
    )
