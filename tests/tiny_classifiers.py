"""Tiny sequence classifiers with random weights, and what transformers says of them."""

from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from causalnlp.backbones.pretrained import quietly

LABELS = ("NEGATIVE", "POSITIVE")
_SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
_BART = {f"{side}_ffn_dim": 32 for side in ("encoder", "decoder")}
_OWN = {
    "distilbert": {"hidden_dim": 32},
    "bart": _BART | {"decoder_layers": 2, "decoder_attention_heads": 2, "init_std": 0.3},
    "gpt2": {"pad_token_id": None},
    "xlnet": {"d_head": 8, "d_inner": 32},
}


def write_classifier(folder, family="bert", labels=LABELS, **config):
    """Write a classifier that reads bytes, at most 80 of them. `labels` may be their number."""
    specials = ["<s>", "<pad>", "</s>"]
    vocabulary = [*specials, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    core = Tokenizer(models.BPE({piece: n for n, piece in enumerate(vocabulary)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokens = {"eos_token": "</s>"}
    if family != "gpt2":
        pair = "<s> $A </s> $B:1 </s>:1" if family == "bert" else "<s> $A </s> </s> $B </s>"
        ids = [("<s>", 0), ("</s>", 2)]
        core.post_processor = processors.TemplateProcessing("<s> $A </s>", pair, ids)
        tokens["pad_token"] = "<pad>"
    inputs = ["input_ids", "attention_mask", *["token_type_ids"] * (family == "bert")]
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, model_input_names=inputs, model_max_length=80, **tokens
    ).save_pretrained(folder)
    values = _SIZES | {"vocab_size": len(vocabulary), "initializer_range": 0.3}
    values |= {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    values |= _OWN.get(family, {"intermediate_size": 32}) | config
    if isinstance(labels, int):
        values["num_labels"] = labels
    else:
        values["id2label"] = dict(enumerate(labels))
    with torch.random.fork_rng(devices=[]), quietly():
        torch.manual_seed(0)
        settings = transformers.AutoConfig.for_model(family, **values)
        model = transformers.AutoModelForSequenceClassification.from_config(settings)
        for name, parameter in model.named_parameters():
            if name.endswith("bias"):
                torch.nn.init.normal_(parameter, std=0.1)
        model.save_pretrained(folder)
    return Path(folder)


@torch.no_grad()
def their_logits(folder, rows):
    """Ask transformers itself, one row at a time. A row is a tuple of one text or two."""
    with quietly():
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
        inputs = (tokenizer(*row, truncation=True, return_tensors="pt") for row in rows)
        return torch.cat([model(**each).logits for each in inputs])


def their_probabilities(folder, rows):
    return their_logits(folder, rows).softmax(dim=1).numpy()
