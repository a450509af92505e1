"""A pretrained transformers model as a backbone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from causalnlp.backbones import pretrained, unpadded
from causalnlp.backbones.backbone import Encoded
from causalnlp.backbones.pretrained_backbone import PretrainedBackbone, state_at
from causalnlp.backbones.tokenising import ID, TYPE, Pieces
from causalnlp.data.example import Example
from causalnlp.devices.kernels import on_device
from causalnlp.errors import UserError


class TransformerBackbone(PretrainedBackbone):
    """An encoder such as BERT or a decoder such as GPT-2, from the Hub or a folder.

    A subclass may add options, and override `forward` to work on what this one gives.

    Args:
        options: The validated options, an instance of the class's `Options`.
        fields: The names of the fields to encode. Those after the first are read as one text.
        folder: When a saved model is loaded, the folder that `save` wrote.

    Attributes:
        encoder (Any): The transformers model, once the weights have been read.
        tokenizer (Any): Its fast tokenizer.
        max_length (int): The most tokens that it reads.
    """

    class Options(PretrainedBackbone.Options):
        """The options of the backbone `transformer`."""

        pooling: Literal["first", "last", "pooler", "frozen_pooler"] = "first"
        """The token that gives the feature, or BERT's pooler, which `frozen_pooler` leaves
        untrained. A decoder always takes the last."""
        unpad: bool = True
        """Whether to skip padding tokens, in the model families where that is tested."""

    options: Options

    def __init__(self, options: Options, fields: Sequence[str], folder: Path | None = None) -> None:
        super().__init__(options, fields, folder)
        config = pretrained.encoder_config(self._source, self.commit)
        tokenizer = pretrained.fast_tokenizer(self._source, self.commit)
        is_decoder, outline = pretrained.is_decoder(config), pretrained.outline(config)
        self.width = config.hidden_size
        self.typed = "token_type_ids" in tokenizer.model_input_names and not is_decoder
        self.pad_id = tokenizer.pad_token_id or 0  # a decoder may have none
        self._pooled = options.pooling.endswith("pooler")
        self._at_last = options.pooling == "last" or is_decoder
        if self._pooled and self._at_last:
            raise UserError(f"'{options.model}' is a decoder, and is read at its last token.")
        if self._pooled and not hasattr(getattr(outline, "pooler", None), "dense"):
            raise UserError(f"'{options.model}' has no pooler like BERT's. Set pooling=first.")
        self._set_up(config, tokenizer, outline)
        if folder is not None:
            self._take(pretrained.empty_encoder(config, pooler=self._pooled), is_pretrained=False)

    def load_pretrained(self) -> None:
        """Read the weights of `options.model`."""
        encoder = pretrained.pretrained_encoder(
            self.options.model, self.commit, self.config, pooler=self._pooled
        )
        self._take(encoder, is_pretrained=True)

    def forward(
        self, examples: Sequence[Example], *, tokens: bool = False, layers: int | None = None
    ) -> Encoded:
        """Encode a batch of examples, as `Backbone.forward` describes."""
        sequences = self._tokenised(examples)
        encode = self._states if self.training else self._distinct_states
        states = encode(sequences, layers or self.depth, tokens or self._at_last)
        if not (tokens or self._at_last):
            return Encoded(self.feature(states))
        table, mask = self._padded(sequences)
        feature = self.feature(states, mask)
        return Encoded(feature, self._tokens(states, table, mask) if tokens else None)

    def feature(self, states: Tensor, mask: Tensor | None = None) -> Tensor:
        """Pool the tokens' states into one vector for each sequence.

        Args:
            states: (sequences, tokens, width). Without a mask, it may hold the first token only.
            mask: True at real tokens, (sequences, tokens). Pooling at the last token needs it.

        Returns:
            The features, (sequences, width).
        """
        if self._pooled:
            return self.encoder.pooler(states).float()
        return state_at(states, mask, last=self._at_last)

    def padded_states(self, ids: Tensor, types: Tensor, mask: Tensor, layers: int) -> Tensor:
        """Return the states from the encoder's own forward pass. Inputs are (sequences, tokens)."""
        inputs = {"input_ids": ids, "attention_mask": mask.long()}
        if self.typed:
            inputs["token_type_ids"] = types
        output = self.encoder(**inputs, output_hidden_states=layers < self.depth)
        return output.hidden_states[layers] if layers < self.depth else output.last_hidden_state

    def padded_pass(
        self, ids: Tensor, types: Tensor, mask: Tensor, layers: int
    ) -> tuple[Tensor, Tensor]:
        """Return the features and the states, from `padded_states` and `feature`."""
        states = self.padded_states(ids, types, mask, layers)
        return self.feature(states, mask), states

    def _take(self, encoder: Any, *, is_pretrained: bool) -> None:
        super()._take(encoder, is_pretrained=is_pretrained)
        if self.options.pooling == "frozen_pooler":
            self.encoder.pooler.requires_grad_(False)

    def _states(self, sequences: Sequence[Pieces], layers: int, tokens: bool) -> Tensor:
        """Return the states (sequences, tokens, width), or without `tokens` the first token's."""
        if self.options.unpad and unpadded.is_supported(self.config):
            return unpadded.states(self.encoder, sequences, layers, tokens=tokens)
        table, mask = self._padded(sequences)
        states = self.padded_states(table[..., ID], table[..., TYPE], mask, layers)
        return states if tokens else states[:, :1]

    def _distinct_states(self, sequences: Sequence[Pieces], layers: int, tokens: bool) -> Tensor:
        """Return the same as `_states`, encoding repeated inputs once. Dropout must be off."""
        keys = [pieces[:, [ID, TYPE]].tobytes() for pieces in sequences]
        distinct = dict(sorted(zip(keys, sequences, strict=True), key=lambda pair: -len(pair[1])))
        place = {key: index for index, key in enumerate(distinct)}
        device, chunks = self.encoder.device, self._passes(list(distinct.values()))
        parts = [self._states(chunk, layers, tokens) for chunk in chunks]
        longest = parts[0].shape[1]
        parts = [functional.pad(part, (0, 0, 0, longest - part.shape[1])) for part in parts]
        return torch.cat(parts)[on_device(np.array([place[key] for key in keys]), device)]
