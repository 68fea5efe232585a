"""Triples of phrases, from a table or a ReVerb file."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TypeVar

from kbox_lite.extraction.passages import STRAY_MERIT, OpenTriple
from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.intake import Intake
from kbox_lite.install.kinds.spreadsheets.values import count_in
from kbox_lite.install.load import Loader
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.progress import Progress
from kbox_lite.rdf.terms import PREFIXES, phrase_iri
from kbox_lite.storage.dataset import TABLES
from kbox_lite.storage.kept_tables import RATED_TRIPLES, RatedTriple
from kbox_lite.storage.table import Table
from kbox_lite.system.streams import text_lines
from kbox_lite.text.delimited import TABLE_SUFFIXES, Field, shown, tidy
from kbox_lite.text.delimited import Table as TextTable

FIELDS = (
    Field("subject", "subject|subj|s|head|(?:arg|argument|entity|node) ?1", "source|from|entity"),
    Field("relation", "relation|relationship|rel|predicate|pred|p", "property|attribute|edge|verb", "type|label"),
    Field("object", "object|obj|o|tail|(?:arg|argument|entity|node) ?2", "target|to|value"),
    Field("count", "count|frequency|freq", optional=True),
    Field("confidence", "confidence|conf", optional=True),
)
_NUMBER = re.compile(r"\d[\d.．,' \xa0\u202f]*(?:[Ee][-+]?[0-9]+)?%?")
_CONFIDENCE = re.compile(r"([0-9]+(?:[.,][0-9]+)?(?:[Ee][-+]?[0-9]{1,2})?) ?(%?)")

Phrases = TypeVar("Phrases", OpenTriple, RatedTriple)


def load(intake: Intake, loader: Loader) -> None:
    bench, rated = intake.bench, Table("rated", RatedTriple)

    def take(member: Member) -> None:
        bench.append(rated, stored(_from_file(member, intake.plan.columns, intake.faults, intake.progress), loader))

    bench.append(rated, ())
    intake.read_named(TABLE_SUFFIXES, take)
    with bench.writing(intake.folder / TABLES, holds_prose=True):
        bench.fill(RATED_TRIPLES, "FROM rated", drop="rated")


def stored(triples: Iterable[Phrases], loader: Loader) -> Iterator[Phrases]:
    """Passes them on, once they are on their way into the store."""
    phrase, relation = PREFIXES["phrase"], PREFIXES["relation"]
    triples = iter(triples)
    while batch := list(islice(triples, 50_000)):
        iris = (
            (phrase_iri(phrase, t.subject), phrase_iri(relation, t.relation), phrase_iri(phrase, t.object))
            for t in batch
        )
        loader.add("".join("<{}> <{}> <{}> .\n".format(*triple) for triple in iris).encode())
        yield from batch


def _from_file(member: Member, columns: Sequence[str], faults: Faults, progress: Progress) -> Iterator[RatedTriple]:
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
            yield RatedTriple(subject, relation, value, _merit(*fields[3:]))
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
    return chance * min(STRAY_MERIT * (1 + math.log(count_in(count) or 1) / 2), 1)
