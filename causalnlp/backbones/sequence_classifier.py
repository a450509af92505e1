"""A transformers sequence classifier as a backbone: all of it but its last linear layer.

The model's own forward pass gives the feature, so it pools and transforms as it was trained to,
whatever its family.
"""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from causalnlp.backbones import pretrained
from causalnlp.backbones.backbone import Encoded
from causalnlp.backbones.pretrained_backbone import PretrainedBackbone, state_at
from causalnlp.backbones.tokenising import ID, TYPE, Pieces
from causalnlp.data.example import Example
from causalnlp.devices.kernels import on_device
from causalnlp.errors import UserError
from causalnlp.recipes.classifier_files import check_classifier
from causalnlp.recipes.model_names import downloaded

_PROBES = ("the food was good", "the food was good , but the service was slow")


class ClassifierBackbone(PretrainedBackbone):
    """A transformers sequence classifier. Its feature is the input of its last linear layer.

    The recipe key `init` chooses it, and gives that layer to the branch.
    """

    spaces_emoji = False

    def __init__(
        self, options: PretrainedBackbone.Options, fields: Sequence[str], folder: Path | None = None
    ) -> None:
        from transformers import AutoConfig

        super().__init__(options, fields, folder)
        if self.commit:
            self._source = str(downloaded(options.model, self.commit))
        if folder is None:
            check_classifier(Path(self._source).expanduser(), options.model)
        with pretrained.loading_model(self._source) as source:
            config = AutoConfig.from_pretrained(source, trust_remote_code=False)
            config.use_cache = False
            with torch.device("meta"):
                outline = _empty(config)
        if type(outline).__name__ not in config.architectures:
            raise UserError(
                f"'{options.model}' is a {config.architectures[0]}, which is not a class of "
                "transformers. Load it yourself, and give causalnlp.load a function that calls it."
            )
        tokenizer = pretrained.fast_tokenizer(self._source, None)
        self._last_layer = _last_layer(outline)
        self.width = outline.get_submodule(self._last_layer).in_features
        takes = inspect.signature(outline.forward).parameters
        self.typed = "token_type_ids" in tokenizer.model_input_names and "token_type_ids" in takes
        if getattr(config, "pad_token_id", None) is None:
            config.pad_token_id = _id_that_ends_no_text(tokenizer)
        self.pad_id, self.cut_side = config.pad_token_id, tokenizer.truncation_side
        self._set_up(config, tokenizer, outline.base_model)
        if folder is not None:
            model = _empty(config)
            model.set_submodule(self._last_layer, nn.Identity())
            self._take(model, is_pretrained=False)

    def load_whole(self) -> None:
        """Read the model with its last layer, so that the feature is its logits."""
        from transformers import AutoModelForSequenceClassification

        with pretrained.loading_model(self._source) as source:
            model, report = AutoModelForSequenceClassification.from_pretrained(
                source, config=self.config, use_safetensors=True, **pretrained.LOADING
            )
        if missing := pretrained.unread_weights(report):
            raise UserError(
                f"'{self.options.model}' lacks {len(missing)} of the classifier's weights, such "
                f"as {missing[0]}. Its files are damaged or do not match."
            )
        self.encoder = model

    def load_pretrained(self) -> None:
        """Read the weights of `options.model`."""
        self.load_without_last_layer()

    def load_without_last_layer(self) -> nn.Linear:
        """Read the model, take its last layer off, and return that layer."""
        self.load_whole()
        layer, (probe, _) = self.encoder.get_submodule(self._last_layer), self._probes()
        with self._probing():
            logits, _ = self._pass([probe])
            self.encoder.set_submodule(self._last_layer, nn.Identity())
            feature, _ = self._pass([probe])
            if feature.shape != (1, self.width) or not _are_close(layer(feature), logits):
                raise UserError(
                    f"the head of '{self.options.model}' does not end in a linear layer, so it "
                    "can be used as it is, but not trained further."
                )
        self._take(self.encoder, is_pretrained=True)
        return layer

    def forward(
        self, examples: Sequence[Example], *, tokens: bool = False, layers: int | None = None
    ) -> Encoded:
        """Encode a batch of examples, as `Backbone.forward` describes."""
        sequences = self._tokenised(examples)
        order = np.argsort([-len(pieces) for pieces in sequences], kind="stable")
        chunks = list(self._passes([sequences[index] for index in order]))
        if not self._ignores_padding:
            chunks = [list(same) for chunk in chunks for _, same in groupby(chunk, len)]
        parts = [self._pass(chunk, layers, states=tokens) for chunk in chunks]
        restore = on_device(np.argsort(order), self.encoder.device)
        feature = torch.cat([feature for feature, _ in parts])[restore]
        if not tokens or parts[0][1].shape[-1] != self.width:
            return Encoded(feature)
        table, mask = self._padded(sequences)
        states = [functional.pad(x, (0, 0, 0, mask.shape[1] - x.shape[1])) for _, x in parts]
        return Encoded(feature, self._tokens(torch.cat(states)[restore], table, mask))

    def padded_pass(
        self, ids: Tensor, types: Tensor, mask: Tensor, layers: int, *, states: bool = True
    ) -> tuple[Tensor, Tensor]:
        """Return the features and the states. Without `states`, those may be empty."""
        inputs = {"input_ids": ids, "attention_mask": mask.long()}
        if self.typed:
            inputs["token_type_ids"] = types
        states = states or layers < self.depth
        output = self.encoder(**inputs, output_hidden_states=states, return_dict=True)
        if not states:
            return output.logits, output.logits[:0]
        two_stacks = self.config.is_encoder_decoder
        hidden = output.encoder_hidden_states if two_stacks else output.hidden_states
        if layers == self.depth:
            return output.logits, hidden[-1]
        at_last = not two_stacks and pretrained.is_decoder(self.config)
        return state_at(hidden[layers], mask, last=at_last), hidden[layers]

    def _pass(
        self, sequences: Sequence[Pieces], layers: int | None = None, *, states: bool = False
    ) -> tuple[Tensor, Tensor]:
        table, mask = self._padded(sequences)
        ids, types = table[..., ID], table[..., TYPE]
        return self.padded_pass(ids, types, mask, layers or self.depth, states=states)

    @cached_property
    def _ignores_padding(self) -> bool:
        """Whether texts of different lengths can share a pass. In XLNet, for one, they cannot."""
        probes = self._probes()
        with self._probing():
            return _are_close(self._pass(probes)[0][:1], self._pass(probes[:1])[0])

    def _probes(self) -> list[Pieces]:
        """Return a short and a longer input, which do not count as cut or depend on the limit."""
        encodings = self.tokenizer(list(_PROBES))["input_ids"]
        return [np.pad(np.array(ids, np.int32)[:, None], ((0, 0), (0, 5))) for ids in encodings]

    @contextmanager
    def _probing(self) -> Iterator[None]:
        """Compute in float32, without dropout or gradients."""
        was_training = self.encoder.training
        self.encoder.eval()
        with torch.no_grad(), torch.autocast(self.encoder.device.type, enabled=False):
            yield
        self.encoder.train(was_training)


def _empty(config: Any) -> Any:
    from transformers import AutoModelForSequenceClassification
    from transformers.initialization import no_init_weights

    with no_init_weights(), pretrained.quietly():
        model = AutoModelForSequenceClassification.from_config(
            config, dtype=torch.float32, trust_remote_code=False
        )
    model.tie_weights()
    return model


def _last_layer(model: Any) -> str:
    """Return the name of the linear layer that gives the logits."""
    labels = model.config.num_labels
    layers = ((name, each) for name, each in model.named_modules() if isinstance(each, nn.Linear))
    names = [name for name, layer in layers if layer.out_features == labels]
    if not names:
        raise UserError(f"a {type(model).__name__} has no linear layer that gives its logits.")
    return names[-1]


def _id_that_ends_no_text(tokenizer: Any) -> int:
    """Choose a padding token for a decoder without one. It is read at the last other token."""
    last = tokenizer(_PROBES[0])["input_ids"][-1]
    choices = (tokenizer.pad_token_id, tokenizer.eos_token_id, *tokenizer.all_special_ids)
    return next((each for each in choices if each not in (None, last)), 0)


def _are_close(one: Tensor, other: Tensor) -> bool:
    return bool((one - other).abs().max() <= 1e-4 * other.abs().max().clamp(min=1))
