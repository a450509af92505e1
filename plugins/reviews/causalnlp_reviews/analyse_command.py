"""The command that turns raw reviews into findings."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from causalnlp import Registry
from causalnlp.toolkit import AsJson, Device, Plugins, ReadingWords, show, show_json, show_table

_THEMES_SHOWN, _CHANGES_SHOWN = 10, 5


def _option(description: str) -> Any:
    return typer.Option(help=description)


def analyse(
    file: Annotated[Path, typer.Argument(help="Reviews, one in each row.")],
    options: ReadingWords = None,
    text: Annotated[str | None, _option("The column of texts, if several hold prose.")] = None,
    rating: Annotated[str | None, _option("The column of stars, to find what moves them.")] = None,
    date: Annotated[str | None, _option("The column of dates, for trends.")] = None,
    by: Annotated[str | None, _option("A column to compare by, such as the product.")] = None,
    date_order: Annotated[
        str | None, _option("dmy, mdy or ymd, if the dates do not show it.")
    ] = None,
    scale: Annotated[str | None, _option("The ratings from worst to best, as 1-5 or 5-1.")] = None,
    keep_repeats: Annotated[
        bool, typer.Option("--keep-repeats", help="Count a repeated review each time.")
    ] = False,
    themes: Annotated[
        Path | None, _option("A YAML file of themes: names, terms, sentences.")
    ] = None,
    model: Annotated[str | None, _option("The model that reads, in place of reviews_en.")] = None,
    positive: Annotated[str | None, _option("That model's label for praise.")] = None,
    negative: Annotated[str | None, _option("Its label for complaints.")] = None,
    encoder: Annotated[
        str | None, _option("What groups the terms of a model without statements.")
    ] = None,
    out: Annotated[Path, _option("The folder to write.")] = Path("findings"),
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an edited themes.yaml there.")
    ] = False,
    device: Device = "auto",
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Say what reviews talk about, how they feel, and what moves their rating."""
    from causalnlp_reviews.analysis import analysing

    findings = analysing.analyse(
        file,
        options,
        text=text,
        rating=rating,
        date=date,
        by=by,
        date_order=date_order,  # type: ignore[arg-type]
        scale=scale,
        keep_repeats=keep_repeats,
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
        show_json(findings.to_dict())
    else:
        show(*findings.summary, "")
        _show_themes(findings.themes, findings.to_dict()["rating"])
    show(f"The report is in {out / 'report.html'}", file=sys.stderr)


def _show_themes(themes: list[dict[str, Any]], rating: dict[str, Any] | None) -> None:
    from causalnlp_reviews.analysis.wording import change_sentence, percent

    with_effects = any(theme["effect"] for theme in themes)
    gained = f"{rating and rating['unit']} gained"
    cells = [["theme", "reviews", "praise", "complaints", gained, "95% interval", "naive"]]
    for theme in themes[:_THEMES_SHOWN]:
        shares = [percent(each["percent"]) for each in theme["shares"].values()]
        stars = ["too few", "", ""]
        if effect := theme["effect"]:
            interval = f"{effect['low']:+.2f} to {effect['high']:+.2f}"
            stars = [f"{effect['adjusted']:+.2f}", interval, f"{effect['naive']:+.2f}"]
        cells.append([theme["name"], *shares, *stars])
    if themes:
        show_table(cells if with_effects else [line[:4] for line in cells])
    changes = [change_sentence(t["name"], change) for t in themes for change in t["changes"]]
    if changes:
        show("", *changes[:_CHANGES_SHOWN])
