"""Each claim's paired difference in the committed runs, and what follows from its interval."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.claims import CLAIMS, Claim
from benchmarks.results import MAMS_PREDICTIONS
from causalnlp import Registry, markdown
from causalnlp.comparison.summary import paired_difference
from causalnlp.evaluation import bootstrap
from causalnlp.evaluation.files import ALTERNATIVES, PREDICTIONS, read_outcomes
from causalnlp.evaluation.scores import TITLES, Outcome, Tally
from causalnlp.runs.folder import is_finished

Seeds = Sequence[Sequence[Outcome]]


def verdict(low: float, high: float, margin: float = 0, seeds: Sequence[float] = ()) -> str:
    """The interval and each seed's difference must agree: the interval leaves out their spread."""
    low, high = min([low, *seeds]), max([high, *seeds])
    return "holds" if low > -margin else "does not hold" if high < -margin else "cannot tell"


def difference(row: Seeds, reference: Seeds, score: str) -> tuple[float, float, float]:
    """The mean over seeds, and its interval over groups."""
    if score == "ars":
        found = paired_difference(row, reference)
        return found["mean"], *found["interval"]
    tally = Tally(row[0])
    ours, theirs = (np.mean([Tally(s).right for s in seeds], axis=0) for seeds in (row, reference))
    variants = np.array([outcome.variant for outcome in row[0]])
    kept = [(variants == v) | (v in ("accuracy", "mams")) for v in score.split(" less ")]

    def gain(draws: NDArray[Any]) -> list[float]:
        first, *less = (np.average(ours - theirs, weights=draws[tally.group] * k) for k in kept)
        return [100 * float(first - sum(less))]

    ((low, high),) = bootstrap.intervals(gain, tally.groups)
    return gain(np.ones(tally.groups))[0], low, high


def by_seed(row: Seeds, reference: Seeds, score: str) -> list[float]:
    """Each seed's own difference, if there are several."""
    if len(row) == 1:
        return []
    return [difference([a], [b], score)[0] for a, b in zip(row, reference, strict=True)]


def verdicts(results: Path, registry: Registry) -> str:
    """Markdown: a table for each claim that has runs."""
    parts, waiting = [], []
    for title, claims in CLAIMS.items():
        lines = [line for claim in claims if (line := _line(claim, results, registry))]
        if not lines:
            waiting.append(title)
            continue
        header = ["difference", "domain", "score", "published", "ours", "seeds", "verdict"]
        done = f" {len(lines)} of its {len(claims)} comparisons have been run."
        heading = f"**{markdown.literal(title)}.**{done * (len(lines) < len(claims))}"
        parts.append(f"{heading}\n\n{markdown.table([header, *lines])}")
    if waiting:
        parts.append(f"**Not run, so without a verdict:** {'; '.join(waiting)}.\n")
    return "\n".join(parts)


def _line(claim: Claim, results: Path, registry: Registry) -> list[str] | None:
    row, reference = (results / claim.domain / name for name in (claim.row, claim.reference))
    seeds = [
        run.name
        for run in sorted(row.glob("seed-*"))
        if is_finished(run) and is_finished(reference / run.name)
    ]
    if not seeds:
        return None

    def read(folder: Path, setting: str | None) -> Seeds:
        file = MAMS_PREDICTIONS if claim.score == "mams" else PREDICTIONS
        file, column = (ALTERNATIVES, setting) if setting else (file, "prediction")
        return [read_outcomes(folder / seed / file, column, registry) for seed in seeds]

    ours, theirs = read(row, None), read(reference, claim.setting)
    mean, low, high = difference(ours, theirs, claim.score)
    each = by_seed(ours, theirs, claim.score)
    return [
        f"{claim.row} over {claim.setting or claim.reference}",
        claim.domain,
        (TITLES | {"mams": "MAMS accuracy"}).get(claim.score, claim.score),
        "-" if claim.published is None else f"{claim.published:+.2f}",
        f"{mean:+.2f} ({low:+.2f} to {high:+.2f})",
        f"{len(each)} ({', '.join(f'{gain:+.1f}' for gain in each)})" if each else "1",
        verdict(low, high, claim.margin, each),
    ]
