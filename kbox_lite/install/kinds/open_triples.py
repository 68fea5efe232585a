"""Triples of phrases, from a corpus or a ReVerb file: into the store, and into a table by who they are about."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Column, Engine, Float, String, Table, func, select, union_all

from kbox_lite.extraction import extract
from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.kinds.spreadsheets.values import count_in
from kbox_lite.install.load import Loader
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.progress import Progress
from kbox_lite.rdf.terms import PREFIXES, phrase_iri
from kbox_lite.storage import side_tables
from kbox_lite.storage.workbench import fill, fill_with_rows, scratch, staged
from kbox_lite.system.streams import text_lines
from kbox_lite.text.delimited import Field, shown, tidy
from kbox_lite.text.delimited import Table as TextTable
from kbox_lite.text.sentences import Passage, unmarked
from kbox_lite.text.tokens import STOP_WORDS, argument_key, pair_key, short_name

_LEAST_STORED, _LEAST_INDEXED = 0.5, 0.8  # confidence
_STRAY = 0.1  # the merit of a remark in passing, against that of the opening of its subject's own article
FIELDS = (
    Field("subject", "subject|subj|s|head|(?:arg|argument|entity|node) ?1", "source|from|entity"),
    Field("relation", "relation|relationship|rel|predicate|pred|p", "property|attribute|edge|verb", "type|label"),
    Field("object", "object|obj|o|tail|(?:arg|argument|entity|node) ?2", "target|to|value"),
    Field("count", "count|frequency|freq", optional=True),
    Field("confidence", "confidence|conf", optional=True),
)
_NUMBER = re.compile(r"\d[\d.．,' \xa0\u202f]*(?:[Ee][-+]?[0-9]+)?%?")
_CONFIDENCE = re.compile(r"([0-9]+(?:[.,][0-9]+)?(?:[Ee][-+]?[0-9]{1,2})?) ?(%?)")
_NAME = re.compile(r"(?:[Tt]he )?[^\Wa-z_\d][\w.'’&-]*(?: (?:(?:of|de|van|von|al|the|and) )*[^\Wa-z_][\w.'’&-]*)*")
# What cannot be understood away from its document.
_IN_NEED_OF_CONTEXT = re.compile(
    r"\b(?:this|these|that|those|such|other|another|same|also|then|now|later|here|there|it|them|him|one|a|an|the)$"
    r"|\b(?:this|these|those|such|same|latter|former|then|now|later|still|again|here|there|its?|them|they|him|we|you)\b"
)


class OpenTriple(NamedTuple):
    """A key is empty for an argument that names no one. `merit`, up to 1, is its chance to be worth reading."""

    subject: str
    relation: str
    object: str
    merit: float
    subject_key: str
    object_key: str


_read = Table(
    "open_triples",
    scratch,
    *(Column(name, Float if kind is float else String) for name, kind in OpenTriple.__annotations__.items()),
    Column("pair_key", String),
)


def load_open_triples(triples: Iterable[OpenTriple], loader: Loader, engine: Engine) -> None:
    phrase, relation = PREFIXES["phrase"], PREFIXES["relation"]
    triples = iter(triples)
    with engine.connect() as connection:
        while batch := list(islice(triples, 50_000)):
            iris = ((phrase_iri(phrase, t[0]), phrase_iri(relation, t[1]), phrase_iri(phrase, t[2])) for t in batch)
            loader.add("".join("<{}> <{}> <{}> .\n".format(*triple) for triple in iris).encode())
            keyed = ((*t, pair_key(t.subject_key, t.object_key)) for t in batch if t.subject_key or t.object_key)
            fill_with_rows(connection, _read, keyed)


def index_open_triples(engine: Engine) -> None:
    """Under its subject, its object, and the two together; the best first."""
    row = _read.c
    keyed = union_all(
        *(
            select(key.label("key"), *row["subject", "relation", "object", "merit"]).where(key != "")
            for key in (row.subject_key, row.object_key, row.pair_key)
        )
    ).subquery()
    triple = list(keyed.c["key", "subject", "relation", "object"])
    merit = func.max(keyed.c.merit).label("merit")
    with engine.connect() as connection, staged(connection, select(*triple, merit).group_by(*triple)) as distinct:
        order = (distinct.c.merit.desc(), *distinct.c["subject", "relation", "object"])
        position = func.row_number().over(partition_by=distinct.c.key, order_by=order) - 1
        with staged(connection, select(distinct, position.label("position"))) as rows:
            fill(connection, side_tables.open_triples, select(rows))


def from_file(member: Member, columns: Sequence[str], faults: Faults, progress: Progress) -> Iterator[OpenTriple]:
    """Rows of three columns, or ReVerb's ten: id, the triple, its normal form, count, confidence, sources."""
    file = faults.of(member.name, "rows of subject, relation and object")
    table = TextTable(text_lines(member.stream, member.name), member.name, FIELDS, columns)
    places = table.places()
    if places and places[:3] == [1, 2, 3] and any(is_reverb(row.cells) for row in table.sample):
        places = [1, 2, 3, 7, 8]
    elif places and table.header and (rest := [h for at, h in enumerate(table.header.cells) if at not in places]):
        advice = "For a graph with every column, add --force --columns HEADING, naming the column of names"
        progress.note(f"{member.name} is read as triples, without its columns {shown(rest)}. {advice}")
    for line, cells in table.rows(places):
        is_ten = not places and is_reverb(cells)
        fields = [*cells[1:4], *cells[7:9]] if is_ten else cells
        if 3 <= len(fields) <= (5 if places or is_ten else 3) and all(fields[:3]):
            file.good += 1
            subject, relation, value = map(tidy, fields[:3])
            yield OpenTriple(subject, relation, value, _merit(*fields[3:]), argument_key(subject), argument_key(value))
        else:
            file.reject(
                line, "expected a subject, a relation and an object, or ReVerb's ten columns", "\t".join(cells).encode()
            )
    file.check()


def is_reverb(cells: list[str]) -> bool:
    return len(cells) in (9, 10) and all(map(_NUMBER.fullmatch, cells[7:9]))


@lru_cache(maxsize=10_000)
def _merit(count: str = "", confidence: str = "") -> float:
    match = _CONFIDENCE.fullmatch(unicodedata.normalize("NFKC", confidence))
    chance = float(match[1].replace(",", ".")) if match else 0.8
    chance = min(chance / 100, 1) if chance > 1 or (match and match[2]) else chance
    return chance * min(_STRAY * (1 + math.log(count_in(count) or 1) / 2), 1)


def from_passages(passages: list[Passage]) -> list[OpenTriple]:
    return [triple for passage in passages for triple in _from_passage(passage)]


def _from_passage(passage: Passage) -> Iterator[OpenTriple]:
    name = short_name(passage.title)

    def resolved(phrase: str) -> str:
        """`Einstein`, and an opening `He`, in the article on Albert Einstein."""
        is_surname = " " not in phrase and name.istitle() and name.endswith(f" {phrase}")
        return name if name and (is_surname or (passage.position < 4 and phrase in ("He", "She"))) else phrase

    def key(phrase: str) -> str:
        if not _NAME.fullmatch(phrase) or phrase.lower() in STOP_WORDS:
            return ""
        return argument_key(passage.title if phrase == name else phrase)

    for found in extract(unmarked(passage.text)):
        if found.confidence >= _LEAST_STORED:
            subject, value = resolved(found.subject), resolved(found.object)
            stands_alone = not _IN_NEED_OF_CONTEXT.search(f"{found.relation} {value}") and key(subject)
            keys = (key(subject), key(value)) if stands_alone and found.confidence >= _LEAST_INDEXED else ("", "")
            merit = found.confidence * (max(1 / (1 + passage.position / 4), 2 * _STRAY) if subject == name else _STRAY)
            yield OpenTriple(subject, found.relation, value, merit, *keys)
