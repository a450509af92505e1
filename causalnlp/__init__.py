"""Train text classifiers not to lean on shortcuts, and measure whether that worked.

The names in `__all__` are the public interface. Each is imported on first use, so importing the
package does not import torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from causalnlp.backbones.base import Backbone, Encoded, Tokens
    from causalnlp.backbones.hub import hub_commit, loading_model
    from causalnlp.comparison.compare import compare
    from causalnlp.comparison.table import Comparison
    from causalnlp.components import Options
    from causalnlp.data.datasets import Dataset
    from causalnlp.data.downloads import PinnedFile
    from causalnlp.data.example import Example, Span
    from causalnlp.data.inspecting import inspect
    from causalnlp.data.readers import Reader, Request, Row, TextReader
    from causalnlp.diagnosis.auditing import audit
    from causalnlp.diagnosis.perturbation import Perturbation, Unsure
    from causalnlp.diagnosis.perturbing import perturb
    from causalnlp.errors import UserError, needing_extra
    from causalnlp.evaluation.files import score
    from causalnlp.exporting.export import export
    from causalnlp.fusions import Fusion
    from causalnlp.graph import Graph
    from causalnlp.hooks import Register, hookimpl
    from causalnlp.inference.classifier import Classifier
    from causalnlp.inference.loading import load
    from causalnlp.interventions.base import Head, Intervention, Outputs, Preparation, Step
    from causalnlp.interventions.dictionary import DictionaryHead
    from causalnlp.interventions.ipw import NormalisedLinear
    from causalnlp.model.network import Model
    from causalnlp.recipes.shipped import shipped_recipes
    from causalnlp.registry import Registry
    from causalnlp.reporting.page import report
    from causalnlp.runs.folder import Run
    from causalnlp.runs.runner import run
    from causalnlp.tasks import Task

__all__ = [
    "Backbone",
    "Classifier",
    "Comparison",
    "Dataset",
    "DictionaryHead",
    "Encoded",
    "Example",
    "Fusion",
    "Graph",
    "Head",
    "Intervention",
    "Model",
    "NormalisedLinear",
    "Options",
    "Outputs",
    "Perturbation",
    "PinnedFile",
    "Preparation",
    "Reader",
    "Register",
    "Registry",
    "Request",
    "Row",
    "Run",
    "Span",
    "Step",
    "Task",
    "TextReader",
    "Tokens",
    "Unsure",
    "UserError",
    "audit",
    "compare",
    "export",
    "hookimpl",
    "hub_commit",
    "inspect",
    "load",
    "loading_model",
    "needing_extra",
    "perturb",
    "report",
    "run",
    "score",
    "shipped_recipes",
]

_HOMES = {
    "backbones.base": ("Backbone", "Encoded", "Tokens"),
    "backbones.hub": ("hub_commit", "loading_model"),
    "comparison.compare": ("compare",),
    "comparison.table": ("Comparison",),
    "components": ("Options",),
    "data.datasets": ("Dataset",),
    "data.downloads": ("PinnedFile",),
    "data.example": ("Example", "Span"),
    "data.inspecting": ("inspect",),
    "data.readers": ("Reader", "Request", "Row", "TextReader"),
    "diagnosis.auditing": ("audit",),
    "diagnosis.perturbation": ("Perturbation", "Unsure"),
    "diagnosis.perturbing": ("perturb",),
    "errors": ("UserError", "needing_extra"),
    "evaluation.files": ("score",),
    "exporting.export": ("export",),
    "fusions": ("Fusion",),
    "graph": ("Graph",),
    "hooks": ("Register", "hookimpl"),
    "inference.classifier": ("Classifier",),
    "inference.loading": ("load",),
    "interventions.base": ("Head", "Intervention", "Outputs", "Preparation", "Step"),
    "interventions.dictionary": ("DictionaryHead",),
    "interventions.ipw": ("NormalisedLinear",),
    "model.network": ("Model",),
    "recipes.shipped": ("shipped_recipes",),
    "registry": ("Registry",),
    "reporting.page": ("report",),
    "runs.folder": ("Run",),
    "runs.runner": ("run",),
    "tasks": ("Task",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"causalnlp.{module}"), name)
        raise AttributeError(f"module 'causalnlp' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
