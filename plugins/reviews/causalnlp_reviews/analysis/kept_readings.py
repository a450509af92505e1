"""Keeping what a model has read, so that analysing the same reviews again is quick.

A reading is kept in the user's cache folder, under a hash of the texts, the model's files and the
code that reads. It holds positions, labels and vectors, and no text.
"""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from causalnlp import Classifier, UserError
from causalnlp.toolkit import Progress, atomically
from causalnlp_reviews.analysis import reading_opinions, reading_statements
from causalnlp_reviews.analysis.quotes import Opinion
from causalnlp_reviews.analysis.reading_statements import Statement, Statements

log = logging.getLogger("causalnlp.reviews")

FEWEST_TO_KEEP = 500
"""Fewer reviews are read in seconds."""
_MOST_KEPT = 10

Arrays = dict[str, NDArray[Any]]


class Traits(NamedTuple):
    """What an analysis needs to know of a `Classifier`, which has these attributes too."""

    labels: Sequence[str]
    finds_mentions: bool
    categories: Sequence[str]
    language: str | None
    statement_flags: Sequence[str] | None


class KeptReader:
    """Reads some reviews with a model, which is loaded only for what has not been kept.

    Args:
        load: Loads the model.
        texts: The reviews.
        checksum: That of the model's files. With None, nothing is kept or looked up.
    """

    def __init__(
        self, load: Callable[[], Classifier], texts: Sequence[str], checksum: str | None
    ) -> None:
        self._load, self._texts = load, texts
        self._folder = None if checksum is None else _cache() / _key(checksum, texts)

    @cached_property
    def traits(self) -> Traits:
        def find() -> Arrays:
            return {"json": _packed([getattr(self._model, name) for name in Traits._fields])}

        return Traits(*_unpacked(self._kept("traits", find)))

    def opinions(self, polarities: Mapping[str, str], progress: Progress) -> list[Opinion]:
        """Return the opinions of a model that reads no statements."""

        def read() -> Arrays:
            found = reading_opinions.read_opinions(self._model, self._texts, polarities, progress)
            return {"json": _packed(list(map(_without_term, found)))}

        return list(map(self._opinion, _unpacked(self._reading(polarities, read))))

    def statements(self, polarities: Mapping[str, str], progress: Progress) -> Statements:
        def read() -> Arrays:
            found = reading_statements.read_statements(
                self._model, self._texts, polarities, progress
            )
            each = [list(map(_without_term, (s.opinion, *s.aspects))) for s in found.each]
            return {"json": _packed(each), "vectors": found.vectors}

        kept, each = self._reading(polarities, read), []
        for stored in _unpacked(kept):
            whole, *aspects = map(self._opinion, stored)
            each.append(
                Statement(self._texts[whole.review][slice(*stored[0][_PLACE])], whole, aspects)
            )
        return Statements(each, kept["vectors"])

    def embed(self, names: Sequence[str]) -> NDArray[Any]:
        """Return the vectors of some names, as `Classifier.embed` does."""
        vectors, keys = self._vectors, [_digest([name]) for name in names]
        if new := {k: name for k, name in zip(keys, names, strict=True) if k not in vectors}:
            vectors.update(zip(new, self._model.embed(list(new.values())), strict=True))
            self._write("names", {"json": _packed(list(vectors)), "vectors": [*vectors.values()]})
        return np.array([vectors[key] for key in keys])

    @cached_property
    def _model(self) -> Classifier:
        return self._load()

    @cached_property
    def _vectors(self) -> dict[str, NDArray[Any]]:
        kept = self._read("names")
        return dict(zip(_unpacked(kept), kept["vectors"], strict=True)) if kept else {}

    def _opinion(self, stored: Sequence[Any]) -> Opinion:
        review, term, start, end, *rest = stored
        term = term if start is None else self._texts[review][start:end]
        rest = [tuple(each) if isinstance(each, list) else each for each in rest]
        return Opinion(review, term, start, end, *rest)

    def _reading(self, polarities: Mapping[str, str], read: Callable[[], Arrays]) -> Arrays:
        name = f"reading-{_digest(polarities.values())}"
        return self._kept(name, read, "This model has read these reviews before, so that is used.")

    def _kept(self, name: str, find: Callable[[], Arrays], note: str | None = None) -> Arrays:
        if not (arrays := self._read(name)):
            self._write(name, arrays := find())
        elif note:
            log.info(note)
        return arrays

    def _read(self, name: str) -> Arrays | None:
        """Return what is kept under a name, or None if that is missing or damaged."""
        if self._folder:
            with suppress(OSError, ValueError, EOFError, BadZipFile):
                with (self._folder / f"{name}.npz").open("rb") as file:
                    arrays = dict(np.load(file))
                with suppress(OSError):
                    os.utime(self._folder)  # it is now the last to be dropped
                return arrays
        return None

    def _write(self, name: str, arrays: Mapping[str, Any]) -> None:
        if (folder := self._folder) is None:
            return
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            with atomically(folder / f"{name}.npz") as partial, partial.open("wb") as file:
                np.savez(file, **arrays)
            ours = folder.parent.glob("[0-9a-f]" * len(folder.name))
            for old in sorted(ours, key=lambda each: each.stat().st_mtime)[:-_MOST_KEPT]:
                shutil.rmtree(old, ignore_errors=True)
        except (OSError, UserError) as error:
            log.warning("The reading is not kept for another analysis: %s", error)
            self._folder = None


_PLACE = Opinion._fields.index("statement")


def _cache() -> Path:
    import pooch

    folder = os.environ.get("CAUSALNLP_CACHE") or pooch.os_cache("causalnlp")
    return Path(folder).expanduser() / "readings"


def _key(checksum: str, texts: Sequence[str]) -> str:
    modules = (reading_opinions.__file__, reading_statements.__file__, __file__)
    code = [version("causalnlp-debias"), *(Path(each).read_text("utf-8") for each in modules)]
    return _digest([*code, *Opinion._fields, checksum, *texts])


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()[:32]


def _without_term(opinion: Opinion) -> Opinion:
    """Drop the words that the text holds. A fixed category has no place there, and stays."""
    return opinion if opinion.start is None else opinion._replace(term=None)


def _packed(value: object) -> NDArray[Any]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _unpacked(arrays: Arrays) -> Any:
    return json.loads(arrays["json"].tobytes())
