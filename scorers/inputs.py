"""Files of triples to score: `subject, value`, as in the WSDM Cup. A third column is ignored."""

from collections.abc import Iterator
from pathlib import Path

from kbox_lite.rows import bad_row, read_rows
from kbox_lite.streams import input_name, open_input, text_lines

_HEADINGS = (
    "subjects?|persons?|people|names?|entity|entities",
    "values?|objects?|professions?|occupations?|nationality|nationalities|country|type|genre|industry",
    "scores?|labels?|relevance|rating|grade",
)


def read_pairs(path: str | Path) -> Iterator[tuple[str, str]]:
    name = input_name(path)
    with open_input(path) as stream:
        for row in read_rows(text_lines(stream, name), name, _HEADINGS):
            if len(row.cells) < 2 or not all(row.cells[:2]):
                raise bad_row(name, row, "expected a subject and a value, separated by a tab or a comma")
            yield row.cells[0], row.cells[1]
