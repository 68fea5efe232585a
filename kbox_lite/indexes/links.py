"""The side tables of a graph, from what was observed while it loaded."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, cast

from pyoxigraph import NamedNode, QuerySolutions, Store
from sqlalchemy import (
    Connection,
    Engine,
    Select,
    Table,
    case,
    exists,
    func,
    literal,
    select,
    union_all,
)

from kbox_lite.indexes.triples import edges, links, namings, nodes
from kbox_lite.rdf.names import NameKind, index_entries
from kbox_lite.rdf.terms import ENTITY_NAMESPACES, PREFIXES, sparql_terms, title
from kbox_lite.rdf.vocabulary import BOOKKEEPING_ROLES, Role, Vocabulary
from kbox_lite.storage import side_tables
from kbox_lite.storage.manifest import HUB_INCOMING, HUB_OUTGOING
from kbox_lite.storage.workbench import fill, fill_with_rows, staged, stream_rows

_REDIRECT_HOPS = 8
_HIGHLIGHTS, _HIGHLIGHTS_PER_PREDICATE = 150, 10


def derive_tables(store: Store, engine: Engine, vocabulary: Vocabulary) -> int:
    """Returns the number of triples."""
    with engine.connect() as connection:
        fill(connection, side_tables.degrees, _degrees())
        _fill_highlights(connection, vocabulary)
        for namespace in ENTITY_NAMESPACES:
            is_used = exists().where(side_tables.degrees.c.iri.startswith(namespace))
            fill(connection, side_tables.namespaces, select(literal(namespace)).where(is_used))
        _fill_superclasses(connection, vocabulary)
        fill_with_rows(connection, namings, _titles(engine))
        triples = _count_terms(store, connection, vocabulary)  # late, since `optimize` makes a scan much quicker
        fill(connection, side_tables.fans, _fans())
        _fill_names(connection, vocabulary)
    return triples


def _count_terms(store: Store, connection: Connection, vocabulary: Vocabulary) -> int:
    """Fills the predicate and class counts from the store, which has dropped duplicates. Returns its size."""

    def counted(pattern: str) -> list[tuple[str, int]]:
        query = f"SELECT ?term (COUNT(*) AS ?count) {{ {pattern} }} GROUP BY ?term"
        rows = cast(QuerySolutions, store.query(query))
        return [(term.value, int(count.value)) for term, count in rows if isinstance(term, NamedNode)]

    predicates = counted("?s ?term ?o")
    typings = (f"{{ ?s {sparql_terms([iri])} ?term }}" for iri in vocabulary.predicates(Role.TYPE))
    fill_with_rows(connection, side_tables.predicates, predicates)
    fill_with_rows(connection, side_tables.classes, counted(" UNION ".join(typings)))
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
    ).outerjoin_from(iris, by_node, func.hash(iris.c.iri) == by_node.c.node)


def _fans() -> Select[Any]:
    """Estimates, since they only weigh one predicate against another."""
    ends = (func.approx_count_distinct(links.c[end]).label(end) for end in ("subject", "object"))
    counts = select(links.c.predicate, func.count().label("links"), *ends).group_by(links.c.predicate).subquery()
    iri = side_tables.predicates.c.iri
    exact = func.least(counts.c.links, side_tables.predicates.c.triples)
    return select(iri, exact, counts.c.subject, counts.c.object).join(counts, func.hash(iri) == counts.c.predicate)


def _fill_highlights(connection: Connection, vocabulary: Vocabulary) -> None:
    """A hub's most prominent neighbours on each side: each predicate's first, then each one's second, and so on."""
    known = side_tables.degrees.c
    bookkeeping = [func.hash(iri) for iri in vocabulary.predicates(*BOOKKEEPING_ROLES)]
    prominence = func.row_number().over(order_by=(-(known.outgoing + known.incoming), known.iri))
    with staged(connection, select(func.hash(known.iri).label("node"), prominence.label("rank"), known.iri)) as ranked:
        for is_outgoing, near, far, is_hub in (
            (True, links.c.subject, links.c.object, known.outgoing > HUB_OUTGOING),
            (False, links.c.object, links.c.subject, known.incoming > HUB_INCOMING),
        ):
            of_hubs = (
                select(near.label("hub"), links.c.predicate, ranked.c.rank)
                .join_from(links, ranked, far == ranked.c.node)
                .where(near.in_(select(func.hash(known.iri)).where(is_hub)), links.c.predicate.not_in(bookkeeping))
            )
            with staged(connection, of_hubs) as all_links, staged(connection, _first_of_each(all_links)) as first:
                hubs = select(known.iri).where(is_hub).subquery()
                turn = func.row_number().over(
                    partition_by=first.c.hub, order_by=(first.c.place, first.c.links, ranked.c.iri)
                )
                turns = (
                    select(hubs.c.iri, ranked.c.iri.label("neighbour"), turn.label("turn"))
                    .join_from(first, hubs, first.c.hub == func.hash(hubs.c.iri))
                    .join(ranked, first.c.rank == ranked.c.rank)
                )
                with staged(connection, turns) as listed:
                    chosen = select(listed.c.iri, literal(is_outgoing), listed.c.neighbour).distinct()
                    fill(connection, side_tables.highlights, chosen.where(listed.c.turn <= _HIGHLIGHTS))


def _first_of_each(hub_links: Table) -> Select[Any]:
    group = hub_links.c["hub", "predicate"]
    place = func.row_number().over(partition_by=list(group), order_by=hub_links.c.rank)
    size = func.count().over(partition_by=list(group), order_by=hub_links.c.rank, rows=(None, None))
    placed = select(hub_links, place.label("place"), size.label("links")).subquery()
    return select(placed).where(placed.c.place <= _HIGHLIGHTS_PER_PREDICATE)


def _edges(vocabulary: Vocabulary, role: Role) -> Select[Any]:
    return select(edges.c.subject, edges.c.object).where(
        edges.c.predicate.in_(vocabulary.predicates(role)), edges.c.subject != edges.c.object
    )


def _fill_superclasses(connection: Connection, vocabulary: Vocabulary) -> None:
    stated = _edges(vocabulary, Role.SUBCLASS).cte()
    step = select(*(func.hash(end).label(end.name) for end in stated.c)).cte()
    closure = select(step).cte(recursive=True)
    closure = closure.union(select(closure.c.subject, step.c.object).join(step, closure.c.object == step.c.subject))
    with staged(connection, select(closure).where(closure.c.subject != closure.c.object)) as pairs:
        below, above = (select(end).distinct().subquery() for end in stated.c)
        spelled = (
            select(below, above)
            .join_from(pairs, below, pairs.c.subject == func.hash(below.c.subject))
            .join(above, pairs.c.object == func.hash(above.c.object))
        )
        fill(connection, side_tables.superclasses, spelled)


def _redirects(vocabulary: Vocabulary) -> Select[Any]:
    """From each alias's IRI to the end of its chain."""
    step = _edges(vocabulary, Role.REDIRECT).cte()
    chain = select(step, literal(1).label("hops")).cte(recursive=True)
    longer = select(chain.c.subject, step.c.object, chain.c.hops + 1).join(step, chain.c.object == step.c.subject)
    chain = chain.union_all(longer.distinct().where(chain.c.hops < _REDIRECT_HOPS))  # a UNION cannot spill
    return select(chain.c.subject, chain.c.object).where(~exists().where(step.c.subject == chain.c.object))


def _titles(engine: Engine) -> Iterator[tuple[object, ...]]:
    """Names for what has none, from its IRI."""
    iri = side_tables.degrees.c.iri
    labelled = select(namings.c.iri).where(namings.c.kind.in_([NameKind.LABEL.value, NameKind.SHARED.value]))
    is_helper_node = iri.startswith(PREFIXES["dbr"]) & func.contains(iri, "__")  # as in `X__CareerStation__1`
    for (unlabelled,) in stream_rows(engine, select(iri).where(iri.not_in(labelled), ~is_helper_node)):
        for entry in index_entries(title(unlabelled), NameKind.LABEL):
            yield *entry, True, unlabelled


def _fill_names(connection: Connection, vocabulary: Vocabulary) -> None:
    """The name index, with the names of a redirect given to its target."""
    taxonomy = edges.c.predicate.not_in(vocabulary.predicates(Role.REDIRECT))
    terms = union_all(
        select(side_tables.predicates.c.iri),
        select(side_tables.classes.c.iri),
        select(edges.c.subject).where(taxonomy),
        select(edges.c.object).where(taxonomy),
    )
    with ExitStack() as stack:
        redirects = stack.enter_context(staged(connection, _redirects(vocabulary)))
        is_redirected = redirects.c.object.is_not(None)
        kind = case((is_redirected, func.greatest(namings.c.kind, NameKind.ALIAS.value)), else_=namings.c.kind)
        iri = func.coalesce(redirects.c.object, namings.c.iri)
        resolved = select(namings.c.key, namings.c.name, kind.label("kind"), namings.c.english, iri.label("iri"))
        resolved = resolved.outerjoin_from(namings, redirects, namings.c.iri == redirects.c.subject)
        named = stack.enter_context(staged(connection, resolved))
        degree = func.coalesce(side_tables.degrees.c.outgoing + side_tables.degrees.c.incoming, 0)
        weighed = select(named, degree.label("degree"), named.c.iri.in_(terms).label("is_term"))
        weighed = weighed.outerjoin_from(
            named, side_tables.degrees, func.hash(named.c.iri) == func.hash(side_tables.degrees.c.iri)
        )
        repeated = stack.enter_context(staged(connection, weighed))
        fill(
            connection, side_tables.names, select(stack.enter_context(staged(connection, select(repeated).distinct())))
        )
