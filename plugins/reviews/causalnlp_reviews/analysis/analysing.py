"""The entry point `causalnlp.analyse`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from causalnlp import Classifier, Registry, UserError, load
from causalnlp.toolkit import (
    POLAR_LABELS,
    STANDARD_INPUT,
    Overrides,
    Progress,
    Source,
    language_of,
    reading_options,
)
from causalnlp_reviews.analysis.dates import ORDERS, DateOrder
from causalnlp_reviews.analysis.figures import summarise
from causalnlp_reviews.analysis.findings import Findings, Inputs, check_folder
from causalnlp_reviews.analysis.quotes import Opinion, quote
from causalnlp_reviews.analysis.ratings import Scale
from causalnlp_reviews.analysis.reading_opinions import read_opinions
from causalnlp_reviews.analysis.review_sheet import Reviews, read_reviews
from causalnlp_reviews.analysis.themes import (
    GENERAL,
    GivenThemes,
    Themes,
    complete_themes,
    find_themes,
    read_themes,
    term_form,
)

_TEXTS_FOR_LANGUAGE = 2000  # the reviews are in no particular order
_USUAL_LABELS = dict(zip(POLAR_LABELS[0], zip(*POLAR_LABELS, strict=True), strict=True))


def analyse(
    source: Source,
    options: Overrides | None = None,
    *,
    text: str | None = None,
    rating: str | None = None,
    date: str | None = None,
    by: str | None = None,
    date_order: DateOrder | None = None,
    scale: str | None = None,
    keep_repeats: bool = False,
    themes: str | Path | Mapping[str, Sequence[str]] | None = None,
    model: str | Path = "reviews_en",
    positive: str | None = None,
    negative: str | None = None,
    encoder: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    device: str = "auto",
    registry: Registry | None = None,
    progress: bool = True,
) -> Findings:
    """Find what reviews talk about, how they feel about it, and what moves their rating.

    Args:
        source: A file, a DataFrame or a list of dicts, with one review in each row.
        options: How to read it, as in `{"data.sheet": "2025"}`.
        text: The column of texts, if several hold prose.
        rating: The column of stars. Without it there are no effects.
        date: The column of dates, for trends.
        by: A column to compare groups by, such as the product.
        date_order: `"dmy"`, `"mdy"` or `"ymd"`, for dates that do not show their order.
        scale: The ratings' scale from worst to best, such as `"1-5"`, or `"5-1"` if 1 is best.
            What lies outside counts as unrated.
        keep_repeats: Whether a review that stands in the source twice counts twice.
        themes: A YAML file or a mapping with each theme's terms. By default they are found.
        model: A model that finds aspects or has fixed categories: a name, a run or an export.
        positive: The model's label for praise, if it is not `positive`, `pos` or `good`.
        negative: Its label for complaints, likewise.
        encoder: The sentence encoder that groups terms into themes. The default is English.
        out: A folder of their own to write the findings to.
        overwrite: Whether to replace an edited `themes.yaml` there, or others' files.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        registry: The parts to use. The default has those of all installed plugins.
        progress: Whether to show progress on standard error.

    Returns:
        The themes with their shares, quotes, changes and effects.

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
    inputs = Inputs(_path(source), _path(themes), registry)
    if out is not None:
        check_folder(Path(out).expanduser(), inputs, overwrite=overwrite)
    given = None if themes is None else read_themes(themes)
    reviews = read_reviews(
        source,
        {"text": text, "rating": rating, "date": date, "by": by},
        reading_options(options),
        registry,
        date_order=date_order,
        scale=None if scale is None else Scale.parse(scale),
        keep_repeats=keep_repeats,
    )
    classifier = load(model, device=device, registry=registry)
    polarities = _polarities(classifier, model, {"positive": positive, "negative": negative})
    if classifier.categories and given:
        raise UserError(f"{model} has fixed categories, which are its themes. Give no others.")
    opinions = read_opinions(classifier, reviews.texts, polarities, Progress(progress))
    grouped = _themes(opinions, classifier, given, encoder)
    theme_of = _theme_of_each_term(opinions, grouped)
    by_theme: dict[str | None, list[Opinion]] = {}
    for opinion in opinions:
        by_theme.setdefault(theme_of[opinion.term], []).append(opinion)
    figures = summarise(reviews, by_theme, grouped, polarities)
    figures |= {"model": Path(model).name, "other_language": _other_language(classifier, reviews)}
    mentions = partial(_mention_rows, opinions, theme_of, reviews)
    findings = Findings(figures, grouped, mentions, inputs)
    if out is not None:
        findings.write(out, overwrite=overwrite)
    return findings


def _path(source: object) -> Path | None:
    is_file = isinstance(source, str | Path) and Path(source) != STANDARD_INPUT
    return Path(str(source)).expanduser().absolute() if is_file else None


def _polarities(
    classifier: Classifier, name: str | Path, given: Mapping[str, str | None]
) -> dict[str, str]:
    """Check that the model suits, and return its labels for `positive` and `negative`."""
    if not (classifier.finds_mentions or classifier.categories):
        raise UserError(
            f"{name} needs its aspects marked. Use a model of the recipe 'extract', or one that "
            "was trained on fixed categories."
        )
    labels, found = {label.casefold(): label for label in classifier.labels}, {}
    for kind, own in given.items():
        candidates = _USUAL_LABELS[kind] if own is None else [own.casefold()]
        if not (matching := [labels[each] for each in candidates if each in labels]):
            raise UserError(
                f"give --{kind} as one of {name}'s labels: {', '.join(classifier.labels)}."
            )
        found[kind] = matching[0]
    return found


def _themes(
    opinions: Sequence[Opinion],
    classifier: Classifier,
    given: GivenThemes | None,
    encoder: str | None,
) -> Themes:
    if classifier.categories:
        return {category: [category] for category in classifier.categories}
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


def _other_language(classifier: Classifier, reviews: Reviews) -> bool:
    """Return whether the model reads English only, and most reviews are in another language."""
    texts = reviews.texts[:_TEXTS_FOR_LANGUAGE] if classifier.language == "en" else ()
    languages = Counter(filter(None, map(language_of, texts)))
    return 2 * languages["en"] < languages.total()


def _mention_rows(
    opinions: Sequence[Opinion], theme_of: Mapping[str | None, str | None], reviews: Reviews
) -> Iterator[dict[str, Any]]:
    extra = {"rating": reviews.ratings, "date": reviews.dates, "by": reviews.groups}
    in_order = sorted(opinions, key=lambda opinion: reviews.rows[opinion.review])
    for review, term, start, end, label, confidence in in_order:
        yield {
            "row": reviews.rows[review],
            "theme": theme_of[term],
            "aspect": term,
            "start": start,
            "end": end,
            "prediction": label,
            "probability": round(confidence, 4),
            **{name: column[review] for name, column in extra.items() if column is not None},
            "quote": "".join(quote(reviews.texts[review], start, end).values()),
        }
