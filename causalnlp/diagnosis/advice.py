"""The advice that ends an audit: the core's own, and that of the registered advisers."""

import math
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from causalnlp.data.tasks import Task
from causalnlp.registration.registry import Registry

_IMBALANCED = 3  # times as many rows of the commonest label as of the rarest


@dataclass(frozen=True)
class Audit:
    """What `audit` has found, as a plugin's adviser gets it."""

    report: dict[str, Any]
    """What `causalnlp audit --json` prints, without the advice."""
    task_name: str
    task: Task
    categories: list[str]
    """The fixed values of the task's mention, or none if it holds terms of the texts."""
    overrides: list[str]
    """The overrides with which `run` reads the same data."""

    @property
    def is_small(self) -> bool:
        """Whether the data has fewer than 1000 rows."""
        return self.report["examples"] < 1000

    @property
    def seldom_disagrees(self) -> bool:
        """Whether under a quarter of the texts have mentions with different labels."""
        return bool(self.report["disagreeing"]) and self.report["disagreeing"]["share"] < 25

    def command(self, recipe: str) -> str:
        """Return the shell command that trains a recipe on this data."""
        return shlex.join(["causalnlp", "run", recipe, *self.overrides])


def advice(audit: Audit, registry: Registry) -> list[str]:
    """Return sentences on what to do about the findings. Only advisers name methods."""
    methods = (each for entry in registry.entries("adviser") for each in entry.part(audit))
    own = (_label_advice(audit.report, audit.task), _shortcut_advice(audit), _data_advice(audit))
    return [*(sentence for sentences in own for sentence in sentences), *methods]


def debias_command(data: Sequence[str], proposal: Mapping[str, Any] | None) -> str | None:
    """Return the shell command that treats the proposed shortcut, if there is one."""
    if proposal is None:
        return None
    ((flag, named),) = proposal.items()
    value = named if isinstance(named, str) else ",".join(named)
    return shlex.join(["causalnlp", "debias", *data, f"--{flag}", value, "--out", "model"])


def _label_advice(report: dict[str, Any], task: Task) -> Iterable[str]:
    counts = report["labels"]
    commonest, rarest = next(iter(counts)), list(counts)[-1]
    if report["imbalance"] >= _IMBALANCED and not task.multi_label:
        yield (
            f"The labels are imbalanced: '{commonest}' has {report['imbalance']:.1f} times the "
            f"rows of '{rarest}', and always saying it is right "
            f"{100 * counts[commonest] / report['examples']:.1f}% of the time. Judge a model by "
            "macro-F1, and not by accuracy."
        )
    if tiny := report["tiny_labels"]:
        named = ", ".join(f"'{label}' ({counts[label]})" for label in tiny)
        yield (
            f"Too few rows to learn or to score: {named}. Label more of these, or join a label "
            "with another by data.labels.OLD=NEW."
        )


def _shortcut_advice(audit: Audit) -> Iterable[str]:
    report = audit.report
    for field in report["fields"]:
        yield (
            f"The {field['name']} alone beats the majority class by "
            f"{field['accuracy'] - report['majority']:.1f} points, so a plain model can score well "
            "without relating the fields."
        )
    if fixed := [f"'{c['name']}'" for c in report["columns"] if not c["adjustable"]]:
        yield (
            f"In most rows, the label follows from {' and from '.join(fixed)} alone, so no method "
            "can adjust for it. Unless it only records the label, add rows that break the pattern."
        )
    if report["words"]:
        check = "Those that do not hold in the other rows are the likely shortcuts."
        if all(word["holds"] is not False for word in report["words"]):
            check = "Read them, or check them `--against` rows that come from somewhere else."
        yield f"A strong word may be a true cue, which a model ought to use. {check}"


def _data_advice(audit: Audit) -> Iterable[str]:
    report, task = audit.report, audit.task
    noise = 2 * math.sqrt(report["majority"] * (100 - report["majority"]) / report["probed"])
    if audit.seldom_disagrees:
        # A text's mood is a shortcut only if it says more than the majority class does.
        has_mood = report["alone"][task.document] - report["majority"] > noise
        mood = ", so the overall mood is nearly always right" if has_mood else ""
        share = report["disagreeing"]["share"]
        yield (
            f"Only {share:.1f}% of texts have aspects that disagree{mood}. Label more "
            "such texts, which teach a model to tell aspects apart."
        )
    if report["contradictory"]["examples"]:
        yield "Correct the contradictory rows: no model can get all of them right."
    if report["repeated"]["examples"]:
        yield "Drop the repeated rows, unless they are meant to count twice."
    if any(found["examples"] for found in report["leaked"].values()):
        yield "Held-out rows whose text is in this data make scores too high: split by text."
    yield "To see if a model takes shortcuts, `perturb` held-out rows and `evaluate` on them."
