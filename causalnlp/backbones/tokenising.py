"""Tokenising examples, and truncating them without losing the span. Nothing here needs torch."""

import logging
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from causalnlp.data.example import Example
from causalnlp.data.word_edges import missing_spaces, space_emoji

log = logging.getLogger(__name__)

Pieces = NDArray[np.int32]
"""One tokenised example: a row for each token, with the columns below."""
ID, TYPE, SEGMENT, START, END, SPAN = range(6)
Side = Literal["left", "right"]


def tokenise(
    tokenizer: Any,
    examples: Sequence[Example],
    fields: Sequence[str],
    typed: bool,
    limit: int,
    cut: set[int],
    *,
    spaces_emoji: bool = True,
    cut_side: Side | None = None,
) -> list[Pieces]:
    """Tokenise one field or a pair of fields with a `tokenizers.Tokenizer`.

    Further fields are joined to the second, each on a line of its own.

    `typed` says whether the model takes token type ids. An example with more than `limit` tokens is
    truncated, and its hash is added to `cut`. It is cut around its span, or if it has none and
    `cut_side` is given, as transformers would cut it. With `spaces_emoji`, emoji are read with
    spaces around them. The offsets are always those in the example's own text.
    """
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # a "[SEP]" in a user's text is text
    spaced = space_emoji if spaces_emoji else str
    texts = [tuple(spaced(e.fields[field]) for field in fields) for e in examples]
    texts = [own if len(own) <= 2 else (own[0], "\n".join(own[1:])) for own in texts]
    encodings = tokenizer.encode_batch([each if len(each) > 1 else each[0] for each in texts])
    result = []
    for example, own, encoding in zip(examples, texts, encodings, strict=True):
        if len(encoding) > limit:
            cut.add(hash(tuple(example.fields.values())))
            if cut_side and not example.span:
                tokenizer.enable_truncation(limit, direction=cut_side)
                encoding = tokenizer.encode(*own)
        pieces = np.zeros((len(encoding), 6), np.int32)
        pieces[:, ID] = encoding.ids
        pieces[:, TYPE] = encoding.type_ids if typed else 0
        pieces[:, SEGMENT] = [-1 if index is None else index for index in encoding.sequence_ids]
        pieces[:, START : END + 1] = np.reshape(encoding.offsets, (-1, 2))
        for segment, field in enumerate(fields[:2] if spaces_emoji else ()):
            if spaces := missing_spaces(example.fields[field]):
                added, rows = spaces + np.arange(len(spaces)), pieces[:, SEGMENT] == segment
                offsets = pieces[rows, START : END + 1]
                pieces[rows, START : END + 1] = offsets - np.searchsorted(added, offsets)
        if (span := example.span) and span.field in fields:
            pieces[:, SPAN] = (
                (pieces[:, SEGMENT] == fields.index(span.field))
                & (pieces[:, START] < span.end)
                & (pieces[:, END] > span.start)
            )
        result.append(window(pieces, limit) if len(pieces) > limit else pieces)
    tokenizer.no_truncation()
    return result


def window(pieces: Pieces, limit: int) -> Pieces:
    """Truncate to `limit` tokens: special tokens, the span, and then an even share of each field.

    The field that holds the span keeps the tokens around it. Any other field keeps its first ones.
    """
    keep = pieces[:, SEGMENT] < 0
    segments = [np.flatnonzero(pieces[:, SEGMENT] == index) for index in range(2)]
    spans = [np.flatnonzero(pieces[rows, SPAN]) for rows in segments]
    room = limit - int(keep.sum())
    sizes = [min(len(span), room) for span in spans]
    for _ in range(room - sum(sizes)):
        unfilled = [index for index, rows in enumerate(segments) if sizes[index] < len(rows)]
        if unfilled:
            sizes[min(unfilled, key=sizes.__getitem__)] += 1
    for rows, span, size in zip(segments, spans, sizes, strict=True):
        start = span[0] - max(size - len(span), 0) // 2 if len(span) else 0
        start = min(max(start, 0), len(rows) - size)
        keep[rows[start : start + size]] = True
    return pieces[keep]


def padded(sequences: Sequence[Pieces], pad_id: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Pad the sequences into one array (sequences, tokens, columns). Return it and its mask."""
    lengths = np.array([len(pieces) for pieces in sequences])
    mask = np.arange(lengths.max()) < lengths[:, None]
    table = np.zeros((*mask.shape, 6), np.int64)
    table[..., ID], table[..., SEGMENT] = pad_id, -1
    table[mask] = np.concatenate(sequences)
    return table, mask


def warn_of_cut(*cuts: set[int]) -> None:
    """Log one warning with the number of truncated inputs, and clear the sets that count them."""
    if count := len(set[int]().union(*cuts)):
        log.warning("inputs cut to the backbone's limit, around their span: %d.", count)
    for cut in cuts:
        cut.clear()
