"""The core's own parts, registered as any plugin's are."""

from causalnlp.registration.hooks import Register, hookimpl


@hookimpl
def register_backbones(register: Register) -> None:
    from causalnlp.backbones.transformer import TransformerBackbone

    register("transformer", TransformerBackbone)


@hookimpl
def register_added_options(register: Register) -> None:
    added = {"revision": None, "pooling": "first", "lora": None, "freeze": False}
    register("backbone.transformer", added)


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp.interventions import counterfactual, ipw, nwgm

    register("counterfactual", counterfactual.Counterfactual)
    register("ipw", ipw.IPW)
    register("nwgm", nwgm.NWGM)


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
