"""What someone must know of a dataset to query it: its classes and predicates, and queries that work on it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, cast

import msgspec
from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad

from kbox_lite.errors import NotFoundError
from kbox_lite.graph.reader import Reader
from kbox_lite.indexes.counts import COUNTS
from kbox_lite.rdf.spelling import spelled, spelled_iri
from kbox_lite.rdf.terms import PREFIXES, as_iri, is_english, term_words
from kbox_lite.rdf.vocabulary import PLUMBING_ROLES, Role
from kbox_lite.sparql import engine
from kbox_lite.storage.dataset import Dataset
from kbox_lite.text.tokens import stem_set

_MOST_CLASSES = 200_000
_MOST_LABELLED = 3000  # rarer terms are found by the words in their IRIs alone
_MEMBERS, _TRIPLES_EACH = 100, 200  # the sample that stands for a class
_SUBCLASSES = 100  # that are tried for members
_EXAMPLE_CHARACTERS = 60
_ORDERED = {PREFIXES["xsd"] + name for name in ("integer", "decimal", "double", "float", "date", "dateTime", "gYear")}


class Class(msgspec.Struct, frozen=True):
    """`count` is of its stated members, without those of its subclasses."""

    iri: str
    label: str
    count: int


class Predicate(msgspec.Struct, frozen=True, omit_defaults=True):
    """`count` is of its triples, and `example` is one of them as a query would spell it.

    For a class, `share` is of the sampled members that have it: as their object if it is `incoming`.
    """

    iri: str
    label: str
    count: int
    example: str
    share: float | None = None
    incoming: bool = False


class Example(msgspec.Struct, frozen=True):
    title: str
    query: str


class Schema(msgspec.Struct, frozen=True):
    """`quads` are in named graphs, and are not summarised. The `more_` fields count what the limit left out."""

    dataset: str
    triples: int
    quads: int
    classes: list[Class]
    predicates: list[Predicate]
    more_classes: int
    more_predicates: int
    queries: list[Example]


def summarise(reader: Reader, dataset: Dataset, text: str = "", of: str = "", limit: int = 25) -> Schema:
    """The most used terms: those with a word of `text`, if given, and those that the members of the class `of` have."""
    counts = COUNTS.of(dataset)
    sizes = counts.top_classes(_MOST_CLASSES)
    if of:
        classes = [_class_called(reader, dataset, sizes, of)]
        shares, samples = _used_by_members(reader, dataset, classes[0])
    else:
        classes = _matching(reader, sizes, text)
        shares, samples = dict.fromkeys((iri, False) for iri in counts.predicates), {}
    plumbing = set(reader.vocabulary.predicates(*PLUMBING_ROLES))
    order = {iri: at for at, iri in enumerate(_matching(reader, (iri for iri, _ in shares), text))}
    uses = [use for use in shares if use[0] in order]
    uses.sort(key=lambda use: (use[0] in plumbing, order[use[0]] if text else 0))
    shown = {use: samples.get(use) or _sample(reader, dataset, use[0]) for use in uses[:limit]}
    labels = reader.term_labels([*classes[:limit], *(iri for iri, _ in shown)])
    return Schema(
        dataset.name,
        dataset.manifest.counts.triples,
        dataset.manifest.counts.quads,
        [Class(iri, labels[iri], sizes.get(iri, 0)) for iri in classes[:limit]],
        [
            Predicate(iri, labels[iri], counts.predicates[iri], _triple(quad), shares[iri, incoming], incoming)
            for (iri, incoming), quad in shown.items()
        ],
        max(len(classes) - limit, 0),
        len(uses) - len(shown),
        list(_examples(reader, dataset, list(shown.values()), labels, classes[0] if of else None)),
    )


def _matching(reader: Reader, iris: Iterable[str], text: str) -> list[str]:
    """Those called just that, then those with the most of the words, and otherwise in the given order."""
    iris, wanted = list(dict.fromkeys(iris)), stem_set(text)
    if not wanted:
        return iris
    starts = [word[:4] for word in wanted]
    rare = (iri for iri in iris[_MOST_LABELLED:] if any(start in iri.lower() for start in starts))
    labels = reader.term_labels(iris[:_MOST_LABELLED])
    merits = {}
    for iri in (*iris[:_MOST_LABELLED], *rare):
        names = _names(iri, labels)
        if found := sum(any(is_akin(word, other) for name in names for other in name) for word in wanted):
            merits[iri] = (wanted not in names, -found)
    return sorted(merits, key=merits.__getitem__)


def _names(iri: str, labels: Mapping[str, str]) -> tuple[frozenset[str], ...]:
    """`dbo:Film` has the label `movie`."""
    return stem_set(labels.get(iri, "")), stem_set(term_words(iri))


def is_akin(first: str, second: str) -> bool:
    """`direct` and `director` are different stems."""
    shorter, longer = sorted((first, second), key=len)
    return first == second or (len(shorter) > 3 and longer.startswith(shorter))


def _class_called(reader: Reader, dataset: Dataset, sizes: Mapping[str, int], text: str) -> str:
    if iri := as_iri(text.strip()):
        return iri
    alike = _matching(reader, sizes, text)[:5] if stem_set(text) else []
    if alike and stem_set(text) in _names(alike[0], reader.term_labels(alike[:1])):
        return alike[0]
    advice = f"did you mean {' or '.join(map(spelled_iri, alike))}?" if alike else "leave it out to see the classes"
    raise NotFoundError(f"{dataset.name} has no class called '{text}': {advice}")


def _used_by_members(
    reader: Reader, dataset: Dataset, of: str
) -> tuple[dict[tuple[str, bool], float | None], dict[tuple[str, bool], Quad]]:
    """For each predicate and direction, the share of a sample that has it, the largest first; and a triple."""
    members: list[NamedNode | BlankNode] = []
    for pattern in _memberships(reader, dataset, of):
        query = f"SELECT DISTINCT ?item {{ {pattern} }} LIMIT {_MEMBERS}"
        members = members or [row[0] for row in cast(Iterable[Any], engine.run(dataset, query).rows())]
    if not members:
        raise NotFoundError(f"nothing in {dataset.name} is a {spelled_iri(of)}: leave it out to see the classes")
    having, samples = Counter[tuple[str, bool]](), {}
    for member in members:
        for incoming, ends in enumerate(((member, None, None), (None, None, member))):
            quads = islice(dataset.store.quads_for_pattern(*ends, DefaultGraph()), _TRIPLES_EACH)
            found = {(quad.predicate.value, bool(incoming)): quad for quad in quads}
            having.update(found.keys())
            samples.update(found)
    return {use: round(count / len(members), 2) for use, count in having.most_common()}, samples


def _memberships(reader: Reader, dataset: Dataset, of: str) -> list[str]:
    """Patterns for `?item`: the stated members and, where there are subclasses, theirs too."""
    stated, below = (_commonest(reader, dataset, role) for role in (Role.TYPE, Role.SUBCLASS))
    if not stated:
        return []
    is_a, name = _verb(stated), spelled_iri(of)
    direct = [f"?item {is_a} {name}"]
    if below and any(dataset.store.quads_for_pattern(None, NamedNode(below), NamedNode(of), DefaultGraph())):
        return [*direct, f"?class {spelled_iri(below)}* {name} . ?item {is_a} ?class"]
    return direct


def path_to_all_members(reader: Reader, dataset: Dataset, stated: NamedNode, of: NamedNode) -> str | None:
    """What to write for the predicate `stated`, if it is a type and misses members of the class's subclasses."""
    below = _commonest(reader, dataset, Role.SUBCLASS)
    if not below or reader.vocabulary.role(stated.value) is not Role.TYPE:
        return None

    def subjects(predicate: NamedNode, value: Any, most: int) -> list[Any]:
        quads = dataset.store.quads_for_pattern(None, predicate, value, DefaultGraph())
        return [quad.subject for quad in islice(quads, most)]

    classes = [of]
    for each in islice(classes, _SUBCLASSES):  # which grows meanwhile
        if any(Quad(member, stated, of) not in dataset.store for member in subjects(stated, each, 1)):
            return f"{_verb(stated.value)}/{spelled_iri(below)}*"
        classes += subjects(NamedNode(below), each, _SUBCLASSES)
    return None


def _verb(predicate: str) -> str:
    return "a" if predicate == PREFIXES["rdf"] + "type" else spelled_iri(predicate)


def _commonest(reader: Reader, dataset: Dataset, *roles: Role) -> str | None:
    used = COUNTS.of(dataset).predicates
    return max((iri for iri in reader.vocabulary.predicates(*roles) if iri in used), key=used.__getitem__, default=None)


def _sample(reader: Reader, dataset: Dataset, predicate: str) -> Quad:
    """One that is in English and easy to read. A store's first labels are rarely those of ordinary entities."""

    def triples(subject: NamedNode | BlankNode | None, predicate: str) -> Iterator[Quad]:
        return islice(dataset.store.quads_for_pattern(subject, NamedNode(predicate), None, DefaultGraph()), 20)

    def flaws(quad: Quad) -> tuple[bool, ...]:
        is_foreign = not is_english(getattr(quad.object, "language", None))
        return is_foreign, quad.subject == quad.object, "<" in _triple(quad)

    is_knowledge = reader.vocabulary.is_knowledge
    usual = next(filter(is_knowledge, COUNTS.of(dataset).predicates), predicate)
    ordinary = [] if is_knowledge(predicate) else [cast(NamedNode, quad.subject) for quad in triples(None, usual)]
    theirs = [quad for subject in ordinary for quad in triples(subject, predicate)]
    return min(theirs or triples(None, predicate), key=flaws)


def _triple(quad: Quad) -> str:
    return " ".join(spelled(term, _EXAMPLE_CHARACTERS) for term in quad.triple)


def _examples(
    reader: Reader, dataset: Dataset, samples: list[Quad], labels: Mapping[str, str], of: str | None
) -> Iterator[Example]:
    """Each is built around a stored triple, so it has results."""
    known = [quad for quad in samples if reader.vocabulary.is_knowledge(quad.predicate.value)]
    naming = _commonest(reader, dataset, Role.LABEL, Role.NAME)
    if of:
        pattern = _memberships(reader, dataset, of)[-1]
        yield Example(f"Members of '{labels[of]}'", f"SELECT DISTINCT ?item {{ {pattern} }} LIMIT 10")
    links = [quad for quad in known if isinstance(quad.object, NamedNode)]
    words = [quad for quad in known if isinstance(quad.object, Literal) and "…" not in _triple(quad)]
    for quad in (links or words)[:1]:
        label = labels[quad.predicate.value]
        link, value = (spelled(term, _EXAMPLE_CHARACTERS) for term in (quad.predicate, quad.object))
        yield Example(f"Subjects with a given '{label}'", f"SELECT ?item {{ ?item {link} {value} }} LIMIT 10")
        yield Example(
            f"The commonest values of '{label}'",
            f"SELECT ?value (COUNT(*) AS ?n) {{ ?item {link} ?value }} GROUP BY ?value ORDER BY DESC(?n) LIMIT 10",
        )
    ordered = (quad for quad in known if isinstance(quad.object, Literal) and quad.object.datatype.value in _ORDERED)
    for quad in islice(ordered, 1):
        yield Example(
            f"The highest values of '{labels[quad.predicate.value]}'",
            f"SELECT ?item ?value {{ ?item {spelled(quad.predicate, 0)} ?value }} ORDER BY DESC(?value) LIMIT 10",
        )
    if naming and isinstance(name := _sample(reader, dataset, naming).object, Literal):
        pattern = f"?item {spelled_iri(naming)} {spelled(name, len(name.value))} ; ?predicate ?value"
        yield Example(
            "The facts of an entity, found by its label", f"SELECT ?predicate ?value {{ {pattern} }} LIMIT 50"
        )
    if dataset.manifest.counts.quads:
        yield Example(
            "The named graphs", "SELECT ?graph (COUNT(*) AS ?n) { GRAPH ?graph { ?s ?p ?o } } GROUP BY ?graph"
        )
