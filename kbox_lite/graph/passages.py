"""Text about entities: a graph's abstracts and a corpus's sentences."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import cast

from pyoxigraph import Literal, NamedNode, QuerySolutions

from kbox_lite.graph.reader import Reader
from kbox_lite.indexes.open_triples import OPEN_FACTS, OPEN_TRIPLES, OpenFact
from kbox_lite.rdf.terms import is_english, sparql_terms, title, wikipedia_namespace
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.storage.kept_tables import SENTENCES
from kbox_lite.storage.manifest import Kind
from kbox_lite.text.sentences import Passage, sentences
from kbox_lite.text.tokens import name_key


def abstracts(reader: Reader, iris: Iterable[str]) -> dict[str, list[tuple[str, str]]]:
    """Each entity's English abstracts and descriptions, with their sources."""
    found = defaultdict(list)
    for fact in reader.facts(iris, reader.vocabulary.predicates(Role.ABSTRACT)):
        if fact.is_literal and is_english(fact.language):
            found[fact.subject].append((fact.object, fact.source))
    return {iri: sorted(texts) for iri, texts in found.items()}


def passages_about(reader: Reader, titles: Iterable[str], limit: int) -> dict[str, list[Passage]]:
    """The first `limit` sentences that each corpus has under each title, whatever its case and accents."""
    keys = {text: name_key(text) for text in titles}
    found = defaultdict(list)
    for corpus in reader.of_kind(Kind.CORPUS):
        for row in corpus.tables.find(SENTENCES, keys.values(), position_below=limit):
            found[row.key].append(Passage(row.title, row.position, row.text, corpus.name))
    return {text: found[key] for text, key in keys.items() if key in found}


def open_triples(reader: Reader, keys: Iterable[str], limit: int) -> list[OpenFact]:
    """The best `limit` triples that each corpus or triples dataset has under each argument key or pair key."""
    keys = set(keys)
    return [
        fact
        for dataset in reader.of_kind(Kind.CORPUS, Kind.TRIPLES)
        for fact in OPEN_TRIPLES.of(dataset).find(OPEN_FACTS, keys, position_below=limit)
    ]


def all_passages(reader: Reader) -> Iterator[Passage]:
    """Every sentence of every abstract and corpus, streamed."""
    for graph in reader.of_kind(Kind.RDF):
        for predicate in reader.vocabulary.predicates(Role.ABSTRACT):
            rows = cast(QuerySolutions, graph.store.query(f"SELECT ?s ?o {{ ?s {sparql_terms([predicate])} ?o }}"))
            texts = (
                (subject.value, text.value)
                for subject, text in rows
                if isinstance(subject, NamedNode) and isinstance(text, Literal) and is_english(text.language)
            )
            while batch := list(islice(texts, 5000)):
                labels = reader.labels(iri for iri, _ in batch if not wikipedia_namespace(iri))
                for iri, text in batch:
                    name = labels.get(iri) or title(iri)
                    yield from (Passage(name, *numbered, graph.name) for numbered in enumerate(sentences(text)))
    for corpus in reader.of_kind(Kind.CORPUS):
        yield from (Passage(row.title, row.position, row.text, corpus.name) for row in corpus.tables.scan(SENTENCES))
