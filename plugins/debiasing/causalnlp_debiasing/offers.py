"""The methods that `debias` tries, each for the kinds of shortcut that it suits."""

from typing import Any

from causalnlp import Shortcut

Keys = dict[str, Any]

_FEWEST_TO_REFIT = 10  # dev rows of the smallest slice


def backdoor(shortcut: Shortcut) -> Keys:
    return {
        "description": "In training, it is told what the shortcut says of each row's label, so "
        "that it learns the rest from the text.",
        "interventions": {"backdoor": {}},
    }


def backdoor_strong(shortcut: Shortcut) -> Keys:
    """A fine-tuned encoder fits nearly every training row, and then 1 adjusts too little."""
    return {
        "description": "In training, it is told with double weight what the shortcut says of each "
        "row's label, so that it learns most from the rows that go against the shortcut.",
        "interventions": {"backdoor": {"strength": 2.0}},
        "default": True,
    }


def product_of_experts(shortcut: Shortcut) -> Keys | None:
    if not shortcut.field_alone:
        return None
    return {
        "description": f"It is trained beside a model of the {shortcut.field_alone} alone, so that "
        "it learns what that model cannot tell.",
        "interventions": {"product_of_experts": {"inputs": [shortcut.field_alone]}},
    }


def dfr(shortcut: Shortcut) -> Keys | None:
    if shortcut.fewest_dev_rows < _FEWEST_TO_REFIT or shortcut.task.multi_label:
        return None
    return {
        "description": "It is trained as the plain model is, and its last layer is then fitted "
        "again on equally many dev rows of each slice.",
        "interventions": {"dfr": {}},
    }
