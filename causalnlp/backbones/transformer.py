"""A pretrained transformers model as a backbone."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from weakref import WeakKeyDictionary

import numpy as np
import torch
from pydantic import Field, PositiveInt, StrictBool
from tokenizers import AddedToken
from torch import Tensor
from torch.nn import functional

from causalnlp.backbones import lora, pretrained, unpadded
from causalnlp.backbones.backbone import Backbone, Encoded, Tokens
from causalnlp.backbones.tokenising import (
    END,
    ID,
    SEGMENT,
    SPAN,
    START,
    TYPE,
    Pieces,
    padded,
    tokenise,
)
from causalnlp.data import input_limits
from causalnlp.data.example import Example
from causalnlp.devices.kernels import on_device
from causalnlp.errors import UserError
from causalnlp.registration.components import Options

# Tokens times width, when predicting. Larger tensors would be mapped and zeroed afresh each time.
_MAX_VALUES_PER_PASS = {"cpu": 1024 * 768, "cuda": 65536 * 768}


class TransformerBackbone(Backbone):
    """An encoder such as BERT or a decoder such as GPT-2, from the Hub or a folder.

    A subclass may add options, and override `forward` to work on what this one gives.

    Args:
        options: The validated options, an instance of the class's `Options`.
        fields: The names of the one or two fields to encode.
        folder: When a saved model is loaded, the folder that `save` wrote.

    Attributes:
        encoder (Any): The transformers model, once the weights have been read.
        tokenizer (Any): Its fast tokenizer.
        max_length (int): The most tokens that it reads.
    """

    class Options(Options):
        """The options of the backbone `transformer`."""

        model: Annotated[str, Field(min_length=1)]
        """A name on the Hugging Face Hub, or a folder."""
        revision: str | None = None
        """A branch, tag or commit of a model on the Hub."""
        pooling: Literal["first", "last", "pooler", "frozen_pooler"] = "first"
        """The token that gives the feature, or BERT's pooler, which `frozen_pooler` leaves
        untrained. A decoder always takes the last."""
        max_length: PositiveInt | None = None
        """The most tokens to read, around the span. If null, as many as the encoder takes."""
        dropout: Annotated[float, Field(ge=0, lt=1)] | None = None
        """A dropout rate that replaces all of the encoder's own."""
        lora: PositiveInt | None = None
        """The rank of a low-rank adapter, which is then trained in place of the encoder."""
        freeze: StrictBool | PositiveInt = False
        """Whether to leave all weights untrained, or the number of lowest layers to leave so."""
        unpad: bool = True
        """Whether to skip padding tokens, in the model families where that is tested."""

    options: Options
    encoder: Any
    path_options = ("model",)

    def __init__(self, options: Options, fields: Sequence[str], folder: Path | None = None) -> None:
        super().__init__(options, fields, folder)
        if len(fields) > 2:
            raise UserError(f"a transformer reads one field or a pair, and not {len(fields)}.")
        if folder is not None and not folder.is_dir():
            raise UserError(f"{folder}: no such model folder.")
        source, self._pooled = str(folder or options.model), options.pooling.endswith("pooler")
        self._commit = None if folder else pretrained.hub_commit(source, options.revision)
        self.revisions = {source: self._commit} if self._commit else {}
        self.config, self.tokenizer = pretrained.config_and_tokenizer(source, self._commit)
        self.width, self.depth = self.config.hidden_size, self.config.num_hidden_layers
        is_decoder = pretrained.is_decoder(self.config)
        self.typed = "token_type_ids" in self.tokenizer.model_input_names and not is_decoder
        self.pad_id: int = self.tokenizer.pad_token_id or 0  # a decoder may have none
        self._at_last = options.pooling == "last" or is_decoder
        outline = pretrained.outline(self.config)
        self._check_options(outline)
        self.max_length = self._token_limit(outline)
        if options.dropout is not None:
            for key, value in self.config.to_dict().items():
                if ("dropout" in key or key.endswith("pdrop")) and isinstance(value, float):
                    setattr(self.config, key, options.dropout)
        self._token_cache: WeakKeyDictionary[Example, Pieces] = WeakKeyDictionary()
        if folder is not None:
            self.encoder = pretrained.empty_encoder(self.config, pooler=self._pooled)
            self._adapt()

    def load_pretrained(self) -> None:
        """Read the weights of `options.model`."""
        self.encoder = pretrained.pretrained_encoder(
            self.options.model, self._commit, self.config, pooler=self._pooled
        )
        self._adapt()

    def train(self, mode: bool = True) -> Self:
        """Set training or evaluation mode. A wholly frozen backbone has no dropout.

        Args:
            mode: True for training, and false for evaluation.

        Returns:
            The backbone itself.
        """
        is_probed = self.options.freeze is True and not any(
            parameter.requires_grad for parameter in self.parameters()
        )
        return super().train(mode and not is_probed)

    def prepare_for_prediction(self) -> None:
        """Merge the adapter into the weights, if there is one."""
        if self.options.lora:
            lora.merge_adapter(self.encoder)

    def embeddings(self) -> Tensor:
        """Return the input embedding matrix, (vocabulary, embedding size)."""
        return self.encoder.get_input_embeddings().weight

    @torch.no_grad()
    def add_word(self, word: str) -> None:
        """Add a token to the vocabulary. Its embedding starts as the mean of the others."""
        self.tokenizer.add_tokens([AddedToken(word, lstrip=True, normalized=False)])
        row, mean = self.tokenizer.convert_tokens_to_ids(word), self.embeddings().mean(dim=0)
        self.config.vocab_size = max(len(self.embeddings()), row + 1)
        self.encoder.resize_token_embeddings(self.config.vocab_size, mean_resizing=False)
        self.embeddings()[row] = mean
        self._token_cache.clear()

    def save(self, folder: Path) -> None:
        """Write the configuration and the tokenizer."""
        self.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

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
        if not tokens:
            return Encoded(self.feature(states, mask))
        return Encoded(
            self.feature(states, mask),
            Tokens(
                states=states,
                mask=mask,
                segment=table[..., SEGMENT],
                offsets=table[..., START : END + 1],
                span=table[..., SPAN].bool(),
                ids=table[..., ID],
            ),
        )

    def feature(self, states: Tensor, mask: Tensor | None = None) -> Tensor:
        """Pool the tokens' states into one vector for each sequence.

        Args:
            states: (sequences, tokens, width). Without a mask, it may hold the first token only.
            mask: True at real tokens, (sequences, tokens). Pooling at the last token needs it.

        Returns:
            The features, (sequences, width).
        """
        if self._at_last and mask is not None:
            last = (mask.sum(dim=1) - 1)[:, None, None].expand(-1, 1, self.width)
            return states.gather(1, last)[:, 0]
        return self.encoder.pooler(states).float() if self._pooled else states[:, 0]

    def padded_states(self, ids: Tensor, types: Tensor, mask: Tensor, layers: int) -> Tensor:
        """Return the states from the encoder's own forward pass. Inputs are (sequences, tokens)."""
        inputs = {"input_ids": ids, "attention_mask": mask.long()}
        if self.typed:
            inputs["token_type_ids"] = types
        output = self.encoder(**inputs, output_hidden_states=layers < self.depth)
        return output.hidden_states[layers] if layers < self.depth else output.last_hidden_state

    def _adapt(self) -> None:
        """Add the adapter and freeze the layers that the options ask for."""
        freeze = self.options.freeze
        if self.options.lora:
            lora.add_adapter(self.encoder, self.options.lora)
        if freeze is True:
            self.encoder.requires_grad_(False)
        elif freeze:
            for parameter in pretrained.lowest_parameters(self.encoder, self.depth, freeze):
                parameter.requires_grad_(False)
        if self.options.pooling == "frozen_pooler":
            self.encoder.pooler.requires_grad_(False)

    def _check_options(self, outline: Any) -> None:
        freeze = self.options.freeze
        if freeze > self.depth:
            raise UserError(f"freeze is {freeze}, but the model has only {self.depth} layers.")
        if not isinstance(freeze, bool):
            pretrained.lowest_parameters(outline, self.depth, freeze)
        if self._pooled and self._at_last:
            raise UserError(f"'{self.options.model}' is a decoder, and is read at its last token.")
        if self._pooled and not hasattr(getattr(outline, "pooler", None), "dense"):
            raise UserError(f"'{self.options.model}' has no pooler like BERT's. Set pooling=first.")

    def _token_limit(self, outline: Any) -> int:
        """Return `max_length` if the encoder takes that many tokens, and by default its most."""
        least = self.tokenizer.num_special_tokens_to_add(len(self.fields) == 2) + len(self.fields)
        most: int = min(self.tokenizer.model_max_length, input_limits.CHARACTERS)
        if (positions := getattr(self.config, "max_position_embeddings", None) or 0) > 0:
            most = min(most, positions - pretrained.first_position(outline))
        limit = self.options.max_length or most
        if not least <= limit <= most:
            raise UserError(
                f"max_length is {limit}, and '{self.options.model}' takes {least} to {most} tokens."
            )
        return limit

    def _tokenised(self, examples: Sequence[Example]) -> list[Pieces]:
        known = {example: self._token_cache.get(example) for example in examples}
        sequences = {example: pieces for example, pieces in known.items() if pieces is not None}
        if new := [example for example in known if example not in sequences]:
            backend, limit = self.tokenizer.backend_tokenizer, self.max_length
            tokenised = tokenise(backend, new, self.fields, self.typed, limit, self.cut)
            for example, pieces in zip(new, tokenised, strict=True):
                sequences[example] = pieces
                if len(pieces) < limit:  # one that was cut must be counted each time
                    self._token_cache[example] = pieces
        return [sequences[example] for example in examples]

    def _padded(self, sequences: Sequence[Pieces]) -> tuple[Tensor, Tensor]:
        table, mask = padded(sequences, self.pad_id)
        return on_device(table, self.encoder.device), on_device(mask, self.encoder.device)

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
        device = self.encoder.device
        chunks = _split_by_tokens(
            list(distinct.values()), _MAX_VALUES_PER_PASS[device.type] // self.width
        )
        parts = [self._states(chunk, layers, tokens) for chunk in chunks]
        longest = parts[0].shape[1]
        parts = [functional.pad(part, (0, 0, 0, longest - part.shape[1])) for part in parts]
        return torch.cat(parts)[on_device(np.array([place[key] for key in keys]), device)]


def _split_by_tokens(sequences: list[Pieces], tokens: int) -> Iterator[list[Pieces]]:
    """Split the sequences, in order, into nearly equal chunks of at most about `tokens` tokens."""
    ends = np.cumsum([len(pieces) for pieces in sequences])
    count = -(-ends[-1] // tokens)
    numbers = (ends - 1) * count // ends[-1]
    for number in np.unique(numbers):
        yield [sequences[index] for index in np.flatnonzero(numbers == number)]
