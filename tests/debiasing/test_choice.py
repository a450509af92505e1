"""The rule by which `debias` chooses, on made-up dev predictions."""

from types import SimpleNamespace

import pytest
from pytest import approx

from causalnlp.comparison.paired_differences import accuracy_difference, mean_slice_difference
from causalnlp.debiasing.choice import choose
from causalnlp.evaluation.scores import Outcome, headline_scores, slice_scores


def outcomes(common_right, rare_right, rare):
    """The common slice has 100 rows."""
    said = [("common", n < common_right) for n in range(100)]
    said += [("rare", n < rare_right) for n in range(rare)]
    return [Outcome("", None, None, "y", "ny"[right], {"z": z}) for z, right in said]


def run(*counts):
    rows = outcomes(*counts)
    scores = headline_scores(rows) | slice_scores(rows)
    return SimpleNamespace(metrics={"dev": scores}, outcomes_on=lambda split: rows)


@pytest.mark.parametrize(
    ("rare", "plain", "usual", "other", "wanted"),
    [
        (40, (98, 20), (90, 30), (90, 32), ("other", "best")),
        (40, (98, 34), (90, 30), (85, 40), ("plain", "nothing better")),  # a tie
        (40, (80, 40), (81, 33), (70, 40), ("plain", "nothing better")),  # 1 point is noise
        (20, (98, 10), (90, 15), (90, 17), ("usual", "default")),  # 15 of 20 may be 89%
        (20, (98, 10), (90, 12), (90, 17), ("other", "best")),  # 12 of 20 is at most 78%
        (20, (98, 18), (90, 15), (90, 17), ("plain", "nothing better")),
        (2, (98, 2), (90, 1), (90, 1), ("usual", "default")),  # two lucky rows
        (2, (100, 2), (100, 2), (90, 1), ("plain", "nothing better")),
        (2, (98, 0), (50, 2), (90, 2), ("other", "best")),  # the default overshoots
        (0, (100, 0), (90, 0), (99, 0), ("usual", "default")),
    ],
)
def test_the_choice(rare, plain, usual, other, wanted):
    named = {"usual": usual, "other": other, "plain": plain}
    choice = choose({name: [run(*own, rare)] for name, own in named.items()}, "usual", rare)
    assert (choice.name, choice.reason) == wanted


def test_differences_in_accuracy_and_in_the_mean_of_slices():
    after, before = [outcomes(90, 80, 100)], [outcomes(100, 50, 100)]
    change = accuracy_difference(after, before)
    # 30 rows gain and 10 lose, so the standard error is 100 · √((0.2 - 0.1²) / 200) = 3.08.
    assert [change["mean"], *change["interval"]] == approx([10, 3.96, 16.04], abs=0.6)
    assert mean_slice_difference([outcomes(90, 8, 10)], [outcomes(100, 2, 10)])["mean"] == approx(
        25
    )
