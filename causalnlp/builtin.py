"""The core's own parts, registered as any plugin's are."""

from collections.abc import Mapping
from typing import Any

from causalnlp.registration.cuts import Cut
from causalnlp.registration.hooks import Register, hookimpl


@hookimpl
def register_backbones(register: Register) -> None:
    from causalnlp.backbones.sequence_classifier import ClassifierBackbone
    from causalnlp.backbones.transformer import TransformerBackbone

    register("classifier", ClassifierBackbone)
    register("transformer", TransformerBackbone)


@hookimpl
def register_added_options(register: Register) -> None:
    added = {"revision": None, "pooling": "first", "lora": None, "freeze": False}
    register("backbone.transformer", added)
    register("intervention.nwgm", {"column": None})


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp.interventions import counterfactual, ipw, nwgm

    register("counterfactual", counterfactual.Counterfactual)
    register("ipw", ipw.IPW)
    register("nwgm", nwgm.NWGM)


@hookimpl
def register_cuts(register: Register) -> None:
    register("counterfactual", _subtracted_branches)
    for name in ("ipw", "nwgm"):
        register(name, _context_of_branch)


def _subtracted_branches(options: Mapping[str, Any], recipe: Mapping[str, Any]) -> list[Cut]:
    named = list(recipe["branches"])[1:] if options["remove"] is None else options["remove"]
    return [Cut(branch=branch) for branch in named]


def _context_of_branch(options: Mapping[str, Any], recipe: Mapping[str, Any]) -> list[Cut]:
    from causalnlp.data.confounder import columns_title

    name = columns_title(options, recipe) if options.get("column") else "context"
    return [Cut(branch=options["branch"], confounder=name)]


@hookimpl
def register_fusions(register: Register) -> None:
    from causalnlp.interventions import fusions

    register("sum_vanilla", fusions.Sum)
    register("sum_sigmoid", fusions.SumSigmoid)
    register("sum_tanh", fusions.SumTanh)
    register("mul_vanilla", fusions.Product)
    register("mul_sigmoid", fusions.ProductSigmoid)
    register("mul_tanh", fusions.ProductTanh)


@hookimpl
def register_tasks(register: Register) -> None:
    from causalnlp.data.tasks import ASPECT_SENTIMENT, DEFAULT_TASK, TEXT_CLASSIFICATION

    register(DEFAULT_TASK, ASPECT_SENTIMENT)
    register("text_classification", TEXT_CLASSIFICATION)


@hookimpl
def register_readers(register: Register) -> None:
    from causalnlp.data.readers import arrow, delimited, json_files, workbooks

    register("csv", delimited.CsvReader)
    register("huggingface", arrow.HubDatasetReader)
    register("json", json_files.JsonReader)
    register("jsonl", json_files.JsonLinesReader)
    register("parquet", arrow.ParquetReader)
    register("xlsx", workbooks.XlsxReader)
