"""The command that turns raw reviews into findings."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from causalnlp import Registry
from causalnlp.toolkit import AsJson, Device, Plugins, ReadingWords, show, show_json, show_table

_ISSUES_SHOWN, _REQUESTS_SHOWN, _CHANGES_SHOWN = 2, 3, 5
_THEMES_OPENED = 5


def _option(description: str) -> Any:
    return typer.Option(help=description)


def analyse(
    file: Annotated[Path, typer.Argument(help="Reviews, one in each row.")],
    options: ReadingWords = None,
    text: Annotated[
        list[str] | None, _option("The column of texts. Repeat it to read several as one review.")
    ] = None,
    rating: Annotated[str | None, _option("The column of stars, to find what moves them.")] = None,
    date: Annotated[str | None, _option("The column of dates, for trends.")] = None,
    by: Annotated[str | None, _option("A column to compare by, such as the product.")] = None,
    hold: Annotated[
        list[str] | None, _option("A further column to hold fixed. Repeatable.")
    ] = None,
    since: Annotated[
        str | None, _option("Compare the reviews from this day on with earlier ones.")
    ] = None,
    compare: Annotated[
        list[str] | None, _option("A group to compare with the others. Give two to compare them.")
    ] = None,
    date_order: Annotated[
        str | None, _option("dmy, mdy or ymd, if the dates do not show it.")
    ] = None,
    scale: Annotated[
        str | None,
        _option("The ratings from worst to best: 1-5, 5-1, or words, as in Bad,Fair,Good."),
    ] = None,
    keep_repeats: Annotated[
        bool, typer.Option("--keep-repeats", help="Count a repeated review each time.")
    ] = False,
    themes: Annotated[
        Path | None, _option("A YAML file of themes: names, terms, sentences.")
    ] = None,
    check: Annotated[
        int | None, _option("Write so many random reviews to a sheet, to check.")
    ] = None,
    checked: Annotated[Path | None, _option("That sheet, to correct the figures by.")] = None,
    model: Annotated[str | None, _option("The model that reads, in place of reviews_en.")] = None,
    positive: Annotated[str | None, _option("That model's label for praise.")] = None,
    negative: Annotated[str | None, _option("Its label for complaints.")] = None,
    encoder: Annotated[
        str | None, _option("What groups the terms of a model without statements.")
    ] = None,
    out: Annotated[Path, _option("The folder to write.")] = Path("findings"),
    no_texts: Annotated[
        bool, typer.Option("--no-texts", help="Leave the reviews' texts out, for sharing.")
    ] = False,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Read the reviews anew, and keep no reading.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an edited themes.yaml there.")
    ] = False,
    device: Device = "auto",
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Say what reviews talk about, how they feel, and what moves their rating."""
    from causalnlp_reviews.analysis import analysing, check_sheet

    findings = analysing.analyse(
        file,
        options,
        text=text or None,
        rating=rating,
        date=date,
        by=by,
        hold=hold or (),
        since=since,
        compare=compare or (),
        date_order=date_order,  # type: ignore[arg-type]
        scale=scale,
        keep_repeats=keep_repeats,
        themes=themes,
        check=check,
        checked=checked,
        model=model,
        positive=positive,
        negative=negative,
        encoder=encoder,
        out=out,
        texts=not no_texts,
        overwrite=overwrite,
        cache=not no_cache,
        device=device,
        registry=Registry(plugins or ()),
    )
    if as_json:
        show_json(findings.to_dict())
    else:
        _show(findings.to_dict())
    show(f"The report is in {out / 'report.html'}", file=sys.stderr)
    if check:
        sheet = check_sheet.sheet_beside(out)
        show(
            f"Correct the themes in {sheet} from the top, and write yes under 'checked' in each "
            f"row that you have read. Then run this again with --checked {sheet} in place of "
            "--check.",
            file=sys.stderr,
        )


def _show(findings: dict[str, Any]) -> None:
    from causalnlp_reviews.analysis import wording

    by_name = {theme["name"]: theme for theme in findings["themes"]}
    themes = [by_name[name] for name in findings["top_themes"]]
    show(*filter(None, [*findings["summary"], wording.explained_sentence(findings)]))
    if not themes:
        return
    show("")
    show_table(_table(themes, findings))
    complaints = [
        _issue_line(issue, theme["name"])
        for theme in themes[:_THEMES_OPENED]
        for issue in [each for each in theme["issues"] if not each["request"]][:_ISSUES_SHOWN]
    ]
    requests = [_issue_line(each, each["theme"]) for each in findings["requests"]["issues"]]
    changes = [wording.change_sentence(t["name"], each) for t in themes for each in t["changes"]]
    for lines in (
        complaints and ["Complaints that recur, by their number of reviews:", *complaints],
        requests and ["Requests:", *requests[:_REQUESTS_SHOWN]],
        [wording.rating_change_sentence(findings, each) for each in findings["rating_changes"]],
        changes[:_CHANGES_SHOWN],
        [wording.check_sentence(findings)],
    ):
        if lines:
            show("", *lines)


def _table(themes: list[dict[str, Any]], findings: dict[str, Any]) -> list[list[str]]:
    from causalnlp_reviews.analysis.wording import percent

    unit = findings["rating"] and findings["rating"]["unit"]
    cells = [
        ["theme", "reviews", "praise", "complaints", f"cost in {unit}", "95% interval", "loss"]
    ]
    for theme in themes:
        shares = (theme["shares"][kind]["percent"] for kind in ("reviews", "positive", "negative"))
        figures = ["too few", "", ""]
        if cost := theme["cost"]:
            loss = f"{theme['loss']:.2f}" if theme["name"] in findings["fix_first"] else "unclear"
            interval = f"{cost['low']:.2f} to {cost['high']:.2f}"
            if findings["check"] and not cost["corrected"]:
                interval += ", unchecked"
            figures = [f"{cost['adjusted']:.2f}", interval, loss]
        cells.append([theme["name"], *map(percent, shares), *figures])
    return cells if any(theme["cost"] for theme in themes) else [line[:4] for line in cells]


def _issue_line(issue: dict[str, Any], theme: str) -> str:
    return f'{issue["reviews"]:>7,}  "{issue["name"]}" ({theme})'
