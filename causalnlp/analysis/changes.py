"""Shares with intervals, and changes over time and between groups that are more than chance."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

MOST_GROUPS = 30
_FEWEST_EVENTS = 10
_MOST_PERIODS = 24
_Z = 1.959964

Indicators = dict[str, NDArray[np.bool_]]
"""For `positive` and `negative`, whether each review says that of each theme: (reviews, themes)."""
Change = dict[str, Any]


def share(count: int, total: int) -> dict[str, float]:
    """Return a percentage, with Wilson's 95% interval."""
    middle = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * (count * (total - count) / total + _Z**2 / 4) ** 0.5 / (total + _Z**2)
    return {
        "percent": 100 * count / total,
        "low": 100 * max(middle - half, 0),
        "high": 100 * min(middle + half, 1),
    }


def periods(dates: Sequence[date | None]) -> list[str | None]:
    """Return each date's day, month, quarter or year: the finest of which there are few enough."""
    names: list[Callable[[date], str]] = [
        date.isoformat,
        lambda day: f"{day.year}-{day.month:02}",
        lambda day: f"{day.year} Q{(day.month + 2) // 3}",
        lambda day: str(day.year),
    ]
    distinct = set(filter(None, dates))
    name = next((n for n in names if len(set(map(n, distinct))) <= _MOST_PERIODS), names[-1])
    return [name(day) if day else None for day in dates]


def largest(groups: Sequence[str | None]) -> list[str]:
    """Return the names of the groups that have most reviews."""
    return [name for name, _ in Counter(filter(None, groups)).most_common(MOST_GROUPS)]


def breakdown(
    said: Indicators, keys: Sequence[str | None], names: Sequence[str]
) -> list[list[dict[str, Any]]]:
    """Return for each theme, and each name, how many reviews have that key, praise and complain."""
    column = np.array(keys, object)
    parts = []
    for name in names:
        member = column == name
        parts.append((name, int(member.sum()), {k: v[member].sum(axis=0) for k, v in said.items()}))
    return [
        [
            {"name": name, "reviews": size, **{kind: int(n[theme]) for kind, n in counts.items()}}
            for name, size, counts in parts
        ]
        for theme in range(said["positive"].shape[1])
    ]


def trends(said: Indicators, dates: Sequence[date | None]) -> list[Change]:
    """Test each theme's praise and complaints for a steady rise or fall (Cochran-Armitage)."""
    dated = np.array([day is not None for day in dates])
    time = stats.rankdata([day.toordinal() for day in dates if day])
    if len(set(time)) < 2:
        return []
    time = (time - time.mean()) / time.std()
    late = time > 0
    tests = []
    for kind, indicators in said.items():
        for theme, events in enumerate(indicators[dated].T):
            if _FEWEST_EVENTS <= events.sum() <= len(events) - _FEWEST_EVENTS:
                z = time[events].sum() / (events.std() * len(events) ** 0.5)
                early_and_late = {
                    "from": 100 * events[~late].mean(),
                    "to": 100 * events[late].mean(),
                }
                change = {"theme": theme, "of": kind, "kind": "rising" if z > 0 else "falling"}
                tests.append(change | early_and_late | {"p": 2 * stats.norm.sf(abs(z))})
    return tests


def group_differences(said: Indicators, groups: Sequence[str | None]) -> list[Change]:
    """Test whether a group has more of a theme's praise or complaints than the rest (Fisher)."""
    column = np.array(groups, object)
    known, tests = np.array([group is not None for group in groups]), []
    for name in largest(groups):
        member = column == name
        size, total = int(member.sum()), int(known.sum())
        for kind, indicators in said.items() if size < total else ():
            inside, overall = indicators[member].sum(axis=0), indicators[known].sum(axis=0)
            chances = stats.hypergeom.sf(inside - 1, total, overall, size)
            for theme in np.flatnonzero(overall >= _FEWEST_EVENTS).tolist():
                rest = (overall[theme] - inside[theme]) / (total - size)
                change = {"theme": theme, "of": kind, "kind": "group", "group": name}
                tests.append(
                    change
                    | {"from": 100 * rest, "to": 100 * inside[theme] / size, "p": chances[theme]}
                )
    return tests


def surviving(tests: Sequence[Change], level: float = 0.05) -> list[Change]:
    """Return the tests that Holm's correction keeps, so that any false one has a chance of 5%."""
    kept = []
    for rank, test in enumerate(sorted(tests, key=lambda test: test["p"])):
        if test["p"] > level / (len(tests) - rank):
            break
        kept.append(test | {key: float(test[key]) for key in ("from", "to", "p")})
    return kept
