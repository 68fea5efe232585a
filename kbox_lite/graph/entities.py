"""From what people call a thing to its IRIs."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from kbox_lite.graph.reader import Reader
from kbox_lite.rdf.names import Name, NameKind, identity
from kbox_lite.rdf.terms import as_iri, wikipedia_namespace
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.storage.manifest import Kind
from kbox_lite.text.tokens import name_key


class Entity(NamedTuple):
    """One thing, with its IRI in each graph that knows it. The best match comes first."""

    label: str
    iris: tuple[str, ...]


class Match(msgspec.Struct, frozen=True):
    """An entity that goes by `name`, or, unless `exact`, by a name like the one that was asked for."""

    iri: str
    label: str
    name: str
    degree: int
    source: str
    exact: bool


def lookup(reader: Reader, text: str, limit: int, near: bool) -> list[Match]:
    key = name_key(text)
    if not key:
        return []
    exact = sorted(reader.names([key]).get(key, []), key=lambda name: (-name.degree, name.kind, name))
    best: dict[str, Name] = {}
    # Several names can lead to one entity, so ask for more near ones than are wanted.
    for name in exact or (reader.near_names(key, limit * 5) if near else ()):
        if len(best) < limit:
            best.setdefault(name.iri, name)
    labels = reader.labels(best)
    return [Match(iri, labels[iri], name.name, name.degree, name.source, bool(exact)) for iri, name in best.items()]


def resolve(reader: Reader, texts: Iterable[str], namesakes: bool) -> dict[str, Entity]:
    spelled = {text: as_iri(text.strip()) for text in texts}
    chosen = _known(reader, {text: iri for text, iri in spelled.items() if iri})
    keys = {text: name_key(text) for text, iri in spelled.items() if not iri}
    index = reader.names(keys.values())
    labels = reader.labels(
        name.iri for names in index.values() for name in names if name.kind >= NameKind.SHARED and not namesakes
    )
    for text, key in keys.items():
        candidates = [
            name
            for name in index.get(key, ())
            if namesakes or name.kind < NameKind.SHARED or name_key(labels[name.iri]) == key
        ]
        if candidates:
            chosen[text] = _best(candidates, text).iri
    found = entities(reader, chosen.values(), index)
    return {text: found[iri] for text, iri in chosen.items()}


def entities(reader: Reader, iris: Iterable[str], fetched: dict[str, list[Name]]) -> dict[str, Entity]:
    """Each IRI with its twins in the other graphs. `fetched` is a part of the name index that is at hand."""
    labels = reader.labels(iris)
    keys = {iri: identity(iri, label) for iri, label in labels.items()}
    if len(reader.of_kind(Kind.RDF)) < 2:
        return {iri: Entity(label, (iri,)) for iri, label in labels.items()}
    index = fetched | reader.names(set(keys.values()) - fetched.keys())
    others = [name for names in index.values() for name in names if not name.is_term]
    shared = reader.labels(n.iri for n in others if n.kind == NameKind.SHARED and not wikipedia_namespace(n.iri))
    by_identity = defaultdict(list)
    for name in others:
        label = name.name if name.kind == NameKind.LABEL else shared.get(name.iri, "")
        if identity(name.iri, label) == name.key:
            by_identity[name.key].append(name)
    return {iri: Entity(label, (iri, *_twins(iri, label, by_identity[keys[iri]]))) for iri, label in labels.items()}


def _twins(iri: str, label: str, names: list[Name]) -> list[str]:
    """The best in each other graph. Within one graph or namespace, another IRI is another thing."""
    homes, namespace = {name.source for name in names if name.iri == iri}, wikipedia_namespace(iri)
    by_source = defaultdict(list)
    for name in names:
        if name.source not in homes and not (namespace and name.iri.startswith(namespace)):
            by_source[name.source].append(name)
    best = (_best(names, label) for names in by_source.values())
    return list(dict.fromkeys(name.iri for name in best))


def _best(names: list[Name], text: str) -> Name:
    return names[0] if len(names) == 1 else min(names, key=lambda name: _preference(name, text))


def _preference(name: Name, text: str) -> tuple[object, ...]:
    same_spelling = name.name == text.strip().replace("_", " ")
    is_title = identity(name.iri, name.name) == name.key
    return name.is_term, name.kind, not name.english, not is_title, not same_spelling, -name.degree, name.iri


def _known(reader: Reader, iris: dict[str, str]) -> dict[str, str]:
    """Those of the IRIs that some graph mentions, with redirects followed."""
    redirects = reader.facts(iris.values(), reader.vocabulary.predicates(Role.REDIRECT))
    targets = {fact.subject: fact.object for fact in redirects if fact.is_link}
    linked = {iri for iri, degree in reader.degrees(iris.values()).items() if any(degree)}
    known = linked | {fact.subject for fact in reader.facts(set(iris.values()) - linked)}
    return {text: targets.get(iri, iri) for text, iri in iris.items() if iri in known}
