"""Batched reads across datasets: facts from the stores by SPARQL, the rest from the indexes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, cast

from pyoxigraph import Literal, NamedNode, QuerySolutions

from kbox_lite.indexes.counts import COUNTS
from kbox_lite.indexes.entities import Trait
from kbox_lite.indexes.links import DEGREES, HIGHLIGHTS, HUB_INCOMING, HUB_OUTGOING, LINKS, SUPERCLASSES
from kbox_lite.indexes.roles import ROLES
from kbox_lite.linking.identity import Identities
from kbox_lite.rdf.terms import (
    Fact,
    has_yago_affixes,
    sparql_terms,
    term_words,
    title,
)
from kbox_lite.rdf.vocabulary import Role, Vocabulary
from kbox_lite.sparql.results import plain
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.kept_tables import CONCEPTS
from kbox_lite.storage.manifest import Kind
from kbox_lite.storage.table import key_hash
from kbox_lite.text.tokens import fold, name_key

_BATCH = 5000
_MOST_CLASSES_KEPT = 50_000


class Degree(NamedTuple):
    """An entity's links to and from other IRIs. Literals are not counted."""

    outgoing: int = 0
    incoming: int = 0


class Concept(NamedTuple):
    phrase: str
    weight: int
    source: str


class Reader:
    """Asks each RDF dataset on its own and merges the answers. Every method takes a batch."""

    def __init__(self, datasets: Sequence[Dataset], ordered: bool) -> None:
        self.datasets, self.ordered = tuple(datasets), ordered
        self._graphs = self.of_kind(Kind.RDF)
        self._above: dict[str, dict[str, str]] = {}  # the superclasses that have been read

    @cached_property
    def vocabulary(self) -> Vocabulary:
        added = [dataset.manifest.roles for dataset in self.datasets]
        return Vocabulary([*added, *(ROLES.of(dataset).own for dataset in self._graphs)])

    @cached_property
    def _identities(self) -> Identities:
        return Identities(self._graphs, self.ordered)

    def of_kind(self, *kinds: Kind) -> list[Dataset]:
        return [dataset for dataset in self.datasets if dataset.manifest.kind in kinds]

    def facts(self, subjects: Iterable[str], predicates: Iterable[str] | None = None) -> Iterator[Fact]:
        """What the graphs say of the subjects: everything, or through the given predicates."""
        subjects, wanted = list(dict.fromkeys(subjects)), None if predicates is None else list(predicates)
        for dataset in self._graphs:
            pattern = "?s ?p ?o"
            if wanted is not None:
                if not (present := [iri for iri in wanted if iri in COUNTS.of(dataset).predicates]):
                    continue
                # Without LATERAL, the planner scans each predicate whole.
                pattern = f"LATERAL {{ VALUES ?p {{ {sparql_terms(present)} }} {pattern} }}"
            own = [(iri,) for iri in subjects if not iri.startswith(COUNTS.of(dataset).foreign_namespaces)]
            yield from _select(dataset, "?s", own, pattern)

    def neighbourhoods(self, iris: Iterable[str], incoming: bool) -> Iterator[Fact]:
        """Facts from the entities, or to them. On a side where one is a hub, only those with its highlights."""
        iris, most, identities = set(iris), HUB_INCOMING if incoming else HUB_OUTGOING, self._identities
        large = {iri for iri in iris if not (thing := identities.at(iri)) or identities.degree(thing) > most}
        for dataset in self._graphs if iris else ():
            links = LINKS.of(dataset)
            own = {iri for iri in iris if not iri.startswith(COUNTS.of(dataset).foreign_namespaces)}
            hubs = {
                row.iri
                for row in links.find(DEGREES, own & large)
                if (row.incoming if incoming else row.outgoing) > most
            }
            others = [(iri,) for iri in own - hubs]
            yield from _select(dataset, "?o" if incoming else "?s", others)
            pairs = [(row.iri, row.neighbour) for row in links.find(HIGHLIGHTS, hubs) if row.outgoing != incoming]
            yield from _select(dataset, "?o ?s" if incoming else "?s ?o", pairs)

    def facts_between(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Fact]:
        """Facts from the first of each pair to the second, at a cost that ignores their degrees."""
        pairs = list(dict.fromkeys(pairs))
        for dataset in self._graphs:
            yield from _select(
                dataset,
                "?s ?o",
                [pair for pair in pairs if not pair[0].startswith(COUNTS.of(dataset).foreign_namespaces)],
            )

    def concepts(self, instances: Iterable[str]) -> dict[str, list[Concept]]:
        """What the concept datasets say that each instance is, the weightiest first."""
        datasets, found = self.of_kind(Kind.CONCEPTS), defaultdict(list)
        askers = defaultdict(list)
        for text in dict.fromkeys(instances) if datasets else ():
            for form in {text.lower(), fold(text)}:
                askers[form].append(text)
        for dataset in datasets:
            for row in dataset.tables.find(CONCEPTS, askers):
                for text in askers[row.instance]:
                    found[text].append(Concept(row.concept, row.weight, dataset.name))
        return {text: sorted(known, key=lambda concept: (-concept.weight, concept)) for text, known in found.items()}

    @staticmethod
    def in_search_order(names: Iterable[str]) -> list[str]:
        """Batches taken in this order each read a narrow part of the side tables."""
        return sorted(names, key=lambda name: key_hash(name_key(name)))

    def labels(self, iris: Iterable[str]) -> dict[str, str]:
        """A label for each: an English one where there is a choice, and the IRI's own words where none."""
        identities = self._identities
        return {iri: identities.label(identities.own_records(iri)) or title(iri) for iri in set(iris)}

    def term_labels(self, iris: Iterable[str]) -> dict[str, str]:
        """As `labels`, for classes and predicates, whose IRIs are in camel case."""
        identities, bearers = self._identities, [ROLES.of(dataset).bearers for dataset in self._graphs]

        def label(iri: str) -> str:
            bearer = next((each[iri] for each in bearers if iri in each), iri)
            stated = identities.label(identities.own_records(bearer), [Trait.ENGLISH])
            return stated if stated and not has_yago_affixes(stated) else term_words(iri)

        return {iri: label(iri) for iri in set(iris)}

    def degrees(self, iris: Iterable[str]) -> dict[str, Degree]:
        degrees = dict.fromkeys(iris, Degree())
        for dataset in self._graphs:
            own = (iri for iri in degrees if not iri.startswith(COUNTS.of(dataset).foreign_namespaces))
            for iri, outgoing, incoming in LINKS.of(dataset).find(DEGREES, own):
                degrees[iri] = Degree(degrees[iri].outgoing + outgoing, degrees[iri].incoming + incoming)
        return degrees

    def superclasses(self, classes: Iterable[str]) -> dict[str, dict[str, str]]:
        """Each class's ancestors, with the dataset that says so. One dataset's taxonomy can extend another's."""
        classes = set(classes)
        above = dict(self._above) if len(self._above) < _MOST_CLASSES_KEPT else {}
        unread = classes - above.keys()
        while unread:
            above.update({iri: {} for iri in unread})
            for dataset in self._graphs:
                for iri, superclass in LINKS.of(dataset).find(SUPERCLASSES, unread):
                    above[iri].setdefault(superclass, dataset.name)
            reached = {superclass for iri in unread for superclass in above[iri]}
            unread = reached - above.keys() if len(self._graphs) > 1 else set()
        self._above = above
        return {iri: _ancestors(iri, above) for iri in classes}

    def entailed_types(self, facts: Iterable[Fact]) -> list[Fact]:
        """The types that follow from the stated ones through `rdfs:subClassOf`, and are not stated."""
        type_predicates = set(self.vocabulary.predicates(Role.TYPE))
        stated = [fact for fact in facts if fact.predicate in type_predicates and fact.is_link]
        ancestors = self.superclasses(fact.object for fact in stated)
        known = {(fact.subject, fact.object) for fact in stated}
        entailed = []
        for fact in stated:
            for superclass, source in ancestors[fact.object].items():
                if (fact.subject, superclass) not in known:
                    known.add((fact.subject, superclass))
                    entailed.append(Fact(fact.subject, fact.predicate, superclass, source))
        return entailed

    @cached_property
    def predicate_counts(self) -> Counter[str]:
        return sum((Counter(COUNTS.of(dataset).predicates) for dataset in self._graphs), Counter())


def as_fact(subject: object, predicate: NamedNode, value: object, source: str) -> Fact:
    if type(value) is Literal:
        return Fact(plain(subject), predicate.value, value.value, source, value.datatype.value, value.language)
    return Fact(plain(subject), predicate.value, plain(value), source)


def _select(
    dataset: Dataset, variables: str, bindings: Sequence[tuple[str, ...]], pattern: str = "?s ?p ?o"
) -> Iterator[Fact]:
    for start in range(0, len(bindings), _BATCH):
        values = ") (".join(map(sparql_terms, bindings[start : start + _BATCH]))
        query = f"SELECT ?s ?p ?o {{ VALUES ({variables}) {{ ({values}) }} {pattern} }}"
        for row in cast(QuerySolutions, dataset.store.query(query)):
            yield as_fact(row[0], row[1], row[2], dataset.name)


def _ancestors(start: str, above: dict[str, dict[str, str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    pending = [start]
    while pending:
        for superclass, source in above.get(pending.pop(), {}).items():
            if superclass != start and superclass not in found:
                found[superclass] = source
                pending.append(superclass)
    return found
