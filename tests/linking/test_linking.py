import pytest

from ranker import Ranker

PLACES = """
dbr:Paris a dbo:City ; dbo:country dbr:France . dbr:France a dbo:Country ; dbo:demonym "French" .
<http://dbpedia.org/resource/Paris,_Texas> a dbo:City ; dbo:isPartOf dbr:Texas ; :near dbr:Dallas .
dbr:Police a dbo:Band . dbr:President :is :Office . dbr:Senate :is :Chamber . dbr:French_Senate :of dbr:France .
dbr:Anatole_France a dbo:Person . dbr:Zou_Li-wen a dbo:Person . dbr:Hua_Mei-zou a dbo:Person .
dbr:Ann_Lee a dbo:Person . dbr:Lee a dbo:City . dbr:Zed a dbo:Film . dbr:Free_Trade_Union :of dbr:France .
""" + "".join(f":a{n} :in dbr:France, dbr:Texas, dbr:Dallas . :b{n % 9} :in dbr:Paris . " for n in range(160))


def linked(graph, text):
    entities = Ranker(graph).analyse(text).entities
    return [
        (text[start:end], label) for start, end, label in sorted((*span, e.label) for e in entities for span in e.spans)
    ]


def test_names_aliases_demonyms_and_surnames(demo):
    assert linked(demo, "The Danish physicist Niels Bohr left the U.S. for the University of Paris. Bohr's pole.") == [
        ("Danish", "Denmark"),
        ("Niels Bohr", "Niels Bohr"),
        ("U.S.", "United States"),
        ("University of Paris", "University of Paris"),
        ("Bohr", "Niels Bohr"),
    ]


def test_a_query_in_lower_case(demo):
    assert linked(demo, "where was marie curie born in poland") == [
        ("marie curie", "Marie Curie"),
        ("poland", "Poland"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We flew to Paris.", ["Paris"]),
        ("From Dallas we drove across Texas to Paris.", ["Dallas", "Texas", "Paris, Texas"]),
        ("We drove to Paris, Texas.", ["Paris, Texas", "Texas"]),
        ("Police met the President on Monday.", []),
        ("In France, the Senate voted.", ["France", "French Senate"]),
        ("We met Ann Lee, and Lee left.", ["Ann Lee", "Ann Lee"]),
        ("We met Anatole France. France wrote in France.", ["Anatole France", "Anatole France", "France"]),
        ("We met Zou Li-wen and Hua Mei-zou. Zou left.", ["Zou Li-wen", "Hua Mei-zou", "Zou Li-wen"]),
        ("We met Zed Quorble, and Zed left.", []),
        ("Yesterday the Free Trade Union gathered. The FTU voted.", ["Free Trade Union", "Free Trade Union"]),
    ],
)
def test_what_a_reader_would_take_a_name_for(graph_of, text, expected):
    assert [label for _, label in linked(graph_of(mine=PLACES), text)] == expected
