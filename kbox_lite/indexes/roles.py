"""The roles of a graph's own predicates, judged by their labels, so that opaque ones such as `o:r7` work too."""

import re
from collections import defaultdict
from pathlib import Path

import msgspec

from kbox_lite.indexes.cache import Index, Site, readable
from kbox_lite.indexes.triples import TRIPLES, with_predicate, with_role
from kbox_lite.rdf.terms import PREFIXES, as_iri, is_english, term_words
from kbox_lite.rdf.vocabulary import Role, Vocabulary, role_called
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import Kind
from kbox_lite.storage.table import quoted

_FILE = "roles.json"
_MACHINE_TYPES = [PREFIXES["wikibase"] + name for name in ("ExternalId", "CommonsMedia", "Url", "GeoShape")]
_EXTERNAL_ID = re.compile(r".*(?:\bID|\bidentifier|\bURL)(?: \(.*\))?")


class Roles(msgspec.Struct):
    """`bearers` has, for a predicate such as Wikidata's, the item that its labels are on."""

    own: dict[Role, list[str]]
    bearers: dict[str, str]


def playing(site: Site, *roles: Role) -> str:
    """As `with_role`, with the graph's own predicates, for an index that needs this one."""
    return with_predicate(site, vocabulary_of(site.dataset).predicates(*roles))


def vocabulary_of(dataset: Dataset) -> Vocabulary:
    return Vocabulary([dataset.manifest.roles, ROLES.of(dataset).own])


def _build(site: Site) -> None:
    from kbox_lite.rdf.publishers import NAMESPACES, PLUMBING, USES

    bench, known = site.bench, Vocabulary([site.dataset.manifest.roles])
    bench.stage(
        "bearers",
        f"""SELECT iri, coalesce(subject, id) AS bearer, subject IS NOT NULL AS is_item FROM triples.predicates
            LEFT JOIN (FROM triples.links WHERE {with_role(site, Role.DIRECT_CLAIM)}) ON object = id""",
    )
    bearers = dict(
        bench.sql("SELECT iri, text FROM bearers JOIN triples.nodes ON id = bearer WHERE is_item ORDER BY 1")
    )
    stated = bench.sql(f"""SELECT iri, text, language FROM bearers JOIN triples.triples ON subject = bearer
        WHERE {with_role(site, Role.LABEL)} AND text IS NOT NULL ORDER BY text DESC""")
    labels = {iri: text for iri, text, language in stated if is_english(language)}
    for_machines = bench.sql(f"""SELECT iri FROM bearers JOIN triples.links ON subject = bearer
        WHERE is_item AND object IN (SELECT id FROM triples.nodes WHERE text IN ({quoted(*_MACHINE_TYPES)}))""")
    plumbing = {iri for (iri,) in for_machines} | {
        iri for iri in bearers if _EXTERNAL_ID.fullmatch(labels.get(iri, ""))
    }
    own = defaultdict(list)
    for (iri,) in bench.sql("SELECT iri FROM triples.predicates ORDER BY iri"):
        if known.role(iri):
            continue
        if iri in plumbing or PLUMBING.fullmatch(iri):
            own[Role.PLUMBING].append(iri)
        elif not iri.startswith(NAMESPACES) and (role := role_called(labels.get(iri) or term_words(iri))):
            own[role].append(iri)
    for use in USES:
        predicate = str(as_iri(use.predicate))
        if bench.sql(f"""SELECT 1 FROM triples.links JOIN triples.nodes ON id = {use.end}
                WHERE predicate = (SELECT id FROM triples.predicates WHERE iri = {quoted(predicate)})
                    AND starts_with(text, {quoted(use.namespace)}) LIMIT 1"""):
            own[Role(use.role)].append(predicate)
    bench.drop("bearers")
    (site.folder / _FILE).write_bytes(msgspec.json.encode(Roles(own, bearers)))


def _open(folder: Path, dataset: Dataset) -> Roles:
    with readable(dataset):
        return msgspec.json.decode((folder / _FILE).read_bytes(), type=Roles)


ROLES = Index("roles", 1, (Kind.RDF,), _build, _open, needs=(TRIPLES,), room=1)
