"""Files of `subject, value` to score, and of `subject, value, score` to learn from, as in the WSDM Cup."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.rows import Row, bad_row, read_rows, whole_number
from kbox_lite.streams import input_name, open_input, text_lines
from kbox_lite.text import name_key

_HEADINGS = (
    "subjects?|persons?|people|names?|entity|entities|artist|company",
    "values?|objects?|professions?|occupations?|nationality|nationalities|country|type|genre|industry",
    "scores?|labels?|relevance|rating|grade",
)


class Label(NamedTuple):
    subject: str
    predicate: str
    value: str
    score: int


def read_pairs(path: str | Path, predicate: str) -> list[tuple[str, str, str]]:
    """A third column is ignored."""
    return [(row.cells[0], predicate, row.cells[1]) for row in _rows(path, predicate)]


def read_labels(path: str | Path, predicate: str) -> list[Label]:
    labels: dict[tuple[str, str], Label] = {}
    for row in _rows(path, predicate):
        subject, value, text = (*row.cells, "")[:3]
        score = whole_number(text)
        if score is None or score > 7:
            raise bad_row(input_name(path), row, f"expected a score from 0 to 7 in the third column, not '{text}'")
        if labels.setdefault((subject, value), Label(subject, predicate, value, score)).score != score:
            raise bad_row(input_name(path), row, f"{subject} as {value} has another score on an earlier line")
    return list(labels.values())


def _rows(path: str | Path, predicate: str) -> Iterator[Row]:
    name, row = input_name(path), None
    headings = (_HEADINGS[0], f"{_HEADINGS[1]}|{re.escape(name_key(predicate))}", _HEADINGS[2])
    with open_input(path) as stream:
        for row in read_rows(text_lines(stream, name), name, headings):
            if (
                len(row.cells) < 2
                or not all(row.cells[:2])
                or (len(row.cells) == 2 and row.cells[1] in tuple("01234567"))
            ):
                raise bad_row(name, row, "expected a subject and a value, separated by a tab or a comma")
            yield row
    if row is None:
        raise InputError(f"{name} has no rows: expected a subject and a value on each line")
