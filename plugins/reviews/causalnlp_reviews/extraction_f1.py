"""F1 of the aspects that a model finds, by exact span. Unnamed aspects are not scored."""

from causalnlp import Predictions
from causalnlp_reviews.statements.stated_texts import is_statement


def term_f1(predictions: Predictions) -> float | None:
    """Micro-F1 of the spans that were found, in percent."""
    return _f1(predictions, with_labels=False)


def pair_f1(predictions: Predictions) -> float | None:
    """Micro-F1 of the spans with their labels, in percent. `conflict` aspects are left out."""
    return _f1(predictions, with_labels=True)


def _f1(predictions: Predictions, *, with_labels: bool) -> float | None:
    if not predictions.texts or any(map(is_statement, predictions.examples)):
        return None
    hits = total = 0
    for true, found in predictions.texts:
        unlabelled = {(m.start, m.end) for m in true.mentions if with_labels and m.label is None}
        wanted, said = (
            {
                (start, end, label if with_labels else None)
                for start, end, label in marks.mentions
                if (start, end) not in unlabelled
            }
            for marks in (true, found)
        )
        hits += len(wanted & said)
        total += len(wanted) + len(said)
    return 200 * hits / total if total else 0.0
