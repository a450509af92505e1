from pathlib import Path

import pytest

from causalnlp import UserError
from causalnlp.data.parser import read_examples
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.recipes.layers import reading_options
from tests.tiny import REGISTRY

TERMS = """<sentences><sentence id="7"><text>Café &amp; menu, menu</text><aspectTerms>
<aspectTerm term="menu" polarity="negative" from="13" to="17"/>
<aspectTerm term="Café" polarity="conflict" from="0" to="4"/></aspectTerms>
<aspectCategories><aspectCategory category="food" polarity="neutral"/></aspectCategories>
</sentence><sentence id="8"><text>No aspect.</text></sentence></sentences>"""


def read(content, *options):
    Path("a.xml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_examples("a.xml", ASPECT_SENTIMENT, REGISTRY, reading_options(options))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_terms_are_read_and_conflict_is_counted(caplog, encoding):
    (row,) = read(f'<?xml version="1.0" encoding="{encoding}"?>{TERMS}'.encode(encoding))
    assert (row.id, row.fields["text"], row.label) == ("7_0", "Café & menu, menu", "negative")
    assert row.span == ("text", 13, 17)
    assert "a.xml: conflict in sentence 1 (left out" in caplog.text


def test_a_category_is_the_aspect_where_there_is_no_term():
    opinions = """<Reviews><sentence><text>Cold tea</text><Opinions>
    <Opinion target="tea" category="DRINKS#QUALITY" polarity="negative" from="5" to="8"/>
    <Opinion target="NULL" category="PLACE#GENERAL" polarity="negative" from="1" to="3"/>
    </Opinions></sentence></Reviews>"""
    assert [(e.fields["aspect"], bool(e.span)) for e in read(opinions)] == [
        ("tea", True),
        ("PLACE#GENERAL", False),
    ]
    assert [e.fields["aspect"] for e in read(TERMS.replace("aspectTerm", "other"))] == ["food"]
    assert [e.fields["aspect"] for e in read(TERMS, "data.categories=true")] == ["food"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE s [<!ENTITY a "b">]><s>&a;</s>', "defines entities"),
        (TERMS[:-3], "not valid XML .*line 5"),
        ('<?xml version="1.0" encoding="nonsense"?><s/>', "not valid XML"),
        (TERMS.replace('term="menu"', 'term=""'), "sentence 1: 'aspect' is empty"),
    ],
)
def test_bad_xml_is_named(content, message):
    with pytest.raises(UserError, match=message):
        read(content)
