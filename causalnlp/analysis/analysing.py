"""The entry point `causalnlp.analyse`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from causalnlp.analysis.dates import DateOrder
from causalnlp.analysis.findings import Findings, check_folder, write_findings
from causalnlp.analysis.quotes import Opinion, quote
from causalnlp.analysis.reviews import Reviews, read_reviews
from causalnlp.analysis.summarising import summarise
from causalnlp.analysis.themes import (
    GENERAL,
    Themes,
    complete_themes,
    find_themes,
    read_themes,
    term_key,
)
from causalnlp.data.sources import Source
from causalnlp.errors import UserError
from causalnlp.inference.classifier import Classifier
from causalnlp.inference.language import LanguageCount
from causalnlp.inference.loading import load
from causalnlp.output.progress import Progress
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.registration.registry import Registry

_TEXTS_PER_ADVANCE = 1024  # of the progress bar; no fewer than a reader looks ahead
_USUAL_LABELS = {"positive": ("positive", "pos", "good"), "negative": ("negative", "neg", "bad")}
_UNDECIDED = ("neutral", "neu", "mixed", "conflict")  # of a category, any other means not mentioned


def analyse(
    source: Source,
    options: Overrides | None = None,
    *,
    text: str | None = None,
    rating: str | None = None,
    date: str | None = None,
    by: str | None = None,
    date_order: DateOrder | None = None,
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
        text: The column of texts, if it has no usual name.
        rating: The column of stars. Without it there are no effects.
        date: The column of dates, for trends.
        by: A column to compare groups by, such as the product.
        date_order: `"dmy"` or `"mdy"`, for dates that do not show whether the day comes first.
        themes: A YAML file or a mapping with each theme's terms. By default they are found.
        model: A model that finds aspects or has fixed categories: a name, a run or an export.
        positive: The model's label for praise, if it is not `positive`, `pos` or `good`.
        negative: Its label for complaints, likewise.
        encoder: The sentence encoder that groups terms into themes. The default is English.
        out: A folder to write the findings to.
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
    if date_order not in (None, "dmy", "mdy"):
        raise UserError(f"the date order is dmy or mdy, and not '{date_order}'.")
    given = None if themes is None else read_themes(themes)
    themes_file = Path(themes).expanduser() if isinstance(themes, str | Path) else None
    folder = None if out is None else Path(out).expanduser()
    if folder:
        check_folder(folder, themes_file, overwrite=overwrite)
    columns = {"text": text, "rating": rating, "date": date, "by": by}
    reviews = read_reviews(source, columns, date_order, reading_options(options), registry)
    classifier = load(model, device=device, registry=registry)
    polarities = _polarities(classifier, model, {"positive": positive, "negative": negative})
    if classifier.categories and given:
        raise UserError(f"{model} has fixed categories, which are its themes. Give no others.")
    opinions = list(_opinions(classifier, reviews.texts, polarities, Progress(progress)))
    grouped = _themes(opinions, classifier, given, encoder)
    theme_of = _theme_of_each_term(opinions, grouped)
    by_theme: dict[str | None, list[Opinion]] = {}
    for opinion in opinions:
        by_theme.setdefault(theme_of[opinion.term], []).append(opinion)
    figures = summarise(reviews, by_theme, grouped, polarities)
    figures |= {"model": Path(model).name, "other_language": _other_language(classifier, reviews)}
    findings = Findings(figures, grouped, partial(_mention_rows, opinions, theme_of, reviews))
    if folder:
        write_findings(findings, folder, themes_file)
    return findings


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


def _opinions(
    classifier: Classifier, texts: Sequence[str], polarities: Mapping[str, str], progress: Progress
) -> Iterator[Opinion]:
    assert classifier.task.mention
    inner, outer = classifier.task.mention
    with progress.bar("reading reviews", len(texts)) as advance:

        def rows() -> Iterator[dict[str, str]]:
            for start in range(0, len(texts), _TEXTS_PER_ADVANCE):
                part = texts[start : start + _TEXTS_PER_ADVANCE]
                yield from ({outer: text} for text in part)
                advance(len(part))

        for said in classifier.stream(rows()):
            label = said["prediction"]
            mentioned = label in polarities.values() or label.casefold() in _UNDECIDED
            if mentioned or not classifier.categories:
                place = said.get("start"), said.get("end")
                yield Opinion(
                    said["row"] - 1, said[inner], *place, label, said["probabilities"][label]
                )


def _themes(
    opinions: Sequence[Opinion], classifier: Classifier, given: Themes | None, encoder: str | None
) -> Themes:
    if classifier.categories:
        return {category: [category] for category in classifier.categories}
    from causalnlp.analysis.embedding import TermEncoder

    terms = Counter(opinion.term for opinion in opinions if opinion.term)
    embed = TermEncoder(encoder)
    return complete_themes(given, terms, embed) if given else find_themes(terms, embed)


def _theme_of_each_term(
    opinions: Sequence[Opinion], themes: Themes
) -> dict[str | None, str | None]:
    """An opinion that names nothing is general, and a term that joined no theme has None."""
    by_key = {term_key(term): name for name, terms in themes.items() for term in terms}
    terms = {opinion.term for opinion in opinions}
    return {term: GENERAL if term is None else by_key.get(term_key(term)) for term in terms}


def _other_language(classifier: Classifier, reviews: Reviews) -> bool:
    languages = LanguageCount()
    languages.add(reviews.texts)
    return classifier.language == "en" and languages.mostly_other


def _mention_rows(
    opinions: Sequence[Opinion], theme_of: Mapping[str | None, str | None], reviews: Reviews
) -> Iterator[dict[str, Any]]:
    extra = {"rating": reviews.ratings, "date": reviews.dates, "by": reviews.groups}
    for review, term, start, end, label, confidence in opinions:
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
