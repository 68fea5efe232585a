"""The side tables of a graph, from what was observed while it loaded."""

from collections.abc import Iterator
from typing import Any, cast

from duckdb_sqlalchemy.datatypes import UBigInteger
from pyoxigraph import NamedNode, QuerySolutions, Store
from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Engine,
    Select,
    String,
    Table,
    case,
    exists,
    func,
    literal,
    select,
    union_all,
)

from kbox_lite import tables
from kbox_lite.install.database import fill, fill_with_rows, scratch
from kbox_lite.install.observe import edges, link_hash, links, namings, nodes
from kbox_lite.manifest import HUB_INCOMING, HUB_OUTGOING
from kbox_lite.names import NameKind, index_entries
from kbox_lite.terms import ENTITY_NAMESPACES, PREFIXES, sparql_terms, title
from kbox_lite.vocabulary import BOOKKEEPING_ROLES, Role, Vocabulary

_REDIRECT_HOPS = 8
_HIGHLIGHTS, _HIGHLIGHTS_PER_PREDICATE = 150, 10

_ranked = Table(
    "ranked",
    scratch,
    Column("node", UBigInteger),
    Column("rank", BigInteger),
    Column("iri", String),
    Column("outgoing", BigInteger),
    Column("incoming", BigInteger),
)


def derive_tables(store: Store, engine: Engine, vocabulary: Vocabulary) -> int:
    """Returns the number of triples."""
    with engine.connect() as connection:
        fill(connection, tables.degrees, _degrees())
        fill(connection, _ranked, _by_prominence())
        for outgoing in (True, False):
            fill(connection, tables.highlights, _highlights(vocabulary, outgoing))
        for namespace in ENTITY_NAMESPACES:
            is_used = exists().where(tables.degrees.c.iri.startswith(namespace))
            fill(connection, tables.namespaces, select(literal(namespace)).where(is_used))
        fill(connection, tables.superclasses, _superclasses(vocabulary))
        fill_with_rows(connection, namings, _titles(engine))
        triples = _count_terms(store, connection, vocabulary)  # late, since `optimize` makes a scan much quicker
        fill(connection, tables.fans, _fans())
        fill(connection, tables.names, _names(vocabulary))
    return triples


def _count_terms(store: Store, connection: Connection, vocabulary: Vocabulary) -> int:
    """Fills the predicate and class counts from the store, which has dropped duplicates. Returns its size."""

    def counted(pattern: str) -> list[tuple[str, int]]:
        query = f"SELECT ?term (COUNT(*) AS ?count) {{ {pattern} }} GROUP BY ?term"
        rows = cast(QuerySolutions, store.query(query))
        return [(term.value, int(count.value)) for term, count in rows if isinstance(term, NamedNode)]

    predicates = counted("?s ?term ?o")
    typings = (f"{{ ?s {sparql_terms([iri])} ?term }}" for iri in vocabulary.predicates(Role.TYPE))
    fill_with_rows(connection, tables.predicates, predicates)
    fill_with_rows(connection, tables.classes, counted(" UNION ".join(typings)))
    return sum(count for _, count in predicates)


def _degrees() -> Select[Any]:
    distinct = select(links).distinct().cte()
    ends = union_all(
        select(distinct.c.subject.label("node"), literal(1).label("outgoing")),
        select(distinct.c.object, literal(0)),
    ).subquery()
    outgoing = func.sum(ends.c.outgoing)
    counts = select(ends.c.node, outgoing.label("outgoing"), (func.count() - outgoing).label("incoming"))
    by_node = counts.group_by(ends.c.node).subquery()
    iris = select(nodes).distinct().subquery()
    return select(
        iris.c.iri, func.coalesce(by_node.c.outgoing, 0), func.coalesce(by_node.c.incoming, 0)
    ).outerjoin_from(iris, by_node, link_hash(iris.c.iri) == by_node.c.node)


def _fans() -> Select[Any]:
    """Estimates, since they only weigh one predicate against another."""
    ends = (func.approx_count_distinct(links.c[end]).label(end) for end in ("subject", "object"))
    counts = select(links.c.predicate, func.count().label("links"), *ends).group_by(links.c.predicate).subquery()
    iri = tables.predicates.c.iri
    exact = func.least(counts.c.links, tables.predicates.c.triples)
    return select(iri, exact, counts.c.subject, counts.c.object).join(counts, link_hash(iri) == counts.c.predicate)


def _by_prominence() -> Select[*tuple[Any, ...]]:
    known = tables.degrees.c
    rank = func.row_number().over(order_by=(-(known.outgoing + known.incoming), known.iri))
    return select(link_hash(known.iri), rank, known.iri, known.outgoing, known.incoming)


def _highlights(vocabulary: Vocabulary, outgoing: bool) -> Select[*tuple[Any, ...]]:
    """A hub's most prominent neighbours on one side: each predicate's first, then each one's second, and so on.

    Nodes go by their rank until the end, since DuckDB cannot spill the strings that an aggregate holds.
    """
    near, far = (links.c.subject, links.c.object) if outgoing else (links.c.object, links.c.subject)
    hub, other = _ranked.alias(), _ranked.alias()
    grouped = (
        select(hub.c.rank, func.min(other.c.rank, _HIGHLIGHTS_PER_PREDICATE).label("best"), func.count().label("links"))
        .join_from(links, hub, near == hub.c.node)
        .join(other, far == other.c.node)
        .where(hub.c.outgoing > HUB_OUTGOING if outgoing else hub.c.incoming > HUB_INCOMING)
        .where(links.c.predicate.not_in([link_hash(iri) for iri in vocabulary.predicates(*BOOKKEEPING_ROLES)]))
        .group_by(hub.c.rank, links.c.predicate)
        .subquery()
    )
    best, place = func.unnest(grouped.c.best), func.generate_subscripts(grouped.c.best, 1)
    listed = select(grouped.c.rank, best.label("best"), place.label("place"), grouped.c.links).subquery()
    turn = func.row_number().over(partition_by=listed.c.rank, order_by=(listed.c.place, listed.c.links, other.c.iri))
    turns = (
        select(hub.c.iri, other.c.iri.label("neighbour"), turn.label("turn"))
        .join_from(listed, hub, listed.c.rank == hub.c.rank)
        .join(other, listed.c.best == other.c.rank)
        .subquery()
    )
    return select(turns.c.iri, literal(outgoing), turns.c.neighbour).distinct().where(turns.c.turn <= _HIGHLIGHTS)


def _edges(vocabulary: Vocabulary, role: Role) -> Select[Any]:
    return select(edges.c.subject, edges.c.object).where(
        edges.c.predicate.in_(vocabulary.predicates(role)), edges.c.subject != edges.c.object
    )


def _superclasses(vocabulary: Vocabulary) -> Select[Any]:
    step = _edges(vocabulary, Role.SUBCLASS).cte()
    closure = select(step).cte(recursive=True)
    closure = closure.union(select(closure.c.subject, step.c.object).join(step, closure.c.object == step.c.subject))
    return select(closure).distinct().where(closure.c.subject != closure.c.object)


def _redirects(vocabulary: Vocabulary) -> Select[Any]:
    """From each alias's IRI to the end of its chain."""
    step = _edges(vocabulary, Role.REDIRECT).cte()
    chain = select(step, literal(1).label("hops")).cte(recursive=True)
    longer = select(chain.c.subject, step.c.object, chain.c.hops + 1).join(step, chain.c.object == step.c.subject)
    chain = chain.union_all(longer.distinct().where(chain.c.hops < _REDIRECT_HOPS))  # a UNION cannot spill
    return select(chain.c.subject, chain.c.object).where(~exists().where(step.c.subject == chain.c.object))


def _titles(engine: Engine) -> Iterator[tuple[object, ...]]:
    """Names for what has none, from its IRI."""
    iri = tables.degrees.c.iri
    labelled = select(namings.c.iri).where(namings.c.kind.in_([NameKind.LABEL.value, NameKind.SHARED.value]))
    is_helper_node = iri.startswith(PREFIXES["dbr"]) & func.contains(iri, "__")  # as in `X__CareerStation__1`
    for (unlabelled,) in tables.stream_rows(engine, select(iri).where(iri.not_in(labelled), ~is_helper_node)):
        for entry in index_entries(title(unlabelled), NameKind.LABEL):
            yield *entry, True, unlabelled


def _names(vocabulary: Vocabulary) -> Select[Any]:
    """The name index, with the names of a redirect given to its target."""
    redirects = _redirects(vocabulary).subquery()
    is_redirected = redirects.c.object.is_not(None)
    kind = case((is_redirected, func.greatest(namings.c.kind, NameKind.ALIAS.value)), else_=namings.c.kind)
    named = (
        select(
            *namings.c["key", "name", "english"],
            kind.label("kind"),
            func.coalesce(redirects.c.object, namings.c.iri).label("iri"),
        )
        .outerjoin_from(namings, redirects, namings.c.iri == redirects.c.subject)
        .subquery()
    )
    taxonomy = edges.c.predicate.not_in(vocabulary.predicates(Role.REDIRECT))
    terms = union_all(
        select(tables.predicates.c.iri),
        select(tables.classes.c.iri),
        select(edges.c.subject).where(taxonomy),
        select(edges.c.object).where(taxonomy),
    )
    degree = func.coalesce(tables.degrees.c.outgoing + tables.degrees.c.incoming, 0)
    return (
        select(*named.c["key", "name", "kind", "english", "iri"], degree, named.c.iri.in_(terms))
        .outerjoin_from(named, tables.degrees, named.c.iri == tables.degrees.c.iri)
        .distinct()
    )
