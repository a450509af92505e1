"""SetFit's part of `against_setfit`. It runs in SetFit's environment, and imports nothing of ours.

    python setfit_side.py JOB.json ANSWER.json

The job's `task` names one of the functions below, and its other keys are that function's arguments.
Every setting that is not given here is SetFit's default: 16 pairs a step, a learning rate of 2e-5,
oversampled pairs, and a logistic regression on top.
"""

import json
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

Row = Mapping[str, Any]
"""With `text`, `start`, `end` and, for training, `label`."""

SPACY_MODEL = "en_core_web_sm"


def train(
    encoder: str, rows: Sequence[Row], steps: int, seed: int, bf16: bool, folder: str
) -> None:
    """Train the model that filters spaCy's nouns and the one that judges them, and save both."""
    with tempfile.TemporaryDirectory() as scratch:
        trainer = _trainer(encoder, rows, steps, seed, scratch)
        with _precision(bf16):
            trainer.train()
    trainer.model.save_pretrained(Path(folder) / "aspect", Path(folder) / "polarity")


def find(folder: str, texts: list[str], repeats: int) -> dict[str, Any]:
    """Return each text's mentions as [start, end, label], and the best time of `predict`."""
    model = import_module("setfit").AbsaModel.from_pretrained(
        str(Path(folder) / "aspect"),
        str(Path(folder) / "polarity"),
        spacy_model=SPACY_MODEL,
        device="cpu",
    )
    # These are the steps of `predict`, whose own result has no offsets.
    documents, nouns = model.aspect_extractor(texts)
    aspects = model.aspect_model(documents, nouns)
    labels = model.polarity_model(documents, aspects)
    mentions = [
        [
            [document[span].start_char, document[span].end_char, str(label)]
            for span, label in zip(spans, said, strict=True)
        ]
        for document, spans, said in zip(documents, aspects, labels, strict=True)
    ]
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        model.predict(texts)
        times.append(time.perf_counter() - start)
    versions = {name: version(name) for name in ("setfit", "transformers", "torch")}
    return {"mentions": mentions, "seconds": min(times), "versions": versions}


def judge(
    encoder: str, rows: Sequence[Row], asked: Sequence[Row], steps: int, seed: int, bf16: bool
) -> list[str]:
    """Train the polarity model alone, and return its label for each of the aspects `asked`."""
    with tempfile.TemporaryDirectory() as scratch:
        trainer = _trainer(encoder, rows, steps, seed, scratch)
        with _precision(bf16):
            trainer.train_polarity()
    documents = [trainer.model.aspect_extractor.nlp.make_doc(row["text"]) for row in asked]
    spans = [[_tokens(document, row)] for document, row in zip(documents, asked, strict=True)]
    return [str(label) for (label,) in trainer.model.polarity_model(documents, spans)]


def _trainer(encoder: str, rows: Sequence[Row], steps: int, seed: int, scratch: str) -> Any:
    """Return a trainer that takes `steps` steps for each model."""
    setfit, datasets = import_module("setfit"), import_module("datasets")
    model = setfit.AbsaModel.from_pretrained(encoder, spacy_model=SPACY_MODEL, device="cpu")
    table = []
    for row in rows:
        document = model.aspect_extractor.nlp.make_doc(row["text"])
        span = document[_tokens(document, row)]
        ordinal = sum(row["text"].startswith(span.text, at) for at in range(span.start_char))
        table.append(
            {"text": row["text"], "span": span.text, "ordinal": ordinal, "label": row["label"]}
        )
    settings = setfit.TrainingArguments(
        output_dir=scratch, max_steps=steps, seed=seed, save_strategy="no", report_to="none"
    )
    return setfit.AbsaTrainer(model, settings, train_dataset=datasets.Dataset.from_list(table))


def _precision(bf16: bool) -> Any:
    """Train in bfloat16 where `causalnlp run` does. SetFit's own `use_amp` is for GPUs."""
    return torch.autocast("cpu", torch.bfloat16, enabled=bf16, cache_enabled=False)


def _tokens(document: Any, row: Row) -> slice:
    """Return the tokens that an aspect touches. SetFit would skip one that cuts a token."""
    span = document.char_span(row["start"], row["end"], alignment_mode="expand")
    return slice(span.start, span.end)


def main() -> None:
    job_file, answer_file = map(Path, sys.argv[1:])
    job = json.loads(job_file.read_text("utf-8"))
    tasks: dict[str, Any] = {"train": train, "find": find, "judge": judge}
    answer_file.write_text(json.dumps(tasks[job.pop("task")](**job)), "utf-8")


if __name__ == "__main__":
    main()
