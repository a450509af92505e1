"""What `Classifier.read` gives: everything that a model finds in a text, from one pass."""

from typing import Any, NamedTuple

from numpy.typing import NDArray


class Passage(NamedTuple):
    """A mention or a statement that a model has found and judged.

    Attributes:
        start: Its first character, or None for a mention that is not named.
        end: The character after its last, or None.
        prediction: The likeliest label.
        probabilities: The probability of each label.
        flags: For a statement, those of the model's `statement_flags` that are set.
        vector: For a statement, what it is about. It has length 1, as those of `embed` have.
    """

    start: int | None
    end: int | None
    prediction: str
    probabilities: dict[str, float]
    flags: tuple[str, ...] = ()
    vector: NDArray[Any] | None = None


class TextReading(NamedTuple):
    """What a model finds in one text.

    Attributes:
        mentions: The mentions in the text's order, and last an unnamed one if there is any.
        statements: The statements in the text's order. None are found by a model without them.
    """

    mentions: list[Passage]
    statements: list[Passage]
