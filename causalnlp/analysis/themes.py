"""Grouping the terms that reviews use into themes, and the file in which users edit those."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from numpy.typing import NDArray

from causalnlp.data.values import is_scalar
from causalnlp.errors import UserError, reading
from causalnlp.recipes import yaml_text

Themes = dict[str, list[str]]
"""Each theme's terms, by its name."""
Embed = Callable[[Sequence[str]], NDArray[Any]]
"""From terms to their vectors, of length 1."""

GENERAL = "(general)"
"""Holds the terms that stand for the purchase as a whole, and so make no theme."""
_GENERAL_TERMS = (
    "product",
    "item",
    "thing",
    "stuff",
    "purchase",
    "experience",
    "dining experience",
    "overall",
    "it",
    "they",
    "them",
    "this",
    "these",
    "one",
    "everything",
    "amazon",
    "order",
    "time",
)
# Embeddings go by topic, and put "waiter" nearer to "restaurant" than to "staff". So these English
# terms are joined beforehand. Lists that share a term join only where the reviews use that term.
_RELATED = (
    ("service", "staff", "waiter", "waitress", "waitstaff", "employee", "hostess", "bartender"),
    ("waiter", "waitress", "server"),
    ("food", "meal", "dish", "cuisine", "dinner", "lunch", "entree"),
    ("place", "restaurant", "dining"),
    ("atmosphere", "ambiance", "ambience", "decor", "vibe"),
    ("noise", "noise level"),
    ("price", "cost", "value", "pricing", "deal"),
    ("shipping", "delivery", "shipped", "delivered", "arrived"),
    ("packaging", "package", "packaged"),
    ("taste", "flavor", "flavour", "tasting"),
    ("smell", "scent", "aroma", "odor"),
)
_ALIKE = 0.66  # the cosine from which a term joins a theme that was found
_NEAR = 0.55  # the same for a theme that the user gave, which has no rivals to take the term
_MOST_THEMES = 300
_MOST_TERMS = 20_000  # rarer ones than these join no theme
_DETERMINER = re.compile(r"^(the|an?|this|these|that|my|our|their|its) (?=\w)")
_HEADER = """\
# Each theme, with the terms that count as it. Edit this file and give it as --themes.
# A term that is not listed joins the theme of the nearest listed one, if that is near enough.
# Terms under (general) count as no theme.
"""


def term_key(term: str) -> str:
    """Return what forms of one term share, such as "The Portions" and "portion"."""
    words = _DETERMINER.sub("", " ".join(term.casefold().split()))
    words = re.sub(r"(?<=\w[^aeiou])ies$|(?<=\w[^aeiou])ie$", "y", words)
    return re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|(?<=\w\w[^sui])s$", "", words)


def find_themes(terms: Counter[str], embed: Embed) -> Themes:
    """Group terms, given with their counts. A theme is named by its commonest term.

    From the commonest term down, each one that is unlike all themes so far starts a new one. Every
    other term then joins the nearest.
    """
    spellings = _spellings(terms)
    general = [key for key in spellings if key in _GENERAL_TERMS]
    keys = [key for key in spellings if key not in _GENERAL_TERMS][:_MOST_TERMS]
    vectors = embed([spellings[key][0] for key in keys])
    leaders = _related(keys)
    anchors = [number for number, key in enumerate(keys) if key in leaders]
    for number, key in enumerate(keys):
        if len(anchors) >= _MOST_THEMES:
            break
        if key not in leaders and (vectors[anchors] @ vectors[number]).max(initial=0) < _ALIKE:
            anchors.append(number)
            leaders[key] = key
    members: dict[str, list[str]] = {}
    for key, nearest in zip(keys, _nearest(vectors, vectors[anchors], _ALIKE), strict=True):
        if key in leaders or nearest is not None:
            leader = leaders.get(key) or leaders[keys[anchors[nearest or 0]]]
            members.setdefault(leader, []).extend(spellings[key])
    themes = {own[0]: own for own in members.values()}
    return themes | {GENERAL: [term for key in general for term in spellings[key]]}


def complete_themes(given: Themes, terms: Counter[str], embed: Embed) -> Themes:
    """Return the user's themes with the terms of these reviews that belong to each."""
    listed = {term_key(name): name for name in given if name != GENERAL}
    listed |= {term_key(term): name for name, own in given.items() for term in own}
    spellings = _spellings(terms)
    anchors = [key for key, name in listed.items() if name != GENERAL]
    for key, leader in _related([*anchors, *spellings]).items():
        if leader in listed:
            listed.setdefault(key, listed[leader])
    anchors = [key for key, name in listed.items() if name != GENERAL]
    others = [key for key in spellings if key not in listed and key not in _GENERAL_TERMS]
    others = others[:_MOST_TERMS]
    vectors = embed([spellings[key][0] for key in others])
    for key, nearest in zip(others, _nearest(vectors, embed(anchors), _NEAR), strict=True):
        if nearest is not None:
            listed[key] = listed[anchors[nearest]]
    themes: Themes = {name: [] for name in (*given, GENERAL)}
    for key, own in spellings.items():
        if key in listed or key in _GENERAL_TERMS:
            themes[listed.get(key, GENERAL)] += own
    return themes


def read_themes(source: str | Path | Mapping[str, Sequence[str]]) -> Themes:
    """Return the themes of a YAML file or a mapping. A plain list gives only their names."""
    content: Any = source
    if isinstance(source, str | Path):
        with reading(path := Path(source).expanduser()):
            content = yaml_text.parse(path.read_text("utf-8-sig"), str(path))
    place = source if isinstance(source, str | Path) else "themes"
    if isinstance(content, list) and all(isinstance(name, str) for name in content):
        content = {name: [] for name in content}
    if not isinstance(content, Mapping) or not set(content) - {GENERAL}:
        raise UserError(f"{place}: give each theme with its terms, as in 'food: [meal, dish]'.")
    themes: Themes = {}
    homes: dict[str, str] = {}
    for name, terms in content.items():
        terms = terms.split(",") if isinstance(terms, str) else terms or []
        if not isinstance(terms, Sequence) or not all(map(is_scalar, terms)):
            raise UserError(f"{place}: the theme '{name}' must have a list of terms.")
        themes[str(name)] = [text for term in terms if (text := str(term).strip())]
        for term in themes[str(name)]:
            if (home := homes.setdefault(term_key(term), str(name))) != str(name):
                raise UserError(f"{place}: '{term}' is in both '{home}' and '{name}'.")
    return themes


def themes_text(themes: Themes) -> str:
    """Return the content of `themes.yaml`."""
    return _HEADER + yaml.safe_dump(
        themes, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
    )


def _spellings(terms: Counter[str]) -> dict[str, list[str]]:
    """Return the lower-cased forms of each key, with the commonest keys and forms first."""
    forms: dict[str, Counter[str]] = {}
    for term, count in terms.items():
        form = _DETERMINER.sub("", " ".join(term.lower().split()))
        forms.setdefault(term_key(term), Counter())[form] += count
    ordered = sorted(forms, key=lambda key: -forms[key].total())
    return {key: [form for form, _ in forms[key].most_common()] for key in ordered}


def _related(keys: Sequence[str]) -> dict[str, str]:
    """Return, for each key that `_RELATED` joins to others, the earliest key of its group."""
    places = {key: number for number, key in reversed(list(enumerate(keys)))}
    leaders: dict[str, str] = {}
    for group in _RELATED:
        present = [key for key in group if key in places]
        joined = {leaders.get(key, key) for key in present}
        for key in [*present, *(key for key, leader in leaders.items() if leader in joined)]:
            leaders[key] = min(joined, key=places.__getitem__)
    return leaders


def _nearest(vectors: NDArray[Any], anchors: NDArray[Any], least: float) -> list[int | None]:
    """Return the position of each vector's nearest anchor, or None if its cosine is too low."""
    if not len(anchors):
        return [None] * len(vectors)
    nearest: list[int | None] = []
    for start in range(0, len(vectors), 1024):
        cosines = vectors[start : start + 1024] @ anchors.T
        nearest += [int(row.argmax()) if row.max() >= least else None for row in cosines]
    return nearest
