"""Scoring a finished run on further rows, without training it again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from causalnlp.data.data_options import Scoring
from causalnlp.data.example import Example
from causalnlp.data.slice_columns import with_slices
from causalnlp.data.sources import Source, source_name
from causalnlp.data.splits import labelled_hash, named_source, read_test_set
from causalnlp.data.tasks import get_task
from causalnlp.inference.classifier import Classifier
from causalnlp.output.files import write_json
from causalnlp.output.layout import METRICS, predictions_file
from causalnlp.output.progress import Progress
from causalnlp.output.writers import write_rows
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry
from causalnlp.runs.finished_run import Run
from causalnlp.runs.plan import finds_mentions
from causalnlp.runs.workspace import locked


@dataclass
class Scorer:
    """Scores one finished run. Its model is loaded only when some rows need it."""

    run: Run
    device: str
    registry: Registry
    progress: Progress

    def read(self, given: Source, data: Scoring) -> list[Example]:
        """Read a test set as the run's model needs it, with `data`'s slices or the run's own."""
        recipe, labels = validate(Recipe, self.run.recipe), self.run.metrics["labels"]
        task, marked = get_task(recipe.task, self.registry), finds_mentions(recipe, self.registry)
        source, options = named_source(given, data, self.registry)
        rows = read_test_set(source, task, self.registry, options, labels, marked=marked)
        slices = data.slices or recipe.data.slices
        return with_slices(rows, slices, source_name(source), required=False)

    def add(self, tests: Mapping[str, Sequence[Example]]) -> Run:
        """Store the scores on named test sets in the run's folder, unless it has them already."""
        folder = self.run.folder
        for name, examples in tests.items():
            digest, stored = labelled_hash(examples), self.run.scores_on(name) or {}
            slices = {column for example in examples for column in example.slices}
            if stored.get("data_hash") == digest and slices <= stored.get("slices", {}).keys():
                continue
            self.progress.say(f"scoring on {name}")
            evaluation, scores = self.model.score_examples(examples, self.progress)
            with locked(folder):
                metrics = Run.open(folder, self.registry).metrics
                metrics["tests"][name] = scores | {"data_hash": digest}
                rows = evaluation.records(self.model.temperature)
                write_rows(folder / predictions_file(name), rows)
                write_json(folder / METRICS, metrics)
        return Run.open(folder, self.registry)

    @cached_property
    def model(self) -> Classifier:
        return self.run.load(self.device, self.registry)
