"""Costs, changes of the rating, and the correction by a checked sample, in seeded simulations."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from pytest import approx

from causalnlp import UserError
from causalnlp_reviews.analysis import wording
from causalnlp_reviews.analysis.check_sheet import OTHER, Checked
from causalnlp_reviews.analysis.confounders import design_of
from causalnlp_reviews.analysis.evidence import Evidence
from causalnlp_reviews.analysis.figures import summarise
from causalnlp_reviews.analysis.quotes import Opinion
from causalnlp_reviews.analysis.ratings import Ratings, Scale
from causalnlp_reviews.analysis.review_sheet import Reviews

EARLY, LATE = date(2025, 1, 1), date(2025, 2, 1)
KINDS = {1: {"reviews", "positive"}, -1: {"reviews", "negative"}, 0: set()}


def findings(said, stars, dates=None, groups=None, checked=None, held=(), scale=None, **compared):
    """`said` has, for each theme, 1 where a review praises it and -1 where it complains."""
    labels, total = {1: "good", -1: "bad"}, len(stars)
    opinions = {
        name: [Opinion(r, name, 0, 1, labels[own[r]], 1) for r in np.flatnonzero(own).tolist()]
        for name, own in said.items()
    }
    rows, column = list(range(total)), Ratings(scale, "stars", None)
    reviews = Reviews(rows, ["x"] * total, list(stars), dates, groups, column, "text", 0)
    reviews = replace(reviews, held=dict(held))
    evidence = Evidence(reviews, opinions, {"positive": "good", "negative": "bad"}, False)
    design = design_of(reviews, **compared)
    found = summarise(evidence, {name: [] for name in said}, design, checked)
    return found | {theme["name"]: theme for theme in found["themes"]}


def draw(random, total, praise, complaint):
    chance = random.random(total)
    return (chance < praise).astype(int) - (chance > 1 - np.asarray(complaint))


def test_a_complaint_that_nobody_praises_has_a_cost_and_comes_first():
    login = np.repeat([-1, 0, 0, 0], [30, 20, 10, 40])
    design = np.repeat([0, 1, -1, 0], [30, 20, 10, 40])
    found = findings({"login": login, "design": design}, np.repeat([1, 5, 3, 4], [30, 20, 10, 40]))
    assert (found["login"]["effect"], found["fix_first"]) == (None, ["login", "design"])
    assert (found["login"]["cost"]["adjusted"], found["login"]["loss"]) == approx((3, 0.9))
    assert found["login"]["cost"]["naive"] == approx((100 + 30 + 160) / 70 - 1)
    design = found["design"]
    assert (design["cost"]["adjusted"], design["effect"]["adjusted"]) == approx((1, 2))
    assert (design["loss"], design["gain"]) == approx((0.1, 0.2))
    assert design["cost"]["against"] == "silence"


@pytest.mark.parametrize(
    ("stars", "scale", "limit"),
    [
        ([1, 2, 2, 2, 3, 5], None, 2),
        ([5, 4, 4, 4, 3, 1], Scale(5, 1), 4),
        ([0, 3, 3, 3, 4, 9], Scale(0, 10), 3),
    ],
)
def test_the_explained_share_is_that_of_the_unhappy_reviews(stars, scale, limit):
    said = {"a": [-1, -1, 1, 0, -1, -1], "b": [-1, 0, 0, -1, 0, 0]}
    found = findings(said, stars, scale=scale)["explained"]
    assert [found[key] for key in ("reviews", "explained", "percent", "limit")] == [4, 3, 75, limit]
    assert findings(said, [3, 3, 4, 4, 5, 5])["explained"] is None


@pytest.mark.parametrize("column", ["groups", "dates", "held", "numbers"])
def test_a_confounding_column_is_held_fixed(column):
    random = np.random.default_rng(0)
    is_bad = np.arange(2000) % 2
    noise = draw(random, 2000, 0.1, 0.05 + 0.5 * is_bad)  # which costs nothing
    stars = 4.5 - 2 * is_bad + random.normal(0, 0.3, 2000)
    given = {
        "groups": {"groups": [f"product {n % 100}" for n in range(2000)]},
        "dates": {"dates": [(EARLY, LATE)[n] for n in is_bad]},
        "held": {"held": {"country": ["ab"[n] for n in is_bad]}},
        "numbers": {"held": {"price": list(map(str, is_bad + random.random(2000)))}},
    }[column]
    assert findings({"noise": noise}, stars)["noise"]["cost"]["adjusted"] > 1
    found = findings({"noise": noise}, stars, **given)
    assert found["noise"]["cost"]["adjusted"] == approx(0, abs=0.05)
    assert (found["fix_first"], len(found["held_fixed"])) == ([], 1)


def test_a_dozen_of_many_themes_are_shown_and_shuffled_stars_rarely_give_advice():
    random = np.random.default_rng(0)
    rates = enumerate(np.geomspace(0.4, 0.04, 25))
    said = {f"theme {n}": draw(random, 1000, 0.7 * rate, 0.3 * rate) for n, rate in rates}
    stars = (4.8 + said["theme 0"] + said["theme 3"] + random.normal(size=1000)).round().clip(1, 5)
    found = findings(said, stars)
    assert found["fix_first"] == found["top_themes"][:2] == ["theme 0", "theme 3"]
    assert len(found["top_themes"]) == 12
    shuffled = [findings(said, random.permutation(stars)) for _ in range(100)]
    assert sum(bool(each["fix_first"]) for each in shuffled) <= 7
    sentences = [wording.summary(each)[2] for each in shuffled]
    assert sum(each.startswith("The texts do not explain the stars") for each in sentences) >= 93


def test_when_a_themes_complaints_double_the_fall_of_the_rating_is_put_down_to_it():
    random, late = np.random.default_rng(0), np.repeat([0, 1], 1000)
    dates, held, right, blamed = [(EARLY, LATE)[n] for n in late], 0, 0, 0
    for _ in range(100):
        said = {name: draw(random, 2000, 0.2, 0.1) for name in ("price", "staff")}
        said["login"] = draw(random, 2000, 0, 0.1 + 0.1 * late)
        stars = 4 + 2 * said["login"] + 0.5 * (said["price"] + said["staff"])
        found = findings(said, stars + random.normal(0, 0.7, 2000), dates)
        (change,) = found["rating_changes"]
        first, *others = change["parts"]
        right += first["theme"] == "login" and first["clear"]
        held += first["low"] <= -2 * 0.1 <= first["high"]
        rest = change["unexplained"]
        blamed += any(part["clear"] for part in others) + (not rest["low"] <= 0 <= rest["high"])
    assert right >= 98 and held >= 92 and blamed <= 15
    parts = [*change["parts"], change["other_themes"], change["unexplained"]]
    assert sum(part["estimate"] for part in parts) == approx(change["difference"]["estimate"])
    verdicts = [found[name]["direction"]["verdict"] for name in ("login", "price")]
    assert (verdicts, change["since"]) == (["worse", "chance"], "2025-02-01")


def test_a_shift_between_products_is_no_themes_doing():
    """Product b is a star worse, and goes from a quarter of the reviews to three quarters."""
    is_b = np.repeat([0, 1, 0, 1], [150, 50, 50, 150])
    lid = np.where(is_b & (np.arange(400) % 2), -1, 0)  # half of b's reviews, at 2 stars each
    dates, groups = [EARLY] * 200 + [LATE] * 200, ["ab"[n] for n in is_b]
    found = findings({"lid": lid}, 5 - is_b + 2 * lid, dates, groups, compare=["A", "b"])
    in_time, between = (
        [each["difference"], *each["parts"], each["mix"], each["unexplained"]]
        for each in found["rating_changes"]
    )
    assert [each["estimate"] for each in in_time] == approx([-1, -0.5, -0.5, 0])
    assert [each["estimate"] for each in between] == approx([-2, -1, 0, -1])
    means = [[(p["name"], p["mean"]) for p in found[key]] for key in ("timeline", "groups")]
    assert means == [[("2025-01", 4.5), ("2025-02", 3.5)], [("a", 5), ("b", 3)]]


def test_a_trend_says_where_and_a_groups_own_name_does_not_stand_out():
    groups, dates = ["Fire TV Stick", "Echo"] * 200, [EARLY] * 200 + [LATE] * 200
    is_stick, is_late = np.arange(400) % 2 == 0, np.arange(400) >= 200
    said = {"firestick": 1 * is_stick, "remote": -1 * (is_stick & is_late)}
    found = findings(said, [3] * 400, dates, groups)
    assert found["firestick"]["changes"] == []
    assert {change["kind"] for change in found["remote"]["changes"]} == {"rising", "group"}
    assert found["remote"]["direction"] == {
        **{"verdict": "worse", "since": "2025-02-01", "from": 0, "to": 50},
        "where": [{"group": "Fire TV Stick", "verdict": "worse", "from": 0, "to": 100}],
    }


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"since": "July"}, "as a date such as"),
        ({"since": "2024-01-01"}, "leaves one period empty: the reviews are from 2025-01-01"),
        ({"compare": ["kettel"]}, "no group is 'kettel'. Did you mean 'kettle'"),
        ({"compare": ["mug", "Mug"]}, "two different groups"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(asked, message):
    with pytest.raises(UserError, match=message):
        findings({"a": [1, 0]}, [1, 2], [EARLY, LATE], ["kettle", "mug"], **asked)
    with pytest.raises(UserError, match="Name their column"):
        findings({"a": [1, 0]}, [1, 2], **asked)


def test_corrected_intervals_hold_the_truth_where_the_models_own_do_not():
    """The reader misses 30% of what is said, reverses 10%, and sees what is not there in 3%."""
    random, total = np.random.default_rng(0), 1500
    truths = {"food": (0.3, 0.2, 1.5), "staff": (0.15, 0.1, 1), "login": (0, 0.06, 2)}
    held = {key: [] for key in ("share", "cost", "effect", "unchecked")}
    for _ in range(150):
        said = {name: draw(random, total, *own[:2]) for name, own in truths.items()}
        stars = 4 + random.normal(0, 0.7, total)
        read = {}
        for name, own in said.items():
            stars += 0.5 * (own > 0) - truths[name][2] * (own < 0)
            kept = own * random.choice([0, -1, 1], total, p=[0.3, 0.1, 0.6])
            read[name] = np.where(own, kept, draw(random, total, 0.015, 0.015))
        answers = {name: [KINDS[each] for each in own[:200]] for name, own in said.items()}
        checked = Checked("sheet", list(range(200)), answers | {OTHER: [set()] * 200})
        found, unchecked = findings(read, stars, checked=checked), findings(read, stars)
        for name, (praise, complaint, cost) in truths.items():
            for key, figure, truth in (
                ("share", found[name]["shares"]["negative"], 100 * complaint),
                ("cost", found[name]["cost"], cost),
                ("effect", praise and found[name]["effect"], cost + 0.5),
                ("unchecked", unchecked[name]["cost"], cost),
            ):
                held[key] += [figure["low"] <= truth <= figure["high"]] if figure else []
    assert np.mean(held.pop("unchecked")) < 0.2
    assert all(0.92 <= np.mean(own) <= 0.99 for own in held.values()), {
        k: np.mean(v) for k, v in held.items()
    }
