"""Carrying out a plan: its stages, then preparing, training and scoring."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from causalnlp.devices.hardware import Hardware, has_bfloat16
from causalnlp.errors import Interrupted
from causalnlp.evaluation.evaluator import evaluate, evaluate_split
from causalnlp.evaluation.predictions import Evaluation
from causalnlp.model.continuing import starting_model
from causalnlp.model.network import Model
from causalnlp.output.layout import MODEL
from causalnlp.output.progress import Progress, without_warnings
from causalnlp.registration.registry import Registry
from causalnlp.runs.dependence import Dependence, field_dependence
from causalnlp.runs.finished_run import Run
from causalnlp.runs.identity import differences
from causalnlp.runs.out_of_fold import finish_and_score_dev, out_of_fold
from causalnlp.runs.plan import Plan
from causalnlp.runs.plugin_code import changed_code
from causalnlp.runs.run_files import Result, write_result
from causalnlp.runs.scorer import Scorer
from causalnlp.runs.workspace import Workspace
from causalnlp.training.callbacks import Callback, callbacks_of
from causalnlp.training.checkpoints import Position
from causalnlp.training.preparer import Preparer
from causalnlp.training.trainer import Trainer

log = logging.getLogger(__name__)

Stages = Mapping[tuple[int, str], Sequence[Run]]
"""A finished run for each fold, keyed by the intervention's position and the stage's name."""

_MEMORY_ADVICE = "Choose a smaller backbone.model."


@dataclass(frozen=True)
class Execution:
    """Turns a plan into a finished run."""

    plan: Plan
    registry: Registry
    progress: Progress
    finished: Sequence[Run] = ()
    """Finished runs that can be reused in place of training an identical stage."""
    auto_precision: str = "auto"
    """The precision to use for `train.precision: auto`. A stage gets that of its run."""
    is_part: bool = False
    """Whether this is a stage or a fold of another run."""
    callbacks: Sequence[Callback] = ()

    def run(self, folder: Path, *, resume: bool, overwrite: bool) -> Run:
        """Do whatever the folder still lacks, and return the finished run in it."""
        recipe = self.plan.recipe
        asked = recipe.train.precision
        hardware = Hardware(recipe.device, self.auto_precision if asked == "auto" else asked)
        workspace = Workspace(folder, recipe, self.plan.hashes, self.registry)
        progress = replace(self.progress, shown=self.progress.shown and hardware.is_main)
        callbacks: list[Callback] = []
        done = None
        try:
            claim = partial(workspace.claim, hardware.precision, resume=resume, overwrite=overwrite)
            need = hardware.on_main(claim)
            if need == "train":
                hardware.bf16 = workspace.precision() == "bf16"  # it goes on as it began
                plan = replace(self.plan, code=workspace.code())
                if self.auto_precision == "auto":  # a stage does not repeat its run's warning
                    _warn_if_slow(hardware)
                if hardware.is_main and not self.is_part:
                    callbacks = callbacks_of(recipe.to_dict(), folder, self.registry)
                inner = replace(
                    self,
                    plan=plan,
                    progress=progress,
                    auto_precision=hardware.precision,
                    callbacks=callbacks,
                )
                result = inner._train_and_score(workspace.work, hardware)
                hardware.on_main(partial(write_result, result, workspace.result, self.registry))
            if need == "nothing":
                progress.say(f"already finished in {folder}")
            else:
                hardware.on_main(workspace.publish)
            workspace.release()
            if self.plan.splits.tests:
                run = Run.open(folder, self.registry)
                scorer = Scorer(run, recipe.device, self.registry, progress)
                hardware.on_main(lambda: scorer.add(self.plan.splits.tests).folder)
            done = Run.open(folder, self.registry)
            for part in changed_code(done.metrics["code"], self.plan.code):
                log.warning("the code of the %s has changed since this run began.", part)
        except KeyboardInterrupt:
            raise Interrupted(f"Stopped. The run in {folder} can be resumed.") from None
        finally:
            workspace.release()
            for callback in callbacks:
                callback.end(done.metrics if done else None)
        return done

    def run_stages(self, folder: Path) -> Stages:
        """Train the plan's stages in a folder, reusing finished runs where they match."""
        stages: dict[tuple[int, str], list[Run]] = {key: [] for key in self.plan.stages}
        for (number, name), plans in self.plan.stages.items():
            for title, plan in zip(_fold_titles(name, len(plans)), plans, strict=True):
                run = self._run_part(plan, f"stage {title}", folder / f"{number}.{title}")
                stages[number, name].append(run)
        return stages

    def prepare(self, stages: Stages, hardware: Hardware) -> Model:
        """Return a new model, ready to be trained."""
        with hardware.computing(_MEMORY_ADVICE):
            return self._preparer(stages, hardware).new_model()

    def _preparer(self, stages: Stages, hardware: Hardware) -> Preparer:
        folders = {key: [run.folder / MODEL for run in runs] for key, runs in stages.items()}
        plan = self.plan
        return Preparer(plan.recipe, plan.splits, folders, self.registry, hardware, self.progress)

    def _run_part(self, plan: Plan, title: str, folder: Path) -> Run:
        hashes = {key: digest for key, digest in plan.hashes.items() if key != "test"}
        for run in self.finished:
            stored = run.metrics["data_hashes"]
            changes = differences(run.recipe, stored, plan.recipe, hashes, self.registry)
            changes += changed_code(run.metrics["code"], plan.code)
            if not changes and (run.folder / MODEL).is_dir():
                self.progress.say(f"{run.folder} serves as the {title}")
                return run
        progress = self.progress.within(title)
        part = replace(self, plan=plan, progress=progress, is_part=True, callbacks=())
        return part.run(folder, resume=True, overwrite=True)

    def _run_folds(self, folder: Path) -> dict[str, Run]:
        count = len(self.plan.folds)
        with without_warnings():
            return {
                f"fold-{n}": self._run_part(plan, f"fold {n}/{count}", folder / str(n))
                for n, (plan, _) in enumerate(self.plan.folds, 1)
            }

    def _train_and_score(self, work: Path, hardware: Hardware) -> Result:
        splits, progress = self.plan.splits, self.progress
        folds = self._run_folds(work / "folds")
        stages = self.run_stages(work / "stages")
        started = time.monotonic()
        model = self.prepare(stages, hardware)
        prepared = time.monotonic()
        position = self._train(model, work, hardware)
        trained = time.monotonic()
        with hardware.computing(_MEMORY_ADVICE):
            dev = finish_and_score_dev(model, self._preparer(stages, hardware))
        test = unseen = None
        if splits.test:
            test = evaluate_split(model, splits.test, hardware, progress, alternatives=True)
        if folds:
            models = [run.folder / MODEL for run in folds.values()]
            unseen = out_of_fold(self.plan, models, self.registry, hardware)
        if model.finder and model.finder.partial_marks:  # what it finds cannot be scored on those
            unseen = unseen and replace(unseen, texts=())
            if splits.held_out:
                dev, test = (rows and replace(rows, texts=()) for rows in (dev, test))
        result = Result(
            plan=self.plan,
            model=model,
            position=position,
            dev=dev,
            test=test,
            out_of_fold=unseen,
            is_part=self.is_part,
            stages=folds
            | {
                f"{number}.{title}": run
                for (number, name), runs in stages.items()
                for title, run in zip(_fold_titles(name, len(runs)), runs, strict=True)
            },
            hardware=hardware,
            preparing_seconds=prepared - started,
            scoring_seconds=time.monotonic() - trained,
        )
        start = self._evaluate_start(result)
        return replace(result, start=start, dependence=self._measure_dependence(result))

    def _measure_dependence(self, result: Result) -> Dependence:
        model, hardware = result.model, result.hardware
        model.warn_of_cut_inputs()
        if self.is_part or result.choosing is None:
            return {}
        classify = partial(evaluate, model, hardware=hardware, progress=Progress(shown=False))
        with without_warnings():  # of texts that are too long only because two were joined
            found = field_dependence(result.choosing, model.graph.task, classify)
            model.warn_of_cut_inputs()
        return found

    def _evaluate_start(self, result: Result) -> Evaluation | None:
        if self.is_part or result.judged is None or self.plan.recipe.init is None:
            return None
        (_, rows), hardware = result.judged, result.hardware
        model = starting_model(self.plan.recipe, self.registry, hardware.device)
        return evaluate(model, rows.examples, hardware, Progress(shown=False))

    def _train(self, model: Model, work: Path, hardware: Hardware) -> Position:
        if not any(parameter.requires_grad for parameter in model.parameters()):
            return Position()
        recipe, splits = self.plan.recipe, self.plan.splits
        with hardware.computing(_MEMORY_ADVICE):
            trainer = Trainer(
                model, recipe, splits, work, hardware, self.progress, self.registry, self.callbacks
            )
        return trainer.train()


def _fold_titles(name: str, folds: int) -> list[str]:
    return [name] if folds == 1 else [f"{name}.fold-{fold + 1}" for fold in range(folds)]


def _warn_if_slow(hardware: Hardware) -> None:
    if hardware.bf16 and not has_bfloat16(hardware.device):
        log.warning(
            "this run trains in bfloat16, for which this processor has no instructions, so it will "
            "be several times slower. To start anew in float32: train.precision=fp32 --overwrite"
        )
