import math

import numpy as np
import pytest

from causalnlp.evaluation.calibration import calibration_error, fit_temperature
from causalnlp.evaluation.predictions import Evaluation
from tests import tiny


def evaluation(logits, labels):
    return Evaluation([tiny.example("a", "a", x) for x in labels], "ab", np.array(logits, float))


@pytest.mark.parametrize(("right", "wrong"), [(8, 2), (3, 0), (600, 400)])
def test_the_temperature_makes_confidence_the_smoothed_accuracy(right, wrong):
    # Every row has the margin 4, so sigmoid(4 / T) = (right + 1) / (rows + 2).
    dev = evaluation([[4, 0]] * (right + wrong), "a" * right + "b" * wrong)
    fitted = fit_temperature(dev.logits, dev.gold)
    assert fitted == pytest.approx(4 / math.log((right + 1) / (wrong + 1)), 1e-4)


def test_a_model_worse_than_chance_gets_the_highest_temperature():
    dev = evaluation([[4, 0]] * 3, "bbb")
    assert fit_temperature(dev.logits, dev.gold) == 100


def test_calibration_error_weighs_each_bins_gap():
    sure, unsure = [math.log(9), 0], [0, math.log(7 / 3)]  # 90% and 70%
    rows = evaluation([sure] * 4 + [unsure], "aabbb")
    assert calibration_error(rows, 1) == pytest.approx(100 * (0.8 * 0.4 + 0.2 * 0.3))
    assert calibration_error(evaluation([sure] * 4, "aaab"), 2) == pytest.approx(0)


def test_a_run_saves_its_temperature_and_reports_the_error(finished, quick):
    calibration, model = finished.metrics["calibration"], finished.load()
    assert model.temperature == calibration["temperature"] != 1
    scores = model.evaluate(quick["data.test"])
    assert scores["calibration_error"] == pytest.approx(calibration["test"], abs=1e-3)
    row = tiny.sample("test")[0]
    logits = model.model.predict(tiny.examples([row]))[0] / model.temperature
    expected = pytest.approx(logits.softmax(dim=0).tolist(), abs=1e-6)
    assert list(model.predict(row)[0]["probabilities"].values()) == expected
    explained = model.explain(text=row["text"], aspect=row["aspect"])
    assert list(explained["probabilities"].values()) == expected
