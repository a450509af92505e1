"""Fill the docs' generated parts from their sources: `python -m benchmarks.pages`.

A part stands between `<!-- KIND ARGUMENT... -->` and `<!-- end -->`. The kinds are in `_KINDS`, and
runs are named as folders of `results/`, where `*` stands for any text. The kind `measured`
shows a file of `results/measured/`, which `make benchmark` writes.
"""

import argparse
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, stdev

import causalnlp
from benchmarks import (
    ablation,
    adapting,
    checking,
    commands,
    debiasing,
    records,
    statements,
    tables,
)
from benchmarks.claims import CLAIMS
from benchmarks.verdicts import polar, verdicts
from causalnlp import Registry, Run
from causalnlp.evaluation.scores import headline_scores
from causalnlp.output import markdown
from causalnlp.output.html import templates_of
from causalnlp.output.layout import is_finished
from causalnlp.papers.published import published
from causalnlp.recipes.resolving import load_recipe
from causalnlp.reporting.causal_graph import causal_graph
from causalnlp.reporting.charts import dot_plot, learning_curves

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "results"
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("plugins/reviews/causalnlp_reviews/*/README.md")),
]
_PART = re.compile(r"(<!-- (?!end)(\w+) (.*?)-->\n).*?(<!-- end -->)", re.DOTALL)
_LANGUAGES = {".py": "python", ".toml": "toml", ".yaml": "yaml"}
_REGISTRY = Registry()


def filled(page: Path) -> str:
    def part(match: re.Match[str]) -> str:
        opening, kind, arguments, closing = match.groups()
        return opening + _KINDS[kind](*arguments.split()) + closing

    return _PART.sub(part, page.read_text("utf-8"))


def _drawn(macro: str, *arguments: object) -> str:
    """Draw one of the report's charts by itself."""
    charts = templates_of("causalnlp.reporting").get_template("charts.html").module
    return str(getattr(charts, macro)(*arguments))


def _ars_of_each_model() -> str:
    plot = dot_plot(_rows(["laptop/*-short", "laptop/*-paper", "laptop/*-own"]), _REGISTRY)
    plot["lines"].sort(key=lambda line: -line["mean"])
    return _drawn("dot_plot", plot, 720)


def _ars_by_epoch(row: str) -> str:
    (panels,) = learning_curves(_rows([row])).values()
    return _drawn("curve", panels[-1] | {"title": f"ARS of {Path(row).name}"}, 340, 240)


def _diners_graph() -> str:
    return causal_graph(load_recipe("diner", {}, None, _REGISTRY).to_dict(), _REGISTRY)


CHARTS = {
    ROOT / "docs/laptop.svg": _ars_of_each_model,
    ROOT / "docs/diner.svg": _diners_graph,
    ROOT / "docs/bert_xu.svg": lambda: _ars_by_epoch("laptop/bert_xu-paper"),
    ROOT / "docs/bert_long.svg": lambda: _ars_by_epoch("laptop/bert-long"),
}


def _folders(patterns: Sequence[str]) -> list[Path]:
    return list(dict.fromkeys(f for pattern in patterns for f in sorted(RESULTS.glob(pattern))))


def _rows(patterns: Sequence[str]) -> dict[str, list[Run]]:
    return {folder.name: _runs(folder) for folder in _folders(patterns)}


def _runs(folder: Path) -> list[Run]:
    return [Run.open(run) for run in sorted(folder.glob("seed-*")) if is_finished(run)]


def _file(name: str) -> str:
    file = ROOT / name
    return f"`{file.name}`\n\n```{_LANGUAGES[file.suffix]}\n{file.read_text('utf-8')}```\n"


def _compare(*patterns: str) -> str:
    return causalnlp.compare(_folders(patterns)).to_markdown()


def _scores(*patterns: str) -> str:
    """A line for each row of runs, with the scores that no paper gives."""
    lines = [["model", "data", "seeds", "original rows", "all rows", "ARS", "polar ARS", "MAMS"]]
    for folder in _folders(patterns):
        runs = _runs(folder)
        tests = [run.metrics["test"] for run in runs]
        natural = filter(None, (run.scores_on("mams") for run in runs))
        scores = {
            "original": [test["variants"]["original"]["accuracy"] for test in tests],
            "accuracy": [test["accuracy"] for test in tests],
            "ars": [test["ars"] for test in tests],
            "polar": [headline_scores(polar(run.outcomes))["ars"] for run in runs],
            "mams": [own["accuracy"] for own in natural],
        }
        cells = list(map(_cell, scores.values()))
        lines.append([folder.name, folder.parent.name, str(len(runs)), *cells])
    with_mams = any(line[-1] for line in lines[1:])
    return markdown.table([line if with_mams else line[:-1] for line in lines])


def _headline(*patterns: str) -> str:
    """The README's table: accuracy and ARS of the rows that have been run."""
    lines = [["recipe", "schedule", "seeds", "accuracy", "ARS"]]
    for name, runs in _rows(patterns).items():
        recipe, _, setting = name.rpartition("-")
        paper = published(runs[0], _REGISTRY)
        scores = [
            _cell([r.metrics["test"][s] for r in runs], paper.get(s)) for s in ("accuracy", "ars")
        ]
        epochs = f"{runs[0].recipe['train']['epochs']} epochs"
        schedule = f"the paper's settings, {epochs}" if setting == "paper" else epochs
        lines.append([recipe, schedule, str(len(runs)), *scores])
    return markdown.table(lines)


def _worst_slices(*patterns: str) -> str:
    """Accuracy and the worst slice, beside those of the last row."""
    comparison = causalnlp.compare(_folders(patterns), reference=Path(patterns[-1]).name)
    cells = comparison.cells()
    kept = ("model", "seeds", "accuracy", "worst slice", "gap", "Δ worst slice")
    columns = [cells[0].index(title) for title in kept]
    lines = [[line[column].removesuffix("-slices") for column in columns] for line in cells]
    return markdown.table(lines) + (f"\n{comparison.caveat}\n" if comparison.caveat else "")


def _extraction(*patterns: str) -> str:
    """Each row's scores at finding aspects, and its ARS with the aspects given."""
    lines = [["data", "seeds", "term_f1", "pair_f1", "ARS on ARTS, with the aspects given"]]
    for folder in _folders(patterns):
        runs = _runs(folder)
        scores = [[run.metrics["test"][key] for run in runs] for key in ("term_f1", "pair_f1")]
        scores.append([own["ars"] for run in runs if (own := run.scores_on("arts"))])
        lines.append([folder.parent.name, str(len(runs)), *map(_cell, scores)])
    return markdown.table(lines)


def _fusions(*patterns: str) -> str:
    """Each row under Eq. 5's subtraction, and with nothing subtracted."""
    lines = [["model", "accuracy, Eq. 5", "ARS, Eq. 5", "accuracy, remove=[]", "ARS, remove=[]"]]
    for name, runs in _rows(patterns).items():
        subtracted = [run.metrics["test"] for run in runs]
        whole = [run.metrics["alternatives"]["remove=[]"] for run in runs]
        scores = [
            [s[key] for s in side] for side in (subtracted, whole) for key in ("accuracy", "ars")
        ]
        lines.append([name, *map(_cell, scores)])
    return markdown.table(lines)


def _epochs(*patterns: str) -> str:
    """Each run's scores at the epoch that it kept, and its highest test scores in any epoch."""
    kept = ["epoch kept", "dependence", "original rows", "AddDiff", "all rows", "ARS"]
    lines = [["model", "seed", *kept, "highest: all rows", "highest: ARS"]]
    for name, runs in _rows(patterns).items():
        for run in runs:
            metrics, test = run.metrics, run.metrics["test"]
            scores = [
                metrics["dependence"]["aspect"]["changed"],
                *(test["variants"][variant]["accuracy"] for variant in ("original", "adddiff")),
                *(test[key] for key in ("accuracy", "ars")),
                *(max(e["test"][key] for e in metrics["history"]) for key in ("accuracy", "ars")),
            ]
            cells = (f"{score:.1f}" for score in scores)
            lines.append([name, str(run.recipe["seed"]), str(metrics["selected_epoch"]), *cells])
    return markdown.table(lines)


def _cell(ours: Sequence[float], theirs: float | None = None) -> str:
    if not ours:
        return ""
    spread = f" ± {stdev(ours):.1f}" if len(ours) > 1 else ""
    return f"{fmean(ours):.1f}{spread}" + ("" if theirs is None else f" ({theirs:.1f})")


_KINDS: dict[str, Callable[..., str]] = {
    "file": _file,
    "compare": _compare,
    "scores": _scores,
    "reproduce": lambda *paper: causalnlp.reproduce(*paper, results=RESULTS).to_markdown(),
    "headline": _headline,
    "fusions": _fusions,
    "epochs": _epochs,
    "slices": _worst_slices,
    "adapted": lambda file, score: adapting.table(RESULTS / file, score),
    "measured": lambda form, record: getattr(tables, form)(records.load(record)),
    "commands": lambda record: commands.table(records.load(record)),
    "methods": debiasing.methods_table,
    "debiased": debiasing.debias_table,
    "statements": lambda record: statements.table(records.load(record)),
    "zero_shot": lambda record: statements.zero_shot_table(records.load(record)),
    "checking": lambda record: checking.table(records.load(record)),
    "extraction": _extraction,
    "ablation": lambda: ablation.table(records.read_lines(ablation.SCORES)) + "\n",
    "verdicts": lambda group: verdicts(RESULTS, CLAIMS[group]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="by default, every page and chart")
    for file in map(Path.resolve, parser.parse_args().files or [*PAGES, *CHARTS]):
        file.write_text(CHARTS[file]() if file in CHARTS else filled(file), "utf-8")


if __name__ == "__main__":
    main()
