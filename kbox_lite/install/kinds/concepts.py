"""The Concept Graph's `concept, instance, count` rows, as a side table and as RDF with weighted predicates."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Connection, Engine, String, Table, func, select

from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.kinds.spreadsheets.values import count_in
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.rdf.terms import PLAIN_PHRASE, PREFIXES, phrase_iri
from kbox_lite.storage import side_tables
from kbox_lite.storage.workbench import fill, fill_with_rows, scratch, staged
from kbox_lite.system.streams import text_lines
from kbox_lite.text.definitions import definition, kinds
from kbox_lite.text.delimited import SAMPLE_LINES, Field, tidy, whole_number
from kbox_lite.text.delimited import Table as TextTable
from kbox_lite.text.sentences import Passage, unmarked

_FIELDS = (
    Field("concept", "concepts?", "class|category|hypernym"),
    Field("instance", "instances?", "entity|name|hyponym"),
    Field("count", "counts?|frequency|freq", "relations|n"),
)
_TIDY_ROW = re.compile(r"(?:[!#-~]++(?: [!#-~]++)*+\t){2}[1-9][0-9]{0,17}\n")  # ASCII words without quotes
_BLOCK_ROWS = 100_000

_read = Table("concepts", scratch, Column("instance", String), Column("concept", String), Column("count", BigInteger))


def stage_concepts(member: Member, columns: Sequence[str], engine: Engine, faults: Faults) -> None:
    file = faults.of(member.name, "rows of concept, instance and count")
    numbers = array("q")  # in the file, of each line that the table reader gets

    def untidy(lines: Iterator[str]) -> Iterator[str]:
        """Rows that need no tidying go straight to DuckDB, once the file's top shows that it is as published."""
        batch, first = list(islice(lines, SAMPLE_LINES)), 1
        are_tidy = list(map(_is_tidy, batch))
        is_as_published = not columns and all(are_tidy[:10]) and 2 * sum(are_tidy) > len(batch)
        while batch:
            runs = groupby(batch, _is_tidy) if is_as_published and first > 1 else [(False, iter(batch))]
            tidy_rows: list[str] = []
            for is_tidy, grouped in runs:
                run = list(grouped)
                numbers.extend([first] if is_tidy else range(first, first + len(run)))
                first += len(run)
                if is_tidy:
                    tidy_rows += run
                    file.good += len(run)
                yield from ["\n"] if is_tidy else run
            _stage_tidy(connection, tidy_rows)
            batch = list(islice(lines, _BLOCK_ROWS))

    def rows() -> Iterator[tuple[str, str, int]]:
        table = TextTable(untidy(text_lines(member.stream, member.name)), member.name, _FIELDS, columns)
        for line, cells in table.rows():
            if len(cells) == 3 and cells[0] and cells[1] and (count := whole_number(cells[2]) or count_in(cells[2])):
                file.good += 1
                yield tidy(cells[1]), tidy(cells[0]), count
            else:
                problem = "expected a concept, an instance and a count above 0"
                file.reject(numbers[line - 1], problem, "\t".join(cells).encode())

    with engine.connect() as connection:
        fill_with_rows(connection, _read, rows())
    file.check()


def _is_tidy(line: str) -> bool:
    return _TIDY_ROW.fullmatch(line) is not None


def _stage_tidy(connection: Connection, rows: list[str]) -> None:
    if rows:
        (row,) = select(func.unnest(func.string_split("".join(rows)[:-1], "\n")).label("row")).subquery().c
        concept, instance, count = (func.split_part(row, "\t", place) for place in (1, 2, 3))
        fill(connection, _read, select(instance, concept, count.cast(BigInteger)))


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
    total = func.least(func.sum(_read.c["count"]), 10**18).cast(BigInteger).label("total")
    summed = select(instance, concept, total).group_by(instance, concept)
    with engine.connect() as connection, staged(connection, summed) as pairs:
        highest = select(pairs.c.instance, func.max(pairs.c.total).label("total")).group_by(pairs.c.instance)
        with staged(connection, highest) as most:
            weight = (1 + func.round(6 * pairs.c.total / most.c.total)).label("weight")
            weighed = select(pairs, weight).join_from(pairs, most, pairs.c.instance == most.c.instance)
            with staged(connection, weighed) as rows:
                fill(connection, side_tables.concepts, select(rows))


def concept_triples(engine: Engine) -> Iterator[bytes]:
    """Nearly all phrases need no escape in an IRI, and DuckDB writes those much faster."""
    stored, namespace = side_tables.concepts.c, PREFIXES["concept"]
    is_plain = func.regexp_full_match(func.concat(stored.instance, stored.concept), PLAIN_PHRASE.pattern, type_=Boolean)
    with engine.connect() as connection:
        total = connection.execute(select(func.count(stored.weight))).scalar_one()
        for page in range(math.ceil(total / side_tables.PAGE_ROWS)):
            row = select(side_tables.concepts, is_plain.label("is_plain")).where(side_tables.in_page(page)).subquery().c
            ends = row.instance, row.concept
            instance, concept = (func.concat(namespace, func.replace(end, " ", "_")) for end in ends)
            plain = func.string_agg(func.concat(*_line(instance, row.weight, concept)), "").filter(row.is_plain)
            others = func.list(func.row(row.instance, row.weight, row.concept)).filter(~row.is_plain)
            lines, escaped = connection.execute(select(plain, others)).one()
            yield (lines or "").encode()
            for one, weight, kind in escaped or ():
                yield "".join(_line(phrase_iri(namespace, one), str(weight), phrase_iri(namespace, kind))).encode()


def _line(instance: Any, weight: Any, concept: Any) -> tuple[Any, ...]:
    return "<", instance, f"> <{PREFIXES['weight']}", weight, "> <", concept, "> .\n"
