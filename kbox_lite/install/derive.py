"""The side tables of a graph, from what was observed while it loaded."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

from pyoxigraph import Literal, NamedNode, QuerySolutions, RdfFormat, Store, parse
from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Engine,
    Select,
    SmallInteger,
    String,
    Table,
    case,
    func,
    literal,
    null,
    select,
    union_all,
)

from kbox_lite import tables
from kbox_lite.install.database import fill, fill_with_rows, scratch, stream_rows
from kbox_lite.install.observe import edges, links, namings, nodes
from kbox_lite.names import NameKind, forms
from kbox_lite.terms import PREFIXES, WIKIPEDIA_PAGES, is_english, sparql_terms, title
from kbox_lite.text import name_key
from kbox_lite.vocabulary import Role, Vocabulary

MAX_NAME_CHARACTERS = 300
_REDIRECT_HOPS = 8
_KINDS = {
    Role.LABEL: NameKind.LABEL,
    Role.PAGE: NameKind.LABEL,
    Role.NAME: NameKind.SHARED,
    Role.ALIAS: NameKind.ALIAS,
    Role.DEMONYM: NameKind.DEMONYM,
}
_SIMPLE_LITERAL = re.compile(r'"([^"\\]*)"(?:@([A-Za-z0-9-]+))?\s*\.')

_keyed = Table(
    "keyed",
    scratch,
    Column("key", String),
    Column("name", String),
    Column("kind", SmallInteger),
    Column("english", Boolean),
    Column("iri", String),
)


def count_terms(store: Store, engine: Engine, vocabulary: Vocabulary) -> int:
    """Fills the predicate and class counts from the store, which has dropped duplicates. Returns its size."""

    def counted(pattern: str) -> list[tuple[str, int]]:
        query = f"SELECT ?term (COUNT(*) AS ?count) {{ {pattern} }} GROUP BY ?term"
        rows = cast(QuerySolutions, store.query(query))
        return [(term.value, int(count.value)) for term, count in rows if isinstance(term, NamedNode)]

    predicates = counted("?s ?term ?o")
    typings = (f"{{ ?s {sparql_terms([iri])} ?term }}" for iri in vocabulary.predicates(Role.TYPE))
    with engine.connect() as connection:
        fill_with_rows(connection, tables.predicates, predicates)
        fill_with_rows(connection, tables.classes, counted(" UNION ".join(typings)))
    return sum(count for _, count in predicates)


def derive_tables(engine: Engine, vocabulary: Vocabulary) -> None:
    """Needs the counts."""
    with engine.connect() as connection:
        fill(connection, tables.degrees, _degrees())
        fill(connection, tables.superclasses, _superclasses(vocabulary))
        _key_names(engine, connection, vocabulary)
        fill(connection, tables.names, _names(vocabulary))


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
    return (
        select(iris.c.iri, func.coalesce(by_node.c.outgoing, 0), func.coalesce(by_node.c.incoming, 0))
        .outerjoin_from(iris, by_node, func.hash(iris.c.iri) == by_node.c.node)
        .order_by(iris.c.iri)
    )


def _edges(vocabulary: Vocabulary, role: Role) -> Select[Any]:
    return select(edges.c.subject, edges.c.object).where(
        edges.c.predicate.in_(vocabulary.predicates(role)), edges.c.subject != edges.c.object
    )


def _superclasses(vocabulary: Vocabulary) -> Select[Any]:
    step = _edges(vocabulary, Role.SUBCLASS).cte()
    closure = select(step).cte(recursive=True)
    closure = closure.union(
        select(closure.c.subject, step.c.object).join(step, closure.c.object == step.c.subject)
    )
    return select(closure).distinct().where(closure.c.subject != closure.c.object).order_by(*closure.c)


def _redirects(vocabulary: Vocabulary) -> Select[Any]:
    """From each alias's IRI to the end of its chain."""
    step = _edges(vocabulary, Role.REDIRECT).cte()
    chain = select(step, literal(1).label("hops")).cte(recursive=True)
    longer = select(chain.c.subject, step.c.object, chain.c.hops + 1).join(
        step, chain.c.object == step.c.subject
    )
    chain = chain.union(longer.where(chain.c.hops < _REDIRECT_HOPS))
    return select(chain.c.subject, chain.c.object).where(chain.c.object.not_in(select(step.c.subject)))


def _key_names(engine: Engine, connection: Connection, vocabulary: Vocabulary) -> None:
    """In Python, so that names go through the same tokeniser as the text that is matched against them."""
    labelled = select(namings.c.subject).where(
        namings.c.predicate.in_(vocabulary.predicates(Role.LABEL, Role.NAME))
    )
    iri = tables.degrees.c.iri
    is_helper_node = iri.startswith(PREFIXES["dbr"]) & func.contains(iri, "__")  # as in `X__CareerStation__1`
    unlabelled = select(iri, null(), null()).where(iri.not_in(labelled), ~is_helper_node)
    for query in (select(namings), unlabelled):
        fill_with_rows(connection, _keyed, _keyed_rows(stream_rows(engine, query), vocabulary))


def _keyed_rows(rows: Iterable[Sequence[Any]], vocabulary: Vocabulary) -> Iterator[tuple[object, ...]]:
    kinds = {predicate: kind for role, kind in _KINDS.items() for predicate in vocabulary.predicates(role)}
    pages = set(vocabulary.predicates(Role.PAGE))
    for iri, predicate, written in rows:
        text, language = _object(written) if predicate else (title(iri), None)
        if predicate in pages:
            text = title(text) if text.startswith(WIKIPEDIA_PAGES) else ""
        elif predicate and not written.startswith('"'):
            continue
        for name, kind in forms(text, kinds.get(predicate, NameKind.LABEL)):
            if len(name) <= MAX_NAME_CHARACTERS:
                yield name_key(name), name, kind, is_english(language), iri


def _object(written: str) -> tuple[str, str | None]:
    """The text and language of the object at the start of the rest of an N-Quads line."""
    if simple := _SIMPLE_LITERAL.match(written):
        return simple[1], simple[2]
    term = next(parse(f"<a:> <a:> {written}", RdfFormat.N_QUADS)).object
    return getattr(term, "value", ""), term.language if isinstance(term, Literal) else None


def _names(vocabulary: Vocabulary) -> Select[Any]:
    """The name index, with the names of a redirect given to its target."""
    redirects = _redirects(vocabulary).subquery()
    is_redirected = redirects.c.object.is_not(None)
    kind = case((is_redirected, func.greatest(_keyed.c.kind, NameKind.ALIAS.value)), else_=_keyed.c.kind)
    named = (
        select(
            _keyed.c["key", "name", "english"],
            kind.label("kind"),
            func.coalesce(redirects.c.object, _keyed.c.iri).label("iri"),
        )
        .outerjoin_from(_keyed, redirects, _keyed.c.iri == redirects.c.subject)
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
        select(named.c["key", "name", "kind", "english", "iri"], degree, named.c.iri.in_(terms))
        .outerjoin_from(named, tables.degrees, named.c.iri == tables.degrees.c.iri)
        .distinct()
        .order_by(named.c.key, named.c.iri, named.c.kind, named.c.name)
    )
