"""What the figures rest on: the reviews, and the opinions that a model has read in them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from causalnlp_reviews.analysis.quotes import Opinion, quote_of
from causalnlp_reviews.analysis.review_sheet import Reviews

ByTheme = Mapping[str | None, Sequence[Opinion]]


class Evidence(NamedTuple):
    """The reviews, and the opinions under each theme."""

    reviews: Reviews
    opinions: ByTheme
    """Those that fit no theme are under None."""
    polarities: Mapping[str, str]
    """The model's labels for `positive` and `negative`."""
    with_texts: bool = True
    """Whether the findings may show the reviews' texts."""

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield the rows of `mentions.csv`."""
        reviews = self.reviews
        extra = {"rating": reviews.ratings, "date": reviews.dates, "by": reviews.groups}

        def place(pair: tuple[str | None, Opinion]) -> tuple[Any, ...]:
            theme, each = pair
            row, last = reviews.rows[each.review], each.start is None
            return row, each.statement or (), last, each.start or 0, theme or ""

        pairs = ((theme, opinion) for theme, own in self.opinions.items() for opinion in own)
        for theme, each in sorted(pairs, key=place):
            quote = quote_of(reviews.texts[each.review], each) if self.with_texts else {}
            row = {
                "row": reviews.rows[each.review],
                "theme": theme,
                "aspect": each.term,
                "start": each.start,
                "end": each.end,
                "prediction": each.label,
                "probability": round(each.confidence, 4),
                **{name: own[each.review] for name, own in extra.items() if own is not None},
                "quote": "".join(quote.values()),
            }
            if each.statement:
                row |= {"request": each.request, "issue": each.issue}
                row |= {"statement_start": each.statement[0], "statement_end": each.statement[1]}
            yield row
