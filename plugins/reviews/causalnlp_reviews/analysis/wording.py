"""The findings in plain sentences, for the page and the terminal."""

from collections.abc import Mapping, Sequence
from datetime import date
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
_WAYS = {"worse": "rising", "better": "falling"}
_MOST_NAMED = 3  # groups or themes in one sentence


def summary(findings: Mapping[str, Any]) -> list[str]:
    """Return three sentences: what is talked about, how people feel, and what to fix first."""
    total, themes = findings["reviews"], [t for t in findings["themes"] if t["reviews"]]
    reviews = counted(total, "review")
    if not themes:
        return [f"No theme was found in {reviews}."]
    talk = f"In {reviews}, customers talk most about {listed([t['name'] for t in themes[:3]])}."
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
    figures = f"{before} of the reviews before {day(change['since'])}, and {now} since"
    return f"{subject} {change['kind']}: {figures}."


def direction_sentence(theme: Mapping[str, Any]) -> str:
    """Say whether complaints about a theme are getting worse, and in which groups."""
    if not (direction := theme["direction"]):
        return ""
    before, now = percent(direction["from"]), percent(direction["to"])
    figures = f"{before} of the reviews before {day(direction['since'])}, and {now} since"
    if direction["verdict"] == "chance":
        ending = "" if before == now else ", which could be chance"
        said = [f"No clear change overall: {figures}{ending}."]
    else:
        said = [f"Complaints about {theme['name']} are {_WAYS[direction['verdict']]}: {figures}."]
    for verdict, way in _WAYS.items():
        if groups := [
            f"{each['group']} ({percent(each['from'])} to {percent(each['to'])})"
            for each in direction["where"]
            if each["verdict"] == verdict
        ]:
            more = [f"{len(groups) - _MOST_NAMED} more"] if len(groups) > _MOST_NAMED else []
            said.append(f"Complaints are clearly {way} for {listed(groups[:_MOST_NAMED] + more)}.")
    return " ".join(said)


def explained_sentence(findings: Mapping[str, Any]) -> str:
    """Say how many of the unhappy reviews have a complaint under the themes that are shown."""
    if not (explained := findings["explained"]):
        return ""
    rating, limit = findings["rating"], explained["limit"]
    unhappy = f"reviews rated {limit:g} or {'more' if rating['lower_is_better'] else 'less'}"
    if (rating["unit"], limit) == ("stars", 2):
        unhappy = "one- and two-star reviews"
    return (
        f"{percent(explained['percent'])} of the {explained['reviews']:,} {unhappy} have a "
        "complaint under these themes."
    )


def rating_change_sentence(findings: Mapping[str, Any], change: Mapping[str, Any]) -> str:
    """Say how the rating differs between two periods or groups, and which themes explain that."""
    first, second, difference = change["from"], change["to"], change["difference"]
    if change["kind"] == "period":
        means = f"{first['mean']:.2f} before {day(change['since'])}, and {second['mean']:.2f} since"
        said = f"The average rating was {means}."
    else:
        means = f"{second['mean']:.2f} for {second['name']}, and {first['mean']:.2f}"
        said = f"The average rating is {means} for {first['name']}."
    clear = [part for part in change["parts"] if part["clear"]][:_MOST_NAMED]
    parts = listed([f"{part['theme']} ({signed(part['estimate'])})" for part in clear])
    gap = f"difference of {signed(difference['estimate'])} {findings['rating']['unit']}"
    if difference["low"] <= 0 <= difference["high"]:
        within = f" Within it, there is a clear part for {parts}." if clear else ""
        return f"{said} The {gap} could be chance.{within}"
    if not clear:
        return f"{said} No single theme clearly accounts for the {gap}."
    return f"{said} In that {gap}, there is a clear part for {parts}."


def check_sentence(findings: Mapping[str, Any]) -> str:
    """Say whether anyone has checked the model's reading, and how good it was."""
    if not (check := findings["check"]):
        return (
            "The counts are a model's, and nobody has checked them. The ranges allow for chance, "
            "but not for the model's mistakes."
        )
    said = f"The figures are corrected by {counted(check['reviews'], 'checked review')}."
    recall, precision = check["negative"]["recall"], check["negative"]["precision"]
    if not (recall and precision):
        return said
    return (
        f"{said} In those, the model found {percent(recall['percent'])} of the complaints, and "
        f"{percent(precision['percent'])} of the complaints that it reported were right."
    )


def percent(value: float) -> str:
    return f"{value:.1f}%" if 0 < value < 10 else f"{value:.0f}%"


def signed(value: float) -> str:
    """Return a difference of ratings with its sign, unless it rounds to zero."""
    return f"{value:+.2f}" if round(value, 2) else "0.00"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' if count != 1 else ''}"


def day(iso: str) -> str:
    """Return a date such as 2025-07-01 as 1 July 2025."""
    parsed = date.fromisoformat(iso)
    return f"{parsed.day} {parsed:%B %Y}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _advice(findings: Mapping[str, Any]) -> str:
    rating = findings["rating"] or {}
    if reason := findings["no_advice"]:
        example = "1-5" if rating.get("lower_is_better") else "5-1"
        return _NO_ADVICE[reason].format(**rating, example=example)
    first = next(t for t in findings["themes"] if t["name"] == findings["fix_first"][0])
    against = " against praise" if first["cost"]["against"] == "praise" else ""
    return (
        f"Fix {first['name']} first: a complaint about it costs about "
        f"{_amount(first['cost']['adjusted'])} {rating['unit']}{against}, and without those "
        f"complaints the average rating of {rating['mean']:.2f} would be about "
        f"{first['loss']:.2f} {'lower' if rating['lower_is_better'] else 'higher'}."
    )


def _amount(value: float) -> str:
    return f"{value:.1f}" if value >= 0.1 else f"{value:.2f}"


def _with_share(theme: Mapping[str, Any], kind: str) -> str:
    return f"{theme['name']} ({percent(theme['shares'][kind]['percent'])} of reviews)"
