"""What the methods learn before training, against the same computed with transformers alone."""

from collections import Counter

import pytest
import torch
from torch.testing import assert_close
from transformers import AutoModel, AutoTokenizer

from tests import tiny

ROWS = tiny.sample("train")[:33]


def test_prototypes_are_mean_low_states_of_each_aspects_reviews(train, encoders, tmp_path):
    shouted = ROWS[0] | {"aspect": ROWS[0]["aspect"].upper()}  # the same aspect and review again
    rows = [*ROWS, shouted]
    head = {"warmup_epochs": 0, "layers": 2, "max_entries": 5}
    overrides = {
        "data.train": tiny.write_rows(tmp_path / "rows.jsonl", rows),
        "interventions.context_tde": head,
    }
    tde = train("diner", overrides).load().model.interventions[0]

    tokenizer = AutoTokenizer.from_pretrained(encoders["bert"])
    encoder = AutoModel.from_pretrained(encoders["bert"], num_hidden_layers=2)
    frequent = Counter(row["aspect"].lower() for row in rows).most_common(5)
    assert ROWS[0]["aspect"] in dict(frequent)
    expected = []
    for aspect, _ in frequent:
        texts = {row["text"] for row in rows if row["aspect"] == aspect}
        states = [encoder(**tokenizer(t, return_tensors="pt")).last_hidden_state for t in texts]
        expected.append(torch.cat([each.mean(dim=1) for each in states]).mean(dim=0))
    assert_close(tde.prototypes, torch.stack(expected))
    assert tde.prior.tolist() == pytest.approx([count / 34 for _, count in frequent])
    assert tde.context.weight.shape == (5, 16)


def test_the_warm_ups_weights_carry_over(train):
    alone = {"interventions": [{"name": "ipw", "branch": "review"}], "train.epochs": 1}
    warm = train("bert_sent", alone, out="warm").load().model
    diner = train("diner", {"train.epochs": 0}).load().model
    assert_close(diner.backbone("review").state_dict(), warm.backbone("review").state_dict())
    assert_close(diner.interventions[0].classifier.weight, warm.interventions[0].classifier.weight)
    embeddings = [backbone.encoder.embeddings.LayerNorm.bias for backbone in diner.backbones]
    assert torch.equal(embeddings[0], embeddings[1])
    assert not torch.equal(embeddings[0], embeddings[2])


@pytest.mark.parametrize("by", ["gold", "predicted"])
def test_sentas_prototypes_are_class_means_of_the_plain_models_features(train, encoders, by):
    plain = train("bert", out="plain").load()
    senta = train("senta", {"interventions.senta.prototypes": by}).load().model.interventions[0]

    tokenizer = AutoTokenizer.from_pretrained(encoders["bert"])
    encoder = plain.model.backbone("fused").encoder
    inputs = [tokenizer(row["text"], row["aspect"], return_tensors="pt") for row in ROWS]
    features = torch.cat([encoder(**each).last_hidden_state[:, 0] for each in inputs])
    gold = [row["label"] for row in ROWS]
    said = [result["prediction"] for result in plain.predict(ROWS)]
    assert 0 < len(set(said)) < 3  # so a class that is never predicted is covered too
    for label, prototype in zip(tiny.LABELS, senta.prototypes, strict=True):
        classes = said if by == "predicted" and label in said else gold
        assert_close(prototype, features[[each == label for each in classes]].mean(dim=0))


def test_sentas_confounder_stays_frozen_and_is_saved_only_if_needed(train):
    plain = train("bert", out="plain").load().model
    held = train("senta", {"interventions.senta.alpha": "confounder"}).load().model
    assert_close(held.interventions[0].confounder.state_dict(), plain.state_dict(), rtol=0, atol=0)
    assert not held.train().interventions[0].confounder.training
    assert train("senta", out="default").load().model.interventions[0].confounder is None
