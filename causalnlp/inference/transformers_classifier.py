"""A classifier on a transformers sequence classifier, with its own head and labels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from causalnlp.backbones.sequence_classifier import ClassifierBackbone
from causalnlp.data.example import Example
from causalnlp.data.tasks import TaskSpec
from causalnlp.devices.hardware import Hardware
from causalnlp.evaluation.evaluator import share
from causalnlp.evaluation.predictions import Logits
from causalnlp.inference.outside_classifier import OutsideClassifier
from causalnlp.inference.pickling import StoredClassifier
from causalnlp.output.progress import Progress
from causalnlp.recipes.classifier_files import classifier_config, is_multi_label
from causalnlp.registration.registry import Registry


class TransformersClassifier(OutsideClassifier, StoredClassifier):
    def __init__(
        self,
        folder: Path,
        device: str,
        registry: Registry,
        name: str,
        labels: Sequence[str],
        task: TaskSpec | None,
    ) -> None:
        multi_label = is_multi_label(classifier_config(folder, name))
        super().__init__(name, labels, task, range(1, 3), registry, multi_label)
        self._remember(folder, device, name, labels, task)
        self._hardware = Hardware(device, alone=True)
        options = ClassifierBackbone.Options(model=str(folder))
        with self._hardware.computing("Use device=cpu, or a machine with more."):
            self._backbone = ClassifierBackbone(options, self.task.fields)
            self._backbone.load_whole()
            self._backbone.to(self._hardware.device).eval()
        self._cuts = [self._backbone.cut]

    @torch.no_grad()
    def logits(self, examples: Sequence[Example], progress: Progress | None = None) -> Logits:
        parts, progress = [], progress or Progress(shown=False)
        with self._hardware.computing("Use device=cpu."):
            for _, batch in share(examples, self._hardware, progress, "predicting"):
                self._backbone.fields = tuple(batch[0].fields)
                parts.append(self._backbone(batch).feature.cpu().numpy())
        return np.concatenate(parts)
