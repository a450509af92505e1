"""The models that methods are compared with, and probes that see only a shortcut."""

from pathlib import Path

from causalnlp import Register, hookimpl, shipped_recipes

_PLAIN = ("bert", "bert_xu", "roberta", "bert_sent", "aspect_only", "text")
_ON_WORD_VECTORS = ("td_lstm", "att_lstm", "gated_cnn", "memnet", "gcn")
_OTHERS = ("caps_bert", "graph_merge", "nads", "distill*", "bert_pt", "prompted")


@hookimpl
def register_backbones(register: Register) -> None:
    from causalnlp_baselines import endpoint, language_model, word_vectors

    register("endpoint", endpoint.Endpoint)
    register("language_model", language_model.LanguageModel)
    register("word_vectors", word_vectors.WordVectors)


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp_baselines.att_lstm import AttLSTM
    from causalnlp_baselines.capsules import Capsules
    from causalnlp_baselines.distill import Distill
    from causalnlp_baselines.gated_cnn import GatedCNN
    from causalnlp_baselines.gcn import GCN
    from causalnlp_baselines.graph_merge import GraphMerge
    from causalnlp_baselines.memnet import MemNet
    from causalnlp_baselines.nads import NADS
    from causalnlp_baselines.td_lstm import TDLSTM

    register("att_lstm", AttLSTM)
    register("capsules", Capsules)
    register("distill", Distill)
    register("gated_cnn", GatedCNN)
    register("gcn", GCN)
    register("graph_merge", GraphMerge)
    register("memnet", MemNet)
    register("nads", NADS)
    register("td_lstm", TDLSTM)


@hookimpl
def register_added_options(register: Register) -> None:
    register("backbone.language_model", {"revision": None})
    register("intervention.nads", {"tied": True})


@hookimpl
def register_recipes(register: Register) -> None:
    for name, path in shipped_recipes(*_PLAIN, *_ON_WORD_VECTORS, *_OTHERS).items():
        register(name, path)


@hookimpl
def register_papers(register: Register) -> None:
    register("arts", Path(__file__).with_name("arts_paper.yaml"))
