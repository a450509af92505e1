"""Telling a text's language, for a model that reads only one."""

from functools import cache
from typing import Any

_CHARACTERS_READ = 500
_LEAST_PROBABILITY = 0.5
# Too uncertain; no language at all; and Nigerian Pidgin, for which terse English is mistaken.
_UNKNOWN = ("und", "zxx", "pcm")


def language_of(text: str) -> str | None:
    """Return the ISO 639 code of a text's language, or None if the text is too short to tell."""
    language, _ = _identifier().classify(text[:_CHARACTERS_READ])
    return None if language in _UNKNOWN else language


def other_language(text: str, expected: str = "en") -> str | None:
    """Return the code of a text's language if it is clearly not the expected one."""
    language = language_of(text)
    return None if language == expected else language


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(
        MODEL_FILE, norm_probs=True, min_confidence=_LEAST_PROBABILITY
    )
