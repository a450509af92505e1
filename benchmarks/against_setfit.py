"""Compare `extract` with SetFit's ABSA model: `python -m benchmarks.against_setfit --help`.

SetFit needs transformers 4, and so an environment of its own:

    python -m venv setfit-env
    setfit-env/bin/pip install "setfit[absa]" "transformers<5"
    setfit-env/bin/python -m spacy download en_core_web_sm
"""

import json
import logging
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any

import causalnlp
from benchmarks import records, tables
from benchmarks.measure import seconds
from causalnlp import Marks, Mention, Registry
from causalnlp.data.marks import marked_texts, with_marks
from causalnlp.data.parser import read_examples
from causalnlp.data.sources import Source
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.devices.hardware import Hardware
from causalnlp.output.layout import is_finished
from causalnlp_reviews.extraction_f1 import pair_f1, term_f1

Row = Mapping[str, Any]

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES, EPOCHS, LEARNING_RATE = 600, 8, 1e-4
STEPS = 400
"""For each of SetFit's two models. Its default, one pass over all pairs of rows, takes hours."""
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[MD]r\.)(?<!\bMrs\.)\s+")


def placed_rows(source: Source, registry: Registry) -> list[dict[str, Any]]:
    """Return a row for each aspect that stands in its text."""
    return [
        {**e.fields, "start": e.span.start, "end": e.span.end, "label": e.label}
        for e in read_examples(source, ASPECT_SENTIMENT, registry)
        if e.span
    ]


def setfit_predictions(
    python: str | Path, train_rows: Sequence[Row], test_rows: Sequence[Row], seed: int
) -> list[str]:
    """Train SetFit's polarity model, and return its label for each test row's aspect.

    It is made for sentences, so it gets only the aspect's own.

    Args:
        python: The interpreter of SetFit's environment.
        train_rows: Dicts with `text`, `start`, `end` and `label`.
        test_rows: The same. Their labels are not passed on.
        seed: For the order of the pairs, and for dropout.
    """
    rows = [own_sentence(row) | {"label": row["label"]} for row in train_rows]
    asked = list(map(own_sentence, test_rows))
    return _ask(python, "judge", rows=rows, asked=asked, **_training(STEPS, seed))


def own_sentence(row: Row) -> dict[str, Any]:
    """Return the sentence that holds a row's aspect, and the aspect's place in it."""
    text, start, end = row["text"], row["start"], row["end"]
    breaks = list(_SENTENCE_END.finditer(text))
    first = max((each.end() for each in breaks if each.end() <= start), default=0)
    last = min((each.start() for each in breaks if each.start() >= end), default=len(text))
    return {"text": text[first:last], "start": start - first, "end": end - first}


def _training(steps: int, seed: int) -> dict[str, Any]:
    return {"encoder": ENCODER, "steps": steps, "seed": seed, "bf16": Hardware("cpu", "auto").bf16}


def _ask(python: str | Path, task: str, **arguments: Any) -> Any:
    """Call a function of `setfit_side` in SetFit's environment."""
    with tempfile.TemporaryDirectory() as folder:
        job, answer = Path(folder, "job.json"), Path(folder, "answer.json")
        job.write_text(json.dumps({"task": task, **arguments}), "utf-8")
        # -P keeps the files beside the script from hiding that environment's modules.
        command = [python, "-P", Path(__file__).with_name("setfit_side.py"), job, answer]
        subprocess.run(list(map(str, command)), check=True, stdout=sys.stderr)
        return json.loads(answer.read_text("utf-8"))


def _train(python: str, work: Path, steps: int, registry: Registry) -> None:
    """Train whichever of the two models the work folder lacks, on the same sentences."""
    # SetFit cannot learn from a sentence without aspects, so neither model gets one.
    marked = [row for row in _laptop("train", registry) if row["aspect"]]
    texts = set(Random(0).sample(sorted({row["text"] for row in marked}), SENTENCES))
    chosen = [row for row in marked if row["text"] in texts]
    if not is_finished(work / "extract"):
        settings = {
            "data": {"name": "laptop_xml", "train": chosen, "test": None},
            "backbone.model": ENCODER,
            "train": {"epochs": EPOCHS, "lr": LEARNING_RATE},
            "device": "cpu",
        }
        causalnlp.run("extract", settings, out=work / "extract", resume=True, registry=registry)
    if not (work / f"setfit-{steps}").is_dir():
        rows = placed_rows(chosen, registry)
        unfinished = work / "setfit.partial"
        _ask(python, "train", rows=rows, folder=str(unfinished), **_training(steps, 0))
        unfinished.rename(work / f"setfit-{steps}")


def _laptop(split: str, registry: Registry) -> Any:
    return registry.get("dataset", "laptop_xml").split(split)


def _true_marks(split: str, registry: Registry) -> dict[str, Marks]:
    """Return each sentence's marks, as `evaluate` reads them."""
    read = read_examples(_laptop(split, registry), ASPECT_SENTIMENT, registry, whole_texts=True)
    return marked_texts(with_marks(read, ("aspect", "text")), "text")


def _ours(folder: Path, texts: list[str], repeats: int) -> dict[str, Any]:
    """Return what `setfit_side.find` does, for one of our models."""
    model, mentions = causalnlp.load(folder, device="cpu"), [list[Any]() for _ in texts]
    for found in model.predict(texts):
        if found["aspect"]:
            mentions[found["row"] - 1].append([found["start"], found["end"], found["prediction"]])
    times = [seconds(partial(model.predict, texts)) for _ in range(repeats)]
    return {"mentions": mentions, "seconds": min(times)}


def main() -> None:
    parser = records.argument_parser(__doc__)
    parser.add_argument("python", help="the interpreter of SetFit's environment")
    parser.add_argument("--work", type=Path, default=Path("runs/against-setfit"))
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--steps", type=int, default=STEPS, help="for each of SetFit's two models")
    parser.add_argument("--repeats", type=int, default=3, help="timed passes; the best counts")
    arguments = parser.parse_args()
    logging.disable()
    registry, work = Registry(), arguments.work
    steps, repeats = arguments.steps, arguments.repeats
    _train(arguments.python, work, steps, registry)
    true = _true_marks(arguments.split, registry)
    texts = list(true)
    folder = str(work / f"setfit-{steps}")
    theirs = _ask(arguments.python, "find", folder=folder, texts=texts, repeats=repeats)
    results = {
        f"extract, {EPOCHS} epochs": _ours(work / "extract", texts, repeats),
        f"SetFit's ABSA model, {steps} steps for each of its two models": theirs,
    }
    models = {}
    for name, result in results.items():
        found = [Marks(tuple(Mention(*each) for each in own)) for own in result["mentions"]]
        pairs: Any = SimpleNamespace(texts=list(zip(true.values(), found, strict=True)))
        rate = len(texts) / result["seconds"]
        models[name] = {"term_f1": term_f1(pairs), "pair_f1": pair_f1(pairs), "rate": rate}
    sizes = {"trained_on": SENTENCES, "split": arguments.split, "sentences": len(texts)}
    figures = {**sizes, "models": models, "setfit_versions": theirs["versions"]}
    record = records.new_record("setfit", figures, saved=arguments.save)
    print(tables.setfit(record))


if __name__ == "__main__":
    main()
