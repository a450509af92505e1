"""The command that turns raw reviews into findings."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import causalnlp
from causalnlp.registration.registry import Registry
from causalnlp_cli import display
from causalnlp_cli.arguments import Device, Plugins, Reading

_THEMES_SHOWN, _CHANGES_SHOWN = 10, 5


def _option(description: str) -> Any:
    return typer.Option(help=description)


def analyse(
    file: Annotated[Path, typer.Argument(help="Reviews, one in each row.")],
    options: Reading = None,
    text: Annotated[str | None, _option("The column of texts, if it has no usual name.")] = None,
    rating: Annotated[str | None, _option("The column of stars, to find what moves them.")] = None,
    date: Annotated[str | None, _option("The column of dates, for trends.")] = None,
    by: Annotated[str | None, _option("A column to compare by, such as the product.")] = None,
    date_order: Annotated[str | None, _option("dmy or mdy, if the dates do not show it.")] = None,
    themes: Annotated[Path | None, _option("A YAML file with each theme's terms.")] = None,
    model: Annotated[str, _option("A model that finds aspects, or has categories.")] = "reviews_en",
    positive: Annotated[str | None, _option("That model's label for praise.")] = None,
    negative: Annotated[str | None, _option("Its label for complaints.")] = None,
    encoder: Annotated[str | None, _option("The sentence encoder that groups terms.")] = None,
    out: Annotated[Path, _option("The folder to write.")] = Path("findings"),
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an edited themes.yaml there.")
    ] = False,
    device: Device = "auto",
    plugins: Plugins = None,
    as_json: display.AsJson = False,
) -> None:
    """Say what reviews talk about, how they feel, and what moves their rating."""
    findings = causalnlp.analyse(
        file,
        options,
        text=text,
        rating=rating,
        date=date,
        by=by,
        date_order=date_order,  # type: ignore[arg-type]
        themes=themes,
        model=model,
        positive=positive,
        negative=negative,
        encoder=encoder,
        out=out,
        overwrite=overwrite,
        device=device,
        registry=Registry(plugins or ()),
    )
    if as_json:
        display.show_json(findings.to_dict())
    else:
        display.show(*findings.summary, "")
        _show_themes(findings.themes, with_effects=rating is not None)
    display.show(f"The report is in {out / 'report.html'}", file=sys.stderr)


def _show_themes(themes: list[dict[str, Any]], *, with_effects: bool) -> None:
    from causalnlp.analysis.wording import change_sentence, percent

    cells = [["theme", "reviews", "praise", "complaints", "stars gained", "95% interval", "naive"]]
    for theme in themes[:_THEMES_SHOWN]:
        shares = [percent(each["percent"]) for each in theme["shares"].values()]
        stars = ["too few", "", ""]
        if effect := theme["effect"]:
            interval = f"{effect['low']:+.2f} to {effect['high']:+.2f}"
            stars = [f"{effect['adjusted']:+.2f}", interval, f"{effect['naive']:+.2f}"]
        cells.append([theme["name"], *shares, *stars])
    if themes:
        display.show_table(cells if with_effects else [line[:4] for line in cells])
    changes = [change_sentence(t["name"], change) for t in themes for change in t["changes"]]
    if changes:
        display.show("", *changes[:_CHANGES_SHOWN])
