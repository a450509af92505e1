"""The datasets and file formats of aspect sentiment."""

from causalnlp import Register, hookimpl


@hookimpl
def register_datasets(register: Register) -> None:
    from causalnlp_absa.datasets import cebab, dmaste, mams, sample, semeval

    register("laptop", semeval.LAPTOP)
    register("restaurant", semeval.RESTAURANT)
    register("laptop_xml", semeval.LAPTOP_XML)
    register("restaurant_xml", semeval.RESTAURANT_XML)
    register("cebab", cebab.Cebab())
    register("cebab_shortcut", cebab.CebabShortcut())
    register("dmaste", dmaste.Dmaste())
    register("mams", mams.Mams())
    register("sample", sample.Sample())


@hookimpl
def register_readers(register: Register) -> None:
    from causalnlp_absa.formats import semeval_xml_files, three_line, tuples, word_tags

    register("acos", tuples.AcosReader)
    register("conll", word_tags.ConllReader)
    register("three_line", three_line.ThreeLineReader)
    register("tuples", tuples.TuplesReader)
    register("word_tags", word_tags.WordTagsReader)
    register("xml", semeval_xml_files.XmlReader)
