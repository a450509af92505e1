"""The XML of SemEval-2014, SemEval-2015 and 2016, and MAMS."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from causalnlp import Options, Reader, Request, Row, UserError
from causalnlp.toolkit import NO_ASPECTS, Category, input_limits, opened, unzipped_name

_TERMS = ("aspectTerm", "Opinion")
_CATEGORIES = ("aspectCategory", "Opinion")


class XmlReader(Reader):
    """A row for each aspect term or opinion; for each category, in a file that has neither."""

    class Options(Options):
        categories: bool = False
        """Take the categories as aspects, even where there are terms."""

    suffixes = (".xml",)

    def claims(self, path: Path) -> bool:
        return unzipped_name(path).endswith(self.suffixes) and not path.is_dir()

    def read(self, path: Path, request: Request) -> Iterator[Row]:
        present = {each.tag for _, unit in _units(path) for each in unit.iter()}
        by_category = self.options.categories or present.isdisjoint(_TERMS)
        tags = present.intersection(_CATEGORIES if by_category else _TERMS)
        if self.options.categories and not tags:
            raise UserError(f"{path} has no categories. Leave out data.categories.")
        for number, unit in _units(path):
            text = " ".join("".join(each.itertext()) for each in unit.iter("text"))
            where, name = f"{unit.tag.lower()} {number}", unit.get("id", unit.get("rid", number))
            aspects = [each for each in unit.iter() if each.tag in tags]
            if not tags:
                yield Row(where, {"id": str(name), "text": text})
            elif not aspects:
                yield Row(where, {"id": str(name), "text": text, "aspect": NO_ASPECTS})
            for index, aspect in enumerate(aspects):
                values = {"id": f"{name}_{index}", "text": text}
                yield Row(where, values | _columns(aspect, by_category))


def _columns(aspect: Element, by_category: bool) -> dict[str, str]:
    given = aspect.attrib
    term = given.get("term", given.get("target"))
    columns: dict[str, str] = {"aspect": Category(given.get("category", ""))}
    if not by_category and term is not None and (term != "NULL" or aspect.tag != "Opinion"):
        columns = {"aspect": term, "start": given.get("from", ""), "end": given.get("to", "")}
        if "from" not in given and "target_from" in given:
            last = given.get("target_to", "").strip()  # unlike `to`, this end is inclusive
            end = str(int(last) + 1) if last.isdecimal() and len(last) < 10 else last
            columns |= {"start": given["target_from"], "end": end}
    names = {"category": "category", "polarity": "label"}
    return columns | {ours: given[theirs] for theirs, ours in names.items() if theirs in given}


def _units(path: Path) -> Iterator[tuple[int, Element]]:
    """Yield the numbered sentences, or a whole review if it has the opinions (2016, subtask 2)."""
    sentences = reviews = 0
    for element in _outermost(path, ("Review", "sentence")):
        reviews += element.tag == "Review"
        if element.tag == "Review" and element.find("Opinions/Opinion") is not None:
            yield reviews, element
            continue
        for sentence in element.iter("sentence"):
            sentences += 1
            yield sentences, sentence


def _outermost(path: Path, tags: tuple[str, ...]) -> Iterator[Element]:
    """Yield the outermost elements with those tags, keeping only one in memory at a time."""
    from defusedxml import DefusedXmlException, ElementTree

    ancestors: list[Element] = []
    try:
        with opened(path) as file:
            for event, element in ElementTree.iterparse(file, ("start", "end")):
                if event == "start":
                    ancestors.append(element)
                    if len(ancestors) > input_limits.NESTING:
                        raise UserError(f"{path}: the XML {input_limits.TOO_DEEP}.")
                elif ancestors.pop().tag in tags and all(
                    each.tag not in tags for each in ancestors
                ):
                    yield element
                    if ancestors:
                        ancestors[-1].remove(element)
    except DefusedXmlException:
        raise UserError(f"{path}: XML that defines entities is not read.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise UserError(f"{path}: not valid XML ({error}).") from None
