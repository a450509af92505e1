"""A classifier on a torch model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from causalnlp.backbones.backbone import Backbone
from causalnlp.data.example import Example
from causalnlp.devices.hardware import Hardware
from causalnlp.diagnosis.explaining import explain
from causalnlp.evaluation.evaluator import evaluate, tag
from causalnlp.evaluation.mention_decoding import Tagged
from causalnlp.evaluation.predictions import Logits
from causalnlp.inference.pickling import StoredClassifier
from causalnlp.model.storage import load_model
from causalnlp.output.progress import Progress
from causalnlp.registration.registry import Registry


class TrainedClassifier(StoredClassifier):
    def __init__(self, folder: Path, device: str, registry: Registry) -> None:
        self._remember(folder, device)
        self._hardware = Hardware(device, alone=True)
        with self._hardware.computing("Use device=cpu, or a machine with more."):
            self.model = model = load_model(folder, registry, self._hardware.device)
            backbones = [each for each in model.modules() if isinstance(each, Backbone)]
            for backbone in backbones:
                backbone.prepare_for_prediction()
        graph = model.graph
        super().__init__(
            graph.task,
            graph.labels,
            model.temperature,
            model.imitated_perturbations(),
            registry,
            model.finder is not None,
            model.categories,
            model.language,
            [backbone.cut for backbone in backbones],
            statement_flags=model.finder.statement_flags if model.finder else None,
        )

    def explain(self, **fields: str | int) -> dict[str, Any]:
        _, example = self._one_example(fields)
        with self._hardware.computing("Use device=cpu."):
            found = explain(self.model, example)
        self.model.warn_of_cut_inputs()
        return found

    def logits(self, examples: Sequence[Example], progress: Progress | None = None) -> Logits:
        progress = progress or Progress(shown=False)
        return evaluate(self.model, examples, self._hardware, progress).logits

    def _tag(self, texts: list[str]) -> list[Tagged]:
        return tag(self.model, self._hardware, texts)
