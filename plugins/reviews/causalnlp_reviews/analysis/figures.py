"""From each review's opinions to the figures of `findings.json`."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp_reviews.analysis import changes
from causalnlp_reviews.analysis.effects import effects
from causalnlp_reviews.analysis.grouping import count_issues
from causalnlp_reviews.analysis.quotes import Opinion, typical
from causalnlp_reviews.analysis.review_sheet import Reviews
from causalnlp_reviews.analysis.themes import GENERAL, Themes
from causalnlp_reviews.analysis.tone import agreement, check_zeros, tones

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
    names = sorted(counts, key=lambda name: (-counts[name], name))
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
            | {"issues": count_issues(opinions.get(name, ()))}
        )
    tone = tones(chain.from_iterable(opinions.values()), polarities, total)
    check_zeros(reviews, tone)
    rating, fix_first = _add_effects(found, said, reviews, tone)
    _add_changes(found, by_theme, reviews)
    general = {
        k: len({o.review for o in opinions.get(GENERAL, ()) if o.label == v})
        for k, v in polarities.items()
    }
    return {
        "format_version": FORMAT_VERSION,
        "reviews": total,
        "repeats": reviews.repeats,
        "text_column": reviews.text_column,
        **rating,
        "themes": found,
        "fix_first": fix_first,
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


def _add_effects(
    found: list[dict[str, Any]], said: changes.Indicators, reviews: Reviews, tone: NDArray[Any]
) -> tuple[dict[str, Any], list[str]]:
    """Add each theme's `effect`, and its `gain`: the effect times the share that complains.

    The last column of `said` is for the terms of no theme. General verdicts are not held fixed,
    since they are the rating in other words.

    Returns:
        The figures `rating` and `no_advice`, and the names of the themes to fix.
    """
    for theme in found:
        theme |= {"effect": None, "gain": None}
    column = reviews.rating_column
    rated = np.array([rating is not None for rating in reviews.ratings or ()], bool)
    if not (column and rated.any()):
        return {"rating": None, "no_advice": "unrated" if column else "no_column"}, []
    ratings = np.array([rating for rating in reviews.ratings or () if rating is not None], float)
    rating = {
        "reviews": len(ratings),
        "mean": float(ratings.mean()),
        "unit": column.unit,
        "lower_is_better": column.lower_is_better,
    }
    if ratings.min() == ratings.max():
        return {"rating": rating, "no_advice": "equal"}, []
    ratings *= -1 if column.lower_is_better else 1
    most = min(len(found), _MOST_HELD_FIXED)
    praise, complaint = (
        np.column_stack([said[kind][rated, :most], said[kind][rated, most:].any(axis=1)])
        for kind in POLARITIES
    )
    tests = []
    for number, effect in enumerate(effects(praise, complaint, ratings)[:most]):
        if effect:
            tests.append({"theme": found[number], "p": effect.pop("p")})
            gain = effect["adjusted"] * float(complaint[:, number].mean())
            found[number] |= {"effect": effect, "gain": gain}
    agrees = agreement(tone[rated], ratings)
    # Where the ratings do not follow the texts as a whole, one theme needs far more evidence.
    level = 0.05 if agrees == "agreeing" else 0.005
    sure = [test["theme"] for test in changes.surviving(tests, level)]
    sure = [theme for theme in sure if theme["effect"]["low"] > 0]
    if agrees == "reversed" or not sure:
        telling = agrees == "reversed" or (agrees == "unrelated" and tests)
        reason = agrees if telling else "too_few"
        return {"rating": rating, "no_advice": reason}, []
    ranked = sorted(sure, key=lambda theme: -theme["gain"])
    return {"rating": rating, "no_advice": None}, [theme["name"] for theme in ranked]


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
