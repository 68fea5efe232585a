"""The Concept Graph's `concept, instance, count` rows, as a side table and as RDF with weighted predicates."""

from collections.abc import Iterable, Iterator
from itertools import islice

from sqlalchemy import BigInteger, Column, Engine, String, Table, func, select

from kbox_lite import tables
from kbox_lite.install.database import fill, fill_with_rows, scratch
from kbox_lite.install.faults import Faults
from kbox_lite.install.members import Member
from kbox_lite.rows import read_rows, tidy, whole_number
from kbox_lite.sentences import Passage, definition, kinds, unmarked
from kbox_lite.streams import text_lines
from kbox_lite.terms import PREFIXES, phrase_iri

_HEADINGS = ("concepts?|class|category", "instances?|entity|name", "counts?|frequency|freq|relations|n")

_read = Table("concepts", scratch, Column("instance", String), Column("concept", String), Column("count", BigInteger))


def stage_concepts(member: Member, engine: Engine, faults: Faults) -> None:
    with engine.connect() as connection:
        fill_with_rows(connection, _read, _rows(member, faults))


def stage_definitions(passages: Iterable[Passage], engine: Engine) -> None:
    """`X is an American film director` counts for `american film director`, `film director` and `director`."""

    def rows() -> Iterator[tuple[str, str, int]]:
        for passage in passages:
            text = unmarked(passage.text)
            for kind in kinds(definition(passage.title, text, passage.position == 0)) if passage.title else ():
                words = kind.split()
                yield from ((passage.title, concept, 1) for concept in {kind, " ".join(words[-2:]), words[-1]})

    with engine.connect() as connection:
        fill_with_rows(connection, _read, rows())


def weigh_concepts(engine: Engine) -> None:
    """A concept's weight is 1 to 7, by its count against the instance's highest."""
    instance, concept = (
        func.lower(_read.c.instance).label("instance"),
        func.lower(_read.c.concept).label("concept"),
    )
    pairs = select(instance, concept, func.sum(_read.c["count"]).label("total")).group_by(instance, concept).cte()
    most = select(pairs.c.instance, func.max(pairs.c.total).label("total")).group_by(pairs.c.instance).subquery()
    weight = 1 + func.round(6 * pairs.c.total / most.c.total)
    weighted = select(pairs, weight).join(most, pairs.c.instance == most.c.instance)
    with engine.connect() as connection:
        fill(connection, tables.concepts, weighted)


def concept_triples(engine: Engine) -> Iterator[bytes]:
    concept, weight = PREFIXES["concept"], PREFIXES["weight"]
    lines = (
        f"<{phrase_iri(concept, row[0])}> <{weight}{row[2]}> <{phrase_iri(concept, row[1])}> .\n"
        for row in tables.stream_rows(engine, select(*tables.concepts.c["instance", "concept", "weight"]))
    )
    while block := "".join(islice(lines, 20_000)):
        yield block.encode()


def _rows(member: Member, faults: Faults) -> Iterator[tuple[str, str, int]]:
    file = faults.of(member.name, "rows of concept, instance and count")
    for line, cells in read_rows(text_lines(member.stream, member.name), member.name, _HEADINGS):
        if len(cells) == 3 and cells[0] and cells[1] and (count := whole_number(cells[2])):
            file.good += 1
            yield tidy(cells[1]), tidy(cells[0]), count
        else:
            file.reject(line, "expected a concept, an instance and a count above 0", "\t".join(cells).encode())
    file.check()
