"""The findings in plain sentences, for the page and the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

_NO_ADVICE = {
    "no_column": "With a column of ratings (--rating), this would also say what to fix first.",
    "unrated": "No review has a rating, so nothing shows what moves it.",
    "equal": "Every rating is {mean:g}, so nothing shows what moves it.",
    "too_few": "The reviews are too few or too alike to tell which theme moves the rating.",
    "unrelated": (
        "The texts do not explain the {unit}: reviews that complain are rated much like those "
        "that praise, so check that each rating belongs to its text."
    ),
    "reversed": (
        "Reviews that complain are rated better than those that praise, so the scale is probably "
        "reversed: name it from worst to best, as in --scale {example}."
    ),
}


def summary(findings: Mapping[str, Any]) -> list[str]:
    """Return three sentences: what is talked about, how people feel, and what to fix first."""
    total, themes = findings["reviews"], [t for t in findings["themes"] if t["reviews"]]
    reviews = f"{total:,} review{'s' if total != 1 else ''}"
    if not themes:
        return [f"No theme was found in {reviews}."]
    talk = f"In {reviews}, customers talk most about {_listed([t['name'] for t in themes[:3]])}."
    praised, blamed = (max(themes, key=lambda t: t[kind]) for kind in ("positive", "negative"))
    praise = (
        f"They praise {_with_share(praised, 'positive')} most"
        if praised["positive"]
        else "They praise no theme"
    )
    blame = (
        f"complain most about {_with_share(blamed, 'negative')}"
        if blamed["negative"]
        else "complain about none"
    )
    return [talk, f"{praise}, and {blame}.", _advice(findings)]


def change_sentence(theme: str, change: Mapping[str, Any]) -> str:
    """Return a change over time, or a difference between groups, as a sentence."""
    subject = (
        f"Praise for {theme} is" if change["of"] == "positive" else f"Complaints about {theme} are"
    )
    now, before = percent(change["to"]), percent(change["from"])
    if change["kind"] == "group":
        figures = f"{now} of its reviews, against {before} of the others"
        return f"{subject} commoner for {change['group']}: {figures}."
    figures = f"{before} of the reviews before {change['since']}, and {now} since"
    return f"{subject} {change['kind']}: {figures}."


def percent(value: float) -> str:
    return f"{value:.1f}%" if 0 < value < 10 else f"{value:.0f}%"


def _advice(findings: Mapping[str, Any]) -> str:
    rating = findings["rating"] or {}
    if reason := findings["no_advice"]:
        example = "1-5" if rating.get("lower_is_better") else "5-1"
        return _NO_ADVICE[reason].format(**rating, example=example)
    first = next(t for t in findings["themes"] if t["name"] == findings["fix_first"][0])
    return (
        f"Fix {first['name']} first: a complaint about it costs about "
        f"{_amount(first['effect']['adjusted'])} {rating['unit']} against praise, and turning all "
        f"those complaints into praise would {'lower' if rating['lower_is_better'] else 'lift'} "
        f"the average rating of {rating['mean']:.2f} by about {first['gain']:.2f}."
    )


def _amount(value: float) -> str:
    return f"{value:.1f}" if value >= 0.1 else f"{value:.2f}"


def _with_share(theme: Mapping[str, Any], kind: str) -> str:
    return f"{theme['name']} ({percent(theme['shares'][kind]['percent'])} of reviews)"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
