"""Triples of phrases by who they are about: under the subject, the object, and the two together; the best first."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from kbox_lite.indexes.cache import Index, Site, side_tables
from kbox_lite.storage.dataset import TABLES
from kbox_lite.storage.manifest import Kind
from kbox_lite.storage.table import Table
from kbox_lite.text.sentences import Passage
from kbox_lite.text.tokens import argument_key, pair_key

if TYPE_CHECKING:
    from kbox_lite.extraction.passages import OpenTriple
    from kbox_lite.storage.workbench import Workbench

_EXTRACTED_TOGETHER = 4000  # sentences


class OpenFact(NamedTuple):
    key: str
    subject: str
    relation: str
    object: str
    merit: float
    position: int
    source: str


class _Keyed(NamedTuple):
    subject: str
    relation: str
    object: str
    merit: float
    subject_key: str
    object_key: str
    pair_key: str


OPEN_FACTS = Table("open_triples", OpenFact, searchable=True)
_KEYED = Table("keyed_phrases", _Keyed)


def extracted(bench: "Workbench") -> "Iterator[OpenTriple]":
    """From a corpus's sentences, on all cores."""
    from kbox_lite.extraction.passages import from_passages
    from kbox_lite.system import processes
    from kbox_lite.system.machine import cores

    rows = bench.stream("SELECT title, position, text FROM kept.passages")
    passages = (Passage(title, position, text, "") for title, position, text in rows)
    chunks = processes.chunked(passages, _EXTRACTED_TOGETHER)
    return chain.from_iterable(processes.run(lambda: from_passages, chunks, cores()))


def feed(bench: "Workbench", triples: "Iterable[OpenTriple]") -> None:
    """An install extracts a corpus's triples for its store, and so saves the index from doing it again."""
    keyed = (triple for triple in triples if triple.subject_key or triple.object_key)
    bench.append(_KEYED, ((*triple, pair_key(triple.subject_key, triple.object_key)) for triple in keyed))


def _build(site: Site) -> None:
    from kbox_lite.extraction.passages import OpenTriple

    bench = site.bench
    if site.dataset.manifest.kind is Kind.TRIPLES:
        rated = bench.stream("SELECT subject, relation, object, merit FROM kept.open_triples")
        feed(bench, (OpenTriple(s, r, o, merit, argument_key(s), argument_key(o)) for s, r, o, merit in rated))
    elif not bench.has(_KEYED.name):
        feed(bench, extracted(bench))
    bench.stage(
        "best",
        """SELECT key, subject, relation, object, max(merit) AS merit
           FROM (SELECT unnest([subject_key, object_key, pair_key]) AS key, * FROM keyed_phrases)
           WHERE key != '' GROUP BY ALL""",
        drop="keyed_phrases",
    )
    position = "row_number() OVER (PARTITION BY key ORDER BY merit DESC, subject, relation, object) - 1"
    bench.stage("best", f"SELECT *, {position} AS position FROM best")
    with bench.writing(site.folder / TABLES, holds_prose=True):
        bench.fill(OPEN_FACTS, "FROM best", drop="best")


OPEN_TRIPLES = Index("open-triples", 1, (Kind.CORPUS, Kind.TRIPLES), _build, side_tables, room=400)
