"""Noticing that texts are not English, for a model that reads nothing else."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass

log = logging.getLogger(__name__)

# Common English words that are not also common words of other European languages.
_ENGLISH = re.compile(
    r"\b(the|and|with|this|that|it|very|not|but|you|they|have|my|are|were|would|great|good)\b",
    re.IGNORECASE,
)
_LEAST_CHARACTERS = 30  # a shorter text in Latin letters may rightly have none of them


@dataclass
class LanguageCount:
    """Counts the texts that are long enough to tell, and the English ones among them."""

    telling: int = 0
    english: int = 0

    def add(self, texts: Iterable[str]) -> None:
        for text in texts:
            other_script = re.search(r"[^\W\d_\x00-\u024f]{2}", text)
            if len(text) >= _LEAST_CHARACTERS or other_script:
                self.telling += 1
                self.english += bool(_ENGLISH.search(text))

    @property
    def mostly_other(self) -> bool:
        return 2 * self.english < self.telling

    def warn_unless_english(self) -> None:
        if self.mostly_other:
            log.warning(
                "most of the texts do not look English, and this model reads English only. "
                "Its answers for other languages mean nothing, however sure they seem."
            )
