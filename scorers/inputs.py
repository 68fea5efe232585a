"""Files of `subject, value` to score, and of `subject, value, score` to learn from, as in the WSDM Cup."""

import re
from collections.abc import Iterable
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.rdf.terms import as_iri, term_words
from kbox_lite.system.streams import input_name
from kbox_lite.text.delimited import (
    NUMERIC,
    Columns,
    Field,
    Row,
    Table,
    bad_row,
    heading_key,
    read_lines,
    tidy,
    whole_number,
)

_SUBJECT = Field("subject", "subjects?|persons?|(?:full )?names?|entity|entities", "people|artist|company|who")
_OTHER_RELATIONS = "professions?|occupations?|nationality|nationalities|country|type|genre|industry"
_SYNONYMS = ("professions?|occupations?|jobs?|job title", "nationality|nationalities|citizenship")
_SCORES = "scores?|labels?|relevance|rating|grade"
_BARE_SCORES = frozenset("01234567")


class Label(NamedTuple):
    subject: str
    predicate: str
    value: str
    score: int


def read_pairs(path: str | Path, predicate: str, columns: Columns = None) -> list[tuple[str, str, str]]:
    """A score in a third column is ignored."""
    return [(cells[0], predicate, cells[1]) for _, cells in _rows(path, predicate, columns, scored=False)]


def read_labels(path: str | Path, predicate: str, columns: Columns = None) -> list[Label]:
    labels: dict[tuple[str, ...], Label] = {}
    for row in _rows(path, predicate, columns, scored=True):
        subject, value, text = map(tidy, (*row.cells, "")[:3])
        score = whole_number(text)
        if score is None or score > 7:
            raise bad_row(input_name(path), row, f"expected a score from 0 to 7 in the third column, not '{text}'")
        label = Label(subject, predicate, value, score)
        if labels.setdefault(_judged(label), label).score != score:
            raise bad_row(input_name(path), row, f"{subject} as {value} has another score on an earlier line")
    return list(labels.values())


def refuse_conflicts(labels: Iterable[Label]) -> None:
    scores: dict[tuple[str, ...], int] = {}
    for label in labels:
        if (other := scores.setdefault(_judged(label), label.score)) != label.score:
            raise InputError(f"{label.subject} as {label.value} is scored both {other} and {label.score}: keep one")


def _judged(label: Label) -> tuple[str, ...]:
    return as_iri(label.subject) or label.subject, _words(label.predicate), label.value.casefold()


def _words(predicate: str) -> str:
    return term_words(iri) if (iri := as_iri(predicate)) else heading_key(predicate)


def _rows(path: str | Path, predicate: str, columns: Columns, scored: bool) -> list[Row]:
    name, words = input_name(path), _words(predicate)
    own = next((names for names in _SYNONYMS if re.fullmatch(names, words)), f"{re.escape(words)}s?")
    fields = (
        _SUBJECT,
        Field("value", own, "values?|objects?" + "|country" * (own == _SYNONYMS[1]), _OTHER_RELATIONS),
        Field("score", _SCORES, optional=not scored),
        Field("predicate", "predicate|relation|property", optional=True),
    )
    table = Table(read_lines(path), name, fields, columns)
    places = table.places()
    if not places and table.width > 2 and any(re.fullmatch(own, _words(cell)) for cell in _column(table, 1)):
        places = [0, 2, 3, 1]  # whole triples
    if not (rows := list(table.rows(places))):
        raise InputError(f"{name} has no rows: expected a subject and a value on each line")
    usual_width = mode(len(row.cells) for row in rows)
    for row in rows:
        cells = row.cells
        if len(cells) < 2 or not all(cells[:2]) or (len(cells) == 2 and cells[1] in _BARE_SCORES):
            raise bad_row(name, row, "expected a subject and a value, separated by a tab or a comma")
        is_unscored = not places and len(cells) > 2 and not NUMERIC.fullmatch(cells[2])
        if not cells[-1] or (len(cells) > usual_width and not places and (is_unscored or len(cells) > 3)):
            raise bad_row(name, row, "it has more cells than the other rows: put quotes around a name with a comma")
        if is_unscored:
            raise table.ambiguous(f"line {row.line} has '{cells[2]}' in its third column, which is no score")
        if places and cells[3:] and not re.fullmatch(own, _words(cells[3])):
            raise bad_row(name, row, f"it is about {cells[3]}, not {predicate}: give each predicate a file of its own")
    return rows


def _column(table: Table, at: int) -> list[str]:
    return [row.cells[at] for row in table.sample if len(row.cells) > at]
