import csv
import io
import unicodedata

from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import NamedNode

from kbox_lite.rdf.names import demonyms
from kbox_lite.rdf.terms import PREFIXES, phrase_iri, term_words
from kbox_lite.text.delimited import Field, Table
from kbox_lite.text.tokens import name_key

latin = st.text(st.characters(min_codepoint=0x20, max_codepoint=0x17E, categories=["Ll", "Lu", "Nd"]), min_size=1)


@given(latin)
def test_a_name_key_ignores_case_and_unicode_form(name):
    assert name_key(name) == name_key(unicodedata.normalize("NFD", name)) == name_key(name.lower())
    assert name_key(name_key(name)) == name_key(name)


@given(st.lists(st.text(" _%5Fa/é<", min_size=1), unique=True))
def test_phrases_get_valid_and_distinct_iris(phrases):
    assert len({NamedNode(phrase_iri("urn:x:", phrase)) for phrase in phrases}) == len(phrases)


cell = st.from_regex(r"[A-Z]é?( [a-z]{1,3}|, Jr\.| \"X\" y)?", fullmatch=True)


@given(
    st.lists(st.tuples(cell, cell), min_size=1, max_size=5), st.sampled_from("\t,;|"), st.sampled_from(["", "a title"])
)
def test_a_table_reads_the_same_however_it_was_saved(rows, separator, title):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator, lineterminator="\n").writerows([[title], ["Who", "What"], [], *rows])
    saved.seek(0)
    assert [
        tuple(row.cells) for row in Table(saved, "table", [Field("who", "who"), Field("what", "what")]).rows()
    ] == rows


def test_class_names_become_words():
    assert term_words(PREFIXES["dbyago"] + "WikicatBritishHistorians") == "british historians"
    assert term_words(PREFIXES["dbyago"] + "Senator110578471") == "senator"
    assert term_words(PREFIXES["yago"] + "wordnet_film_director_110088200") == "film director"
    assert term_words(PREFIXES["dbo"] + "NCAATeamSeason") == "ncaa team season"


def test_demonyms_are_cleaned():
    assert demonyms("Kiwi (informal)New Zealander; kiwis/Aotearoan(s)") == ["Kiwi", "New Zealander", "Aotearoan"]
    assert demonyms("(plural)") == demonyms("(") == []
