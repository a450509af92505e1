"""What each theme does to the rating, with what else the review says held fixed.

This is a backdoor adjustment in its plainest form: a least-squares fit of the rating on a praise
and a complaint indicator for every theme. A theme's effect is the difference of its two.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

FEWEST = 10
"""A theme needs this many rated reviews that praise it, and as many that complain."""
_FEWEST_TO_HOLD_FIXED = 5  # reviews with an indicator; rarer ones are pooled
_REVIEWS_PER_TERM = 5


def effects(
    praise: NDArray[np.bool_], complaint: NDArray[np.bool_], ratings: NDArray[Any]
) -> list[dict[str, float] | None]:
    """Return each theme's `adjusted` effect, its 95% interval `low` to `high`, and the `naive` one.

    `p` is the chance of so large an effect if there were none. `praise` and `complaint` are
    (reviews, themes), and the ratings must vary. A theme gets None if its reviews are too few, or
    if it never occurs apart from another.
    """
    themes = praise.shape[1]
    said = np.hstack([praise, complaint])
    counts = said.sum(axis=0)
    commonest = np.argsort(-counts, kind="stable")[: len(ratings) // _REVIEWS_PER_TERM]
    own = np.zeros(2 * themes, bool)
    own[commonest] = counts[commonest] >= _FEWEST_TO_HOLD_FIXED
    rare = [praise[:, ~own[:themes]].sum(axis=1), complaint[:, ~own[themes:]].sum(axis=1)]
    x = np.column_stack([said[:, own], *rare, np.ones(len(ratings))])
    gram = x.T @ x
    inverse = np.linalg.pinv(gram, 1e-10, hermitian=True)
    weights = inverse @ x.T  # the coefficients are weights @ ratings
    leverage = np.einsum("ij,ji->i", x, weights).clip(max=0.99)
    # HC3: ratings vary more among mixed reviews than among delighted ones.
    residuals = ratings - x @ (weights @ ratings)
    errors = residuals / (1 - leverage)
    # A few reviews may agree by chance, so the test also takes no less than all reviews' spread.
    spread = max(np.linalg.norm(residuals) / (1 - leverage).sum() ** 0.5, 1e-6 * ratings.std())
    place, found = own.cumsum() - 1, list[dict[str, float] | None]()
    for good, bad in zip(range(themes), range(themes, 2 * themes), strict=True):
        contrast = np.zeros(len(gram))
        contrast[[place[good], place[bad]]] = 1, -1
        fewest = min(counts[good], counts[bad])
        enough = fewest >= FEWEST and own[good] and own[bad]
        if not (enough and np.allclose(gram @ (inverse @ contrast), contrast, atol=1e-6)):
            found.append(None)
            continue
        row = weights[place[good]] - weights[place[bad]]
        adjusted = float(row @ ratings)
        error = float(np.linalg.norm(row * errors))
        half = float(stdtrit(fewest - 1, 0.975)) * error
        p = float(stdtr(fewest - 1, -adjusted / max(error, float(spread * np.linalg.norm(row)))))
        naive = float(ratings[said[:, good]].mean() - ratings[said[:, bad]].mean())
        interval = {"low": adjusted - half, "high": adjusted + half}
        found.append({"adjusted": adjusted, "naive": naive, **interval, "p": p})
    return found
