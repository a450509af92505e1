"""From each review's opinions to the figures of `findings.json`."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp_reviews.analysis import advice, changes
from causalnlp_reviews.analysis.check_sheet import Checked
from causalnlp_reviews.analysis.checking import Sample
from causalnlp_reviews.analysis.confounders import Design
from causalnlp_reviews.analysis.evidence import Evidence
from causalnlp_reviews.analysis.grouping import count_issues
from causalnlp_reviews.analysis.quotes import typical
from causalnlp_reviews.analysis.rating_changes import explain_difference, mean_ratings
from causalnlp_reviews.analysis.themes import GENERAL, Themes
from causalnlp_reviews.analysis.tone import check_zeros, tones

FORMAT_VERSION = 1
_DOZEN, _ALL_SHOWN = 12, 15  # up to the second, no theme is left out
_MOST_MENTIONED = 3  # the summary names them, so they are shown

Theme = dict[str, Any]


def summarise(
    evidence: Evidence, terms: Themes, design: Design, checked: Checked | None = None
) -> dict[str, Any]:
    """Return all figures. `terms` has every theme, with the terms that were counted under it."""
    reviews, opinions, polarities = evidence.reviews, evidence.opinions, evidence.polarities
    counts = {n: len({o.review for o in opinions.get(n, ())}) for n in terms if n != GENERAL}
    names = sorted(counts, key=lambda name: (-counts[name], name))
    sample = Sample.of(_indicators(evidence, [*names, None]), names, checked)
    themes = [_theme(n, name, terms[name], sample, evidence) for n, name in enumerate(names)]
    tone = tones(chain.from_iterable(opinions.values()), polarities, len(reviews.texts))
    check_zeros(reviews, tone)
    ratings = np.array(reviews.ratings or [None] * len(tone), float)
    of_ratings, top = _of_ratings(themes, sample, evidence, design, ratings, tone)
    periods = changes.periods(reviews.dates or [])
    keys = {
        "trend": (periods, sorted(set(filter(None, periods)))),
        "by": (reviews.groups or [], changes.largest(reviews.groups or [])),
    }
    said = {kind: sample.read[kind][:, :-1] for kind in changes.POLARITIES}
    for key, own in keys.items():
        for theme, parts in zip(themes, changes.breakdown(said, *own), strict=True):
            theme[key] = parts
    _add_changes(themes, top, said, evidence, design)
    check = checked and {"reviews": len(checked.reviews), **sample.accuracy(sample.themes)}
    general = _indicators(evidence, [GENERAL])
    return {
        "format_version": FORMAT_VERSION,
        "reviews": len(reviews.texts),
        "repeats": reviews.repeats,
        "text_column": reviews.text_column,
        **of_ratings,
        "top_themes": [names[number] for number in top],
        "themes": themes,
        "requests": _requests(themes, evidence),
        "general": {kind: int(general[kind].sum()) for kind in changes.POLARITIES},
        "timeline": mean_ratings(ratings, *keys["trend"]),
        "groups": mean_ratings(ratings, *keys["by"]),
        "check": check,
    }


def _indicators(evidence: Evidence, names: Sequence[str | None]) -> changes.Indicators:
    """Return whether each review mentions each theme, praises it and complains about it."""
    shape, tables = (len(evidence.reviews.texts), len(names)), {}
    for kind, label in {"reviews": None, **evidence.polarities}.items():
        tables[kind] = table = np.zeros(shape, bool)
        for number, name in enumerate(names):
            own = evidence.opinions.get(name, ())
            table[[o.review for o in own if label in (None, o.label)], number] = True
    return tables


def _theme(number: int, name: str, terms: list[str], sample: Sample, evidence: Evidence) -> Theme:
    own, reviews = evidence.opinions.get(name, ()), evidence.reviews
    quoted = own if evidence.with_texts else ()
    return {
        "name": name,
        "terms": terms,
        **{kind: int(table[:, number].sum()) for kind, table in sample.read.items()},
        "shares": {kind: sample.share(kind, [number]) for kind in sample.read},
        "quotes": {
            kind: typical((o for o in quoted if o.label == label), reviews.texts, reviews.rows)
            for kind, label in evidence.polarities.items()
        },
        "issues": count_issues(own),
        "check": sample.accuracy([number]) if number in sample.themes else None,
        **dict.fromkeys(("effect", "gain", "cost", "loss", "direction")),
    }


def _of_ratings(
    themes: Sequence[Theme],
    sample: Sample,
    evidence: Evidence,
    design: Design,
    ratings: NDArray[Any],
    tone: NDArray[Any],
) -> tuple[dict[str, Any], list[int]]:
    """Return the figures that need ratings, and the numbers of the themes to show."""
    column, known = evidence.reviews.rating_column, ratings[~np.isnan(ratings)]
    found: dict[str, Any] = {"rating": None, "fix_first": [], "held_fixed": []}
    found |= {"explained": None, "rating_changes": []}
    if not (column and len(known)):
        return found | {"no_advice": "unrated" if column else "no_column"}, _top(themes, [])
    found["rating"] = {
        "reviews": len(known),
        "mean": float(known.mean()),
        "unit": column.unit,
        "lower_is_better": column.lower_is_better,
    }
    if known.min() == known.max():
        top = _top(themes, [])
        found["explained"] = advice.explained(sample, top, ratings, column)
        return found | {"no_advice": "equal"}, top
    fits, sign = advice.fit_ratings(sample, ratings, design.held), 1 - 2 * column.lower_is_better
    costly, reason = advice.add_costs(themes, sample, fits, ratings, tone, sign)
    # A check may change the order, but the themes that are shown stay those that were checked.
    top = _top(themes, costly)
    advised = sorted((n for n in costly if themes[n]["loss"] > 0), key=lambda n: -themes[n]["loss"])
    top = [n for n in advised if n in top] + [n for n in top if n not in advised]
    fitted = range(min(len(themes), advice.MOST_FITTED) + 1)
    with_parts = {themes[n]["name"]: n for n in top if n in fitted[:-1]}
    differences = (
        explain_difference(sides, design, fits, ratings, with_parts, fitted)
        for sides in design.sides
    )
    return found | {
        "fix_first": [themes[number]["name"] for number in advised],
        "no_advice": None if advised else reason or "too_few",
        "held_fixed": design.columns,
        "explained": advice.explained(sample, top, ratings, column),
        "rating_changes": list(filter(None, differences)),
    }, top


def _top(themes: Sequence[Theme], costly: Sequence[int]) -> list[int]:
    """Return about a dozen themes: the costly ones, and then those with most complaints."""
    mentioned = [number for number, theme in enumerate(themes) if theme["reviews"]]
    by_complaints = sorted(mentioned, key=lambda number: -themes[number]["negative"])
    order = list(dict.fromkeys([*costly, *by_complaints]))
    if len(order) <= _ALL_SHOWN:
        return order
    shown = list(dict.fromkeys([*mentioned[:_MOST_MENTIONED], *order]))[:_DOZEN]
    return [number for number in order if number in shown]


def _requests(themes: Sequence[Theme], evidence: Evidence) -> dict[str, Any]:
    asking = {o.review for own in evidence.opinions.values() for o in own if o.request}
    issues = [
        {"name": issue["name"], "theme": theme["name"], "reviews": issue["reviews"]}
        for theme in themes
        for issue in theme["issues"]
        if issue["request"]
    ]
    once: dict[str, dict[str, Any]] = {}  # a request about two themes is an issue of both
    for issue in sorted(issues, key=lambda issue: -issue["reviews"]):
        once.setdefault(issue["name"], issue)
    return {"reviews": len(asking), "issues": list(once.values())}


def _add_changes(
    themes: Sequence[Theme],
    top: Sequence[int],
    said: changes.Indicators,
    evidence: Evidence,
    design: Design,
) -> None:
    """Add each theme's `changes` that are not chance, and the `direction` of its complaints."""
    dates, groups = evidence.reviews.dates or [], evidence.reviews.groups or []
    tests, by_group = changes.trends(said, dates, design.since), []
    if groups:
        tests += changes.group_differences(said, groups)
        by_group = changes.trends_in_groups(said["negative"], top, dates, design.since, groups)
    for theme, direction in zip(themes, changes.directions(said, dates, design.since), strict=True):
        theme |= {"changes": [], "direction": direction}
    for change in changes.beyond_chance(tests + by_group, top):
        theme = themes[change.pop("theme")]
        verdict = "worse" if change["to"] > change["from"] else "better"
        if change["kind"] == "group":
            if not _repeats_group(theme["name"], change["group"], evidence):
                theme["changes"].append(change)
        elif "group" in change:
            where = {key: change[key] for key in ("group", "from", "to")}
            theme["direction"]["where"].append(where | {"verdict": verdict})
        else:
            theme["changes"].append(change)
            if change["of"] == "negative":
                theme["direction"]["verdict"] = verdict


def _repeats_group(theme: str, group: str, evidence: Evidence) -> bool:
    """Return whether a theme is only the group's name, as "firestick" is for "Fire TV Stick".

    A theme that is a set of terms also is, if most of what the group says of it uses such a term.
    """
    words = re.findall(r"[^\W_]+", group.casefold())
    name = re.compile("".join(f"(?:{word.removesuffix('s') or word}(?:e?s)?)?" for word in words))

    def is_name(term: str | None) -> bool:
        letters = "".join(filter(str.isalnum, (term or "").casefold()))
        return bool(letters and name.fullmatch(letters))

    groups = evidence.reviews.groups or []
    own = [o for o in evidence.opinions.get(theme, ()) if groups[o.review] == group]
    return is_name(theme) or 2 * sum(not o.statement and is_name(o.term) for o in own) > len(own)
