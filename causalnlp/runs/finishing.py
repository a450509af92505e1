"""Letting interventions finish a trained model, and scoring it on dev rows that it never saw."""

from collections.abc import Mapping

from torch import Tensor

from causalnlp.data.holding_out import dev_folds
from causalnlp.evaluation.answers import Evaluation
from causalnlp.evaluation.evaluator import evaluate_split
from causalnlp.model.intervention import Intervention
from causalnlp.model.network import Model
from causalnlp.model.tensors import weights
from causalnlp.output.progress import without_warnings
from causalnlp.runs.cross_validation import joined
from causalnlp.training.preparation import Preparer


def finish_and_score_dev(model: Model, preparer: Preparer) -> Evaluation | None:
    """Call each intervention's `finish`, and return what the model then says of the dev rows.

    A model that was fitted on the dev rows would be flattered by them, in its ranking and in its
    calibration. So if a `finish` reads them, it is repeated without each fold of them, from the
    same weights, and that fold is scored. The model that is kept is the one fitted on all of them.
    """
    dev, hardware, progress = preparer.splits.dev, preparer.hardware, preparer.progress
    finishing = [
        number
        for number, each in enumerate(model.get_interventions())
        if type(each).finish is not Intervention.finish
    ]
    repeated: list[int] = []
    before: dict[str, Tensor] = {}
    for number in finishing:
        if dev and not repeated:
            before = _copy_of(model)
        if preparer.finish(model, number, dev) or repeated:
            repeated.append(number)
    if not (dev and repeated):
        return evaluate_split(model, dev, hardware, progress) if dev else None
    kept, parts = _copy_of(model), []
    for fitted_on, left_out in dev_folds(dev, model.graph.task.document):
        _restore(model, before)
        with without_warnings():
            for number in repeated:
                preparer.finish(model, number, fitted_on)
        rows = [dev[row] for row in left_out]
        if any(example.label is not None for example in rows):
            parts.append((left_out, evaluate_split(model, rows, hardware, progress)))
    _restore(model, kept)
    return joined(dev, parts)


def _copy_of(model: Model) -> dict[str, Tensor]:
    return {name: tensor.detach().clone() for name, tensor in weights(model).items()}


def _restore(model: Model, saved: Mapping[str, Tensor]) -> None:
    for name, tensor in weights(model).items():
        tensor.data = saved[name].clone()  # `finish` may have changed its size
