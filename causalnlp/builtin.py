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
    from causalnlp.interventions.counterfactual import Counterfactual
    from causalnlp.interventions.ipw import IPW
    from causalnlp.interventions.nwgm import NWGM

    register("counterfactual", Counterfactual)
    register("ipw", IPW)
    register("nwgm", NWGM)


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
def register_datasets(register: Register) -> None:
    from causalnlp.data.datasets import semeval_xml
    from causalnlp.data.datasets.base import Sample
    from causalnlp.data.datasets.cebab import Cebab, CebabShortcut
    from causalnlp.data.datasets.dmaste import Dmaste
    from causalnlp.data.datasets.mams import Mams
    from causalnlp.data.datasets.semeval import LAPTOP, RESTAURANT

    register("laptop", LAPTOP)
    register("restaurant", RESTAURANT)
    register("laptop_xml", semeval_xml.LAPTOP)
    register("restaurant_xml", semeval_xml.RESTAURANT)
    register("cebab", Cebab())
    register("cebab_shortcut", CebabShortcut())
    register("dmaste", Dmaste())
    register("mams", Mams())
    register("sample", Sample())


@hookimpl
def register_readers(register: Register) -> None:
    from causalnlp.data.readers.arrow import HubDatasetReader, ParquetReader
    from causalnlp.data.readers.delimited import CsvReader
    from causalnlp.data.readers.json_files import JsonLinesReader, JsonReader
    from causalnlp.data.readers.tagged import ConllReader, WordTagsReader
    from causalnlp.data.readers.three_line import ThreeLineReader
    from causalnlp.data.readers.tuples import AcosReader, TuplesReader
    from causalnlp.data.readers.xlsx import XlsxReader
    from causalnlp.data.readers.xml_files import XmlReader

    register("acos", AcosReader)
    register("conll", ConllReader)
    register("csv", CsvReader)
    register("huggingface", HubDatasetReader)
    register("json", JsonReader)
    register("jsonl", JsonLinesReader)
    register("parquet", ParquetReader)
    register("three_line", ThreeLineReader)
    register("tuples", TuplesReader)
    register("word_tags", WordTagsReader)
    register("xlsx", XlsxReader)
    register("xml", XmlReader)
