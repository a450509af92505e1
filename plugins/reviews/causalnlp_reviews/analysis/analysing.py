"""The entry point `causalnlp.analyse`."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date as Date
from functools import partial
from pathlib import Path
from typing import NamedTuple

from causalnlp import Registry, UserError, load
from causalnlp.toolkit import (
    POLAR_LABELS,
    STANDARD_INPUT,
    Overrides,
    Progress,
    Source,
    column_key,
    language_of,
    model_checksum,
    reading_options,
)
from causalnlp_reviews.analysis import check_sheet, sharing
from causalnlp_reviews.analysis.confounders import design_of
from causalnlp_reviews.analysis.dates import ORDERS, DateOrder
from causalnlp_reviews.analysis.evidence import ByTheme, Evidence
from causalnlp_reviews.analysis.figures import summarise
from causalnlp_reviews.analysis.filing import counted_terms, file_statements
from causalnlp_reviews.analysis.findings import Findings, Inputs, check_folder
from causalnlp_reviews.analysis.grouping import group_into_themes, with_issues
from causalnlp_reviews.analysis.kept_readings import FEWEST_TO_KEEP, KeptReader, Traits
from causalnlp_reviews.analysis.quotes import Opinion
from causalnlp_reviews.analysis.ratings import Scale
from causalnlp_reviews.analysis.review_sheet import read_reviews
from causalnlp_reviews.analysis.themes import (
    GENERAL,
    GivenThemes,
    Themes,
    complete_themes,
    find_themes,
    read_themes,
    term_form,
    themes_text,
)

log = logging.getLogger("causalnlp.reviews")

_ENGLISH, _MULTILINGUAL = "reviews_en", "reviews_multi"
_FAIR_SHARE = 0.15  # of the reviews, in other languages
_TEXTS_FOR_LANGUAGE = 2000  # the reviews are in no particular order
_USUAL_LABELS = dict(zip(POLAR_LABELS[0], zip(*POLAR_LABELS, strict=True), strict=True))


class _Read(NamedTuple):
    """What a model has read in the reviews."""

    opinions: ByTheme
    terms: Themes
    """The terms that were counted under each theme."""
    themes_text: str
    """The content of `themes.yaml`."""


def analyse(
    source: Source,
    options: Overrides | None = None,
    *,
    text: str | Sequence[str] | None = None,
    rating: str | None = None,
    date: str | None = None,
    by: str | None = None,
    hold: str | Sequence[str] = (),
    since: str | Date | None = None,
    compare: str | Sequence[str] = (),
    date_order: DateOrder | None = None,
    scale: str | None = None,
    keep_repeats: bool = False,
    themes: str | Path | Mapping[str, Sequence[str]] | list[str] | None = None,
    check: int | None = None,
    checked: Source | None = None,
    model: str | Path | None = None,
    positive: str | None = None,
    negative: str | None = None,
    encoder: str | None = None,
    out: str | Path | None = None,
    texts: bool = True,
    overwrite: bool = False,
    cache: bool = True,
    device: str = "auto",
    registry: Registry | None = None,
    progress: bool = True,
) -> Findings:
    """Find what reviews talk about, how they feel about it, and what moves their rating.

    Args:
        source: A file, a DataFrame or a list of dicts, with one review in each row.
        options: How to read it, as in `{"data.sheet": "2025"}`.
        text: The column of texts, if several hold prose, or several to read as one review.
        rating: The column of stars. Without it there are no effects.
        date: The column of dates, for trends.
        by: A column to compare groups by, such as the product.
        hold: Further columns to hold fixed in effects and costs, as the period and the group are.
        since: The day from which reviews are compared with the earlier ones. By default they are
            halved.
        compare: Two groups whose difference in rating is explained, or one to compare with the
            others. The default is the largest two.
        date_order: `"dmy"`, `"mdy"` or `"ymd"`, for dates that do not show their order.
        scale: The ratings' scale from worst to best, such as `"1-5"`, or `"5-1"` if 1 is best.
            What lies outside counts as unrated. Words are listed, as in `"Bad,Fair,Good"`.
        keep_repeats: Whether a review that stands in the source twice counts twice.
        themes: A YAML file or a mapping with each theme's terms and example sentences, or a
            list of names. By default the themes are found.
        check: How many random reviews to write to a sheet beside `out`, for checking the model.
        checked: That sheet, once it is checked. Shares, effects and costs are corrected by it.
        model: A model that finds aspects or has fixed categories: a name, a run or an export.
            The default is `reviews_en`, or for other languages `reviews_multi`.
        positive: The model's label for praise, if it is not `positive`, `pos` or `good`.
        negative: Its label for complaints, likewise.
        encoder: For a model that reads no statements, the sentence encoder that groups its terms
            into themes. The default is English.
        out: A folder of their own to write the findings to.
        texts: Whether the findings may quote the reviews.
        overwrite: Whether to replace an edited `themes.yaml` there, or others' files.
        cache: Whether to keep the model's reading, and to use one that was kept.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        registry: The parts to use. The default has those of all installed plugins.
        progress: Whether to show progress on standard error.

    Returns:
        The themes with their shares, issues, quotes, changes, effects and costs.

    Example:
        ```python
        findings = causalnlp.analyse(df, rating="stars", by="product", out="findings")
        print(findings.themes[0]["name"], findings.themes[0]["effect"])
        ```
    """
    registry = registry or Registry()
    if date_order not in (None, *ORDERS):
        raise UserError(f"the date order is dmy, mdy or ymd, and not '{date_order}'.")
    if scale is not None and rating is None:
        raise UserError("--scale is the scale of the ratings. Name their column with --rating.")
    held = _listed(hold)
    if rating is not None and column_key(rating) in map(column_key, held):
        raise UserError(f"'{rating}' holds the ratings, so --hold cannot hold it fixed.")
    inputs = Inputs(_path(source), _path(themes), registry)
    folder = None if out is None else Path(out).expanduser()
    if folder:
        check_folder(folder, inputs, overwrite=overwrite)
    sheet = check_sheet.place_for(check, folder, registry, overwrite=overwrite)
    given = None if themes is None else read_themes(themes)
    reviews = read_reviews(
        source,
        {"text": text, "rating": rating, "date": date, "by": by},
        reading_options(options),
        registry,
        date_order=date_order,
        scale=None if scale is None else Scale.parse(scale),
        keep_repeats=keep_repeats,
        held=held,
    )
    design = design_of(reviews, by=by, dated_by=date, since=since, compare=_listed(compare))
    answers = None if checked is None else check_sheet.read_sheet(checked, reviews.texts, registry)
    foreign = _share_not_english(reviews.texts)
    model = model or _default_model(foreign)
    is_kept = cache and len(reviews.texts) >= FEWEST_TO_KEEP
    reader = KeptReader(
        partial(load, model, device=device, registry=registry),
        reviews.texts,
        model_checksum(model, registry) if is_kept else None,
    )
    traits = reader.traits
    polarities = _polarities(traits, model, {"positive": positive, "negative": negative})
    if traits.categories and given:
        raise UserError(f"{model} has fixed categories, which are its themes. Give no others.")
    if traits.statement_flags is None:
        read = _by_terms(reader, given, polarities, encoder, Progress(progress))
    else:
        if encoder:
            log.warning("--encoder is not used: %s matches statements with themes itself.", model)
        if traits.language == "en" and foreign >= _FAIR_SHARE:
            log.warning(
                "%.0f%% of the reviews do not look English. This model reads English only, and its "
                "answers for other languages mean nothing.", 100 * foreign,
            )  # fmt: skip
        read = _by_statements(reader, given, polarities, Progress(progress))
    opinions, terms, listed = read
    if not texts:
        opinions, terms = sharing.without_rare_words(reviews.texts, opinions, terms)
        if traits.statement_flags is None and not traits.categories:  # its file lists every term
            listed = themes_text(GivenThemes(terms, were_found=True))
    evidence = Evidence(reviews, opinions, polarities, texts)
    figures = summarise(evidence, terms, design, answers)
    other_language = traits.language == "en" and foreign > 0.5
    figures |= {"model": Path(model).name, "other_language": other_language}
    findings = Findings(figures, listed, evidence, inputs)
    if folder:
        findings.write(folder, overwrite=overwrite)
    if sheet and check:
        check_sheet.write_sheet(sheet, check, evidence, figures["top_themes"])
    return findings


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _path(source: object) -> Path | None:
    is_file = isinstance(source, str | Path) and Path(source) != STANDARD_INPUT
    return Path(str(source)).expanduser().absolute() if is_file else None


def _polarities(
    traits: Traits, name: str | Path, given: Mapping[str, str | None]
) -> dict[str, str]:
    """Check that the model suits, and return its labels for `positive` and `negative`."""
    if not (traits.finds_mentions or traits.categories):
        raise UserError(
            f"{name} needs its aspects marked. Use a model of the recipe 'extract', or one that "
            "was trained on fixed categories."
        )
    labels, found = {label.casefold(): label for label in traits.labels}, {}
    for kind, own in given.items():
        candidates = _USUAL_LABELS[kind] if own is None else [own.casefold()]
        if not (matching := [labels[each] for each in candidates if each in labels]):
            raise UserError(f"give --{kind} as one of {name}'s labels: {', '.join(traits.labels)}.")
        found[kind] = matching[0]
    return found


def _by_statements(
    reader: KeptReader,
    given: GivenThemes | None,
    polarities: Mapping[str, str],
    progress: Progress,
) -> _Read:
    complaint, feelings = polarities["negative"], list(polarities.values())
    statements = reader.statements(polarities, progress)
    given = given or GivenThemes(
        group_into_themes(statements, reader.embed, feelings), are_narrow=True
    )
    filed = file_statements(statements, given, reader.embed, feelings)
    return _Read(
        with_issues(filed, statements, complaint),
        counted_terms(filed, given.themes),
        themes_text(given),
    )


def _by_terms(
    reader: KeptReader,
    given: GivenThemes | None,
    polarities: Mapping[str, str],
    encoder: str | None,
    progress: Progress,
) -> _Read:
    opinions = reader.opinions(polarities, progress)
    grouped = _themes(opinions, reader.traits.categories, given, encoder)
    theme_of = _theme_of_each_term(opinions, grouped)
    by_theme: dict[str | None, list[Opinion]] = {}
    for opinion in opinions:
        by_theme.setdefault(theme_of[opinion.term], []).append(opinion)
    return _Read(by_theme, grouped, themes_text(GivenThemes(grouped, were_found=True)))


def _themes(
    opinions: Sequence[Opinion],
    categories: Sequence[str],
    given: GivenThemes | None,
    encoder: str | None,
) -> Themes:
    if categories:
        return {category: [category] for category in categories}
    from causalnlp_reviews.analysis.term_vectors import TermEncoder

    terms = Counter(opinion.term for opinion in opinions if opinion.term)
    embed = TermEncoder(encoder)
    return complete_themes(given, terms, embed) if given else find_themes(terms, embed)


def _theme_of_each_term(
    opinions: Sequence[Opinion], themes: Themes
) -> dict[str | None, str | None]:
    """A verdict that names nothing is general, and a term that joined no theme has None."""
    by_form = {term_form(term): name for name, terms in themes.items() for term in terms}
    terms = {opinion.term for opinion in opinions}
    return {term: GENERAL if term is None else by_form.get(term_form(term)) for term in terms}


def _share_not_english(texts: Sequence[str]) -> float:
    """Return the share in another language, among the reviews that are long enough to tell."""
    languages = Counter(filter(None, map(language_of, texts[:_TEXTS_FOR_LANGUAGE])))
    return 1 - languages["en"] / languages.total() if languages else 0.0


def _default_model(not_english: float) -> str:
    """Return the multilingual model if it is needed, and else the English one."""
    if not_english < _FAIR_SHARE:
        return _ENGLISH
    log.info(
        "%.0f%% of the reviews do not look English, so %s reads them. --model names another.",
        100 * not_english, _MULTILINGUAL,
    )  # fmt: skip
    return _MULTILINGUAL
