"""Filing statements under themes, which are given by names, terms and example sentences."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp_reviews.analysis.quotes import Opinion
from causalnlp_reviews.analysis.reading_statements import Statement, Statements
from causalnlp_reviews.analysis.themes import (
    GENERAL,
    GENERAL_KEYS,
    Embed,
    GivenThemes,
    Themes,
    term_form,
    term_key,
)
from causalnlp_reviews.statements.matching import OVERALL

Filed = dict[str | None, list[tuple[int, Opinion]]]
"""For each theme, `GENERAL` and None, the opinions under it, each with its statement's number."""

# The least cosines. They were chosen on the dev sets of `benchmarks.statements`.
_LIKE_WORDS = 0.32  # of a statement and a theme's name or term
LIKE_NARROW = 0.38  # the same for found themes. Among so many, one would fit by chance
_LIKE_EXAMPLES = 0.6  # of a statement and an example sentence
_LIKE_TERM = 0.5  # of an aspect and a theme's name or term
_BEHIND_THE_BEST = 0.15  # a statement's other themes fit at most this much worse than its best
_BEHIND_NARROW = 0.04  # the same for found themes, so that a broad one does not swallow the others
_ROWS_AT_ONCE = 4096
_SENTENCE = re.compile(r"(\S+\s+){3}\S|.*[.!?。！？]$|[\u3040-\u9fff]{7}")  # noqa: RUF001


def _is_example(entry: str) -> bool:
    """Return whether an entry of a theme's list is a sentence, and not a term."""
    return bool(_SENTENCE.match(entry))


def file_statements(
    statements: Statements, given: GivenThemes, embed: Embed, feelings: Collection[str]
) -> Filed:
    """File each statement under the themes that it is about, and those of the aspects in it.

    One that has no theme is kept, under `GENERAL` or None, if its label is one of `feelings`.
    """
    themes = {name: [name, *own] for name, own in given.themes.items() if name != GENERAL}
    names = list(themes)
    anchors = _Anchors(
        [*themes.values(), [OVERALL]], embed, LIKE_NARROW if given.are_narrow else _LIKE_WORDS
    )
    homes = _homes_of_terms(statements, given, anchors, names, embed)
    filed: Filed = {}
    behind = _BEHIND_NARROW if given.are_narrow else _BEHIND_THE_BEST
    for number, margins in enumerate(anchors.margins(statements.vectors)):
        statement, fits = statements.each[number], margins[:-1]
        least = max(margins.max() - behind, 0)
        own = {names[n]: anchors.like_words + float(fits[n]) for n in np.flatnonzero(fits >= least)}
        found: list[tuple[str | None, Opinion]] = list(_opinions(statement, own, homes, feelings))
        if not found and statement.opinion.label in feelings:
            terms = {homes[aspect.term] for aspect in statement.aspects}
            is_general = margins[-1] >= 0 or GENERAL in terms
            first = next(iter(statement.aspects), statement.opinion)
            found = [(GENERAL if is_general else None, _with_term(statement.opinion, first))]
        for name, opinion in found:
            filed.setdefault(name, []).append((number, opinion))
    return filed


def counted_terms(filed: Filed, themes: Themes) -> Themes:
    """Return the aspects under each theme, with the commonest first."""
    found: Themes = {}
    for name in themes:
        terms = sorted(term_form(o.term) for _, o in filed.get(name, ()) if o.term)
        forms, counts = np.unique(terms, return_counts=True)
        found[name] = forms[np.argsort(-counts, kind="stable")].tolist()
    return found


class _Anchors:
    """The vectors that stand for each theme: one for each entry, and one for each kind's mean."""

    def __init__(self, themes: Sequence[Sequence[str]], embed: Embed, like_words: float) -> None:
        self.like_words = like_words
        entries = list(dict.fromkeys(entry for own in themes for entry in own))
        vector_of = dict(zip(entries, embed(entries), strict=True))
        vectors, least, starts = list[NDArray[Any]](), list[float](), []
        for own in themes:
            starts.append(len(vectors))
            for are_examples, cosine in ((False, like_words), (True, _LIKE_EXAMPLES)):
                if kind := [vector_of[each] for each in own if _is_example(each) == are_examples]:
                    vectors += [*kind, _unit(np.sum(kind, axis=0))]
                    least += [cosine] * (len(kind) + 1)
        self._vectors, self._least, self._starts = np.array(vectors), np.array(least), starts

    def margins(self, vectors: NDArray[Any]) -> Iterator[NDArray[Any]]:
        """Yield for each vector how far its cosine with each theme is above the least needed."""
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            cosines = vectors[start : start + _ROWS_AT_ONCE].astype(np.float32) @ self._vectors.T
            yield from np.maximum.reduceat(cosines - self._least, self._starts, axis=1)


def _unit(vector: NDArray[Any]) -> NDArray[Any]:
    """Return a vector scaled to length 1."""
    return vector / max(float(np.linalg.norm(vector)), 1e-12)


def _homes_of_terms(
    statements: Statements, given: GivenThemes, anchors: _Anchors, names: list[str], embed: Embed
) -> dict[str | None, str | None]:
    """Return each aspect's theme: the one that lists it, or else one that it is much like."""
    by_form = {term_form(name): name for name in names}
    by_form |= {term_form(term): name for name, own in given.themes.items() for term in own}
    by_key = dict.fromkeys(GENERAL_KEYS, GENERAL) | {term_key(f): n for f, n in by_form.items()}
    forms = {a.term: term_form(a.term) for each in statements.each for a in each.aspects if a.term}
    homes = {form: by_form.get(form) or by_key.get(term_key(form)) for form in forms.values()}
    unlisted = sorted(form for form, home in homes.items() if home is None)
    if unlisted and not given.were_found:  # such a list was whole, so what it lacks was deleted
        for form, margins in zip(unlisted, anchors.margins(embed(unlisted)), strict=True):
            if margins.max() >= _LIKE_TERM - anchors.like_words:
                homes[form] = [*names, None][margins.argmax()]
    return {term: homes[form] for term, form in forms.items()}


def _opinions(
    statement: Statement,
    fits: Mapping[str, float],
    homes: Mapping[str | None, str | None],
    feelings: Collection[str],
) -> Iterator[tuple[str, Opinion]]:
    """Yield a statement's opinion on each of its themes, or two if its aspects there disagree."""
    by_theme: dict[str, list[Opinion]] = {name: [] for name in fits}
    for aspect in statement.aspects:
        if (home := homes[aspect.term]) and home != GENERAL:
            by_theme.setdefault(home, []).append(aspect)
    free = [aspect for aspect in statement.aspects if homes[aspect.term] is None]
    for name, aspects in by_theme.items():
        opinions = list({a.label: a for a in aspects[::-1] if a.label in feelings}.values())[::-1]
        if not opinions and name in fits:
            opinions = [_with_term(statement.opinion, next(iter(aspects or free), None))]
        for opinion in opinions or aspects[:1]:
            yield name, opinion._replace(fit=fits.get(name, _LIKE_WORDS))


def _with_term(opinion: Opinion, aspect: Opinion | None) -> Opinion:
    if aspect is None:
        return opinion
    return opinion._replace(term=aspect.term, start=aspect.start, end=aspect.end)
