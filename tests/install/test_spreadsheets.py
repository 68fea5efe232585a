import io
from datetime import date

import openpyxl
import pytest
from support import zipped

from kbox_lite import KBoxError
from kbox_lite.progress import Progress
from ranker import Ranker

BOATS = """Fleet list

Code,Name,Length m,Launched,Berth,Yard ID,Replaces
HB-10,Grey Heron,12.5,2019-05-02,007,2,
HB-11,Marsh Tern,9,2021-11-30,012,1,Grey Heron
Total,,21.5
"""
YARDS = "id;yard;town\n1;Oakum Works;Ely\n2;Keel Brothers;Rye\n"


class Notes(Progress):
    text = ""

    def note(self, message):
        self.text += message + "\n"


def select(box, query):
    with box.open("mine") as graph:
        return sorted(tuple(term.value for term in row) for row in graph.query(query))


@pytest.mark.parametrize("is_zipped", [False, True])
def test_tables_become_one_graph_that_every_feature_sees(box, write, is_zipped):
    files = {"boats.csv": BOATS, "yards.csv": YARDS, "links.csv": "source,target,type\nHB-11,HB-10,tows\n"}
    sources = write("a.zip", zipped(files)) if is_zipped else [write(*file) for file in files.items()]
    dataset = box.install("mine", sources, progress=(notes := Notes()))
    assert dataset.manifest.kind == "rdf"
    assert "2 of 2 link to rows of" in notes.text
    assert "Left out line 6, as a total" in notes.text
    query = """SELECT ?berth ?town { ?boat a table:boat ; column:length_m ?length ; column:launched ?day ;
        column:berth ?berth ; column:yard/column:town ?town ; column:replaces row:mine:boats:HB-10 ;
        column:tows/rdfs:label "Grey Heron" FILTER (?length < 10 && YEAR(?day) = 2021) }"""
    assert select(box, query) == [("012", "Ely")]
    with box.open("mine") as graph:
        assert graph.lookup("hb-10")[0].label == "Grey Heron"
        assert "Keel Brothers" in " ".join(fact.sentence for fact in Ranker(graph).rank("Who built the Grey Heron?"))
    assert box.install("mine", sources).path == dataset.path


COLUMNS = {
    "comma": (["1.250", "3,5"], ["1250", "3.5"]),
    "point": (["1,250", "3.5"], ["1250", "3.5"]),
    "spaces": (["1\xa0250", "n/a"], ["1250"]),
    "unclear": (["1,250", "3,500"], ["1,250", "3,500"]),
    "settled": (["1,250", "3,500"], ["1.25", "3.5"]),
    "mixed": (["1,5", "2.5"], ["1,5", "2.5"]),
    "zeros": (["0450", "1200"], ["0450", "1200"]),
    "day": (["03/04/2020", "25/04/2020"], ["2020-04-03", "2020-04-25"]),
    "month": (["03/04/2020", "04/25/2020"], ["2020-03-04", "2020-04-25"]),
    "either": (["03/04/2020", "05/04/2020"], ["03/04/2020", "05/04/2020"]),
    "worded": (["3 Apr 2020", "May 5, 2020 1:30 PM"], ["2020-04-03", "2020-05-05T13:30:00"]),
    "text": (['"a ""b""\n\\c"', "<d>"], ["<d>", 'a "b"\n\\c']),
}


def test_each_column_is_typed_by_its_own_evidence(box, write):
    rows = zip(["Ida", "Jo"], *(cells for cells, _ in COLUMNS.values()), strict=True)
    path = write("a.csv", "\n".join(map(";".join, [["name", *COLUMNS], *rows])))
    box.install("mine", path, columns="settled=decimal-comma", progress=(notes := Notes()))
    for heading, (_, values) in COLUMNS.items():
        assert select(box, f"SELECT ?value {{ ?row column:{heading} ?value }}") == [(value,) for value in values]
    assert '--columns "unclear=decimal-point"' in notes.text
    assert '--columns "either=day-first"' in notes.text
    with pytest.raises(KBoxError, match="other --columns"):
        box.install("mine", path, columns="settled=decimal-point")


def test_namesakes_stay_apart_and_numbers_link_only_where_the_heading_says(box, write):
    text = "id,first name,last name,manager id,floor,buddy\n1,Ida,Roe,,2,Jo Day\n2,Al,Fox,1,1,\n3,Al,Fox,1,1,\n"
    box.install("mine", write("staff.csv", text + "4,Jo,Day,3,3,Al Fox\n"))
    links = select(box, "SELECT ?a ?p ?b { ?s column:id ?a ; ?p ?o . ?o column:id ?b }")
    assert [(a, p.rpartition("/")[2], b) for a, p, b in links] == [
        ("1", "buddy", "4"),
        ("2", "manager", "1"),
        ("3", "manager", "1"),
        ("4", "manager", "3"),
    ]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("name,kind,legs\nRex,dog,4\nRex,hen,2\n", None),
        ("Tier,Art,Beine\nRex,dog,4\nRex,dog,3\n", None),
        ("Art,Tier,Halter\nHund,Rex,Ida\nKatze,Rex,Jo\n", "tier"),
    ],
)
def test_three_columns_can_be_a_spreadsheet(box, server, text, columns):
    box.install("mine", server.serve("pets.csv", text.encode()), columns=columns)
    assert select(box, "SELECT ?name { ?pet a table:pet ; rdfs:label ?name }") == [("Rex",), ("Rex",)]


def test_a_workbook_installs_with_its_own_types(box, write):
    book = openpyxl.Workbook()
    for row in (["Name", "Mass", "Seen", "Home"], ["Rex", 1.234, date(2020, 3, 4), "Hill Farm"]):
        book.active.append(row)
    farms = book.create_sheet("Farms")
    for row in (["Name", "Acres"], ["Hill Farm", 40]):
        farms.append(row)
    book.save(saved := io.BytesIO())
    box.install("mine", write("pets.xlsx", saved.getvalue()))
    query = "SELECT ?m ?d ?a { ?s a table:pet ; column:mass ?m ; column:seen ?d ; column:home/column:acres ?a }"
    assert select(box, query) == [("1.234", "2020-03-04", "40")]
    with pytest.raises(KBoxError, match="save it as CSV"):
        box.install("other", write("broken.xlsx", "no workbook"))


def test_short_codes_are_looked_up_and_brackets_are_a_minus(box, write):
    box.install("staff", write("staff.csv", 'id,name,balance\n1002,Ann Lee,"(1,200.00)"\n2020,Bo Ray,5.50\n'))
    with box.open("staff") as graph:
        assert [match.label for match in graph.lookup("1002")] == ["Ann Lee"]
        assert graph.query("ASK { ?who column:balance ?balance FILTER(?balance = -1200) }")
