"""Changes over time and between groups that are more than chance."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

POLARITIES = ("positive", "negative")
MOST_GROUPS = 30
_LEVEL = 0.05
_FEWEST_EVENTS = 10
_MOST_PERIODS = 24

Indicators = dict[str, NDArray[np.bool_]]
"""For `positive` and `negative`, whether each review says that of each theme: (reviews, themes)."""
Change = dict[str, Any]


def periods(dates: Sequence[date | None]) -> list[str | None]:
    """Return each date's day, month, quarter or year: the finest of which there are few enough."""
    names: list[Callable[[date], str]] = [
        date.isoformat,
        lambda day: f"{day.year}-{day.month:02}",
        lambda day: f"{day.year} Q{(day.month + 2) // 3}",
        lambda day: str(day.year),
    ]
    distinct = set(filter(None, dates))
    if all(day.day == 1 for day in distinct):  # the column names months
        del names[0]
    name = next((n for n in names if len(set(map(n, distinct))) <= _MOST_PERIODS), names[-1])
    return [name(day) if day else None for day in dates]


def largest(groups: Sequence[str | None]) -> list[str]:
    """Return the names of the groups that have most reviews."""
    counts = Counter(sorted(filter(None, groups)))  # sorted, to settle ties by name
    return [name for name, _ in counts.most_common(MOST_GROUPS)]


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


def middle(dates: Sequence[date | None]) -> date | None:
    """Return the date that halves the reviews best, or None if they are all of one day."""
    days = sorted(filter(None, dates))
    cuts = sorted(set(days))[1:]
    return min(cuts, key=lambda day: abs(2 * bisect_left(days, day) - len(days)), default=None)


def trends(said: Indicators, dates: Sequence[date | None], since: date | None) -> list[Change]:
    """Test whether a theme's praise or complaints differ between reviews before a date and since.

    Fisher's test is exact however uneven the parts are, as when most were imported on one day.
    """
    if since is None:
        return []
    tests = []
    for test in _compare(said, *_late_and_dated(dates, since), two_sided=True):
        kind = "rising" if test["to"] > test["from"] else "falling"
        tests.append(test | {"kind": kind, "since": since.isoformat()})
    return tests


def trends_in_groups(
    complaints: NDArray[np.bool_],
    themes: Sequence[int],
    dates: Sequence[date | None],
    since: date | None,
    groups: Sequence[str | None],
) -> list[Change]:
    """Test the complaints about some themes for a trend within each of the largest groups."""
    column, days, tests = np.array(groups, object), np.array(dates, object), []
    names = largest(groups)
    for name in names if since and len(names) > 1 else ():
        member = column == name
        for test in trends({"negative": complaints[member][:, themes]}, list(days[member]), since):
            tests.append(test | {"theme": themes[test["theme"]], "group": name})
    return tests


def directions(
    said: Indicators, dates: Sequence[date | None], since: date | None
) -> list[Change | None]:
    """Return each theme's share of complaints before a date and since, as yet without a verdict."""
    complaints = said["negative"]
    if since is None:
        return [None] * complaints.shape[1]
    late, dated = _late_and_dated(dates, since)
    shares = (100 * complaints[part].mean(axis=0) for part in (dated & ~late, late))
    return [
        {"verdict": "chance", "since": since.isoformat(), "from": a, "to": b, "where": []}
        for a, b in zip(*(each.tolist() for each in shares), strict=True)
    ]


def group_differences(said: Indicators, groups: Sequence[str | None]) -> list[Change]:
    """Test whether a group has more of a theme's praise or complaints than the rest (Fisher)."""
    column = np.array(groups, object)
    known = np.array([group is not None for group in groups])
    return [
        test | {"kind": "group", "group": name}
        for name in largest(groups)
        for test in _compare(said, column == name, known, two_sided=False)
    ]


def surviving(tests: Sequence[Change], level: float = _LEVEL) -> list[Change]:
    """Return the tests that Holm's correction keeps: any false one has the chance `level`."""
    kept = []
    for rank, test in enumerate(sorted(tests, key=lambda test: test["p"])):
        if test["p"] > level / (len(tests) - rank):
            break
        kept.append(test)
    return kept


def beyond_chance(tests: Sequence[Change], shown: Sequence[int]) -> list[Change]:
    """Return the changes to report, with a chance of 5% that any is false.

    Half of that level is kept for the trends in the complaints about the `shown` themes, so that
    the many tests of groups and of praise do not hide a theme that is getting worse.
    """
    main: list[Change] = []
    others: list[Change] = []
    for test in tests:
        is_main = test["of"] == "negative" and "group" not in test and test["theme"] in shown
        (main if is_main else others).append(test)
    level = _LEVEL / 2 if main and others else _LEVEL
    return surviving(main, level) + surviving(others, level)


def _late_and_dated(
    dates: Sequence[date | None], since: date
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    dated = np.array([day is not None for day in dates])
    return np.array([day is not None and day >= since for day in dates]), dated


def _compare(
    said: Indicators, member: NDArray[np.bool_], known: NDArray[np.bool_], *, two_sided: bool
) -> list[Change]:
    """Compare some reviews with the other known ones, by Fisher's exact test for each theme."""
    size, total, tests = int(member.sum()), int(known.sum()), []
    for kind, indicators in said.items() if 0 < size < total else ():
        inside, overall = indicators[member].sum(axis=0), indicators[known].sum(axis=0)
        chances = stats.hypergeom.sf(inside - 1, total, overall, size)
        if two_sided:
            chances = 2 * np.minimum(chances, stats.hypergeom.cdf(inside, total, overall, size))
        for theme in np.flatnonzero(overall >= _FEWEST_EVENTS).tolist():
            rest = (overall[theme] - inside[theme]) / (total - size)
            shares = {"from": float(100 * rest), "to": float(100 * inside[theme] / size)}
            tests.append({"theme": theme, "of": kind, **shares, "p": min(float(chances[theme]), 1)})
    return tests
