"""An audit's report on standard output."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from causalnlp.output.terminal import show, show_table

_SHOWN = 10
_VERDICTS = {True: "holds", False: "does not hold", None: "unclear"}

Report = Mapping[str, Any]
Finding = Mapping[str, Any]


def show_audit(report: Report) -> None:
    """Print the findings, then the advice, and last the command to run."""
    labels = ", ".join(f"{count} {label}" for label, count in report["labels"].items())
    show(f"{report['examples']} rows in {report['texts']} texts: {labels}\n")
    _show_fields(report)
    _show_words(report)
    _show_links(report, ["gives its label away"], [([t["value"]], t) for t in report["telling"]])
    _show_columns(report)
    _show_counts(report)
    show("\nWhat to try:", *(f"- {advice}" for advice in report["advice"]))
    if report["command"] is None:
        show("\nNo word, field or column was found that `causalnlp debias` could treat.")
    else:
        lead = "Unless they are true cues, train against these words"
        if "words" not in report["proposal"]:
            lead = f"Train against '{next(iter(report['proposal'].values()))}'"
        show(f"\n{lead} with:", report["command"])


def _titles(files: Sequence[str]) -> list[str]:
    """Return a column's title for each file, without its folder if that tells them apart."""
    short = [Path(file).name for file in files]
    return [f"in {name}" for name in (short if len(set(short)) == len(short) else files)]


def _show_fields(report: Report) -> None:
    others = list(report["leaked"]) if report["fields"] else []
    cells = [["cross-validated, from", "accuracy", *_titles(others)]]
    against: dict[str, Finding] = {field["name"]: field["against"] for field in report["fields"]}
    there = next(iter(against.values()), {}).values()
    cells.append(["the majority class", *(f"{each['majority']:.1f}" for each in (report, *there))])
    for field, score in report["alone"].items():
        there = against.get(field, {}).values()
        checks = [f"{each['accuracy']:.1f}: {_VERDICTS[each['holds']]}" for each in there]
        cells.append([f"the {field} alone", f"{score:.1f}", *checks])
    show_table(cells)


def _show_words(report: Report) -> None:
    failing = [word for word in report["words"][_SHOWN:] if word["holds"] is False]
    words = report["words"][:_SHOWN] + failing[:_SHOWN]
    _show_links(report, ["word", "field"], [([w["word"], w["field"]], w) for w in words])
    if not words:
        show("\nNo word goes with a label beyond chance.")
    elif report["words_found"] > len(words):
        show(f"In all, {report['words_found']} words and pairs go with a label beyond chance.")


def _show_columns(report: Report) -> None:
    named = [(column["name"], column) for column in report["columns"] + report["other_columns"]]
    named += [(f"words in the {length['field']}", length) for length in report["length"]]
    named.sort(key=lambda pair: -pair[1]["association"])
    lines = [
        ([name, f"{found['association']:.2f}", found["value"][:40]], found)
        for name, found in named
        if found["beyond_chance"]
    ]
    _show_links(report, ["column or length", "association", "value"], lines)
    if rest := [name for name, found in named if not found["beyond_chance"]]:
        show(f"\nNo link with the label beyond chance: {', '.join(rest)}")


def _show_links(
    report: Report, titles: list[str], lines: Sequence[tuple[list[str], Finding]]
) -> None:
    """Print how often each thing goes with its label, here and in each other set."""

    def check(there: Finding | None) -> str:
        if there is None:
            return ""
        rows = f"{there['share']:.0f}% of {there['examples']}" if there["examples"] else "no rows"
        return f"{rows}: {_VERDICTS[there['holds']]}"

    others = list(report["leaked"])
    cells = [[*titles, "rows", "label", "%", "% overall", *_titles(others)]]
    for names, found in lines:
        counts = [str(found["examples"]), found["label"], f"{found['share']:.0f}"]
        checks = (check(found["against"].get(name)) for name in others)
        cells.append([*names, *counts, f"{found['overall']:.0f}", *checks])
    if lines:
        show("")
        show_table(cells)


def _show_counts(report: Report) -> None:
    show("")
    if steady := report["one_label"]:
        show(
            f"Aspects with only one label: {steady['values']} ({steady['share']:.1f}%), "
            f"of which {steady['seen_once']} occur once"
        )
    if mixed := report["disagreeing"]:
        show(
            f"Texts whose aspects disagree: {mixed['texts']} ({mixed['share']:.1f}%), "
            f"with {mixed['share_of_rows']:.1f}% of the rows"
        )
    found = {"Repeated rows": report["repeated"], "Contradictory rows": report["contradictory"]}
    found |= {f"Rows of {name} with a text from here": v for name, v in report["leaked"].items()}
    for title, rows in found.items():
        more = ", ..." if rows["examples"] > len(rows["ids"]) else ""
        ids = f" (ids {', '.join(rows['ids'])}{more})" if rows["ids"] else ""
        show(f"{title}: {rows['examples']}{ids}")
