"""The tables of one install, as N-Triples."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from pyoxigraph import Literal

from kbox_lite.errors import InputError
from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.kinds.spreadsheets.keys import CODE_HEADING, Keys, joined_cells
from kbox_lite.install.kinds.spreadsheets.shapes import kind_of, open_table
from kbox_lite.install.kinds.spreadsheets.sheet import Column, Sheet, local_words, uses_in
from kbox_lite.install.kinds.spreadsheets.values import MISSING
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.progress import Progress
from kbox_lite.rdf.terms import PREFIXES, compact, phrase_iri
from kbox_lite.storage.manifest import Kind
from kbox_lite.storage.workbench import Workbench
from kbox_lite.text.delimited import shown, tidy

_LABEL, _ALIAS, _TYPE = f"<{PREFIXES['rdfs']}label>", f"<{PREFIXES['skos']}altLabel>", f"<{PREFIXES['rdf']}type>"
_NOTATION = f"<{PREFIXES['skos']}notation>"
_SHORT_NUMBER = re.compile(r"[0-9]{1,4}")  # as an alias, it would be linked in every text


class Spreadsheets:
    """Takes the tables one by one. Their triples come at the end, since a cell may name a row of a later table."""

    def __init__(self, dataset: str, columns: Sequence[str], scratch: Path, faults: Faults, progress: Progress) -> None:
        self._namespace, self._columns, self._scratch = f"{PREFIXES['row']}{dataset}:", columns, scratch
        self._faults, self._progress = faults, progress
        self._sheets: list[Sheet] = []

    def add(self, member: Member) -> None:
        if not (table := open_table(member, self._columns)).top:
            self._progress.note(f"Skipped {member.name}, which is empty")
            return
        spool, first_row = self._scratch / f"sheet-{len(self._sheets)}", sum(sheet.rows for sheet in self._sheets)
        are_triples = not self._columns and kind_of(table, (), Kind.RDF) is Kind.TRIPLES
        if are_triples and not table.header:
            raise InputError(f"{member.name} has no header: add one, or install it alone with --kind triples")
        places = table.places() if are_triples else None
        sheet = Sheet(table, uses_in(self._columns), spool, first_row, self._faults)
        sheet.edge = [sheet.columns[at] for at in (places or [])[:3] if at is not None]
        self._sheets.append(sheet)

    def triples(self, bench: Workbench) -> Iterator[bytes]:
        headings = {column.key for sheet in self._sheets for column in sheet.columns}
        if unknown := uses_in(self._columns).keys() - headings:
            raise InputError(f"--columns: no table has the column '{min(unknown)}': see {', '.join(sorted(headings))}")
        if not (sheets := [sheet for sheet in self._sheets if sheet.rows]):
            return
        keys = Keys(bench, sheets)
        keys.give_iris(wish for sheet in sheets for wish in self._wishes(sheet))
        keys.link()
        for sheet in sheets:
            if sheet.edge:
                yield from ("".join(self._edges(sheet, *batch, keys)).encode() for batch in sheet.batches())
                self._progress.note(f"{sheet.file}: {sheet.rows:,} triples of {shown(c.heading for c in sheet.edge)}")
                continue
            yield _schema(sheet).encode()
            for rows, cells in sheet.batches():
                yield "".join(_lines(sheet, rows, cells, keys)).encode()
            self._say(sheet, keys.iris(range(sheet.first_row, sheet.first_row + 1))[0])

    def _edges(self, sheet: Sheet, rows: range, cells: dict[Column, Sequence[str]], keys: Keys) -> Iterator[str]:
        """An end that names no row is a thing of its own, unless it is an object that is a number or a date."""
        links = {column: keys.links(rows, column) for column in sheet.edge[::2]}
        for row, *texts in zip(rows, *(cells[column] for column in sheet.edge), strict=True):
            if not all(texts):
                raise InputError(f"{sheet.file}: ({shown(texts)}) lacks a subject, a relation or an object")
            ends = []
            for column, text in zip(sheet.edge[::2], map(tidy, texts[::2]), strict=True):
                if target := links[column].get(row):
                    ends.append(f"<{target}>")
                elif ends and column.read and column.read(text):
                    ends.append(_term(column, text))
                else:
                    ends.append(f"<{phrase_iri(self._namespace, text)}>")
                    yield f"{ends[-1]} {_LABEL} {Literal(text)} .\n"
            predicate = _predicate(words := local_words(texts[1]) or "related to")
            yield f"{ends[0]} <{predicate}> {ends[1]} .\n<{predicate}> {_LABEL} {Literal(words)} .\n"

    def _wishes(self, sheet: Sheet) -> Iterator[tuple[int, str]]:
        """A code makes the IRI, else the name. The dataset is in it, since another's row 1 is another thing."""
        namespace = phrase_iri(self._namespace, sheet.name) + ":"
        whole = [code for code in sheet.codes if code.is_distinct and code.evidence.filled == sheet.rows]
        for rows, cells in sheet.batches():
            for row, key in zip(rows, cells[whole[0]] if whole else _labels(sheet, rows, cells), strict=True):
                yield row, phrase_iri(namespace, key[:200])

    def _say(self, sheet: Sheet, example: str) -> None:
        lines = [f"{sheet.file}: {sheet.rows:,} rows, each a {compact(_class(sheet))}, such as {compact(example)}"]
        for column in sheet.columns:
            if column.use == "skip" or not column.evidence.filled:
                made = "left out" if column.use else "empty"
            elif column in sheet.names:
                made = "the name, rdfs:label"
            else:
                made = f"{compact(_predicate(column.words))}, {'; '.join(column.remarks)}"
                made += "; also an alias" * (column in sheet.codes)
                made += f", as {compact(_link(column))}" * (
                    column.is_linked and _link(column) != _predicate(column.words)
                )
            lines.append(f"  {column.heading}: {made}")
        if not any(column.use == "name" or "name" in column.key for column in sheet.names):
            lines.append("  No heading says 'name'. To choose the column of names, add --force --columns HEADING")
        for line in (*lines, *(f"  {remark}" for remark in islice(sheet.remarks, 30))):
            self._progress.note(line)


def _class(sheet: Sheet) -> str:
    return PREFIXES["table"] + sheet.thing.replace(" ", "_")


def _predicate(words: str) -> str:
    return PREFIXES["column"] + words.replace(" ", "_")


def _link_words(column: Column) -> str:
    """What `supplier_id` links to is the supplier."""
    match = CODE_HEADING.fullmatch(column.key)
    return column.words.rpartition(" ")[0] or column.words if match and match[1] else column.words


def _link(column: Column) -> str:
    return _predicate(_link_words(column))


def _schema(sheet: Sheet) -> str:
    terms = {_class(sheet): sheet.thing}
    for column in sheet.columns:
        if _has_predicate(sheet, column):
            terms |= {_predicate(words): words for words in (column.words, _link_words(column))[: 1 + column.is_linked]}
    return "".join(f"<{iri}> {_LABEL} {Literal(words)} .\n" for iri, words in terms.items())


def _has_predicate(sheet: Sheet, column: Column) -> bool:
    """The names of a column `product` are labels alone, or each product would have itself for its product."""
    return bool(column.evidence.filled) and column.use != "skip" and (sheet.names != [column] or "name" in column.key)


def _labels(sheet: Sheet, rows: range, cells: dict[Column, Sequence[str]]) -> list[str]:
    names = joined_cells([cells[column] for column in sheet.names]) if sheet.names else [""] * len(rows)
    codes = cells[sheet.codes[0]] if sheet.codes else names
    return [
        name or (f"{sheet.thing} {code or row - sheet.first_row + 1}" if not code or code.isdigit() else code)
        for row, name, code in zip(rows, names, codes, strict=True)
    ]


def _lines(sheet: Sheet, rows: range, cells: dict[Column, Sequence[str]], keys: Keys) -> Iterator[str]:
    iris, kind = keys.iris(rows), _class(sheet)
    for iri, label in zip(iris, _labels(sheet, rows, cells), strict=True):
        yield f"<{iri}> {_TYPE} <{kind}> .\n<{iri}> {_LABEL} {Literal(label)} .\n"
    for column in (column for column in sheet.columns if _has_predicate(sheet, column)):
        predicate, link, is_code = _predicate(column.words), _link(column), column in sheet.codes
        links = keys.links(rows, column) if column.is_linked else {}
        terms = {text: _term(column, text) for text in set(cells[column])}
        for row, iri, text in zip(rows, iris, cells[column], strict=True):
            if target := links.get(row):
                yield f"<{iri}> <{link}> <{target}> .\n"
            if terms[text] and not (target and link == predicate):
                yield f"<{iri}> <{predicate}> {terms[text]} .\n"
                if is_code:
                    yield f"<{iri}> {_NOTATION if _SHORT_NUMBER.fullmatch(text) else _ALIAS} {Literal(text)} .\n"


def _term(column: Column, text: str) -> str:
    if column.read and text:
        if value := column.read(text):
            return f'"{value[0]}"^^<{PREFIXES["xsd"]}{value[1]}>'
        if MISSING.fullmatch(text):
            return ""
    return text and str(Literal(text))
