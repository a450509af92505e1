"""Tiny vectors, parsers and language models, in place of those that users download."""

from functools import cached_property

import numpy as np
import pytest
import torch
import transformers

import causalnlp
from causalnlp.recipes.resolving import load_recipe
from causalnlp_baselines.word_vectors import words_of
from tests import tiny


def write_vectors(path):
    examples = tiny.examples(tiny.sample("train"))
    words = sorted({word.text for example in examples for word in words_of(example, "text")})
    table = np.random.default_rng(0).normal(size=(len(words), 8)).round(3)
    lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, table, strict=True))
    path.write_text("".join(lines), "utf-8")
    return path


def write_parser(folder, size):
    """Taught to hang each run of `size` words on its first word."""
    spacy = pytest.importorskip("spacy")

    nlp, trees = spacy.blank("en"), []
    for row in tiny.sample("train")[:8]:
        text = nlp(row["text"])
        heads = [word.i - word.i % size if word.i % size else 0 for word in text]
        links = {"heads": heads, "deps": ["ROOT"] + ["dep"] * (len(text) - 1)}
        trees.append(spacy.training.Example.from_dict(text, links))
    with torch.random.fork_rng(devices=[]):
        spacy.util.fix_random_seed(0)
        small = {"hidden_width": 8, "tok2vec": {"width": 8, "depth": 1, "embed_size": 50}}
        nlp.add_pipe("parser", config={"model": small, "min_action_freq": 1})
        optimiser = nlp.initialize(lambda: trees)
        optimiser.learn_rate = 0.05
        for _ in range(8):
            nlp.update(trees, sgd=optimiser)
    nlp.to_disk(folder)
    return folder


def write_language_model(folder, encoder, family):
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    tokenizer.add_tokens(list(tiny.LABELS))
    sizes = {
        "t5": {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2},
        "gpt2": {"n_embd": 8, "n_layer": 1, "n_head": 2, "initializer_range": 0.5},
    }
    marks = {"decoder_start_token_id": 0, "pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), **sizes[family], **marks
    )
    kind = "AutoModelForSeq2SeqLM" if family == "t5" else "AutoModelForCausalLM"
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model = getattr(transformers, kind).from_config(config)
        if family == "t5":  # as in FLAN-T5, and not in T5
            model.lm_head.weight = torch.nn.Parameter(0.3 * torch.randn_like(model.lm_head.weight))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def write_edits(path):
    """One edit of the sample's first row, by its id and by its number."""
    first = tiny.sample("train")[0]
    edit = {"text": first["text"].replace("filthy", "spotless"), "label": "positive"}
    return tiny.write_rows(path, [edit | {"id": name} for name in (first["id"], "1")])


class StandIns:
    def __init__(self, folder, encoder):
        self.vectors = str(write_vectors(folder / "vectors.txt"))
        self.edits = str(write_edits(folder / "edits.jsonl"))
        self.t5 = str(write_language_model(folder / "t5", encoder, "t5"))
        self.gpt2 = str(write_language_model(folder / "gpt2", encoder, "gpt2"))
        self.encoder, self.folder = str(encoder), folder

    @cached_property
    def parsers(self):
        """Made on demand, so that without spaCy only the tests that parse are skipped."""
        return [str(write_parser(self.folder / f"parser-{n}", n)) for n in (3, 4)]

    @cached_property
    def extractor(self):
        """A run to start from, in place of `reviews_en`."""
        data = {"data.train": tiny.sample("train")[:33], "data.hold_out": 0}
        schedule = {"train": {"epochs": 1, "lr": 0.003, "precision": "fp32"}, "device": "cpu"}
        overrides = self.overrides("extract") | data | schedule
        options = {"out": self.folder / "extractor", "registry": tiny.REGISTRY, "progress": False}
        return str(causalnlp.run("extract", overrides, **options).folder)

    def options(self, kind, name):
        """What a registered part needs, to be small and to work offline."""
        small = {"hidden": 8}
        if (kind, name) == ("intervention", "gcn"):
            return small | {"parser": self.parsers[0]}
        if (kind, name) == ("intervention", "graph_merge"):
            return small | {"parsers": self.parsers}
        return {
            ("backbone", "transformer"): {"model": self.encoder},
            ("backbone", "word_vectors"): {"vectors": self.vectors},
            ("backbone", "language_model"): {"model": self.t5},
            ("intervention", "adversarial"): small | {"column": "aspect"},
            ("intervention", "backdoor"): {"column": "aspect"},
            ("intervention", "propensity_weighting"): {"column": "aspect"},
            ("intervention", "edits"): {"file": self.edits},
            ("intervention", "leace"): {"column": "aspect"},
            ("intervention", "td_lstm"): small,
            ("intervention", "att_lstm"): small,
            ("intervention", "gated_cnn"): {"filters": 4},
            ("intervention", "capsules"): {"size": 8},
        }.get((kind, name), {})

    def overrides(self, name):
        """The same for all the parts of a recipe."""
        recipe = load_recipe(name, {"data": {"train": "-"}}, None, tiny.REGISTRY)
        if recipe.init:
            return {"init": self.extractor, "backbone": {"max_length": 120}, "train.min_steps": 0}
        found = {"backbone": self.options("backbone", recipe.backbone.name)}
        if (recipe.backbone.options.get("max_length") or 0) > 120:  # too many for the tiny encoder
            found["backbone"] |= {"max_length": 120, "revision": None}
        for part in recipe.interventions:
            found[f"interventions.{part.name}"] = self.options("intervention", part.name)
        return found
