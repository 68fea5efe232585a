"""Files of `subject, value` to score, and of `subject, value, score` to learn from, as in the WSDM Cup."""

import re
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.rows import Row, bad_row, read_rows, tidy, whole_number
from kbox_lite.streams import input_name, open_input, text_lines
from kbox_lite.text import name_key, words

_SUBJECTS = "subjects?|persons?|people|names?|entity|entities|artist|company"
_VALUES = "values?|objects?|professions?|occupations?|nationality|nationalities|country|type|genre|industry"
_VALUE_HEADINGS = {"profession": "professions?|occupations?", "nationality": "nationality|nationalities|citizenship"}
_SCORES = "scores?|labels?|relevance|rating|grade"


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
        subject, value, text = map(tidy, (*row.cells, "")[:3])
        score = whole_number(text)
        if score is None or score > 7:
            raise bad_row(input_name(path), row, f"expected a score from 0 to 7 in the third column, not '{text}'")
        if labels.setdefault((subject, value), Label(subject, predicate, value, score)).score != score:
            raise bad_row(input_name(path), row, f"{subject} as {value} has another score on an earlier line")
    return list(labels.values())


def _rows(path: str | Path, predicate: str) -> list[Row]:
    name = input_name(path)
    # A column that is named after another relation is not ours.
    own = _VALUE_HEADINGS.get(name_key(predicate), re.escape(name_key(predicate)))
    with open_input(path) as stream:
        lines = list(text_lines(stream, name))
    has_own = any(
        re.fullmatch(own, word) for line in lines[:10] if re.search(f"(?i){_SUBJECTS}", line) for word in words(line)
    )
    rows = list(read_rows(lines, name, (_SUBJECTS, own if has_own else f"{own}|{_VALUES}", _SCORES)))
    if not rows:
        raise InputError(f"{name} has no rows: expected a subject and a value on each line")
    usual_width = mode(len(row.cells) for row in rows)
    for row in rows:
        if len(row.cells) < 2 or not all(row.cells[:2]) or (len(row.cells) == 2 and row.cells[1] in tuple("01234567")):
            raise bad_row(name, row, "expected a subject and a value, separated by a tab or a comma")
        is_scored = len(row.cells) == 3 and whole_number(row.cells[2]) is not None
        if not row.cells[-1] or (len(row.cells) > usual_width and not is_scored):
            raise bad_row(name, row, "it has more cells than the other rows: put quotes around a name with a comma")
    return rows
