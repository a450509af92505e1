"""A classifier on a torch model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from causalnlp.data.example import Example
from causalnlp.devices.hardware import Hardware
from causalnlp.diagnosis.explaining import explain
from causalnlp.errors import UserError
from causalnlp.evaluation.answers import Logits
from causalnlp.evaluation.evaluator import evaluate
from causalnlp.inference.classifier import Classifier
from causalnlp.model.storage import load_model
from causalnlp.output.progress import Progress
from causalnlp.registration.registry import Registry


class TrainedClassifier(Classifier):
    def __init__(self, folder: Path, device: str, registry: Registry) -> None:
        self._hardware = Hardware(device, alone=True)
        with self._hardware.computing("Use device=cpu, or a machine with more."):
            self.model = model = load_model(folder, registry, self._hardware.device)
        graph = model.graph
        super().__init__(
            graph.task, graph.labels, model.temperature, model.imitated_perturbations(), registry
        )

    def explain(self, **fields: str | int) -> dict[str, Any]:
        asked = list(self._questions(None, None, fields, keep_going=False))
        if len(asked) != 1 or (example := asked[0].example) is None:
            raise UserError("explain takes one value for each field.")
        with self._hardware.computing("Use device=cpu."):
            found = explain(self.model, example)
        self._warn_of_cut_inputs()
        return found

    def logits(self, examples: Sequence[Example], progress: Progress) -> Logits:
        return evaluate(self.model, examples, self._hardware, progress).logits

    def _warn_of_cut_inputs(self) -> None:
        self.model.warn_of_cut_inputs()
