import json
import shlex

from support import DBR


def test_every_command_that_the_demo_prints_gives_what_it_shows(kbox, tmp_path):
    shown = kbox("demo", "--home", tmp_path / "other home").stdout
    commands = [shlex.split(line)[2:] for line in shown.splitlines() if line.startswith("$ kbox ")]
    assert [command[0] for command in commands] == ["install", "sparql", "score", "top", "connect", "rank"]
    assert "already installed" in kbox(*commands[0]).stderr
    for command in commands[1:]:
        table = kbox(*command, "--format", "table").stdout
        assert len(table.splitlines()) > 2
        assert table in shown


def test_the_demo_as_json(demo_kbox):
    results = json.loads(demo_kbox("demo", "--format", "json").stdout)
    assert {"who": DBR + "Marie_Curie", "city": DBR + "Warsaw"} in results["rows"]
    assert results["scores"][0]["score"] > results["scores"][-1]["score"]
    assert len(results["facts"]) >= 5
    assert {"definition", "sentence"} <= {fact["kind"] for fact in results["facts"]}
    assert not any("Date" in fact["predicate"] for fact in results["facts"])


def test_the_sample_is_whole(demo):
    counts = demo.datasets[0].manifest.counts
    assert counts.triples > 900
    assert counts.repaired_lines == counts.rejected_lines == 0
    unlabelled = "ASK { ?s ?p ?o FILTER(isIRI(?o) && ?o != owl:Thing) FILTER NOT EXISTS { ?o rdfs:label ?label } }"
    assert demo.query(unlabelled) is False
