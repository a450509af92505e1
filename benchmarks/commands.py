"""Time each command and its Python form: `python -m benchmarks.commands [CASE]...`.

A case with an input is timed on a small one, and on one ten times as large. The inputs are the last
Amazon reviews of some departments, on which no shipped model was trained.
"""

import logging
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import causalnlp
from benchmarks import records
from benchmarks.measure import apart, gigabytes, seconds
from benchmarks.tables import measured_on
from causalnlp.output import markdown
from causalnlp.output.writers import write_rows

RESULTS = Path(__file__).parents[1] / "results"
_MODEL, _ENCODER = "reviews_en", "sentence-transformers/all-MiniLM-L6-v2"
_BRIEF = "train.epochs=1 backbone.max_length=32"
_RATES = "train.lr=[1e-4,2e-4]"
_QUIET: dict[str, Any] = {"progress": False}
_SMALL = {"preset": "small", **_QUIET}
_TEXT = "The zip broke in a week, but they sent a new one."
_LOOP = "a plain transformers loop"


class Case(NamedTuple):
    """A command, in which {file} is its input and {out} a new name, and its Python form."""

    command: str | None
    python: Callable[[str, str], object] | None = None
    rows: int = 0
    """The size of the small input, if it has one."""
    kind: str = "reviews"
    status: int = 0


def plain_loop(file: str, _: str) -> None:
    """Run the encoder of `reviews_en` over the texts, sorted by length, and nothing else."""
    import pandas
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer: Any = AutoTokenizer.from_pretrained(_ENCODER)
    encoder = AutoModel.from_pretrained(_ENCODER, use_kernels=False)
    texts = sorted(pandas.read_csv(file)["text"], key=len)
    with torch.inference_mode():
        for start in range(0, len(texts), 32):
            some = texts[start : start + 32]
            encoder(**tokenizer(some, padding=True, truncation=True, return_tensors="pt"))


def _training(file: str) -> list[str]:
    return [f"data.train={file}", *_BRIEF.split()]


CASES = {
    "--help": Case("--help"),
    "recipes diner": Case("recipes diner"),
    "plugins": Case("plugins"),
    "a misspelt recipe key": Case("run diner train.epocs=3", status=2),
    "a misspelt option of a method": Case("run diner interventions.ipw.tao=3", status=2),
    "predict, one text": Case(
        f"predict {_MODEL} --text '{_TEXT}'", lambda *_: causalnlp.load(_MODEL).predict(text=_TEXT)
    ),
    "explain, one text": Case(
        f"explain {_MODEL} --text '{_TEXT}' --aspect zip",
        lambda *_: causalnlp.load(_MODEL).explain(text=_TEXT, aspect="zip"),
    ),
    "export": Case(
        f"export {_MODEL} --out {{out}}", lambda _, out: causalnlp.export(_MODEL, out=out)
    ),
    "report results": Case(
        f"report {shlex.quote(str(RESULTS))} --out {{out}}.html",
        lambda _, out: causalnlp.report(RESULTS, out=f"{out}.html"),
    ),
    "reproduce diner --from results": Case(
        f"reproduce diner --from {shlex.quote(str(RESULTS))}",
        lambda *_: causalnlp.reproduce("diner", results=RESULTS),
    ),
    "inspect": Case("inspect {file}", lambda file, _: causalnlp.inspect(file), 1500),
    "audit": Case("audit {file}", lambda file, _: causalnlp.audit(file), 1500),
    "perturb": Case(
        "perturb {file} --out {out}.csv",
        lambda file, out: causalnlp.perturb(file, out=f"{out}.csv"),
        1500,
    ),
    "score": Case("score {file}", lambda file, _: causalnlp.score(file), 1500, "predictions"),
    _LOOP: Case(None, plain_loop, 300, "rated"),
    "predict": Case(
        f"predict {_MODEL} {{file}} --out {{out}}.csv",
        lambda file, out: causalnlp.load(_MODEL).write(file, out=f"{out}.csv"),
        300,
        "rated",
    ),
    "analyse": Case(
        "analyse {file} --rating stars --by department --no-cache --out {out}",
        lambda file, out: causalnlp.analyse(
            file, rating="stars", by="department", out=out, cache=False, **_QUIET
        ),
        300,
        "rated",
    ),
    "suggest": Case(
        f"suggest {_MODEL} {{file}} --out {{out}}.csv",
        lambda file, out: causalnlp.suggest(_MODEL, file, out=f"{out}.csv", **_QUIET),
        100,
        "rated",
    ),
    "evaluate": Case(
        f"evaluate {_MODEL} {{file}}",
        lambda file, _: causalnlp.load(_MODEL).evaluate(file),
        100,
        "aspects",
    ),
    "run text": Case(
        f"run text data.train={{file}} {_BRIEF} --preset small --out {{out}}",
        lambda file, out: causalnlp.run("text", _training(file), out=out, **_SMALL),
        100,
    ),
    "compare jtt text": Case(
        f"compare jtt text data.train={{file}} {_BRIEF} --preset small --out {{out}}",
        lambda file, out: causalnlp.compare(["jtt", "text"], _training(file), out=out, **_SMALL),
        100,
    ),
    "sweep, two rates": Case(
        f"sweep text {_RATES} data.train={{file}} {_BRIEF} --preset small --out {{out}}",
        lambda file, out: causalnlp.sweep("text", [_RATES, *_training(file)], out=out, **_SMALL),
        100,
    ),
    "debias": Case(
        f"debias {{file}} {_BRIEF} --confounder department --runs {{out}}",
        lambda file, out: causalnlp.debias(
            file, _BRIEF.split(), confounder="department", runs=out, **_QUIET
        ),
        100,
    ),
    "run adapt, 200 rows with folds": Case(
        "run adapt data.train=aspects-200.csv --out {out}", kind="aspects"
    ),
}


def write_inputs() -> None:
    """Write each kind of input, in each size, into the working folder."""
    from benchmarks.against_setfit import placed_rows
    from causalnlp_absa.datasets.dmaste import Dmaste
    from causalnlp_reviews.statements.datasets import DEPARTMENTS, amazon_file, unsplit

    rated = [
        {"text": unsplit(text), "stars": int(stars), "department": department}
        for department in DEPARTMENTS
        for line in amazon_file(department).read_text("utf-8").rstrip("\n").split("\n")[-3000:]
        for stars, _, text in [line.partition(" #### ")]
    ]
    Random(0).shuffle(rated)
    labels = ["top" if row["stars"] == 5 else "lower" for row in rated]
    kinds: dict[str, list[dict[str, Any]]] = {
        "rated": rated,
        "reviews": [
            {"text": row["text"], "label": label, "department": row["department"]}
            for row, label in zip(rated, labels, strict=True)
        ],
        "predictions": [
            {"label": label, "prediction": labels[n - 1]} for n, label in enumerate(labels)
        ],
        "aspects": [
            row
            for domain in ("grocery", "book")
            for row in placed_rows(Dmaste().domain(domain, "test"), causalnlp.Registry())
        ],
    }
    sizes = {(case.kind, rows) for case in CASES.values() for rows in _sizes(case) if rows}
    for kind, rows in {*sizes, ("aspects", 200)}:
        assert len(kinds[kind]) >= rows
        write_rows(Path(f"{kind}-{rows}.csv"), kinds[kind][:rows])


def time_command(case: Case, file: str, out: str) -> dict[str, float]:
    """Return the seconds and the peak memory of the command, in a process of its own."""
    words = shlex.split(str(case.command).format(file=file, out=out))
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "causalnlp_cli", *words], stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        taken = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != case.status:
            log.seek(0)
            sys.exit(f"{shlex.join(words)} failed:\n{log.read()}")
    return {"command": taken, "gigabytes": gigabytes(usage)}


def measure(names: list[str]) -> dict[str, list[dict[str, float]]]:
    """Return the figures of each case, for each size of its input."""
    found: dict[str, list[dict[str, float]]] = {
        name: [{"rows": rows} for rows in _sizes(CASES[name])] for name in names
    }

    def trials(form: str) -> Iterator[tuple[Case, dict[str, float], str, str]]:
        for number, name in enumerate(names):
            for size in found[name]:
                case, rows = CASES[name], size["rows"]
                yield case, size, f"{case.kind}-{rows}.csv", f"{form}-{number}-{rows}"

    apart(write_inputs)
    # The commands come first, since a new process starts with its parent's peak of memory.
    for case, size, file, out in trials("command"):
        if case.command:
            size |= time_command(case, file, out)
    logging.disable()
    causalnlp.analyse("rated-300.csv", cache=False, **_QUIET)  # to import the libraries
    causalnlp.audit("reviews-100.csv")
    for case, size, file, out in trials("python"):
        if case.python:
            size["python"] = seconds(partial(case.python, file, out))
    return found


def _sizes(case: Case) -> list[int]:
    return [case.rows, 10 * case.rows] if case.rows else [0]


def table(record: records.Record) -> str:
    """Return Markdown: the cases without an input, and then those with one."""
    cases = record["cases"]
    fixed = [["Command", "Seconds", "Times `--help`", "In Python", "Peak GB"]]
    sized = [["Command", "Rows", "Seconds", "In Python", "Growth in Python", "Peak GB"]]
    for name, sizes in cases.items():

        def cell(key: str, digits: int = 1, sizes: Any = sizes) -> str:
            return " / ".join(f"{each[key]:,.{digits}f}" for each in sizes if key in each)

        if len(sizes) == 1:
            ratio = f"{sizes[0]['command'] / cases['--help'][0]['command']:.1f}"
            fixed.append([name, cell("command"), ratio, cell("python"), cell("gigabytes", 2)])
        else:
            growth = f"{sizes[1]['python'] / sizes[0]['python']:.1f}"
            times = [cell("command"), cell("python", 2), growth]
            sized.append([name, cell("rows", 0), *times, cell("gigabytes", 2)])
    speeds = [
        f"On the large input, `{name}` has {cases[_LOOP][1]['python'] / own[1]['python']:.1f} "
        "times the speed of the plain loop.\n"
        for name, own in cases.items()
        if name in ("predict", "analyse") and _LOOP in cases
    ]
    tables = "\n".join(map(markdown.table, (fixed, sized)))
    return f"{tables}\n{''.join(speeds)}{measured_on(record)}\n"


def main() -> None:
    parser = records.argument_parser(__doc__)
    parser.add_argument("cases", nargs="*", help="the first words of some cases' names")
    arguments = parser.parse_args()
    names = [name for name in CASES if name.startswith(("--help", *(arguments.cases or [""])))]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        cases = measure(names)
    print(table(records.new_record("commands", {"cases": cases}, saved=arguments.save)))


if __name__ == "__main__":
    main()
