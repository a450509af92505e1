"""Reading a transformers model from the Hub or a folder, quietly and with plain errors.

The functions import transformers themselves, so that checking a recipe need not wait for it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from safetensors import SafetensorError

from causalnlp.data.hub_cache import cached_snapshot, hub_snapshot
from causalnlp.errors import UserError

CONFIG_NAME = "config.json"
# A model in the cache needs no Hub if it has a file of each of these kinds.
_NEEDED_FILES = (
    (CONFIG_NAME,),
    ("tokenizer.json", "vocab.txt", "merges.txt"),
    ("model.safetensors", "pytorch_model.bin"),
)
LOADING: dict[str, Any] = {
    "dtype": torch.float32,
    "output_loading_info": True,
    "ignore_mismatched_sizes": True,  # they are then in the report
    "trust_remote_code": False,
    "use_kernels": False,  # or training on a GPU would fetch kernels from the Hub
}
"""The arguments of `from_pretrained` for a model's weights."""


def hub_commit(model: str, revision: str | None = None) -> str | None:
    """Return the commit that a Hub model's branch, tag or commit stands for; None for a folder.

    Give it to `from_pretrained` as `revision`, so that all files come from that commit. If the Hub
    fails, so does this, unless `revision` is a commit in the cache or HF_HUB_OFFLINE is set.
    """
    with loading_model(model) as source:
        if not Path(source).is_dir():
            return hub_snapshot(
                source, revision, [CONFIG_NAME], lambda folder: (folder / CONFIG_NAME).is_file()
            ).name
    if revision is not None:
        raise UserError(f"revision is for a model on the Hub, and '{model}' is a folder.")
    return None


def encoder_config(model: str, commit: str | None) -> Any:
    from transformers import AutoConfig
    from transformers.models.auto.modeling_auto import (
        MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
        MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    )

    with loading_model(model, commit) as source:
        config = AutoConfig.from_pretrained(source, revision=commit, trust_remote_code=False)
        known = MODEL_FOR_MASKED_LM_MAPPING_NAMES.keys() | MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.keys()
        one_stack = not config.is_encoder_decoder and hasattr(config, "num_hidden_layers")
        if config.model_type not in known or not one_stack:
            raise UserError(
                f"'{model}' is a {config.model_type} model, and neither a bidirectional text "
                "encoder such as BERT nor a text decoder such as GPT-2."
            )
        if is_decoder(config):
            config.use_cache = False
    return config


def fast_tokenizer(model: str, commit: str | None) -> Any:
    from transformers import AutoTokenizer

    with loading_model(model, commit) as source:
        tokenizer = AutoTokenizer.from_pretrained(source, revision=commit, trust_remote_code=False)
    if not tokenizer.is_fast:
        raise UserError(
            f"'{model}' has no fast tokenizer, which is needed to find an aspect's tokens. "
            "Choose a model that has a tokenizer.json."
        )
    # Without its files, transformers builds a tokenizer that knows only its special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UserError(f"'{model}' has no fast tokenizer: its tokenizer.json is missing.")
    return tokenizer


def is_decoder(config: Any) -> bool:
    """Return whether a model's tokens see only those before them."""
    from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

    masked = config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES
    return not masked or bool(getattr(config, "is_decoder", False))


def lowest_parameters(encoder: Any, depth: int, layers: int) -> list[torch.nn.Parameter]:
    """Return the parameters of the embeddings and of the lowest `layers` layers."""
    stacks = (each for each in encoder.modules() if isinstance(each, torch.nn.ModuleList))
    if (stack := next((each for each in stacks if len(each) == depth), None)) is None:
        raise UserError("this model's layers share their weights: set freeze to true or false.")
    first = next(stack.parameters())
    below = takewhile(lambda parameter: parameter is not first, encoder.parameters())
    return [*below, *(parameter for layer in stack[:layers] for parameter in layer.parameters())]


def pretrained_encoder(model: str, commit: str | None, config: Any, *, pooler: bool) -> Any:
    from transformers import AutoModel

    with loading_model(model, commit) as source:
        encoder, report = AutoModel.from_pretrained(
            source, revision=commit, config=config, **LOADING
        )
    if missing := [key for key in unread_weights(report) if pooler or "pooler" not in key]:
        only_pooler = all("pooler" in key for key in missing)
        advice = "Set pooling=first." if only_pooler else "Its files are damaged or do not match."
        raise UserError(
            f"'{model}' lacks {len(missing)} of the encoder's weights, such as {missing[0]}. "
            f"{advice}"
        )
    return encoder if pooler else _without_pooler(encoder)


def unread_weights(report: Any) -> list[str]:
    """Return the weights that the report of `from_pretrained` says were left random."""
    return sorted([*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])])


def empty_encoder(config: Any, *, pooler: bool) -> Any:
    """An encoder whose weights are still to be filled in."""
    from transformers import AutoModel
    from transformers.initialization import no_init_weights

    with no_init_weights():
        encoder = AutoModel.from_config(config, dtype=torch.float32)
    encoder.tie_weights()
    return encoder if pooler else _without_pooler(encoder)


def outline(config: Any) -> Any:
    """An encoder's modules, without memory for their weights."""
    with torch.device("meta"), quietly():
        return empty_encoder(config, pooler=True)


def first_position(encoder: Any) -> int:
    """The first token's position. RoBERTa and its relatives count from after the padding's."""
    table = getattr(getattr(encoder, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return 0 if padding is None else padding + 1


def _without_pooler(encoder: Any) -> Any:
    """Some checkpoints have no weights for it, and some models call it unasked."""
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = torch.nn.Identity()
    return encoder


@contextmanager
def loading_model(model: str, commit: str | None = None) -> Iterator[str]:
    """Around `from_pretrained`: yields its argument, keeps it quiet, and words its errors.

    If the model's `commit` is in the cache, the argument is its folder there, so no Hub is asked.
    """
    # transformers would ask an online service to convert a model that has no safetensors file.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "true")
    folder = Path(model).expanduser()
    if not folder.is_dir() and (model.startswith((".", "~")) or folder.is_absolute()):
        raise UserError(f"{model}: no such model folder.")
    cached = cached_snapshot(model, commit) if commit else None
    if cached and all(any((cached / name).is_file() for name in kind) for kind in _NEEDED_FILES):
        folder = cached
    try:
        with quietly():
            yield str(folder) if folder.is_dir() else model
    except (OSError, ValueError, ImportError, SafetensorError, UnpicklingError) as error:
        reason = str(error).strip().split("\n")[0]
        if "tiktoken" in reason:  # what transformers tries last on a SentencePiece file
            reason = (
                "it has no tokenizer.json, and its SentencePiece file could not be converted. "
                "That needs two more libraries: pip install sentencepiece protobuf"
            )
        raise UserError(f"cannot load '{model}' as a Hub model or a folder: {reason}") from None


@contextmanager
def quietly() -> Iterator[None]:
    import transformers

    verbosity = transformers.logging.get_verbosity()
    bars = transformers.logging.is_progress_bar_enabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        if bars:
            transformers.logging.enable_progress_bar()
