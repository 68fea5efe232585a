"""The triple table: a dataset's default graph as integers. The other indexes of a graph are SQL over it.

kinds(kind, first, last)    Terms have dense ids: blank nodes, IRIs, literals, triple terms, each in their texts' order.
nodes(id, text)             Blank nodes and IRIs. `fences` has a sample of them, for finding an id by bisection.
triples(predicate, subject, object, text, language, datatype, kind, value, exact)
                            In that order. The rest is a literal's, as the store has it: see `triples_values`.
predicates(iri, id, triples, subjects, objects, links, kinds)
fanouts(predicate, subject, objects)
                            How many each subject has, for the predicates of which some subject has several.
totals(predicates, triples, subjects, objects, kinds)
iris, links                 Views: the nodes that are IRIs, and the triples between them.
"""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

from pyoxigraph import DefaultGraph, RdfFormat, serialize

from kbox_lite.indexes.cache import Index, Site
from kbox_lite.indexes.triples_values import with_values
from kbox_lite.rdf.vocabulary import Role, Vocabulary
from kbox_lite.storage.dataset import TABLES
from kbox_lite.storage.home import Home
from kbox_lite.storage.manifest import STORE_KINDS
from kbox_lite.storage.table import quoted

if TYPE_CHECKING:
    from kbox_lite.storage.workbench import Workbench

BLANK_NODE, IRI, LITERAL, TRIPLE_TERM = range(4)
FENCE_STEP = 2048
SLICE_TRIPLES = 4_000_000
_BLOCK_TRIPLES = 50_000


def with_role(site: Site, *roles: Role) -> str:
    """An SQL condition on `predicate`, for an index that needs this one. With plain ids, a scan skips the rest."""
    return with_predicate(site, Vocabulary([site.dataset.manifest.roles]).predicates(*roles))


def with_predicate(site: Site, iris: Iterable[str]) -> str:
    found = site.bench.sql(f"SELECT id FROM triples.predicates WHERE iri IN ({quoted('', *iris)})")
    return f"(predicate IN ({', '.join(str(each) for (each,) in found) or 0}))"


def _build(site: Site) -> None:
    bench = site.bench
    if not bench.has("terms"):  # else an install has fed them
        members = _members(site)
        _merge(bench, members) if members else _read_back(site)
    _number(bench)
    with bench.writing(site.folder / TABLES, "ROW_GROUP_SIZE 61440, BLOCK_SIZE 65536"):
        bench.stage("side.kinds", "SELECT kind, min(id) AS first, max(id) AS last FROM numbered GROUP BY 1 ORDER BY 1")
        bench.stage("side.nodes", f"SELECT id, text FROM numbered WHERE kind <= {IRI} AND is_first ORDER BY id")
        bench.stage("side.fences", f"FROM side.nodes WHERE id % {FENCE_STEP} = 1")
        _write_triples(bench)
        bench.stage("fanouts", "SELECT predicate, subject, count(*)::INTEGER AS objects FROM side.triples GROUP BY ALL")
        bench.stage("side.predicates", _PREDICATES)
        bench.stage("side.totals", _TOTALS)
        bench.stage("side.fanouts", _FANOUTS, drop="fanouts")
        ((first, last),) = bench.sql(f"SELECT first, last FROM side.kinds WHERE kind = {IRI}") or [(1, 0)]
        bench.sql(f"""
            CREATE VIEW side.iris AS FROM nodes WHERE id >= {first};
            CREATE VIEW side.links AS SELECT predicate, subject, object FROM main.triples
                WHERE subject >= {first} AND object BETWEEN {first} AND {last}""")


def _number(bench: "Workbench") -> None:
    """From `terms` and `keyed` to `numbered` and `encoded`. A large graph spills, so rows are kept narrow."""
    for column in ("language", "datatype"):
        bench.sql(f"CREATE TYPE {column} AS ENUM (SELECT '' UNION SELECT coalesce({column}, '') FROM terms ORDER BY 1)")
    bench.stage(
        "numbered",
        """SELECT *, (dense_rank() OVER same)::INTEGER AS id, rank() OVER same = row_number() OVER same AS is_first
           FROM (SELECT key, kind, text, language::language AS language, datatype::datatype AS datatype FROM terms)
           WINDOW same AS (ORDER BY kind, text, datatype, language)""",
        drop="terms",
    )
    bench.stage("ids", "SELECT key, id FROM numbered WHERE key IN (SELECT DISTINCT predicate FROM keyed)")
    bench.stage(
        "keyed",
        f"""SELECT ids.id AS predicate, numbered.id AS subject, object
            FROM keyed JOIN ids ON ids.key = predicate JOIN numbered ON numbered.key = subject AND kind <= {IRI}""",
    )
    bench.stage("keyed", "SELECT predicate, subject, id AS object FROM keyed JOIN numbered ON key = object")
    bench.stage("encoded", "SELECT DISTINCT predicate, subject, object FROM keyed", drop="keyed ids")


def _write_triples(bench: "Workbench") -> None:
    """A few predicates at a time, so that the widest rows are sorted in memory."""
    ((last_node,),) = bench.sql("SELECT coalesce(max(id), 0) FROM side.nodes")
    literals = f"""SELECT id, text, language::VARCHAR AS language, datatype::VARCHAR AS datatype
        FROM numbered WHERE id > {last_node} AND is_first"""
    bench.stage(
        "spelled",
        f"""SELECT encoded.*, text, language::language AS language, datatype::datatype AS datatype, kind, value, exact
            FROM encoded JOIN ({with_values(literals)}) ON object = id WHERE object > {last_node}""",
        drop="numbered",
    )
    slices = bench.sql(f"""
        SELECT min(predicate), max(predicate) FROM (
            SELECT predicate, (sum(count(*)) OVER (ORDER BY predicate) - count(*)) // {SLICE_TRIPLES} AS slice
            FROM encoded GROUP BY predicate)
        GROUP BY slice ORDER BY slice""")
    if len(slices) > 2:  # then each reads only its own part
        bench.stage("spelled", "FROM spelled ORDER BY predicate")
    bench.stage(
        "side.triples",
        "SELECT * REPLACE (language::VARCHAR AS language, datatype::VARCHAR AS datatype) FROM spelled LIMIT 0",
    )
    for first, last in slices:
        within = f"predicate BETWEEN {first} AND {last}"
        bench.sql(f"""
            INSERT INTO side.triples FROM spelled WHERE {within}
            UNION ALL BY NAME SELECT *, 0::UTINYINT AS kind FROM encoded WHERE {within} AND object <= {last_node}
            ORDER BY predicate, subject, object""")
    bench.drop("encoded spelled")


_PREDICATES = """
    WITH sums AS (
        SELECT predicate, sum(triples)::BIGINT AS triples, sum(if(kind = 0, triples, 0))::BIGINT AS links,
            list(kind) AS kinds
        FROM (SELECT predicate, kind, count(*) AS triples FROM side.triples GROUP BY ALL) GROUP BY 1),
    subjects AS (SELECT predicate, count(*) AS subjects FROM fanouts GROUP BY 1),
    objects AS (SELECT predicate, count(DISTINCT object) AS objects FROM side.triples GROUP BY 1)
    SELECT text AS iri, id, triples, subjects, objects, links, list_sort(kinds) AS kinds
    FROM sums JOIN subjects USING (predicate) JOIN objects USING (predicate) JOIN side.nodes ON id = predicate
    ORDER BY id"""
_TOTALS = f"""
    SELECT count(*) AS predicates, coalesce(sum(triples), 0)::BIGINT AS triples,
        (SELECT count(DISTINCT subject) FROM fanouts) AS subjects,
        (SELECT count(DISTINCT object) FROM side.triples WHERE kind = 0)
            + (SELECT coalesce(sum(last - first + 1), 0)::BIGINT FROM side.kinds WHERE kind > {IRI}) AS objects,
        coalesce(list_sort(list_distinct(flatten(list(kinds)))), [0]) AS kinds
    FROM side.predicates"""
_FANOUTS = """
    FROM fanouts WHERE predicate IN (SELECT id FROM side.predicates WHERE triples > subjects)
    ORDER BY predicate, subject"""


def _read_back(site: Site) -> None:
    from kbox_lite.indexes.triple_feed import TripleFeed

    feed, manifest, done = TripleFeed(site.bench), site.dataset.manifest, 0
    quads = site.dataset.store.quads_for_pattern(None, None, None, DefaultGraph())
    while block := serialize(islice(quads, _BLOCK_TRIPLES), format=RdfFormat.N_QUADS):
        feed(block)
        done = min(done + _BLOCK_TRIPLES, manifest.counts.triples)
        site.report(manifest.disk_bytes * done // manifest.counts.triples, manifest.disk_bytes)
    feed.finish()


def _members(site: Site) -> list[str]:
    """A union's members' tables, on the bench, in the order that their blank nodes were told apart; or none."""
    manifest = site.dataset.manifest
    if not manifest.members or manifest.format == 1:  # which did not keep that order
        return []
    installed = {each.fingerprint: each for each in Home(site.dataset.home).installed()}
    names = [f"member_{number}" for number in range(len(manifest.members))]
    for name, member in zip(names, manifest.members, strict=True):
        if not (folder := member in installed and TRIPLES.find(installed[member])):
            return []
        site.bench.read(name, folder / TABLES)
        if site.bench.sql(f"FROM {name}.kinds WHERE kind = {TRIPLE_TERM}"):  # which may hold blank nodes
            return []
    return names


def _merge(bench: "Workbench", members: list[str]) -> None:
    """Much quicker than reading the union's store back."""
    terms, triples = [], []
    for number, member in enumerate(members):
        offset, scope = f"{number << 32}::BIGINT", f"m{number - 1}_" if number else ""
        terms += [
            f"""SELECT {offset} + id AS key, kind, if(kind = {IRI}, text, '_:{scope}' || text[3:]) AS text,
                    NULL AS language, NULL AS datatype
                FROM {member}.nodes JOIN {member}.kinds ON id BETWEEN first AND last""",
            f"""SELECT DISTINCT {offset} + object, {LITERAL}, text, language, datatype
                FROM {member}.triples WHERE text IS NOT NULL""",
        ]
        places = ", ".join(f"{offset} + {place} AS {place}" for place in ("subject", "predicate", "object"))
        triples.append(f"SELECT {places} FROM {member}.triples")
    bench.stage("terms", " UNION ALL ".join(terms))
    bench.stage("keyed", " UNION ALL ".join(triples))


TRIPLES = Index("triples", 1, STORE_KINDS, _build, lambda folder, dataset: folder / TABLES, room=180)
