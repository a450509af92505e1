"""The forward pass of BERT, RoBERTa and MPNet on real tokens only, with the model's own weights.

The tokens of all sequences lie in one (tokens, width) matrix. Only attention sees padding, and on
a CPU only up to the longest sequence of a bucket of similar lengths.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from causalnlp.backbones.pretrained import first_position
from causalnlp.backbones.tokenising import ID, TYPE, Pieces
from causalnlp.devices import kernels
from causalnlp.devices.kernels import ROWS_ROUNDED_TO, dropout, embedding, linear, on_device

_BUCKET_COST = 64  # one more bucket costs about as much as this many padding tokens


def is_supported(config: Any) -> bool:
    """Return whether tests show that this forward pass equals the model's own."""
    return (
        config.model_type in ("bert", "roberta", "xlm-roberta", "mpnet")
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
    )


def states(encoder: Any, sequences: Sequence[Pieces], layers: int, *, tokens: bool) -> Tensor:
    """Return the states after `layers` layers, (sequences, tokens, width).

    Without `tokens`, only each sequence's first token is returned.
    """
    layout = _Layout(sequences, encoder.device)
    table = encoder.embeddings
    x = embedding(layout.ids, table.word_embeddings)
    if encoder.config.model_type == "mpnet":  # it has no token types, and a bias for each distance
        layout.add_bias(encoder.encoder.compute_position_bias(x[None, : layout.longest]))
    else:
        x = x + table.token_type_embeddings(layout.types)
    x = x + table.position_embeddings(layout.positions + first_position(encoder))
    x = dropout(table.LayerNorm(x), table.dropout)
    for number, layer in enumerate(encoder.encoder.layer[:layers], 1):
        x = _layer(layer, x, layout, first_only=number == layers and not tokens)
    if tokens:
        return x.index_select(0, layout.restore_tokens).unflatten(0, (len(sequences), -1))
    return x.index_select(0, layout.restore).unsqueeze(1)


class _Layout:
    """The indices that map between the flat token matrix and the padded buckets.

    The sequences are sorted from longest to shortest.
    """

    def __init__(self, sequences: Sequence[Pieces], device: torch.device) -> None:
        order = np.argsort([-len(pieces) for pieces in sequences], kind="stable")
        flat = np.concatenate([sequences[index] for index in order]).astype(np.int64)
        lengths = np.array([len(sequences[index]) for index in order])
        starts = lengths.cumsum() - lengths
        steps = np.arange(lengths[0])
        real = steps < lengths[:, None]
        rows = starts[:, None] + steps * real  # padding repeats the sequence's first token
        buckets = _buckets(lengths) if device.type == "cpu" else [slice(0, len(lengths))]
        masks = [real[bucket, : lengths[bucket.start]] for bucket in buckets]
        slots = [rows[bucket, : lengths[bucket.start]].ravel() for bucket in buckets]
        restore = np.argsort(order)

        # A few more rows, which nothing reads, spare each linear layer a copy.
        spare = (0, -len(flat) % ROWS_ROUNDED_TO)
        unpad = np.flatnonzero(np.concatenate(masks, axis=None))

        self.ids = on_device(np.pad(flat[:, ID], spare), device)
        self.types = on_device(np.pad(flat[:, TYPE], spare), device)
        self.positions = on_device(np.pad(np.nonzero(real)[1], spare), device)
        self.starts = on_device(starts, device)
        self.pad = on_device(np.concatenate(slots), device)
        self.unpad = on_device(np.pad(unpad, spare), device)
        self.restore = on_device(restore, device)
        self.restore_tokens = on_device(rows[restore].ravel(), device)
        self.longest = int(lengths[0])
        self.shapes = [mask.shape for mask in masks]
        self.masks = [on_device(mask[:, None, None], device) for mask in masks]

    def add_bias(self, bias: Tensor) -> None:
        """Have the masks add `bias`, (1, heads, longest, longest), to the attention scores."""
        self.masks = [
            torch.where(mask, bias[..., :length, :length], -torch.inf)
            for mask, (_, length) in zip(self.masks, self.shapes, strict=True)
        ]

    def by_head(self, x: Tensor, heads: int, *, first_only: bool = False) -> list[Tensor]:
        """Reshape (tokens, width) to (sequences, heads, tokens, width / heads) for each bucket."""
        shapes = [(count, 1 if first_only else length) for count, length in self.shapes]
        x = x if first_only else x.index_select(0, self.pad)
        parts = x.split([count * length for count, length in shapes])
        return [
            part.view(*shape, heads, -1).transpose(1, 2)
            for part, shape in zip(parts, shapes, strict=True)
        ]


def _buckets(lengths: Any) -> list[slice]:
    """Split descending lengths wherever the padding so far costs more than another bucket."""
    edges, padding = [0], 0
    for index, length in enumerate(lengths):
        padding += lengths[edges[-1]] - length
        if padding > _BUCKET_COST:
            edges.append(index)
            padding = 0
    return [slice(*ends) for ends in zip(edges, [*edges[1:], len(lengths)], strict=True)]


class _Attention(NamedTuple):
    """The parts of a layer's attention, which BERT and MPNet name differently."""

    heads: int
    query: Any
    key: Any
    value: Any
    dropout: Any
    output: Any
    block: Any
    """It has the output's `dropout` and `LayerNorm`."""

    @classmethod
    def of(cls, block: Any) -> "_Attention":
        if own := getattr(block, "attn", None):
            return cls(own.num_attention_heads, own.q, own.k, own.v, own.dropout, own.o, block)
        own, after = block.self, block.output
        inputs = (own.query, own.key, own.value)
        return cls(own.num_attention_heads, *inputs, own.dropout, after.dense, after)


def _layer(layer: Any, x: Tensor, layout: _Layout, *, first_only: bool) -> Tensor:
    """Run one layer. With `first_only`, other tokens give keys and values but get no new state."""
    attention = _Attention.of(layer.attention)
    heads = attention.heads
    inputs = kernels.for_products(x)
    keys = layout.by_head(linear(inputs, attention.key), heads)
    values = layout.by_head(linear(inputs, attention.value), heads)
    if first_only:
        inputs = x = x.index_select(0, layout.starts)
    queries = layout.by_head(linear(inputs, attention.query), heads, first_only=first_only)
    parts = [
        _attend(query, key, value, mask, attention.dropout).transpose(1, 2).reshape(-1, x.shape[1])
        for query, key, value, mask in zip(queries, keys, values, layout.masks, strict=True)
    ]
    mixed = torch.cat(parts) if len(parts) > 1 else parts[0]
    mixed = mixed if first_only else mixed.index_select(0, layout.unpad)
    x = _add_and_norm(attention.block, linear(mixed, attention.output), x)
    inner = layer.intermediate.intermediate_act_fn(linear(x, layer.intermediate.dense))
    return _add_and_norm(layer.output, linear(inner, layer.output.dense), x)


def _attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, drop: Any) -> Tensor:
    rate, mask = drop.p if drop.training else 0.0, mask[:, :, : query.shape[2]]
    if not (rate and query.is_cpu):
        return functional.scaled_dot_product_attention(query, key, value, mask, rate)
    # The CPU's fused kernel has no dropout, and its fallback is slower than this. It is in float32
    # because a bfloat16 product is compiled anew for each shape, which takes longer than it saves.
    dtype, contiguous = query.dtype, torch.contiguous_format
    query, key, value = (x.to(torch.float32, memory_format=contiguous) for x in (query, key, value))
    with torch.autocast("cpu", enabled=False):
        scores = (query @ key.contiguous().mT).mul_(query.shape[-1] ** -0.5)
        bias = mask if mask.is_floating_point() else torch.where(mask, 0.0, -torch.inf)
        weights = scores.add_(bias).softmax(dim=-1)
        return (dropout(weights, drop) @ value).to(dtype)


def _add_and_norm(block: Any, x: Tensor, residual: Tensor) -> Tensor:
    return block.LayerNorm(dropout(x, block.dropout) + residual)
