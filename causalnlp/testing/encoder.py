"""A tiny random encoder, for tests that need no download."""

from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from causalnlp.backbones.pretrained import quietly
from causalnlp.data.dataset import stand_in_rows
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.registration.registry import Registry


def write_encoder(folder: str | Path, family: str = "bert") -> Path:
    """Write a tiny transformer with random weights, for tests that need no download.

    It has three layers of width 16, and a token for each word of the dataset `sample`.

    Args:
        folder: Where to write the model and its tokenizer.
        family: The transformers model type, such as `"bert"`, `"roberta"` or `"distilbert"`.

    Returns:
        The folder, to give as `backbone.model`.

    Example:
        ```python
        import causalnlp
        from causalnlp.testing import write_encoder

        encoder = write_encoder("tiny")
        causalnlp.run("bert", {"data": "sample", "backbone.model": encoder, "train.epochs": 1})
        ```
    """
    rows = stand_in_rows(ASPECT_SENTIMENT, "train", Registry())
    text = " ".join(row["text"].lower() for row in rows)
    words = sorted({word for word, _ in pre_tokenizers.Whitespace().pre_tokenize_str(text)})
    vocabulary = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[", "]", "sep", *words]
    core = Tokenizer(models.WordLevel({word: n for n, word in enumerate(vocabulary)}, "[UNK]"))
    core.normalizer, core.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    typed = family == "bert"
    pair = "[CLS] $A [SEP] $B:1 [SEP]:1" if typed else "[CLS] $A [SEP] [SEP] $B [SEP]"
    core.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", pair, [("[CLS]", 0), ("[SEP]", 2)]
    )
    input_names = ["input_ids", "attention_mask"]
    if typed:
        input_names.append("token_type_ids")
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=core,
        pad_token="[PAD]",
        sep_token="[SEP]",
        model_input_names=input_names,
    ).save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(vocabulary),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        max_position_embeddings=130,
        pad_token_id=1,
        initializer_range=0.2,  # large enough for attention to matter
        **{"hidden_dim" if family == "distilbert" else "intermediate_size": 32},
    )
    with torch.random.fork_rng(devices=[]), quietly():
        torch.manual_seed(0)
        encoder = transformers.AutoModel.from_config(config)
        for name, parameter in encoder.named_parameters():
            if name.endswith("bias"):
                torch.nn.init.normal_(parameter, std=0.1)
        encoder.save_pretrained(folder)
    return Path(folder)
