"""Grouping the terms that reviews use into themes, and the file in which users edit those."""

import logging
import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from numpy.typing import NDArray

from causalnlp import UserError
from causalnlp.toolkit import is_scalar, noun_key, printable, reading, yaml_text

log = logging.getLogger("causalnlp.reviews")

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
# The terms of a line that you delete count as no theme. A new term joins the theme that it is like.
# Terms under (general) count as verdicts on the whole purchase, and as no theme.
"""
_FOUND_BY_STATEMENT = "# These themes were found in the reviews.\n"
_HEADER_FOR_STATEMENTS = """\
# Each theme, with terms and example sentences that show what it is about. A name alone will do too.
# Edit this file and give it as --themes. Delete a theme to drop it.
# Terms under (general) count as verdicts on the whole purchase, and as no theme.
"""


class GivenThemes(NamedTuple):
    """The themes that a user gives."""

    themes: Themes
    were_found: bool = False
    """Whether they are in a file that `analyse` wrote, which listed every theme."""
    are_narrow: bool = False
    """Whether they were found by grouping statements, which gives many narrow ones."""


def term_form(term: str) -> str:
    """Return a term as it is listed: "The  Portions" is "portions"."""
    return _DETERMINER.sub("", " ".join(term.lower().split()))


def term_key(term: str) -> str:
    """Return what the singular and the plural of a term share. It need not be a word."""
    *rest, noun = term_form(term).casefold().split(" ")
    return " ".join([*rest, noun_key(noun)])


GENERAL_KEYS = frozenset(map(term_key, _GENERAL_TERMS))


def find_themes(terms: Counter[str], embed: Embed) -> Themes:
    """Group terms, given with their counts. A theme is named by its commonest term.

    From the commonest term down, each one that is unlike all themes so far starts a new one. Every
    other term then joins the nearest.
    """
    spellings = _spellings(terms)
    general = [key for key in spellings if key in GENERAL_KEYS]
    keys = [key for key in spellings if key not in GENERAL_KEYS][:_MOST_TERMS]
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


def complete_themes(given: GivenThemes, terms: Counter[str], embed: Embed) -> Themes:
    """Return the user's themes with the terms of these reviews that belong to each."""
    forms = {term_form(name): name for name in given.themes if name != GENERAL}
    forms |= {term_form(term): name for name, own in given.themes.items() for term in own}
    listed = {term_key(form): name for form, name in forms.items()}
    anchors = {term_key(form): form for form in forms if listed[term_key(form)] != GENERAL}
    spellings = _spellings(terms)
    unlisted = [key for key in spellings if key not in listed and key not in GENERAL_KEYS]
    if given.were_found or 2 * len(unlisted) < len(spellings):
        # The list was whole once, so a theme that it lacks was deleted, and must join no other.
        found = (set(map(term_key, own)) for own in find_themes(terms, embed).values())
        wanted = set().union(*(keys for keys in found if not keys.isdisjoint(anchors)))
        unlisted = [key for key in unlisted if key in wanted]
    joined = {}
    for key, leader in _related([*anchors, *unlisted]).items():
        if leader in anchors and key not in anchors:
            joined[key], anchors[key] = listed[leader], spellings[key][0]
    homes = [joined.get(key) or listed[key] for key in anchors]
    others = [key for key in unlisted if key not in joined][:_MOST_TERMS]
    vectors = embed([spellings[key][0] for key in others])
    nearest = _nearest(vectors, embed(list(anchors.values())), _NEAR)
    joined |= {key: homes[n] for key, n in zip(others, nearest, strict=True) if n is not None}
    if joined:
        first = [f"{own[0]} ({joined[key]})" for key, own in spellings.items() if key in joined][:5]
        examples = printable(", ".join(first))
        log.info("unlisted terms that joined a theme: %d, such as %s.", len(joined), examples)
    themes: Themes = {name: [] for name in (*given.themes, GENERAL)}
    for key, own in spellings.items():
        home = listed.get(key) or joined.get(key) or (key in GENERAL_KEYS and GENERAL)
        for form in own if home else ():
            themes[forms.get(form, str(home))].append(form)
    return themes


def read_themes(source: str | Path | Mapping[str, Sequence[str]] | list[str]) -> GivenThemes:
    """Return the themes of a YAML file or a mapping. A plain list gives only their names."""
    text = ""
    content: Any = source
    if isinstance(source, str | Path):
        with reading(path := Path(source).expanduser()):
            text = path.read_text("utf-8-sig")
        content = yaml_text.parse(text, str(path))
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
        themes[str(name)] = list(filter(None, (str(term).strip() for term in terms)))
        for term in themes[str(name)]:
            if (home := homes.setdefault(term_form(term), str(name))) != str(name):
                raise UserError(f"{place}: '{term}' is in both '{home}' and '{name}'.")
    return GivenThemes(themes, _HEADER.splitlines()[0] in text, _FOUND_BY_STATEMENT.strip() in text)


def themes_text(given: GivenThemes) -> str:
    """Return the content of `themes.yaml`, with one line for each theme."""
    header = _FOUND_BY_STATEMENT * given.are_narrow + _HEADER_FOR_STATEMENTS
    return (_HEADER if given.were_found else header) + yaml.safe_dump(
        given.themes, sort_keys=False, allow_unicode=True, default_flow_style=None, width=math.inf
    )


def _spellings(terms: Counter[str]) -> dict[str, list[str]]:
    """Return the lower-cased forms of each key, with the commonest keys and forms first."""
    forms: dict[str, Counter[str]] = {}
    for term, count in sorted(terms.items(), key=lambda item: term_form(item[0])):  # settles ties
        forms.setdefault(term_key(term), Counter())[term_form(term)] += count
    ordered = sorted(forms, key=lambda key: -forms[key].total())
    return {key: [form for form, _ in forms[key].most_common()] for key in ordered}


def _related(keys: Sequence[str]) -> dict[str, str]:
    """Return, for each key that `_RELATED` joins to others, the earliest key of its group."""
    places = {key: number for number, key in reversed(list(enumerate(keys)))}
    leaders: dict[str, str] = {}
    for group in _RELATED:
        present = [key for key in map(term_key, group) if key in places]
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
