"""`causalnlp plugins new` and `causalnlp plugins check`."""

import runpy
import sys
from pathlib import Path

import pytest

from causalnlp import UserError, testing

FOCAL = Path(__file__).parents[2] / "examples/focal"
BROKEN = """
from causalnlp import Intervention, hookimpl

class Backwards(Intervention):
    def loss(self, losses, step):
        return -losses

@hookimpl
def register_interventions(register):
    register("backwards", Backwards)
"""
SLOW_CHECKS = [f"--waive={name}=slow" for name in ("resuming", "placement")]


@pytest.fixture(autouse=True)
def own_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in [name for name in sys.modules if name.startswith("causalnlp_my_idea")]:
        del sys.modules[name]


def test_a_new_plugin_passes_the_kit_and_its_own_test(cli, monkeypatch):
    assert "causalnlp plugins check ./my-idea" in cli("plugins", "new", "my-idea").out
    assert "exists already" in cli("plugins", "new", "other", "--out", "my-idea").err
    monkeypatch.chdir("my-idea")
    assert cli("plugins", "check", "--json").json() == [
        {"kind": kind, "name": "my_idea", "faults": {}} for kind in ("intervention", "recipe")
    ]
    runpy.run_path("test_method.py")["test_a_sure_prediction_costs_more_than_an_even_one"]()


@pytest.mark.parametrize("name", ["dfr", "robust", "../up", "2nd", "none"])
def test_a_name_that_cannot_work_is_refused(cli, name):
    assert cli("plugins", "new", name)[0] == 2
    assert list(Path().iterdir()) == []


def test_a_broken_file_fails_with_the_check_and_the_cause(cli):
    Path("mine.py").write_text(BROKEN, "utf-8")
    code, out, _ = cli("plugins", "check", "--plugin", "mine.py", *SLOW_CHECKS)
    assert (code, "'backwards' fails:\n- training: the loss went" in out) == (1, True)


def test_required_options_come_from_the_plugins_recipe_or_the_user():
    waive = dict.fromkeys(
        ("training", "gradients", "saving", "resuming", "labels", "cancelling", "placement"), "slow"
    )
    assert [part["faults"] for part in testing.check_plugin(FOCAL, waive=waive)] == [{}, {}]
    method, _ = testing.check_plugin(FOCAL, ["inputs=[txt]"], waive=waive)
    assert "unknown field 'txt'" in method["faults"]["setup"]
    with pytest.raises(UserError, match="Did you mean 'gamma'"):
        testing.check_plugin(FOCAL, ["gama=1"])
    with pytest.raises(UserError, match="Did you mean 'sum_tanh'"):
        testing.check_plugin("sum_tan")
