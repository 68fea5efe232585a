"""Documents with their true mentions, and the precision and recall of links against them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.rdf.terms import PREFIXES, as_iri, title, wikipedia_namespace
from kbox_lite.system.streams import input_name, open_input, text_lines

Link = tuple[str, int, int]  # an IRI and a span
Row = TypeVar("Row")


class Judgement(msgspec.Struct, frozen=True):
    """A mention, whose entity has this `iri`, `wikidata` id or Wikipedia `title`, or failing those this `name`.

    Recall counts those that are `required` and have an `iri` or a `title`.
    """

    span: tuple[int, int]
    iri: str | None = None
    title: str | None = None
    name: str | None = None
    wikidata: str | None = None
    required: bool = True

    def overlaps(self, start: int, end: int) -> bool:
        return self.span[0] < end and start < self.span[1]

    def means(self, iri: str) -> bool:
        if iri in (as_iri(self.iri or ""), f"{PREFIXES['wd']}{self.wikidata}"):
            return True
        if self.iri or not wikipedia_namespace(iri):
            return False
        if self.title:
            return title(iri) == self.title.replace("_", " ")
        return re.sub(r" \(.*|, .*", "", title(iri)).lower() == (self.name or "").lower()


class Judged(msgspec.Struct, frozen=True):
    """Only the stretch `judged` of the text counts, if one is given."""

    id: str | int
    text: str
    mentions: list[Judgement]
    judged: tuple[int, int] | None = None

    def covers(self, start: int, end: int) -> bool:
        return self.judged is None or (self.judged[0] <= start and end <= self.judged[1])

    def under(self, start: int, end: int) -> list[Judgement]:
        return [each for each in self.mentions if each.overlaps(start, end)]

    def verdict(self, iri: str, start: int, end: int) -> bool | None:
        """None for a link outside the judged stretch, or a wrong one on optional mentions alone."""
        if not self.covers(start, end):
            return None
        under = self.under(start, end)
        if any(each.means(iri) for each in under):
            return True
        return None if under and not any(each.required for each in under) else False


class Measures(msgspec.Struct, frozen=True):
    precision: float
    recall: float
    f1: float
    links: int
    mentions: int


class _Entity(msgspec.Struct):
    iri: str
    spans: list[tuple[int, int]]


class _Linked(msgspec.Struct):
    id: str | int
    entities: list[_Entity]


def measure(documents: Iterable[Judged], run: Mapping[str, Sequence[Link]], *, concepts: bool = False) -> Measures:
    """Words without a capital count only with `concepts`, since few sets of judgements mark them all."""
    verdicts, found = [], []
    for document in documents:
        links = [link for link in run.get(str(document.id), ()) if document.covers(*link[1:])]
        counted = (link for link in links if concepts or not document.text[link[1] : link[2]].islower())
        verdicts += [verdict for link in counted if (verdict := document.verdict(*link)) is not None]
        found += [
            any(each.overlaps(start, end) and each.means(iri) for iri, start, end in links)
            for each in document.mentions
            if each.required
            and (each.iri or each.title)
            and (concepts or not document.text[slice(*each.span)].islower())
        ]
    if not found:
        raise InputError(
            "no mention in the judgements has a capital letter and an `iri` or a `title`: nothing to measure"
        )
    precision, recall = sum(verdicts) / max(len(verdicts), 1), sum(found) / len(found)
    return Measures(precision, recall, 2 * precision * recall / (precision + recall or 1), len(verdicts), len(found))


def read_judged(path: str | Path) -> list[Judged]:
    return _records(path, Judged, '{"id", "text", "mentions": [{"span", "iri"}]}')


def read_run(path: str | Path) -> dict[str, list[Link]]:
    rows = _records(path, _Linked, "line of `kbox link --format jsonl`")
    return {str(row.id): [(each.iri, *span) for each in row.entities for span in each.spans] for row in rows}


def _records(path: str | Path, row: type[Row], expected: str) -> list[Row]:
    decoder, rows = msgspec.json.Decoder(row), []
    with open_input(path) as stream:
        for number, line in enumerate(text_lines(stream, input_name(str(path))), 1):
            try:
                rows += [decoder.decode(line)] if line.strip() else []
            except (msgspec.DecodeError, RecursionError) as error:
                raise InputError(f"{input_name(str(path))}, line {number}: {error}; expected a {expected}") from error
    return rows
