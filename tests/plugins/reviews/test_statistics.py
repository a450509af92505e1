"""Effects, shares and changes, against values worked out apart from the code."""

from datetime import date, timedelta

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from causalnlp_reviews.analysis import changes, estimates
from causalnlp_reviews.analysis.effects import Fit


def simulated(random, reviews=400):
    """Food is worth 2 stars. Noise is worth none, but most who speak of it agree with food."""
    food = random.choice([1, -1, 0], reviews, p=[0.5, 0.3, 0.2])
    noise = np.where(random.random(reviews) < 0.7, food, random.choice([1, -1], reviews))
    noise *= random.random(reviews) < 0.5
    said = np.column_stack([food, noise])
    return said > 0, said < 0, 3 + food + random.normal(size=reviews) * np.where(food < 0, 1, 0.4)


def effects(praise, complaint, ratings):
    fit, found = Fit(praise, complaint, ratings), []
    for theme in range(praise.shape[1]):
        effect, naive = fit.effect(theme), fit.naive(theme, against_praise=True)
        figures = effect and {"adjusted": effect.value, "naive": naive.value, "p": effect.chance()}
        found.append(effect and figures | effect.interval())
    return found


def test_intervals_cover_a_known_effect_and_a_fellow_traveller_gets_none():
    random = np.random.default_rng(0)
    found = [effects(*simulated(random)) for _ in range(400)]
    for theme, truth in ((0, 2), (1, 0)):
        covered = np.mean([each[theme]["low"] <= truth <= each[theme]["high"] for each in found])
        assert 0.93 <= covered <= 0.99
        assert np.mean([each[theme]["adjusted"] for each in found]) == approx(truth, abs=0.02)
    assert np.mean([each[1]["naive"] for each in found]) > 1


def test_one_theme_alone_gives_the_difference_of_means_and_its_jackknife_error():
    ratings = np.array([5, 4] * 10 + [1, 3] * 10 + [3] * 5, float)
    said = np.array([1] * 20 + [-1] * 20 + [0] * 5)[:, None]
    (effect,) = effects(said > 0, said < 0, ratings)
    half = 2.093 * (20 * (0.5 / 19) ** 2 + 20 * (1 / 19) ** 2) ** 0.5  # t with 19 degrees
    assert effect.pop("p") == approx(stats.t.sf(2.5 / (half / 2.093), 19), rel=1e-3)
    assert effect == approx(
        {"adjusted": 2.5, "naive": 2.5, "low": 2.5 - half, "high": 2.5 + half}, abs=1e-4
    )


def test_too_few_reviews_or_inseparable_themes_give_no_figure():
    praise, complaint, ratings = simulated(np.random.default_rng(0))
    twins = effects(praise[:, [0, 0, 1]], complaint[:, [0, 0, 1]], ratings)
    assert [effect is None for effect in twins] == [True, True, False]
    complaint[np.flatnonzero(complaint[:, 1])[9:], 1] = False
    assert [effect is None for effect in effects(praise, complaint, ratings)] == [False, True]
    assert effects(praise[:1], complaint[:1], ratings[:1]) == [None, None]


@pytest.mark.parametrize(("count", "total"), [(0, 7), (3, 10), (10, 10)])
def test_a_share_has_wilsons_interval(count, total):
    low, high = stats.binomtest(count, total).proportion_ci(method="wilson")
    expected = {"percent": 100 * count / total, "low": 100 * low, "high": 100 * high}
    assert estimates.share(count, total) == approx(expected, abs=1e-4)


def test_a_groups_test_is_fishers():
    complaints = np.array([True] * 9 + [False] * 11 + [True] * 3 + [False] * 27 + [True])
    groups = ["a"] * 20 + ["b"] * 30 + [None]
    (_, of_a) = changes.group_differences({"negative": complaints[:, None]}, groups)
    expected = stats.fisher_exact([[9, 11], [3, 27]], "greater").pvalue
    assert (of_a["group"], of_a["from"], of_a["to"], of_a["p"]) == ("a", 10, 45, approx(expected))


def test_holm_keeps_tests_up_to_the_first_that_fails():
    tests = [{"p": p} for p in (0.03, 0.012, 0.04, 0.016)]
    assert [test["p"] for test in changes.surviving(tests)] == [0.012, 0.016]


def test_a_planted_change_is_flagged_and_chance_ones_rarely_are():
    random, days = np.random.default_rng(0), [date(2025, 1, 1) + timedelta(n) for n in range(400)]
    groups, false_alarms = list("abcd") * 100, 0

    def flagged(table):
        said = {"negative": table}
        tests = changes.trends(said, days, days[200]) + changes.group_differences(said, groups)
        return changes.beyond_chance(tests, range(12))

    for _ in range(100):
        table = random.random((400, 20)) < 0.15
        false_alarms += bool(flagged(table))
    assert false_alarms <= 8
    table[:, 3] = random.random(400) < np.linspace(0.4, 0, 400)
    table[1::4, 7] = random.random(100) < 0.5
    found = {(change["theme"], change.get("group", change["kind"])) for change in flagged(table)}
    assert found == {(3, "falling"), (7, "b")}


def test_many_tests_of_groups_do_not_hide_a_shown_themes_trend():
    """The bar is 0.025 / 10 for the ten trends, and 0.025 / 100 for the rest."""
    trends = [
        {"theme": n, "of": "negative", "p": p} for n, p in enumerate([0.002, 0.003] + [1] * 8)
    ]
    groups = [{"theme": 0, "of": "negative", "group": "a", "p": p} for p in [2e-4, 3e-4] + [1] * 98]
    assert changes.beyond_chance(trends + groups, range(10)) == [trends[0], groups[0]]
    assert changes.beyond_chance(groups, range(10)) == groups[:2]  # 0.05 / 100, without dates


def test_a_trend_is_fishers_test_of_the_reviews_before_a_date_and_since():
    complaints = np.array([True] * 2 + [False] * 18 + [True] * 12 + [False] * 10 + [True])
    days = [date(2025, 1, 1)] * 20 + [date(2025, 2, 1)] * 12 + [date(2025, 3, 1)] * 10 + [None]
    (trend,) = changes.trends({"negative": complaints[:, None]}, days, changes.middle(days))
    one_side = stats.fisher_exact([[12, 10], [2, 18]], "greater").pvalue
    assert (trend["kind"], trend["since"], trend["from"]) == ("rising", "2025-02-01", 10)
    assert (trend["to"], trend["p"]) == approx((100 * 12 / 22, 2 * one_side))


@pytest.mark.parametrize("busy_day", [0, 200, 400])
@pytest.mark.parametrize("share", [0.95, 0.99])
def test_dates_that_mostly_fall_on_one_day_give_no_false_trends(busy_day, share):
    random, false_alarms = np.random.default_rng(0), 0
    for _ in range(100):
        offsets = np.where(random.random(1000) < share, busy_day, random.integers(1, 400, 1000))
        days = [date(2025, 1, 1) + timedelta(offset) for offset in offsets.tolist()]
        table = random.random((1000, 60)) < np.geomspace(0.3, 0.01, 60)
        tests = changes.trends({"negative": table}, days, changes.middle(days))
        false_alarms += bool(changes.surviving(tests))
    assert false_alarms <= 5


def test_periods_are_as_fine_as_a_chart_can_show():
    def first_of(days):
        return changes.periods([date(2020, 2, 3) + timedelta(n) for n in range(days)])[0]

    assert list(map(first_of, (20, 300, 1500, 4000))) == [
        "2020-02-03",
        "2020-02",
        "2020 Q1",
        "2020",
    ]
    assert changes.periods([date(2020, 2, 1), date(2020, 3, 1)]) == ["2020-02", "2020-03"]
