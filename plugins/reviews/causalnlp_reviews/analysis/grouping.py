"""Finding themes, and each theme's issues, by grouping statements.

Only the first few thousand statements are grouped, so the work is bounded. The reviews come in an
order that depends on their texts alone, which makes those a fair sample, and always the same.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy
from scipy.sparse import csr_array, issparse
from scipy.spatial.distance import squareform

from causalnlp_reviews.analysis.filing import LIKE_NARROW, Filed
from causalnlp_reviews.analysis.quotes import Opinion
from causalnlp_reviews.analysis.reading_statements import Statements
from causalnlp_reviews.analysis.theme_names import (
    GENERAL_NAMES,
    own_names,
    product_names,
    usual_names,
)
from causalnlp_reviews.analysis.themes import GENERAL, Embed, Themes, term_key
from causalnlp_reviews.statements.matching import OVERALL

_SAMPLE = 3000  # statements of each feeling, and of each theme
_MOST_THEMES, _MOST_ISSUES, _MOST_TERMS, _MOST_PRODUCTS = 15, 8, 8, 30
_LEAST_GAIN = 0.00025  # of a theme: how much it raises the mean cosine with the nearest name
_CLEAR = 0.48  # the cosine from which a name gains. A vague one is a little like everything
_FEWEST = 8  # statements that fit a name. A small file needs fewer
_SAME_THEME = 0.72  # the cosine of two names from which they are one theme's
_SAME_ENDING = 0.1  # added to that cosine, if one name ends in the other
_SAME_STATEMENTS = 0.55  # likewise, the Dice overlap of the statements that fit them
_UNUSUAL = 0.03  # taken from the cosines of a name, unless it is a usual one and the reviews use it
_MAIN_PRODUCT = 0.03  # the share of the reviews that name a product, from which it has twins
_SAME_ISSUE = 0.16  # the least mean likeness between two groups of complaints that are joined
_NAME_LENGTH = 60  # characters. A longer statement names an issue only if none is as short


def group_into_themes(statements: Statements, embed: Embed, feelings: Sequence[str]) -> Themes:
    """Return the themes of the statements that have a feeling, as a user could have given them.

    Statements are grouped around names, and each belongs to the nearest. The next name is always
    the one that brings them nearest, until none does so enough. Names that are much like a theme's
    become its terms, and those that are much like the product's make no theme.
    """
    sample: list[int] = []
    for label in feelings:
        sample += [n for n, each in enumerate(statements.each) if each.opinion.label == label][
            :_SAMPLE
        ]
    if not sample:
        return {GENERAL: []}
    said = [statements.each[n] for n in sample]
    own = own_names(said)
    products = product_names(list(own), said)
    used = set(map(term_key, own))
    names = [*own, *(name for name in GENERAL_NAMES if term_key(name) not in used)]
    vectors, of_names = statements.vectors[sample].astype(np.float32), embed(names)
    is_usual = np.array([name in own and name in usual_names() for name in names])
    cosines = vectors @ of_names.T - _UNUSUAL * ~is_usual
    twins = _twins(names, fits := cosines >= LIKE_NARROW, of_names @ of_names.T)
    reviews = len({each.opinion.review for each in said})
    main = [names.index(name) for name in products if own[name] >= _MAIN_PRODUCT * reviews]
    free = np.isin(names, GENERAL_NAMES) | ~(np.isin(names, products) | twins[main].any(axis=0))
    free &= fits.sum(axis=0) >= min(_FEWEST, 1 + len(said) // 50)
    nearest = (vectors @ embed([OVERALL])[0]).clip(min=_CLEAR)  # a verdict needs no theme
    # Complaints are rarer than praise, and are what findings are read for.
    _, kinds, counts = np.unique(
        [each.opinion.label for each in said], return_inverse=True, return_counts=True
    )
    weights = 1 / (2 * counts[kinds])
    themes: Themes = {}
    while len(themes) < _MOST_THEMES:
        gains = weights @ (cosines - nearest[:, None]).clip(min=0) * free
        if gains.max() < _LEAST_GAIN:
            break
        members = np.flatnonzero(twins[best := gains.argmax()] & free)
        chosen = [best, *[n for n in members if n != best and n < len(own)][:_MOST_TERMS]]
        commonest = min(chosen)  # the names are in order of their use
        is_rarer = best < len(own) and 2 * own[names[best]] < own[names[commonest]]
        name = commonest if is_rarer else best
        themes[names[name]] = [names[n] for n in chosen if n != name]
        nearest = np.maximum(nearest, cosines[:, chosen].max(axis=1))
        free[members] = False
    return themes | {GENERAL: products[:_MOST_PRODUCTS]}


def _twins(
    names: Sequence[str], fits: NDArray[np.bool_], likeness: NDArray[Any]
) -> NDArray[np.bool_]:
    """Return which names are one theme's: they are much alike, or fit the same statements.

    So are a word and a phrase that ends in it, if they are fairly alike: "service" and "customer
    service", but not "quality" and "sound quality".
    `fits` is (statements, names), and `likeness` and the result are (names, names).
    """
    shared = fits.T.astype(np.float32) @ fits
    sizes = shared.diagonal()
    overlap = 2 * shared / (sizes + sizes[:, None]).clip(min=1)
    ends = np.array([name.split()[-1] for name in names]) == np.array(names)[:, None]
    return ((likeness + _SAME_ENDING * (ends | ends.T)) >= _SAME_THEME) | (
        overlap >= _SAME_STATEMENTS
    )


def with_issues(
    filed: Filed, statements: Statements, complaint: str
) -> dict[str | None, list[Opinion]]:
    """Return the opinions by theme, where a complaint or a request that recurs has its `issue`."""
    opinions = {name: [opinion for _, opinion in own] for name, own in filed.items()}
    for name, own in filed.items():
        for request in (False, True) if name not in (None, GENERAL) else ():
            places = [
                place
                for place, (_, opinion) in enumerate(own)
                if opinion.label == complaint and opinion.request == request
            ]
            issues = _issues(statements, [own[place][0] for place in places])
            for place, issue in zip(places, issues, strict=True):
                opinions[name][place] = opinions[name][place]._replace(issue=issue)
    return opinions


def count_issues(opinions: Sequence[Opinion]) -> list[Mapping[str, Any]]:
    """Return the `name` of each issue, its `reviews`, and whether it is a `request`."""
    said = sorted({(o.issue, o.request, o.review) for o in opinions if o.issue})
    counts = Counter((issue, request) for issue, request, _ in said)
    return [
        {"name": issue, "reviews": count, "request": request}
        for (issue, request), count in counts.most_common()
    ]


def _issues(statements: Statements, numbers: Sequence[int]) -> list[str | None]:
    """Return each statement's issue, which is named by the most typical short one in it."""
    issues: list[str | None] = [None] * len(numbers)
    if len(numbers) < 2:
        return issues
    texts = [statements.each[n].text for n in numbers]
    reviews = np.array([statements.each[n].opinion.review for n in numbers])
    features = _features(texts, statements.vectors[list(numbers)])
    likeness = sum(_product(each[:_SAMPLE], each[:_SAMPLE]) for each in features)
    distances = squareform((1 - np.asarray(likeness)).clip(min=0), checks=False)
    clusters = hierarchy.fcluster(hierarchy.average(distances), 1 - _SAME_ISSUE, "distance")
    groups = [np.flatnonzero(clusters == number) for number in dict.fromkeys(clusters.tolist())]
    groups.sort(key=lambda rows: -len(set(reviews[rows])))
    groups = [rows for rows in groups[:_MOST_ISSUES] if len(set(reviews[rows])) > 1]
    if not groups:
        return issues
    # Each statement's mean likeness to each group. One outside the sample joins the likest.
    means = np.hstack(
        [
            sum(_product(each, each[rows].mean(axis=0).reshape(1, -1)) for each in features)
            for rows in groups
        ]
    )
    joins = np.where(means.max(axis=1) >= _SAME_ISSUE, means.argmax(axis=1), -1)[_SAMPLE:]
    is_long = np.array([len(text) > _NAME_LENGTH for text in texts])
    for number, rows in enumerate(groups):
        name = _tidy(texts[rows[np.argmax(means[rows, number] - is_long[rows])]])
        for row in (*rows, *(_SAMPLE + np.flatnonzero(joins == number))):
            issues[row] = name
    return issues


def _features(texts: Sequence[str], vectors: NDArray[Any]) -> list[Any]:
    """Return two tables, whose rows' products add up to how alike two statements of a theme are.

    One has their vectors less most of what they all share, and the other the pieces of their words.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    vectors = vectors.astype(np.float32)
    words = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), binary=True, dtype=np.float32)
    own = normalize(vectors - 0.9 * vectors[:_SAMPLE].mean(axis=0))
    return [0.5**0.5 * own, 0.5**0.5 * csr_array(words.fit(texts[:_SAMPLE]).transform(texts))]


def _product(rows: Any, others: Any) -> NDArray[Any]:
    product = rows @ others.T
    return product.toarray() if issparse(product) else product


def _tidy(statement: str) -> str:
    """Return a statement on one line, without the word or the mark that joined it to others."""
    words = statement.split()
    if len(words) > 1 and words[0].casefold().rstrip(",") in ("and", "but", "so", "however"):
        del words[0]
    return " ".join(words).strip(" .,;:!-") or statement
