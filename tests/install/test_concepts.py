import json
import random

import pytest
from support import triples, zipped

from kbox_lite import KBoxError
from kbox_lite.storage.kept_tables import CONCEPTS

ROWS = [("physicist", "albert einstein", 12), ("teacher", "albert einstein", 1), ("genius", "albert einstein", 5)]
TSV = "".join(f"{concept}\t{instance}\t{count}\r\n" for concept, instance, count in ROWS)


def weights(box, name="concept-graph"):
    return {(s.rpartition("/")[2], o.rpartition("/")[2]): int(p[-1]) for s, p, o in triples(box, name)}


@pytest.mark.parametrize(
    "text",
    [
        TSV,
        "\ufeffConcepts\n\nConcept\tInstance\tCount\n" + TSV + "\t\t\n",
        TSV.replace("\t", ";").upper(),
        "instance,count,concept\n"
        + "".join(f'"{instance}",{count}.0,{concept}\n' for concept, instance, count in ROWS),
    ],
)
def test_the_weight_goes_into_the_predicate_and_the_count_into_a_table(box, write, text):
    archive = zipped({"data-concept/README.txt": "Terms of use", "data-concept/relations.txt": text})
    dataset = box.install("concept-graph", write("data-concept.zip", archive))
    # 1 + round(6 * count / 12), with halves rounded up
    assert weights(box) == {
        ("albert_einstein", "physicist"): 7,
        ("albert_einstein", "teacher"): 2,
        ("albert_einstein", "genius"): 4,
    }
    assert {
        (row.concept, row.instance, row.count) for row in dataset.tables.find(CONCEPTS, ["albert einstein"])
    } == set(ROWS)
    assert box.open().query("ASK { concept:albert_einstein weight:7 concept:physicist }") is True


def test_any_phrase_makes_an_iri_of_its_own_and_repeated_pairs_add_up(box, write):
    text = 'x\ta b\t1\nx\ta_b\t1\nx\t<"é" 100%>\t1\ny\tq\t3\ny\tq\t3\nz\tq\t6\nbroken\n'
    dataset = box.install("mine", write("a.tsv", text), kind="concepts")
    assert set(weights(box, "mine").values()) == {7}
    assert (dataset.manifest.counts.triples, dataset.manifest.counts.rejected_lines) == (5, 1)


def test_another_kind_of_table_is_refused(box, write):
    with pytest.raises(KBoxError, match="mostly not rows of concept, instance and count"):
        box.install("concept-graph", write("a.tsv", "a\tb\tc\n"))


@pytest.mark.parametrize("seed", range(3))
def test_a_long_file_gives_the_same_with_and_without_a_header(box, write, seed):
    chance = random.Random(seed)
    odd = ["café\tx\t2", " a  b \tx\t1.0", '"a\nb"\tx\t3', '"open\tx\t1', 'shut"\tx\t1', "a\tb\t0", "bad", ""]
    rows = [f"Kind {n % 7}\tthing_{n % 90}\t{n}" for n in range(1, 900)]
    for _ in range(60):
        rows.insert(chance.randrange(10, len(rows)), chance.choice(odd))
    found = []
    for name, header in (("bare", []), ("headed", ["concept\tinstance\tcount"])):
        dataset = box.install(name, write(f"{name}.tsv", "\n".join(header + rows)), kind="concepts")
        rejects = map(json.loads, (dataset.path / "rejects.jsonl").read_text("utf-8").splitlines())
        found.append((triples(box, name), [reject["line"] - len(header) for reject in rejects]))
    assert found[0] == found[1]


def test_a_mostly_good_file_is_kept_however_many_rows_are_bad(box, write, monkeypatch):
    monkeypatch.setattr("kbox_lite.install.parse.rejects._HOPELESS", 10)
    rows = ["bad" if n % 8 == 7 and n > 10 else f"kind\tthing {n % 8}\t{'9' * 18}" for n in range(4000)]
    counts = box.install("mine", write("a.tsv", "\n".join(rows)), kind="concepts").manifest.counts
    assert (counts.triples, counts.rejected_lines) == (8, 499)
