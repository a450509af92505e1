"""What the backbones share that come from transformers: tokens, adapters and frozen layers."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self
from weakref import WeakKeyDictionary

import numpy as np
import torch
from pydantic import Field, PositiveInt, StrictBool
from tokenizers import AddedToken
from torch import Tensor

from causalnlp.backbones import lora, pretrained
from causalnlp.backbones.backbone import Backbone, Tokens
from causalnlp.backbones.checksum import checksum
from causalnlp.backbones.tokenising import (
    END,
    ID,
    SEGMENT,
    SPAN,
    START,
    Pieces,
    Side,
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


class PretrainedBackbone(Backbone):
    """A transformers model with its tokenizer. A subclass's constructor calls `_set_up`."""

    class Options(Options):
        """The options of every backbone that comes from transformers."""

        model: Annotated[str, Field(min_length=1)]
        """A name on the Hugging Face Hub, or a folder."""
        revision: str | None = None
        """A branch, tag or commit of a model on the Hub."""
        max_length: PositiveInt | None = None
        """The most tokens to read, around the span. If null, as many as the encoder takes."""
        dropout: Annotated[float, Field(ge=0, lt=1)] | None = None
        """A dropout rate that replaces all of the encoder's own."""
        lora: PositiveInt | None = None
        """The rank of a low-rank adapter, which is then trained in place of the encoder."""
        freeze: StrictBool | PositiveInt = False
        """Whether to leave all weights untrained, or the number of lowest layers to leave so."""

    options: Options
    encoder: Any
    typed: bool
    """Whether the model takes token type ids."""
    pad_id: int
    spaces_emoji = True
    cut_side: Side | None = None
    """This and `spaces_emoji` are arguments of `tokenise`."""
    path_options = ("model",)

    def __init__(self, options: Options, fields: Sequence[str], folder: Path | None = None) -> None:
        super().__init__(options, fields, folder)
        if folder is not None and not folder.is_dir():
            raise UserError(f"{folder}: no such model folder.")
        self._source = str(folder or options.model)
        self.commit = None if folder else pretrained.hub_commit(self._source, options.revision)
        """The Hub commit that the weights are read from. None for a folder."""
        self.revisions = {self._source: self.commit} if self.commit else {}
        self._token_cache: WeakKeyDictionary[Example, Pieces] = WeakKeyDictionary()
        self._hub_checksums: Mapping[str, str] = {}

    def _set_up(self, config: Any, tokenizer: Any, outline: Any) -> None:
        """Check the options against the model's `outline`, which has no weights."""
        self.config, self.tokenizer, options = config, tokenizer, self.options
        self.depth = config.num_hidden_layers
        if options.freeze > self.depth:
            raise UserError(
                f"freeze is {options.freeze}, but the model has only {self.depth} layers."
            )
        if not isinstance(options.freeze, bool):
            pretrained.lowest_parameters(outline, self.depth, options.freeze)
        self.max_length = self._token_limit(outline)
        if options.dropout is not None:
            for key, value in self.config.to_dict().items():
                if ("dropout" in key or key.endswith("pdrop")) and isinstance(value, float):
                    setattr(self.config, key, options.dropout)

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
        self._hub_checksums = {}  # the Hub's tokenizer no longer fits

    def save(self, folder: Path) -> None:
        """Write the configuration and the tokenizer."""
        self.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def on_the_hub(self) -> set[str]:
        """Name the tensors that a saved model can leave out, and read from `commit` again.

        Returns:
            With an adapter on a model from the Hub, the keys of `state_dict` whose values are still
            the pretrained ones. Otherwise none.
        """
        if (
            type(self).prepare is not Backbone.prepare
            or type(self).save is not PretrainedBackbone.save
        ):
            return set()  # a subclass may need files of its own
        state, known = self.state_dict(), self._hub_checksums
        return {
            name for name in known.keys() & state.keys() if checksum(state[name]) == known[name]
        }

    @abstractmethod
    def padded_pass(
        self, ids: Tensor, types: Tensor, mask: Tensor, layers: int
    ) -> tuple[Tensor, Tensor]:
        """Run the model's own forward pass, which is what an export traces.

        Args:
            ids: The token ids, (sequences, tokens).
            types: The token type ids, of the same shape.
            mask: True at real tokens, of the same shape.
            layers: How many of the lowest layers to run.

        Returns:
            The features (sequences, width), and the states (sequences, tokens, width).
        """

    def _take(self, encoder: Any, *, is_pretrained: bool) -> None:
        """Take the model, add the adapter and freeze the layers that the options ask for."""
        self.encoder = encoder
        read = {id(tensor) for tensor in encoder.state_dict(keep_vars=True).values()}
        freeze = self.options.freeze
        if self.options.lora:
            lora.add_adapter(self.encoder, self.options.lora)
        if freeze is True:
            self.encoder.requires_grad_(False)
        elif freeze:
            for parameter in pretrained.lowest_parameters(self.encoder, self.depth, freeze):
                parameter.requires_grad_(False)
        if is_pretrained and self.commit and self.options.lora:
            state = self.state_dict(keep_vars=True)
            self._hub_checksums = {n: checksum(t) for n, t in state.items() if id(t) in read}

    def _token_limit(self, outline: Any) -> int:
        """Return `max_length` if the encoder takes that many tokens, and by default its most."""
        segments = min(len(self.fields), 2)
        least = self.tokenizer.num_special_tokens_to_add(segments == 2) + segments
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
            tokenised = tokenise(
                backend, new, self.fields, self.typed, limit, self.cut,
                spaces_emoji=self.spaces_emoji, cut_side=self.cut_side,
            )  # fmt: skip
            for example, pieces in zip(new, tokenised, strict=True):
                if not len(pieces):  # an empty text, for a decoder that adds no special token
                    pieces = np.array([[self.pad_id, 0, -1, 0, 0, 0]], np.int32)
                sequences[example] = pieces
                if len(pieces) < limit:  # one that was cut must be counted each time
                    self._token_cache[example] = pieces
        return [sequences[example] for example in examples]

    def _padded(self, sequences: Sequence[Pieces]) -> tuple[Tensor, Tensor]:
        table, mask = padded(sequences, self.pad_id)
        return on_device(table, self.encoder.device), on_device(mask, self.encoder.device)

    def _tokens(self, states: Tensor, table: Tensor, mask: Tensor) -> Tokens:
        return Tokens(
            states=states,
            mask=mask,
            segment=table[..., SEGMENT],
            offsets=table[..., START : END + 1],
            span=table[..., SPAN].bool(),
            ids=table[..., ID],
        )

    def _passes(self, sequences: list[Pieces]) -> Iterator[list[Pieces]]:
        """Split the sequences, in order, into nearly equal chunks that each fit one pass."""
        tokens = _MAX_VALUES_PER_PASS[self.encoder.device.type] // self.width
        ends = np.cumsum([len(pieces) for pieces in sequences])
        count = -(-ends[-1] // tokens)
        numbers = (ends - 1) * count // ends[-1]
        for number in np.unique(numbers):
            yield [sequences[index] for index in np.flatnonzero(numbers == number)]


def state_at(states: Tensor, mask: Tensor | None, *, last: bool) -> Tensor:
    """Return the state of each sequence's first token, or of its last real one."""
    if last and mask is not None:
        index = (mask.sum(dim=1) - 1)[:, None, None].expand(-1, 1, states.shape[-1])
        return states.gather(1, index)[:, 0]
    return states[:, 0]
