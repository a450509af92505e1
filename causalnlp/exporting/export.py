"""`causalnlp.export`: writing a model as ONNX, and checking the export against the model."""

import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from causalnlp.data.dataset import stand_in_rows
from causalnlp.data.example import Example
from causalnlp.data.parser import Parser
from causalnlp.data.sources import Reading, Source
from causalnlp.data.tasks import Task, task_parts
from causalnlp.errors import UserError, needing_extra
from causalnlp.evaluation.predictions import BATCH, Logits, probabilities
from causalnlp.exporting.tracing import needed_encoders, trace
from causalnlp.inference.classifier import Classifier
from causalnlp.inference.exported_classifier import ExportedClassifier, Manifest
from causalnlp.inference.trained_classifier import TrainedClassifier
from causalnlp.output.files import write_json
from causalnlp.output.layout import CARD, EXPORTS
from causalnlp.output.model_files import GRAPH, MANIFEST, clear_export, graph_checksums
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.recipes.model_names import named_folder, own_model_folder
from causalnlp.registration.registry import Registry

_CHECKED_ROWS = 2000
_TOLERANCE = 1e-3  # of a probability: far above rounding, and far below a wrong graph
_LEAST_AGREEMENT = 95  # percent of the predictions that int8 must leave unchanged


def export(
    run: str | Path,
    *,
    out: str | Path | None = None,
    int8: bool = False,
    check: Source | None = None,
    options: Overrides | None = None,
    overwrite: bool = False,
    registry: Registry | None = None,
) -> dict[str, Any]:
    """Export a trained model to ONNX, and check its predictions against the torch model's.

    It needs the extra `onnx`. `causalnlp.load` reads the exported folder.

    Args:
        run: A run's folder, or the model folder in it.
        out: The folder to write. The default is `onnx` or `onnx-int8` inside `run`.
        int8: Whether to quantise the encoders' linear layers and embeddings to 8 bits.
        check: The rows to compare the two models on, as a file or as rows in memory. At most 2,000
            are used. The default is the built-in sample.
        options: How to read `check`, as `data.KEY=VALUE` overrides.
        overwrite: Whether to replace an earlier export in the folder.
        registry: The parts to use. The default has those of all installed plugins.

    Returns:
        A dict with the `folder`, the type of the `weights`, the number of `examples` compared, the
            `agreement` of their predictions in percent, the `largest_difference` of a probability,
            and both models' `rows_per_second` and `megabytes`. For a model that finds aspects, the
            agreement is the lower of that on the rows and the F1 between the aspects found.

    Raises:
        UserError: If the model cannot be exported, if the float32 graph does not reproduce its
            probabilities, if int8 changes more than 5% of its predictions, or if the folder is in
            use or cannot be written.

    Example:
        ```python
        import causalnlp

        exported = causalnlp.export("my-run", int8=True, check="test.jsonl")
        print(exported["agreement"])
        model = causalnlp.load(exported["folder"])
        ```
    """
    with needing_extra("onnx"):
        import onnx_ir
        import onnxruntime  # noqa: F401

        from causalnlp.exporting.quantising import quantise
    registry, run = registry or Registry(), Path(run).expanduser()
    source, weights = (
        own_model_folder(named_folder(run, registry), run),
        "int8" if int8 else "float32",
    )
    default = run / EXPORTS[weights] if run.exists() else Path(f"{run.name}-{EXPORTS[weights]}")
    folder = default if out is None else Path(out).expanduser()
    _check_target(folder, overwrite)
    trained = TrainedClassifier(source, "cpu", registry)
    model, examples = trained.model, _read_examples(check, options, trained.task, registry)
    traced = _read_examples(None, None, trained.task, registry)[:3]
    encoders = needed_encoders(model, traced)
    graph = trace(model, encoders, traced)
    manifest = Manifest(
        task=model.architecture.task,
        labels=list(trained.labels),
        temperature=trained.temperature,
        weights=weights,
        encoders=[encoder for encoder, _ in encoders],
        imitates=sorted(model.imitated_perturbations()),
        needs=registry.providers(task_parts(model.architecture.task)),
        finds_mentions=trained.finds_mentions,
        statement_flags=None if (flags := trained.statement_flags) is None else list(flags),
        categories=model.categories,
        language=model.language,
        checksums={},
    )
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=folder.parent) as name:
            draft = Path(name)
            for encoder, backbone in encoders:
                backbone.tokenizer.backend_tokenizer.save(str(draft / encoder.tokenizer))
            if (source / CARD).is_file():
                shutil.copyfile(source / CARD, draft / CARD)
            _save(onnx_ir, graph, manifest, draft)
            checked = examples[: 64 if int8 else None]
            found = compare(trained, ExportedClassifier(draft, "cpu", registry), checked)
            is_close = found["largest_difference"] <= _TOLERANCE  # and not NaN
            if not is_close or found["agreement"] < _LEAST_AGREEMENT:
                raise UserError(
                    "the ONNX graph does not give the model's answers, so it was not kept. Does an "
                    "intervention read the examples themselves when it predicts?"
                )
            if int8:
                _save(onnx_ir, quantise(graph), manifest, draft)
                found = compare(trained, ExportedClassifier(draft, "cpu", registry), examples)
                if found["agreement"] < _LEAST_AGREEMENT:
                    raise UserError(
                        f"with int8, only {found['agreement']:.1f}% of the predictions on "
                        f"{len(examples)} rows agree with the model's, and {_LEAST_AGREEMENT}% "
                        "must. The export was not kept. Leave out --int8."
                    )
            folder.mkdir(exist_ok=True)
            clear_export(folder)
            for file in sorted(draft.iterdir(), key=lambda file: file.name == MANIFEST):
                file.replace(folder / file.name)
    except OSError as error:
        raise UserError(f"cannot write {folder} ({error.strerror}).") from None
    whole = sum(tensor.nbytes for tensor in model.parameters()) / 1e6  # an adapter's file is less
    sizes = {"torch": max(_megabytes(source), whole), "onnx": _megabytes(folder)}
    return {"folder": str(folder), "weights": weights, **found, "megabytes": sizes}


def _check_target(folder: Path, overwrite: bool) -> None:
    if (folder / MANIFEST).is_file():
        if not overwrite:
            raise UserError(f"{folder} holds an export. Give --overwrite to replace it.")
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is in the way. Choose a new or empty folder with --out.")


def _read_examples(
    source: Source | None, options: Overrides | None, task: Task, registry: Registry
) -> list[Example]:
    reading = reading_options(options)
    if source is None:
        source, reading = stand_in_rows(task, "test", registry), Reading()
    return Parser(source, task, registry, reading, "test", "unread").examples()[:_CHECKED_ROWS]


def _save(onnx_ir: Any, graph: Any, manifest: Manifest, folder: Path) -> None:
    """Save the manifest and the graph, with a separate file for weights above ONNX's 2 GB limit."""
    size = sum(value.const_value.nbytes for value in graph.graph.initializers.values())
    (folder / f"{GRAPH}.data").unlink(missing_ok=True)
    onnx_ir.save(graph, folder / GRAPH, external_data=f"{GRAPH}.data" if size > 2e9 else None)
    write_json(folder / MANIFEST, manifest.model_dump() | {"checksums": graph_checksums(folder)})


def _megabytes(folder: Path) -> float:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sum(file.stat().st_size for file in files) / 1e6


def compare(
    trained: Classifier, exported: Classifier, examples: Sequence[Example]
) -> dict[str, Any]:
    """Return how far the two agree on some examples, and their speeds."""
    expected, torch_rate = _timed_logits(trained, examples)
    actual, onnx_rate = _timed_logits(exported, examples)
    if multi_label := trained.task.multi_label:
        same = ((expected > 0) == (actual > 0)).all(axis=1)
    else:
        same = expected.argmax(axis=1) == actual.argmax(axis=1)
    agreement = float((same & ~np.isnan(actual).any(axis=1)).mean())
    if trained.finds_mentions:
        texts = list(dict.fromkeys(e.fields[trained.task.document] for e in examples))
        ours, theirs = _mentions(trained, texts), _mentions(exported, texts)
        if ours or theirs:
            agreement = min(agreement, 2 * len(ours & theirs) / (len(ours) + len(theirs)))
    before, after = (
        probabilities(logits, trained.temperature, multi_label=multi_label)
        for logits in (expected, actual)
    )
    return {
        "examples": len(examples),
        "agreement": 100 * agreement,
        "largest_difference": float(np.abs(before - after).max()),
        "rows_per_second": {"torch": torch_rate, "onnx": onnx_rate},
    }


def _mentions(classifier: Classifier, texts: list[str]) -> set[tuple[object, ...]]:
    """Return each mention and statement that a model finds: its text, place, label and flags."""
    return {
        (number, kind, found.start, found.end, found.prediction, found.flags)
        for number, reading in enumerate(classifier.read(texts))
        for kind, passages in enumerate(reading)
        for found in passages
    }


def _timed_logits(classifier: Classifier, examples: Sequence[Example]) -> tuple[Logits, float]:
    """Return the logits and the rows per second.

    The warm-up runs on copies, so that the timing still includes tokenising the examples.
    """
    classifier.logits([replace(example) for example in examples[: BATCH // 8]])
    start = time.perf_counter()
    logits = classifier.logits(examples)
    return logits, len(examples) / (time.perf_counter() - start)
