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
from scipy.spatial.distance import squareform

from causalnlp_reviews.analysis.filing import Filed, is_example, unit
from causalnlp_reviews.analysis.quotes import Opinion
from causalnlp_reviews.analysis.reading_statements import Statements
from causalnlp_reviews.analysis.theme_names import Namer
from causalnlp_reviews.analysis.themes import GENERAL, GENERAL_KEYS, Embed, Themes, term_key
from causalnlp_reviews.statements.matching import OVERALL

_SAMPLE = 2000  # statements of each feeling, and of each theme
_SAME_THEME, _SAME_ISSUE = 0.42, 0.6  # the least mean cosine between two groups that are joined
_VERDICT = 0.45  # a statement's cosine with the theme of verdicts, from which it is one
_MOST_THEMES, _MOST_ISSUES, _EXAMPLES = 30, 8, 4
_LEAST_SHARE = 0.005  # of the sampled reviews, for a theme
_NAME_LENGTH = 60  # characters. A longer statement names an issue only if none is as short


def group_into_themes(statements: Statements, embed: Embed, feelings: Sequence[str]) -> Themes:
    """Return the themes of the statements that have a feeling, as a user could have given them.

    Each has a name, its commonest terms, and a few of its statements as examples.
    """
    if not statements.each:
        return {GENERAL: []}
    verdict = embed([OVERALL])[0]
    sample: list[int] = []
    for label in feelings:
        own = [n for n, each in enumerate(statements.each) if each.opinion.label == label]
        own = own[: 2 * _SAMPLE]
        sample += np.array(own, int)[statements.vectors[own] @ verdict < _VERDICT][
            :_SAMPLE
        ].tolist()
    vectors = statements.vectors[sample].astype(np.float32)
    reviews = np.array([statements.each[n].opinion.review for n in sample])
    groups = _largest(_groups(vectors, _SAME_THEME), reviews, _LEAST_SHARE * len(set(reviews)))
    namer = Namer([statements.each[n] for n in sample], embed)
    named: dict[str, list[int]] = {}
    for rows in groups[:_MOST_THEMES]:
        name = namer.name(rows, unit(vectors[rows].sum(axis=0)))
        if name != OVERALL and term_key(name) not in GENERAL_KEYS:
            name = next((old for old in named if term_key(old) == term_key(name)), name)
            named.setdefault(name, []).extend(rows)
    themes, taken = {}, set(map(term_key, named))
    for name, rows in named.items():
        terms = namer.terms(rows, unit(vectors[rows].sum(axis=0)))
        texts = [statements.each[sample[row]].text for row in rows]
        entries = {term_key(each): each for each in (*terms, *_examples(texts, vectors[rows]))}
        themes[name] = [entry for key, entry in entries.items() if key not in taken]
        taken |= entries.keys()
    return themes | {GENERAL: []}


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
    vectors = statements.vectors[list(numbers)].astype(np.float32)
    reviews = np.array([statements.each[n].opinion.review for n in numbers])
    groups = _largest(_groups(vectors[:_SAMPLE], _SAME_ISSUE), reviews, 2)[:_MOST_ISSUES]
    groups = [rows for rows in groups if len(set(reviews[rows])) > 1]
    if not groups:
        return issues
    # A statement outside the sample joins the group that it is most like, as the sample's did.
    cosines = vectors[_SAMPLE:] @ np.array([vectors[rows].mean(axis=0) for rows in groups]).T
    joins = np.where(cosines.max(axis=1) >= _SAME_ISSUE, cosines.argmax(axis=1), -1)
    for number, rows in enumerate(groups):
        texts = [statements.each[numbers[row]].text for row in rows]
        name = _tidy(texts[_most_typical(texts, vectors[rows])])
        for row in (*rows, *(_SAMPLE + np.flatnonzero(joins == number))):
            issues[row] = name
    return issues


def _groups(vectors: NDArray[Any], least: float) -> list[list[int]]:
    """Group vectors by average linkage, and return each group's rows."""
    if len(vectors) < 2:
        return [[row] for row in range(len(vectors))]
    distances = squareform((1 - vectors @ vectors.T).clip(min=0), checks=False)
    numbers = hierarchy.fcluster(hierarchy.average(distances), 1 - least, "distance")
    groups: dict[int, list[int]] = {}
    for row, number in enumerate(numbers.tolist()):
        groups.setdefault(number, []).append(row)
    return list(groups.values())


def _largest(groups: Sequence[list[int]], reviews: NDArray[Any], fewest: float) -> list[list[int]]:
    """Return the groups that have at least so many reviews, with the largest first."""
    sized = [(len(set(reviews[rows])), rows) for rows in groups]
    return [rows for size, rows in sorted(sized, key=lambda pair: -pair[0]) if size >= fewest]


def _examples(texts: Sequence[str], vectors: NDArray[Any]) -> list[str]:
    """Return a typical statement of each of a theme's largest parts."""
    parts = sorted(_groups(vectors, _SAME_ISSUE), key=len, reverse=True)[:_EXAMPLES]
    found = []
    for rows in parts:
        if rows := [row for row in rows if is_example(_tidy(texts[row]))]:
            own = [texts[row] for row in rows]
            found.append(_tidy(own[_most_typical(own, vectors[rows])]))
    return found


def _most_typical(texts: Sequence[str], vectors: NDArray[Any]) -> int:
    is_long = np.array([len(text) > _NAME_LENGTH for text in texts])
    return int(np.argmax(vectors @ unit(vectors.sum(axis=0)) - 2 * is_long))


def _tidy(statement: str) -> str:
    """Return a statement on one line, without the word or the mark that joined it to others."""
    words = statement.split()
    if len(words) > 2 and words[0].casefold().rstrip(",") in ("and", "but", "so", "however"):
        del words[0]
    return " ".join(words).strip(" .,;:!-") or statement
