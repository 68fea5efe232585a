import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from support import DBO, DBR, EX

from kbox_lite import KBoxError
from ranker import Ranker
from ranker.model.weights import Weights
from ranker.relevance import propagation

TEXT = "Floods in Peru reached Lima."
PLACES = "dbr:Peru a dbo:Place, owl:Thing . dbr:Lima a dbo:Place . "


def sentences(graph, text, top=10, **options):
    return [fact.sentence for fact in Ranker(graph, **options).rank(text, top, min_score=0)]


def test_a_fact_comes_with_its_sentence_sources_and_spans(graph_of):
    graph = graph_of(
        dbpedia=PLACES + "dbr:Peru dbo:capital dbr:Lima ; dbo:wikiPageWikiLink dbr:Andes ; dbo:wikiPageID 77 .",
        yago="yago:Peru yago:hasCapital yago:Lima .",
    )
    (fact,) = Ranker(graph).rank(TEXT)
    assert (fact.kind, fact.sentence, fact.sources) == ("triple", "The capital of Peru is Lima", ["dbpedia", "yago"])
    assert [TEXT[start:end] for start, end in fact.spans] == ["Peru", "Lima"]


def test_a_fact_and_its_inverse_are_one(graph_of):
    people = "dbr:Ann_Lee a dbo:Person . dbr:Bo_Ray a dbo:Person ."
    graph = graph_of(mine="dbr:Ann_Lee dbo:child dbr:Bo_Ray . dbr:Bo_Ray dbo:parent dbr:Ann_Lee ." + people)
    assert sentences(graph, "We met Ann Lee.") == ["Bo Ray is a child of Ann Lee"]


@pytest.mark.parametrize(
    "text", ["Lima is the capital of Peru.", "Rain fell on Peru's capital, Lima.", "We saw Peru and its 7 hills."]
)
def test_what_the_document_states_is_left_out(graph_of, text):
    graph = graph_of(mine=PLACES + 'dbr:Peru dbo:capital dbr:Lima ; :landform "hills" ; dbo:currency dbr:Sol .')
    found = sentences(graph, text)
    assert "The currency of Peru is Sol" in found
    assert ("The capital of Peru is Lima" in found, "Peru's landform is hills" in found) == (
        "Lima" not in text,
        "hills" not in text,
    )


def test_one_relation_does_not_fill_the_list(graph_of):
    graph = graph_of(mine="dbr:Ann_Lee dbo:spouse dbr:Bo_Ray ; :visited :Cork, :Bern, :Oslo, :Riga, :Graz, :Brno .")
    assert "Ann Lee married Bo Ray" in sentences(graph, "We met Ann Lee.", top=2)


def test_hubs_keep_their_joining_facts_and_their_most_prominent_neighbours(graph_of):
    spokes = "".join(f"dbr:Peru :has :a{n} . :b{n} :near dbr:Lima . " for n in range(1100))
    graph = graph_of(mine=spokes + "dbr:Peru :has dbr:Lima . :b777 :knows :b1, :b2, :b3, :b4 .")
    facts = Ranker(graph).rank(TEXT, top=1000, min_score=0)
    assert (facts[0].subject, facts[0].object) == (DBR + "Peru", DBR + "Lima")
    assert EX + "b777" in {fact.subject for fact in facts}
    assert len(facts) <= 21


def test_a_corpus_and_a_triples_file_bring_facts_too(box, graph_of, write):
    graph_of(mine="dbr:Peru :x :y . dbr:Lima :x :y .")
    box.install("texts", write("Lima.txt", "Lima was founded by Francisco Pizarro. This made it rich."))
    box.install("open", write("a.tsv", "lima\tis governed from\tperu\nmars\tis\tred\n"))
    found = {fact.sentence: fact for fact in Ranker(box.open()).rank(TEXT, min_score=0)}
    assert found["Lima was founded by Francisco Pizarro."].source == "texts"
    assert found["Lima is governed from Peru"].predicate == "is governed from"
    assert not [sentence for sentence in found if "mars" in sentence or "rich" in sentence]
    triples = Ranker(box.open()).rank(TEXT, kinds=["triple"], min_score=0)
    assert {fact.kind for fact in triples} == {"triple"}
    assert ("Lima", "was founded by", "Francisco Pizarro") in [(f.subject, f.predicate, f.object) for f in triples]


def test_a_fact_scorer_weighs_type_like_facts(graph_of):
    graph = graph_of(mine="dbr:Ann_Lee dbo:occupation dbr:Poet, dbr:Pilot .")
    for favourite in ("Poet", "Pilot"):

        def scorer(triples, favourite=favourite):
            return [7 * value.endswith(favourite) for _, _, value in triples]

        assert sentences(graph, "We met Ann Lee.", fact_scorer=scorer)[0].lower().endswith(favourite.lower())


@pytest.mark.parametrize("method", ["default", "paper", "baseline"])
def test_every_method_ranks_and_explains(demo, method):
    ranking = Ranker(demo, method).analyse(
        "Polish troops paraded through Warsaw. Einstein watched.", explain=True, min_score=0
    )
    scores = [fact.score for fact in ranking.facts]
    assert scores == sorted(scores, reverse=True)
    assert len(set(scores)) > 1
    assert [node.text for node in ranking.source_nodes] == ["Polish troops | paraded through | Warsaw", "Einstein"]
    assert all(ranking.source_nodes[edge.node].text == edge.text for fact in ranking.facts for edge in fact.edges)
    assert all(fact.edges for fact in ranking.facts if fact.spans)


@pytest.mark.parametrize("method", ["default", "paper", "baseline"])
def test_a_documents_own_candidates_are_the_only_facts_and_keep_their_spelling(demo, method):
    given = [
        (DBR + "Zed", DBO + "wikiPageID", "0047"),
        (DBR + "Zed", DBO + "genre", DBR + "Tango_music"),
        ("a B", "c", "<d>"),
    ]
    facts = Ranker(demo, method).rank("tango songs", candidates=given, explain=True)
    assert [(fact.subject, fact.predicate, fact.object) for fact in facts[:1]] == given[1:2]
    assert {(fact.subject, fact.predicate, fact.object) for fact in facts} == set(given)


@pytest.mark.parametrize(("text", "why"), [(" ", "is empty"), ("Nothing of note happened.", "no entity")])
def test_an_empty_list_says_why(demo, text, why):
    ranking = Ranker(demo).analyse(text)
    assert ranking.facts == []
    assert why in ranking.note


@given(
    st.lists(
        st.sampled_from(["Einstein", "Ulm", "Polish", "the", "U.S.", "met", ",", ".", "\n\n", "(", "é", "{s}", "ß"])
    )
)
def test_any_text_can_be_ranked(demo, words):
    text = " ".join(words)
    for fact in Ranker(demo).rank(text, explain=True):
        assert 0 < fact.score <= 1
        assert all(text[start:end].strip() for start, end in fact.spans)


def test_the_command_reads_every_kind_of_input(demo_kbox, write):
    text = "Einstein came back to Ulm."
    folder = write("news/a.txt", text).parent
    write("news/b.md", "*Einstein* came back to [Ulm](http://example.org/Paris).")
    write("news/c.html", f"<nav>Paris</nav><p>{text}</p>")
    batch = write("batch.jsonl", f'{{"id": 7, "text": "{text}"}}\r\n\r\n{{"id": "b", "text": ""}}')
    result = demo_kbox("rank", folder, batch, "-", "--top", "2", "--score-types", stdin=text)
    rankings = {ranking["id"]: ranking for ranking in map(json.loads, result.stdout.splitlines())}
    assert list(rankings) == [*(str(folder / name) for name in ("a.txt", "b.md", "c.html")), 7, "b", "-"]
    assert rankings.pop("b")["note"] == "the document is empty"
    assert all(ranking["facts"] == rankings["-"]["facts"] for ranking in rankings.values())
    assert {fact["source"] for fact in rankings["-"]["facts"]} == {"demo"}


def test_a_refused_document_does_not_stop_a_batch_on_any_number_of_processes(demo, demo_kbox, write):
    with pytest.raises(KBoxError, match="limit"):
        Ranker(demo).rank("word " * 50_000)
    lines = [json.dumps({"text": "word " * 50_000}), '{"body": ""}', *['{"text": "Einstein saw Ulm."}'] * 40]
    batch = write("batch.jsonl", "\n".join(lines))
    alone, together = (demo_kbox("rank", batch, "--jobs", jobs, status=1) for jobs in (1, 2))
    assert alone.stdout == together.stdout
    rankings = [json.loads(line) for line in alone.stdout.splitlines()]
    assert ["limit" in rankings[0]["error"], "line 2" in rankings[1]["error"], len(rankings)] == [True, True, 42]


def test_documents_on_stdin_are_answered_one_by_one(demo_kbox):
    with demo_kbox.start("rank") as process:
        process.stdin.write('{"id": "first", "text": "Einstein saw Ulm."}\n')
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["id"] == "first"
        process.stdin.close()


@pytest.mark.parametrize("format", ["jsonl", "trec"])
def test_a_run_is_measured_against_judgements(demo_kbox, write, format):
    given = [["Zed", "genre", "tango music"], ["Zed", "page id", "47"]]
    documents = write("a.jsonl", json.dumps({"id": "q 1", "text": "tango", "candidates": given}))
    run = write("run", demo_kbox("rank", documents, "--format", format).stdout)
    grades = write(
        "grades.csv", "id,subject,predicate,object,grade\nq 1,Zed,page id,47,2\nq 1,Zed,genre,tango music,0\nq2,a,b,c,1"
    )
    (measures,) = json.loads(demo_kbox("evaluate", "ranking", grades, run, "--top", 2, "--format", "json").stdout)
    assert measures == pytest.approx(
        {"documents": 2, "MAP": 0.25, "P@2": 0.25, "nDCG@2": 0.5 / math.log2(3), "unmatched": 1}, abs=1e-4
    )


# F1 to F3: two bk-nodes that are alike but for one thing, in any graph.
weights = st.floats(0.05, 1)
graphs = st.tuples(
    st.lists(st.lists(weights | st.just(0), min_size=3, max_size=3), min_size=3, max_size=3),
    st.lists(weights, min_size=3, max_size=3),
)


def twins(others, importance, first, second):
    edges = sparse.csr_array(np.column_stack([first, second, others]))
    return propagation.walk(edges, np.array(importance))[:2]


@given(graphs, weights, weights)
def test_f1_more_source_nodes_make_a_fact_more_relevant(graph, shared, extra):
    more, fewer = twins(*graph, [shared, extra, 0], [shared, 0, 0])
    assert more > fewer


@given(graphs, weights, weights)
def test_f2_a_stronger_edge_makes_a_fact_more_relevant(graph, weight, extra):
    stronger, weaker = twins(*graph, [weight + extra, 0, 0], [weight, 0, 0])
    assert stronger > weaker


@given(graphs, weights, weights)
def test_f3_a_more_important_source_node_makes_a_fact_more_relevant(graph, weight, extra):
    (row, _, last), (importance, _, other) = graph
    more, less = twins([row, row, last], [importance + extra, importance, other], [weight, 0, 0], [0, weight, 0])
    assert more > less


@pytest.mark.parametrize(
    "text", ["{0} spoke. {1} spoke. {1} smiled. {1} left. {1} slept.", "{1} spoke. It rained. {0} spoke."]
)
def test_f1_and_f3_hold_for_whole_documents(graph_of, text):
    graph = graph_of(mine="dbr:Ann_Lee dbo:birthPlace dbr:Cork . dbr:Bo_Ray dbo:birthPlace dbr:Bern .")
    for names in (["Ann Lee", "Bo Ray"], ["Bo Ray", "Ann Lee"]):
        assert sentences(graph, text.format(*names))[0].startswith(names[1])


def test_the_papers_iteration_reaches_the_weighted_mean():
    edges = sparse.csr_array([[1.0, 0], [0, 3]])
    among = sparse.csr_array([[0, 1.0], [1, 0]])
    # a = (4 + b) / 2 and b = (3 * 1 + a) / 4
    assert propagation.average(edges, np.array([4.0, 1]), among) == pytest.approx([19 / 7, 10 / 7])


def test_spans_and_ids_are_the_files_own(demo_kbox, write):
    text = "One.\r\n\r\nTwo.\r\n\r\nWe met Marie Curie."
    batch = write("a.jsonl", '{"id": "x7", "text": null}\n{"text": "a", "candidates": [["Bohr", "won", "a prize"]]}')
    plain, bad, unnamed = map(json.loads, demo_kbox("rank", write("a.txt", text), batch, status=1).stdout.splitlines())
    assert text[slice(*plain["entities"][0]["spans"][0])] == "Marie Curie"
    assert (bad["id"], unnamed["id"], unnamed["facts"][0]["sentence"]) == ("x7", f"{batch}:2", "Bohr won a prize")
    assert "JSON array" in demo_kbox.fails("rank", stdin='[{"text": "a"}]')


def test_text_given_in_place_of_a_file_gets_a_hint(demo_kbox):
    assert "pipe it in" in demo_kbox.fails("rank", "Chopin left Poland")


def test_weak_statements_are_left_out_and_scores_are_chances(demo):
    ranker, text = Ranker(demo), "Marie Curie left Poland to study radium in Paris."
    kept, everything = ranker.rank(text, 50), ranker.rank(text, 50, min_score=0)
    assert 0 < len(kept) < len(everything)
    assert 1 > kept[0].score >= kept[-1].score > everything[-1].score
    assert ranker.rank(text, min_score=1) == []


def test_a_prompt_has_whole_lines_with_sources_within_its_words(demo_kbox):
    text = "Marie Curie left Poland to study radium in Paris."
    whole, short = (
        demo_kbox("rank", "--format", "prompt", *more, stdin=text).stdout for more in ([], ["--max-words", 20])
    )
    assert all(line.startswith("- ") and line.endswith(". [demo]") for line in whole.splitlines())
    assert set() < set(short.splitlines()) < set(whole.splitlines())
    assert len(short.split()) <= 20
    assert "--top" in demo_kbox.fails("rank", "--format", "tsv", "--max-words", 20, stdin=text)
    assert "definition" in demo_kbox.fails("rank", "--kinds", "gossip", stdin=text)


@pytest.mark.parametrize("key", ["{s} was born in {o}", "relation:born", "salience_squared"])
def test_an_unknown_key_among_the_weights_is_an_error(key):
    with pytest.raises(KBoxError, match="unknown key"):
        Weights(salience={}, usefulness={key: 1}, answering={}, utility={})
