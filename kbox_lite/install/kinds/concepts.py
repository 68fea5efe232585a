"""The Concept Graph's `concept, instance, count` rows, as a side table and as RDF with weighted predicates."""

import re
from array import array
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.intake import Intake
from kbox_lite.install.kinds.spreadsheets.values import count_in
from kbox_lite.install.load import Loader
from kbox_lite.rdf.terms import PLAIN_PHRASE, PREFIXES, phrase_iri
from kbox_lite.storage.dataset import TABLES
from kbox_lite.storage.kept_tables import CONCEPTS
from kbox_lite.storage.table import PAGE_ROWS, Table, quoted
from kbox_lite.storage.workbench import Workbench
from kbox_lite.system.streams import text_lines
from kbox_lite.text.definitions import definition, kinds
from kbox_lite.text.delimited import SAMPLE_LINES, TABLE_SUFFIXES, Field, tidy, whole_number
from kbox_lite.text.delimited import Table as TextTable
from kbox_lite.text.sentences import Passage, unmarked

_FIELDS = (
    Field("concept", "concepts?", "class|category|hypernym"),
    Field("instance", "instances?", "entity|name|hyponym"),
    Field("count", "counts?|frequency|freq", "relations|n"),
)
_TIDY_ROW = re.compile(r"(?:[!#-~]++(?: [!#-~]++)*+\t){2}[1-9][0-9]{0,17}\n")  # ASCII words without quotes
_BLOCK_ROWS = 100_000


class _Pair(NamedTuple):
    instance: str
    concept: str
    times: int


_PAIRS = Table("pairs", _Pair)


def load(intake: Intake, loader: Loader) -> None:
    intake.bench.append(_PAIRS, ())
    intake.read_named(TABLE_SUFFIXES, partial(_stage, intake))
    _weigh_and_load(intake, loader)


def load_definitions(intake: Intake, loader: Loader, passages: Iterable[Passage]) -> None:
    with intake.progress.step("Reading definitions"):
        intake.bench.append(_PAIRS, _defined(passages))
    _weigh_and_load(intake, loader)


def _stage(intake: Intake, member: Member) -> None:
    file, columns = intake.faults.of(member.name, "rows of concept, instance and count"), intake.plan.columns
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
            _stage_tidy(intake.bench, tidy_rows)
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

    intake.bench.append(_PAIRS, rows())
    file.check()


def _is_tidy(line: str) -> bool:
    return _TIDY_ROW.fullmatch(line) is not None


def _stage_tidy(bench: Workbench, rows: list[str]) -> None:
    if rows:
        cells = ", ".join(f"split_part(line, chr(9), {place})" for place in (2, 1, 3))
        lines = "SELECT unnest(split(?, chr(10))) AS line"
        bench.sql(f"INSERT INTO pairs SELECT {cells} FROM ({lines})", "".join(rows)[:-1])


def _defined(passages: Iterable[Passage]) -> Iterator[_Pair]:
    """`X is an American film director` counts for `american film director`, `film director` and `director`."""
    for passage in passages:
        text = unmarked(passage.text)
        for kind in kinds(definition(passage.title, text, passage.position == 0)) if passage.title else ():
            words = kind.split()
            yield from (_Pair(passage.title, concept, 1) for concept in {kind, " ".join(words[-2:]), words[-1]})


def _weigh_and_load(intake: Intake, loader: Loader) -> None:
    """A concept's weight is 1 to 7, by its count against the instance's highest."""
    bench = intake.bench
    with intake.progress.step("Weighing concepts"), bench.writing(intake.folder / TABLES):
        bench.stage(
            "pairs",
            f"""SELECT lower(instance) AS instance, lower(concept) AS concept,
                    least(sum(times), {10**18})::BIGINT AS count
                FROM pairs GROUP BY ALL""",
        )
        bench.stage("most", "SELECT instance, max(count) AS highest FROM pairs GROUP BY instance")
        weighed = "SELECT pairs.*, 1 + round(6 * count / highest) AS weight FROM pairs JOIN most USING (instance)"
        bench.stage("pairs", weighed, drop="most")
        bench.fill(CONCEPTS, "FROM pairs", drop="pairs")
        for block in _triples(bench):
            loader.add(block)


def _triples(bench: Workbench) -> Iterator[bytes]:
    """Nearly all phrases need no escape in an IRI, and DuckDB writes those much faster."""
    namespace = PREFIXES["concept"]
    line = quoted(_line(namespace + "{}", "{}", namespace + "{}"))
    ((total,),) = bench.sql("SELECT count(*) FROM side.concepts")
    for start in range(0, total, PAGE_ROWS):
        ((lines, escaped),) = bench.sql(f"""
            SELECT string_agg(format({line}, replace(instance, ' ', '_'), weight, replace(concept, ' ', '_')), '')
                    FILTER (is_plain),
                list((instance, weight, concept)) FILTER (NOT is_plain)
            FROM (SELECT *, regexp_full_match(instance || concept, {quoted(PLAIN_PHRASE.pattern)}) AS is_plain
                FROM side.concepts WHERE rowid BETWEEN {start} AND {start + PAGE_ROWS - 1})""")
        yield (lines or "").encode()
        for instance, weight, concept in escaped or ():
            yield _line(phrase_iri(namespace, instance), weight, phrase_iri(namespace, concept)).encode()


def _line(instance: str, weight: object, concept: str) -> str:
    return f"<{instance}> <{PREFIXES['weight']}{weight}> <{concept}> .\n"
