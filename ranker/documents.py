"""Documents from text files, folders, standard input and JSON Lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.streams import files_under, input_name, open_input, suffix, text_lines

_JSON_LINES = (".jsonl", ".ndjson", ".json")
_IN_FOLDERS = (".txt", ".text", ".md", ".jsonl", ".ndjson", "")


class Document(msgspec.Struct, frozen=True):
    text: str
    id: str | int | None = None


def read_documents(paths: Iterable[str | Path]) -> Iterator[Document]:
    for given in paths:
        if not Path(given).is_dir():
            yield from _file(given)
        elif files := [path for path in files_under(Path(given)) if suffix(path.name) in _IN_FOLDERS]:
            yield from chain.from_iterable(map(_file, files))
        else:
            raise InputError(f"the folder {given} has no text or JSON Lines files")


def _file(path: str | Path) -> Iterator[Document]:
    name = input_name(path)
    with open_input(path) as stream:
        is_json = suffix(name) in _JSON_LINES or re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"', stream.peek())
        lines = text_lines(stream, name)
        if not is_json:
            yield Document("".join(lines), str(path))
            return
        for number, line in enumerate(lines, 1):
            if line.strip():
                try:
                    document = msgspec.json.decode(line, type=Document)
                except msgspec.DecodeError as error:
                    expected = 'expected one {"id": ..., "text": ...} object on each line'
                    raise InputError(f"{name}, line {number}: {error}; {expected}") from error
                yield msgspec.structs.replace(document, id=number) if document.id is None else document
