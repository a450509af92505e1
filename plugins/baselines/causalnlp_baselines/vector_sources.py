"""Pretrained word vectors, from a GloVe or word2vec text file or from a spaCy model."""

from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp import UserError
from causalnlp_baselines import spacy_models

Vector = NDArray[np.float32]
_Entries = Iterator[tuple[str, Callable[[], Vector | None]]]
"""Each word, and a function that gives its vector: most are never needed."""


def vector_width(source: str) -> int:
    """Return the size of the source's vectors."""
    if _is_spacy(source):
        if not (width := spacy_models.description(source).get("vectors", {}).get("width")):
            raise UserError(f"'{source}' has no word vectors. Those named _md and _lg have.")
        return int(width)
    if first_line := next(_lines(source), None):
        number, line = first_line
        if width := len(line.split()) - 1:
            _parse_vector(source, number, line, width)
            return width
    raise UserError(f"{source} does not start with a word and its numbers. {_FORMAT_HINT}")


def read_vectors(source: str, needed: Collection[str], first: int) -> dict[str, Vector]:
    """Read the vectors of the `needed` words and the source's `first` words, its most frequent.

    The keys are in lower case. A word takes the vector of its lower-case spelling, or else of the
    first spelling in the source.
    """
    found: dict[str, Vector] = {}
    exact: set[str] = set()
    for written, read in (_from_spacy if _is_spacy(source) else _from_file)(source):
        word = written.lower()
        if word in found:
            wanted = word == written and word not in exact
        else:
            wanted = len(found) < first or word in needed
        if wanted and (vector := read()) is not None:
            found[word] = vector
            if word == written:
                exact.add(word)
    return found


_FORMAT_HINT = "Give an unpacked UTF-8 text file, as GloVe's and word2vec's are."


def _is_spacy(source: str) -> bool:
    path = Path(source).expanduser()
    return path.is_dir() or (not path.exists() and spacy_models.is_package_name(source))


def _from_spacy(model: str) -> _Entries:
    vocabulary: Any = spacy_models.load(model).vocab
    for key, row in vocabulary.vectors.key2row.items():
        if key in vocabulary.strings:
            yield vocabulary.strings[key], partial(vocabulary.vectors.data.__getitem__, row)


def _from_file(file: str) -> _Entries:
    width = vector_width(file)
    for number, line in _lines(file):
        try:
            word = line.split(maxsplit=1)[0].decode()
        except UnicodeDecodeError:
            raise UserError(f"{file}, line {number}: this is not UTF-8. {_FORMAT_HINT}") from None
        yield word, partial(_parse_vector, file, number, line, width)


def _lines(file: str) -> Iterator[tuple[int, bytes]]:
    """Yield each line that is not blank with its number, skipping word2vec's header of counts.

    Lines are bytes, since a word may hold white space that is not ASCII.
    """
    try:
        with Path(file).expanduser().open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if number == 1:
                    line = line.removeprefix(BOM_UTF8)
                    if [cell.isdigit() for cell in line.split()] == [True, True]:
                        continue
                if line.strip():
                    yield number, line
    except OSError as error:
        raise UserError(f"{file}: cannot be read ({error.strerror}).") from None


def _parse_vector(file: str, number: int, line: bytes, width: int) -> Vector | None:
    """Parse a line's vector. Return None for a phrase with spaces, of which GloVe has a few."""
    _, *cells = line.split()
    vector = _numbers(cells[-width:])
    if vector is not None and len(cells) == width:
        return vector
    if vector is not None and len(cells) > width and _numbers(cells[:-width]) is None:
        return None
    raise UserError(
        f"{file}, line {number}: this is not a word and {width} numbers. {_FORMAT_HINT}"
    )


def _numbers(cells: list[bytes]) -> Vector | None:
    try:
        vector = np.array([float(cell) for cell in cells], np.float32)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None
