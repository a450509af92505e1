from types import SimpleNamespace

import pytest

from causalnlp import Registry, UserError, hookimpl


def plugin(name, hook):
    return SimpleNamespace(__name__=name, register_recipes=hookimpl(hook))


def test_a_plugin_is_known_only_to_its_own_registry():
    mine = Registry([plugin("mine", lambda register: register("idea", "idea.yaml"))])
    assert mine.get("recipe", "idea") == "idea.yaml"
    assert mine.entry("recipe", "bert").distribution == "causalnlp-debias"
    assert "idea" not in Registry().names("recipe")


def test_a_broken_plugin_stops_only_what_needs_it():
    registry = Registry([plugin("broken", lambda register: 1 / 0)])
    assert registry.get("recipe", "bert").name == "bert.yaml"
    with pytest.raises(UserError, match=r"'broken' failed to load \(ZeroDivisionError"):
        registry.get("recipe", "idea")


def test_two_claims_to_one_name_are_an_error_that_names_both():
    registry = Registry([plugin("mine", lambda register: register("bert", "mine.yaml"))])
    with pytest.raises(UserError, match="'causalnlp_baselines' and 'mine'"):
        registry.get("recipe", "bert")


def test_an_object_is_named_by_its_class():
    class Ideas:
        @hookimpl
        def register_recipes(self, register):
            register("idea", "idea.yaml")

    with pytest.raises(UserError, match="the plugins 'Ideas' and 'Ideas 2' each register"):
        Registry([Ideas(), Ideas()]).get("recipe", "idea")
    with pytest.raises(UserError, match="two plugins are called 'Ideas'"):
        Registry([Ideas()] * 2)
