"""Each benchmark's record as Markdown, for the terminal and for the docs alike.

A page asks for one of these functions as `<!-- measured FUNCTION RECORD -->`.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from benchmarks.records import Record
from causalnlp.comparison.table_formats import format_score
from causalnlp.output import markdown

_FORMS = ("authors", "careful", "ours")


def speed(record: Record) -> str:
    """Return DINER's examples a second and peak memory, beside those of the two plain forms."""
    authors, careful, ours = (record[form] for form in _FORMS)

    def line(title: str, part: str, rate: float) -> list[str]:
        theirs = [authors[part], careful[part]]
        gains = ", ".join(f"{rate / each:.1f}x" for each in theirs)
        return [title, *(f"{each:.2f}" for each in (*theirs, rate)), gains]

    header = [record["encoder"], "Authors' form", "Careful loop", "causalnlp"]
    lines = [[*header, "Speed-up over each"]]
    if ours["steps"]:
        lines.append(line("Training, examples a second", "training", ours["training"]))
    if in_float32 := record.get("training_in_float32"):
        lines.append(line("Training, with causalnlp in float32 too", "training", in_float32))
    lines += [
        line("Prediction, examples a second", "prediction", ours["prediction"]),
        line("Prediction, without skipping any branch", "prediction", ours["all_branches"]),
        ["Peak memory", *(f"{record[form]['gigabytes']:.1f} GB" for form in _FORMS), ""],
    ]
    parts = zip(("training", "prediction"), ours["operations"], record["matrix_rates"], strict=True)
    shares = " and ".join(
        f"{ours[part] * operations / rate:.0%} of the peak ({rate / 1e9:.0f} GFLOP/s) in {part}"
        for part, operations, rate in parts
        if ours[part]
    )
    return _noted(
        lines,
        f"The batch size is {record['batch_size']}. The timings cover "
        f"{_count(ours['steps'], 'training step')} and {_count(ours['rows'], 'prediction')}, or "
        f"{authors['steps']} and {authors['rows']} for the authors' form.",
        "The machine's peak rate is that of one large matrix product.",
        f"causalnlp reaches {shares}.",
        measured_on(record),
    )


def speed_up(record: Record) -> str:
    """Return the README's sentences on how much faster DINER is than in the authors' form."""
    authors, ours = record["authors"], record["ours"]
    training, prediction = (ours[part] / authors[part] for part in ("training", "prediction"))
    said = (
        f"On {_machine(record)}, DINER on {record['encoder']} trains {training:.0f} times as fast "
        f"as in its authors' padded form, and predicts {prediction:.0f} times as fast."
    )
    if in_float32 := record.get("training_in_float32"):
        said += f"\nIn float32, it trains {in_float32 / authors['training']:.0f} times as fast."
    return said + "\n"


def analysing(record: Record) -> str:
    """Return `analyse`'s time and peak memory for each number of reviews."""
    lines = [
        "{reviews:,}|{seconds:.0f} s|{again:.0f} s|{gigabytes:.2f} GB".format(**size).split("|")
        for size in record["sizes"]
    ]
    return _noted(
        [["Reviews", "Time", "A second time", "Peak memory"], *lines], measured_on(record)
    )


def exports(record: Record) -> str:
    """Return a model's speed and scores in torch, in ONNX and in int8."""
    header = ["MB", "Rows a second", "Accuracy", "ARS", "Largest change of a probability"]
    lines = [
        [
            name,
            f"{form['megabytes']:.0f}" if "megabytes" in form else "",
            f"{form['rate']:.0f}",
            f"{form['accuracy']:.2f}",
            f"{form['ars']:.2f}",
            _change(form["largest_change"]) if name != "torch" else "",
        ]
        for name, form in record["forms"].items()
    ]
    plain, int8 = record["forms"]["torch"], record["forms"]["int8"]
    return _noted(
        [[record["model"], *header], *lines],
        f"Int8 has {int8['rate'] / plain['rate']:.1f} times the speed of torch, and changes ARS by "
        f"{int8['ars'] - plain['ars']:+.1f} points.",
        f"Each speed is the median of {_count(record['repeats'], 'run')}.",
        measured_on(record),
    )


def serving(record: Record) -> str:
    """Return the server's throughput, latency and memory, and how its answers match `predict`'s."""
    latency, memory = record["latency_ms"], record["megabytes"]
    lines = [
        [record["model"], "Measured"],
        ["Reviews a second, served", f"{record['rate']:.0f}"],
        ["Reviews a second, by predict on a file", f"{record['file_rate']:.0f}"],
        ["The first as a share of the second", f"{record['rate'] / record['file_rate']:.0%}"],
        ["Median latency", f"{latency['median']:.0f} ms"],
        ["99th percentile of latency", f"{latency['99th']:.0f} ms"],
        [
            "Longest wait behind a request of ten rows of 95,000 characters",
            f"{record['behind_a_large_one']:.1f} s",
        ],
        ["Answers that differ from those of predict", str(record["different"])],
        ["Largest change of a probability", _change(record["largest_change"])],
        ["Memory after a tenth of the requests", f"{memory[0]:.0f} MB"],
        ["Memory after all requests", f"{memory[-1]:.0f} MB"],
    ]
    clients, requests = _count(record["clients"], "client"), _count(record["requests"], "request")
    return _noted(lines, f"{clients} sent {requests} in all.", measured_on(record))


def setfit(record: Record) -> str:
    """Return the scores and speed of `extract` beside SetFit's."""
    lines = [
        [name, f"{own['term_f1']:.1f}", f"{own['pair_f1']:.1f}", f"{own['rate']:.0f}"]
        for name, own in record["models"].items()
    ]
    return _noted(
        [["Model", "term_f1", "pair_f1", "Sentences a second"], *lines],
        f"Both were trained on {record['trained_on']} sentences, and scored on the "
        f"{record['sentences']} of the {record['split']} set.",
        measured_on(record),
        f"SetFit's environment had {_versions(record['setfit_versions'])}.",
    )


def training_texts(record: Record) -> str:
    """Return a sentence on the size of the training data of `extract_reviews`."""
    counts = record["training_texts"]
    return (
        f"The training data is {counts['dmaste']:,} reviews of DMASTE and {counts['mams']:,} "
        "sentences of MAMS.\n"
    )


def finding(record: Record) -> str:
    """Return how well a model finds and judges aspects in each set."""
    lines = [
        [title, *(f"{scores[key]:.1f}" for key in ("term_f1", "pair_f1", "accuracy"))]
        for title, scores in record["scores"].items()
    ]
    header = ["Data", "term_f1", "pair_f1", "Accuracy, with the aspects given"]
    return _noted([header, *lines], measured_on(record))


def effects(record: Record) -> str:
    """Return `analyse`'s estimates of each category's effect, beside that of people's edits."""
    found = record["effects"]
    true = found["edited"]
    lines = [["Stars gained", *true, "Mean error"]]
    lines.append(["People's edits", *(f"{value:.2f}" for value in true.values()), ""])
    for kind, title in (("naive", "Naive difference"), ("adjusted", "Adjusted")):
        values = found[kind]
        error = fmean(abs(value - true[category]) for category, value in values.items())
        cells = (f"{values[c]:.2f}" if c in values else "too few mentions" for c in true)
        lines.append([title, *cells, f"{error:.2f}"])
    worst = max(abs(value - true[category]) for category, value in found["adjusted"].items())
    return _noted(
        lines,
        f"The estimates are from {_count(found['reviews'], 'review')}.",
        f"The adjusted estimate is off by up to {worst:.2f} stars.",
    )


def edits(record: Record) -> str:
    """Return the scores of training on written edits, beside those of the reversal rules."""
    lines = [
        ["model", "data", "seeds", "original rows", "target edits", "other edits", "ARS", "Δ ARS"]
    ]
    for data, rows in record["data"].items():
        for row in rows:
            scores = [*(row["variants"][v] for v in ("original", "target", "other")), row["ars"]]
            gain = row["difference"]
            change = gain and "{:+.2f} ({:+.2f} to {:+.2f})".format(gain["mean"], *gain["interval"])
            seeds = str(len(row["seeds"]))
            lines.append([row["name"], data, seeds, *map(format_score, scores), change or ""])
    return _noted(lines, measured_on(record))


def measured_on(record: Record) -> str:
    """Return a sentence that names a record's machine and versions."""
    return f"Measured on {_machine(record)}, with {_versions(record['versions'])}."


def _machine(record: Record) -> str:
    machine = record["machine"]
    if machine["type"] == "cuda":
        return f"one {machine['name']}"
    bfloat16 = "with" if machine["precision"] == "bf16" else "without"
    threads = _count(machine["threads"], "thread")
    return f"{threads} of a CPU {bfloat16} bfloat16 instructions ({machine['name']})"


def _versions(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {number}" for name, number in versions.items())


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _change(probability: float) -> str:
    return np.format_float_positional(probability, precision=1, fractional=False, trim="-")


def _noted(cells: Sequence[Sequence[str]], *sentences: str) -> str:
    return markdown.table(cells) + "\n" + "\n".join(sentences) + "\n"
