"""The core's own parts, registered as any plugin's are."""

from causalnlp.hooks import Register, hookimpl


@hookimpl
def register_backbones(register: Register) -> None:
    from causalnlp.backbones.transformer import TransformerBackbone

    register("transformer", TransformerBackbone)


@hookimpl
def register_added_options(register: Register) -> None:
    register("backbone.transformer", {"revision": None, "pooling": "first"})


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp.interventions.counterfactual import Counterfactual
    from causalnlp.interventions.ipw import IPW
    from causalnlp.interventions.nwgm import NWGM

    register("counterfactual", Counterfactual)
    register("ipw", IPW)
    register("nwgm", NWGM)


@hookimpl
def register_fusions(register: Register) -> None:
    from causalnlp import fusions

    register("sum_vanilla", fusions.Sum)
    register("sum_sigmoid", fusions.SumSigmoid)
    register("sum_tanh", fusions.SumTanh)
    register("mul_vanilla", fusions.Product)
    register("mul_sigmoid", fusions.ProductSigmoid)
    register("mul_tanh", fusions.ProductTanh)


@hookimpl
def register_tasks(register: Register) -> None:
    from causalnlp.tasks import ASPECT_SENTIMENT, DEFAULT_TASK, TEXT_CLASSIFICATION

    register(DEFAULT_TASK, ASPECT_SENTIMENT)
    register("text_classification", TEXT_CLASSIFICATION)


@hookimpl
def register_datasets(register: Register) -> None:
    from causalnlp.data.datasets import Sample
    from causalnlp.data.semeval import LAPTOP, RESTAURANT

    register("laptop", LAPTOP)
    register("restaurant", RESTAURANT)
    register("sample", Sample())


@hookimpl
def register_readers(register: Register) -> None:
    from causalnlp.data.arrow_readers import HubDatasetReader, ParquetReader
    from causalnlp.data.csv_reader import CsvReader
    from causalnlp.data.json_readers import JsonLinesReader, JsonReader
    from causalnlp.data.three_line_reader import ThreeLineReader
    from causalnlp.data.xlsx_reader import XlsxReader
    from causalnlp.data.xml_reader import XmlReader

    register("csv", CsvReader)
    register("huggingface", HubDatasetReader)
    register("json", JsonReader)
    register("jsonl", JsonLinesReader)
    register("parquet", ParquetReader)
    register("three_line", ThreeLineReader)
    register("xlsx", XlsxReader)
    register("xml", XmlReader)
