"""Scoring the cup's unlabelled pairs, against the paper's way on a sample."""

import random
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from measure import Run, call, kbox, report

from kbox_lite import KBox
from kbox_lite.rdf.terms import PREFIXES, phrase_iri, sparql_terms
from kbox_lite.storage.dataset import VECTORS
from kbox_lite.storage.kept_tables import WORDS
from kbox_lite.storage.manifest import Kind
from kbox_lite.text.tokens import stem_set, words
from scorers.evidence.relations import relation
from scorers.inputs import read_pairs

SAMPLE = 1000
VALUE_LISTS = {"profession": "professions", "nationality": "nationalities"}


class PapersWay:
    """For each triple: a query to each store, and a similarity call for each possible value."""

    def __init__(self, graph):
        self.graph = graph
        (dataset, *_) = graph.of_kind(Kind.VECTORS)
        matrix = np.load(dataset.path / VECTORS)
        self.vectors = KeyedVectors(matrix.shape[1])
        self.vectors.add_vectors([word for word, _ in sorted(dataset.tables.scan(WORDS), key=lambda r: r[1])], matrix)

    def score(self, subject, value, predicates, all_values):
        token, labels = subject.replace(" ", "_"), []
        for dataset in self.graph.of_kind(Kind.RDF):
            namespace = PREFIXES["yago" if dataset.name == "yago" else "dbr"]
            try:
                entity = sparql_terms([namespace + token])
            except ValueError:
                continue
            query = f"""SELECT ?p ?label {{ {entity} ?p ?direct
                LATERAL {{ ?direct (rdfs:subClassOf*|dbo:country) ?o LATERAL {{ ?o rdfs:label ?label }} }} }}"""
            rows = dataset.store.query(query, prefixes=PREFIXES)
            labels += [label.value for predicate, label in rows if predicate.value in predicates]
        star_path = max((len(stem_set(value) & stem_set(label)) for label in labels), default=0)
        instance = sparql_terms([phrase_iri(PREFIXES["concept"], subject.lower())])
        concepts = [list(d.store.query(f"SELECT * {{ {instance} ?p ?o }}")) for d in self.graph.of_kind(Kind.CONCEPTS)]
        known = all_values if token in self.vectors else []
        return star_path, concepts, [self.vectors.n_similarity([token], phrase) for phrase in known]


def cup_pairs(datasets: list[str], folder: Path) -> None:
    files = {predicate: folder / f"{predicate}.unlabelled.gz" for predicate in VALUE_LISTS}
    seconds = total = 0
    with KBox().open(*datasets) as graph:
        paper = PapersWay(graph)
        for predicate, path in files.items():
            triples, predicates = read_pairs(path, predicate), set(relation(graph, predicate).predicates)
            lines = (folder / VALUE_LISTS[predicate]).read_text("utf-8").splitlines()
            phrases = [known for line in lines if (known := [word for word in words(line) if word in paper.vectors])]
            sample = [
                (subject, value, predicates, phrases) for subject, _, value in random.Random(0).sample(triples, SAMPLE)
            ]
            seconds += (
                call(lambda sample=sample: [paper.score(*triple) for triple in sample]).seconds * len(triples) / SAMPLE
            )
            total += len(triples)
    for method in ("catsear", "default"):
        runs = [
            kbox("score", path, "--predicate", name, "--method", method, "--kb", ",".join(datasets))
            for name, path in files.items()
        ]
        ours = Run(sum(run.seconds for run in runs), max(run.peak_bytes for run in runs))
        report(f"Score {total:,} pairs, `{method}`", ours, Run(seconds), "10x, under 2 GB")
