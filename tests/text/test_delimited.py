import csv
import io
import json

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from support import triples

from kbox_lite import KBoxError
from kbox_lite.storage.kept_tables import CONCEPTS, RATED_TRIPLES
from kbox_lite.text.delimited import Field, Table
from ranker.evaluation.judgements import evaluate
from scorers import Label, read_labels
from scorers.evaluation import evaluate as evaluate_scores
from scorers.inputs import read_pairs

cells = st.text('ab é,;|"\n', min_size=1, max_size=8).map(str.strip).filter(bool)


@seed(0)
@given(
    st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=5),
    st.sampled_from("\t,;|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.permutations(range(3)),
    st.sampled_from([[], ["Stock; by site, 2031"]]),
)
def test_the_header_decides_the_separator_and_the_columns(rows, separator, quoting, order, title):
    saved = io.StringIO()
    shuffled = [[row[at] for at in order] for row in [("Left", "RIGHT", "Spare"), *rows]]
    csv.writer(saved, delimiter=separator, quoting=quoting, lineterminator="\n").writerows([title, [], *shuffled])
    saved.seek(0)
    table = Table(saved, "table", [Field("left", "left"), Field("right", "right")])
    assert [tuple(row.cells) for row in table.rows()] == [row[:2] for row in rows]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Ida Roe\tPilot\n", None),
        ("Ida Roe\tPilot\t5\n", None),
        ("Ida Roe\tprofession\tPilot\n", None),
        ("person,country,occupation\nIda Roe,Peru,Pilot\n", None),
        ("subject,predicate,object\nIda Roe,profession,Pilot\n", None),
        ("name,trade\nIda Roe,Pilot\n", None),
        ("Wer;Land;Beruf\nIda Roe;Peru;Pilot\n", "wer,beruf"),
        ("Pilot,Peru,Ida Roe\n", [3, 1]),
        ("name,country,trade\nIda Roe,Peru,Pilot\n", "1,3"),
    ],
)
def test_pairs_come_from_the_right_columns(write, text, columns):
    assert read_pairs(write("a.csv", text), "profession", columns) == [("Ida Roe", "profession", "Pilot")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,country,trade\nIda Roe,Peru,Pilot\n", "--columns"),
        ("name,job,occupation\nIda Roe,Cook,Pilot\n", "--columns"),
        ("Ida Roe\tPeru\tPilot\n", "--columns"),
        ("wer,beruf\nIda Roe,Pilot\n", "--columns"),
        ("Ida Roe,Pilot;Cook\n", "add a header"),
        ("Ida Roe\tprofession\tPilot\nIda Roe\tnationality\tPeru\n", "line 2: it is about nationality"),
    ],
)
def test_ambiguous_pairs_are_refused(write, text, cause):
    with pytest.raises(KBoxError, match=cause):
        read_pairs(write("a.csv", text), "profession")


def test_names_keep_bare_quotes_and_values_that_sound_like_headings(write):
    rows = [("Ida Roe", "Artist"), ('"Big Jo" Day', "Cook"), ('"Open', "Poet"), ('Shut"', "Pilot")]
    path = write("a.tsv", "".join(f"{name}\t{value}\n" for name, value in rows))
    assert [pair[::2] for pair in read_pairs(path, "profession")] == rows


def test_commands_take_columns(demo_kbox, write):
    path = write("a.csv", "Wer,Land,Beruf,Note\nMarie Curie,Poland,Physicist,7\nNo One,Peru,Cook,1\n")
    scored = demo_kbox("score", path, "--predicate", "profession", "--columns", "Wer,Beruf")
    assert scored.stdout.startswith("Marie Curie\tPhysicist\t")
    said = demo_kbox("evaluate", "scores", f"profession={path}", "--columns", "Wer,Beruf,Note").stderr
    assert "1 of 2 judgements matched nothing" in said


def test_conflicting_labels_are_refused(write, demo):
    with pytest.raises(KBoxError, match="another score"):
        read_labels(write("a.tsv", "Ida\tPilot\t1\nIda\tpilot\t6\n"), "profession")
    with pytest.raises(KBoxError, match="both 1 and 6"):
        evaluate_scores(demo, [Label("Ida", "profession", "Pilot", score) for score in (1, 6)])


@pytest.mark.parametrize(
    ("text", "columns", "value"),
    [
        ("From,To,Type\nIda,Jo,hired\n", None, "Jo"),
        ("subject,relation,object\nIda,hired,J|o|e\n", None, "J%7Co%7Ce"),
        ('Ida\thired\t"J\no\n\ne"\n', None, "J_o_e"),
        ("Wen;Wer;Was\nJo;Ida;hired\n", "Wer,Was,Wen", "Jo"),
    ],
)
def test_triples_come_from_the_right_columns(box, write, text, columns, value):
    box.install("mine", write("a.csv", text), columns=columns)
    assert {tuple(term.rpartition("/")[2] for term in fact) for fact in triples(box, "mine")} == {
        ("Ida", "hired", value)
    }


@pytest.mark.parametrize(
    "text",
    [
        "Source,Target,Weight\nIda,Jo,2\n",
        "Source,Target,Type,Label\nIda,Jo,Directed,hired\n",
        "Tier,Art,Halter\nRex,Hund,Ida\nMia,Katze,Jo\n",
        "Ida,hired,Jo,0.9\nJo,met,Al,0.4\n",
        "Ida,hired,Jo,Often\nJo,met,Al,once\n",
    ],
)
def test_an_ambiguous_table_is_not_installed(box, write, text):
    with pytest.raises(KBoxError, match="--columns"):
        box.install("mine", write("a.csv", text))


def test_a_header_keeps_reverbs_count_and_confidence(box, write):
    row = "1\tIda\thired\tJo\tida\thire\tjo\t40\t0.5\tx\n"
    texts = [row, "no\targ1\trel\targ2\ta\tb\tc\tseen\tsure\turls\n" + row, "conf,count,s,p,o\n0.5,40,Ida,hired,Jo"]
    datasets = [box.install(f"d{at}", write(f"{at}.tsv", text)) for at, text in enumerate(texts)]
    found = [list(dataset.tables.scan(RATED_TRIPLES)) for dataset in datasets]
    assert found[0] == found[1] == found[2] != []


def test_counts_may_have_separators(box, write):
    counts = ["2,400", "2.400", "2 400", "2.400E+03", "2400.0"]
    text = "instance;concept;count\n" + "".join(f"ida;kind {at};{count}\n" for at, count in enumerate(counts))
    dataset = box.install("mine", write("a.csv", text))
    assert [row.count for row in dataset.tables.find(CONCEPTS, ["ida"])] == [2400] * 5


@pytest.fixture
def run(write):
    facts = [
        {"subject": "http://x.org/e1", "subject_label": "Zoë Day", "predicate": "http://x.org/homeTown", "object": town}
        for town in ("http://x.org/Ely", "http://x.org/Orléans")
    ]
    return write("run.jsonl", json.dumps({"id": "d", "facts": facts}))


@pytest.mark.parametrize(
    "fact", ["http://x.org/e1,<http://x.org/homeTown>,http://x.org/Orl%C3%A9ans", "zoë day,Home town,Orléans"]
)
def test_judgements_match_by_iri_or_label_and_the_rest_are_counted(write, run, fact):
    notes = []
    measures = evaluate(write("a.csv", f"d,{fact},1\nd,Al,home town,Ely,0\n"), run, note=notes.append)
    assert (measures["MAP"], measures["unmatched"]) == (0.5, 1)
    assert notes[0].startswith("1 of 2 judgements matched nothing")
    with pytest.raises(KBoxError, match="lines 1 and 2 conflict"):
        evaluate(write("b.csv", f"d,{fact},1\nd,Zoë Day,homeTown,Orléans,2\n"), run)
