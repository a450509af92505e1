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

from causalnlp_reviews.analysis.filing import LIKE_WORDS, Filed
from causalnlp_reviews.analysis.quotes import Opinion
from causalnlp_reviews.analysis.reading_statements import Statements
from causalnlp_reviews.analysis.theme_names import GENERAL_NAMES, own_names, product_names
from causalnlp_reviews.analysis.themes import GENERAL, Embed, Themes, term_key
from causalnlp_reviews.statements.matching import OVERALL

_SAMPLE = 3000  # statements of each feeling, and of each theme
_MOST_THEMES, _MOST_ISSUES, _MOST_TERMS, _MOST_PRODUCTS = 15, 8, 8, 30
_LEAST_GAIN = 0.0006  # of a theme: how much it raises the mean cosine with the nearest name
_SAME_THEME = 0.72  # the cosine of two names from which they are one theme's
_SAME_STATEMENTS = 0.6  # likewise, the Dice overlap of the statements that fit them
_BORROWED = 0.03  # taken from the cosines of a general name that the reviews do not use
_SAME_ISSUE = 0.25  # the least mean likeness between two groups of complaints that are joined
_NAME_LENGTH = 60  # characters. A longer statement names an issue only if none is as short


def group_into_themes(statements: Statements, embed: Embed, feelings: Sequence[str]) -> Themes:
    """Return the themes of the statements that have a feeling, as a user could have given them.

    Statements are grouped around names, and each belongs to the nearest. The next name is always
    the one that brings them nearest, until none does so enough. Names that are much like a theme's
    become its terms.
    """
    sample: list[int] = []
    for label in feelings:
        sample += [n for n, each in enumerate(statements.each) if each.opinion.label == label][
            :_SAMPLE
        ]
    if not sample:
        return {GENERAL: []}
    said = [statements.each[n] for n in sample]
    products = product_names(own := own_names(said), said)
    own = [name for name in own if name not in products]
    used = set(map(term_key, own))
    names = [*own, *(name for name in GENERAL_NAMES if term_key(name) not in used)]
    vectors, of_names = statements.vectors[sample].astype(np.float32), embed(names)
    cosines = vectors @ of_names.T - _BORROWED * (np.arange(len(names)) >= len(own))
    twins = _twins(cosines >= LIKE_WORDS, of_names @ of_names.T)
    nearest = (vectors @ embed([OVERALL])[0]).clip(min=LIKE_WORDS)  # a verdict needs no theme
    # Complaints are rarer than praise, and are what findings are read for.
    labels = np.array([each.opinion.label for each in said])
    weights = np.array(
        [1 / (2 * np.sum(labels == label)) if label in labels else 0 for label in feelings]
    )
    weights = weights[[feelings.index(label) for label in labels]]
    themes: Themes = {}
    free = np.ones(len(names), bool)
    while len(themes) < _MOST_THEMES:
        gains = weights @ (cosines - nearest[:, None]).clip(min=0) * free
        if gains.max() < _LEAST_GAIN:
            break
        members = np.flatnonzero(twins[best := gains.argmax()] & free)
        terms = [n for n in members if n != best and n < len(own)][:_MOST_TERMS]
        themes[names[best]] = [names[n] for n in terms]
        nearest = np.maximum(nearest, cosines[:, [best, *terms]].max(axis=1))
        free[members] = False
    return themes | {GENERAL: products[:_MOST_PRODUCTS]}


def _twins(fits: NDArray[np.bool_], likeness: NDArray[Any]) -> NDArray[np.bool_]:
    """Return which names are one theme's: they are much alike, or fit the same statements.

    `fits` is (statements, names), and `likeness` and the result are (names, names).
    """
    shared = fits.T.astype(np.float32) @ fits
    sizes = shared.diagonal()
    overlap = 2 * shared / (sizes + sizes[:, None]).clip(min=1)
    return (likeness >= _SAME_THEME) | (overlap >= _SAME_STATEMENTS)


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
    if len(words) > 2 and words[0].casefold().rstrip(",") in ("and", "but", "so", "however"):
        del words[0]
    return " ".join(words).strip(" .,;:!-") or statement
