"""From each review's opinions to the figures of `findings.json`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp.analysis import changes
from causalnlp.analysis.effects import effects
from causalnlp.analysis.quotes import Opinion, typical
from causalnlp.analysis.reviews import Reviews
from causalnlp.analysis.themes import GENERAL, Themes

FORMAT_VERSION = 1
POLARITIES = ("positive", "negative")
_MOST_HELD_FIXED = 100  # themes. The others are pooled, which keeps the fit's memory small


def summarise(
    reviews: Reviews,
    opinions: Mapping[str | None, Sequence[Opinion]],
    themes: Themes,
    polarities: Mapping[str, str],
) -> dict[str, Any]:
    """`opinions` are by theme, and `polarities` has the model's label for praise and complaint."""
    total = len(reviews.texts)
    counts = {n: len({o.review for o in opinions.get(n, ())}) for n in themes if n != GENERAL}
    names = sorted(counts, key=lambda name: -counts[name])
    said = {
        kind: _indicators(opinions, [*names, None], label, total)
        for kind, label in polarities.items()
    }
    by_theme = {kind: indicators[:, :-1] for kind, indicators in said.items()}
    found: list[dict[str, Any]] = []
    for number, name in enumerate(names):
        sizes = {"reviews": counts[name]} | {k: int(v[:, number].sum()) for k, v in said.items()}
        quotes = {
            kind: typical(
                (o for o in opinions.get(name, ()) if o.label == label), reviews.texts, reviews.rows
            )
            for kind, label in polarities.items()
        }
        shares = {key: changes.share(size, total) for key, size in sizes.items()}
        found.append(
            {"name": name, "terms": themes[name], **sizes, "shares": shares, "quotes": quotes}
        )
    _add_effects(found, said, reviews)
    _add_changes(found, by_theme, reviews)
    general = {
        k: len({o.review for o in opinions.get(GENERAL, ()) if o.label == v})
        for k, v in polarities.items()
    }
    rated = [rating for rating in reviews.ratings or () if rating is not None]
    ranked = sorted((t for t in found if t["effect"]), key=lambda theme: -theme["gain"])
    return {
        "format_version": FORMAT_VERSION,
        "reviews": total,
        "rating": {"reviews": len(rated), "mean": sum(rated) / len(rated)} if rated else None,
        "themes": found,
        "fix_first": [theme["name"] for theme in ranked if theme["effect"]["low"] > 0],
        "general": general,
    }


def _indicators(
    opinions: Mapping[str | None, Sequence[Opinion]],
    names: Sequence[str | None],
    label: str,
    total: int,
) -> NDArray[np.bool_]:
    """Return (reviews, themes): whether the review gives that theme the label."""
    table = np.zeros((total, len(names)), bool)
    for number, name in enumerate(names):
        table[[o.review for o in opinions.get(name, ()) if o.label == label], number] = True
    return table


def _add_effects(found: list[dict[str, Any]], said: changes.Indicators, reviews: Reviews) -> None:
    """Add each theme's `effect`, and its `gain`: the effect times the share that complains.

    The last column of `said` is for the terms of no theme. General verdicts are not held fixed,
    since they are the rating in other words.
    """
    for theme in found:
        theme |= {"effect": None, "gain": None}
    rated = np.array([rating is not None for rating in reviews.ratings or ()], bool)
    if not rated.any():
        return
    most = min(len(found), _MOST_HELD_FIXED)
    praise, complaint = (
        np.column_stack([said[kind][rated, :most], said[kind][rated, most:].any(axis=1)])
        for kind in POLARITIES
    )
    ratings = np.array([rating for rating in reviews.ratings or () if rating is not None], float)
    for number, effect in enumerate(effects(praise, complaint, ratings)[:most]):
        if effect:
            gain = effect["adjusted"] * float(complaint[:, number].mean())
            found[number] |= {"effect": effect, "gain": gain}


def _add_changes(found: list[dict[str, Any]], said: changes.Indicators, reviews: Reviews) -> None:
    """Add each theme's counts by period and by group, and the `changes` that are not chance."""
    tests, periods, groups = [], list[str | None](), reviews.groups or []
    if reviews.dates:
        periods = changes.periods(reviews.dates)
        tests += changes.trends(said, reviews.dates)
    if groups:
        tests += changes.group_differences(said, groups)
    by_period = changes.breakdown(said, periods, sorted(set(filter(None, periods))))
    by_group = changes.breakdown(said, groups, changes.largest(groups))
    for theme, trend, by in zip(found, by_period, by_group, strict=True):
        theme |= {"trend": trend, "by": by, "changes": []}
    for change in changes.surviving(tests):
        found[change.pop("theme")]["changes"].append(change)
