"""Files of word vectors: the text and binary formats of word2vec and fastText, and GloVe's, which has no header."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from kbox_lite.errors import InputError
from kbox_lite.install.kinds.model_files import refuse_model
from kbox_lite.system.streams import BUFFER_BYTES, MAX_LINE_BYTES, Stream, line_too_long

Matrix = NDArray[np.float32]
Batch = tuple[list[str], Matrix]
Line = tuple[int, bytes]  # with its number

_BOM = b"\xef\xbb\xbf"
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(\d{1,12})[ \t]+([1-9]\d{0,5})[ \t\r]*\n")
_NUMBER = re.compile(rb"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?")
# What tells a value too many from the end of a token such as `route 66` or `Web 2.0`.
_ENDS_IN_VALUE = re.compile(rb"\s(?:-\d+\.|0\.|\d+\.\d{3}|-?[\d.]+e-)[\d.eE+-]*$")
_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1f\ufffd]")
_SAMPLE_BYTES, _SAMPLE_LINES, _BATCH_VALUES = 1 << 16, 20, 1 << 17


def looks_like_vectors(head: bytes) -> bool:
    """Whether a file starts with lines of a word and the same number of fractions."""
    header = _HEADER.match(head)
    lines = head[header.end() if header else 0 : _SAMPLE_BYTES].split(b"\n")
    lines = [line for line in lines[: min(_SAMPLE_LINES, len(lines) - 1) or 1] if line.strip()]
    width = mode([*map(_numbers_at_end, lines), 0])
    fitting = [line for line in lines if len(line.split()) == width + 1 == _numbers_at_end(line) + 1 and b"." in line]
    return width > 1 and 2 * len(fitting) > len(lines)


def read_batches(stream: Stream, name: str) -> Iterator[Batch]:
    """Words with their rows. There is at least one batch, and none is empty."""
    head = stream.peek()
    refuse_model(name, head)
    header = _HEADER.match(head)
    promised, dimensions = map(int, header.groups()) if header else (None, None)
    start = stream.read(header.end() if header else 0)
    if _is_text(head[len(start) : _SAMPLE_BYTES], dimensions):
        batches = _from_text(_lines(stream, name, start.count(b"\n")), dimensions, name)
    elif dimensions:
        batches = _from_binary(stream, dimensions, name)
    else:
        raise InputError(f"{name} is neither UTF-8 text nor word2vec's binary format: check the file, and --kind")
    count = 0
    for words, matrix in batches:
        count += len(words)
        yield words, matrix
    if promised not in (None, count):
        raise InputError(f"{name} has {count:,} vectors, but its first line says {promised:,}: get a fresh copy")
    if not count:
        raise InputError(f"{name} has no vectors: check the file, and --kind")


def _is_text(head: bytes, dimensions: int | None) -> bool:
    first = head.lstrip().partition(b"\n")[0]
    return _numbers_at_end(first) >= (dimensions or 1) or not _NOT_TEXT.search(_decoded(head)[:1000])


def _numbers_at_end(line: bytes) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, line.split()[:0:-1])))


def _lines(stream: Stream, name: str, number: int) -> Iterator[Line]:
    while line := stream.readline(MAX_LINE_BYTES):
        if len(line) == MAX_LINE_BYTES:
            raise line_too_long(name)
        number += 1
        if (line := line.removeprefix(_BOM) if number == 1 else line).strip():
            yield number, line


def _from_text(lines: Iterator[Line], dimensions: int | None, name: str) -> Iterator[Batch]:
    if not (first := list(islice(lines, _SAMPLE_LINES))):
        return
    dimensions = dimensions or mode(_numbers_at_end(line) for _, line in first)
    if not dimensions:
        raise InputError(f"{name}, line {first[0][0]}: expected a word and its numbers: check the file, and --kind")
    lines = chain(first, lines)
    while batch := list(islice(lines, _BATCH_VALUES // dimensions + 1)):
        yield _in_bulk(batch, dimensions) or _line_by_line(batch, dimensions, name)


def _in_bulk(lines: list[Line], dimensions: int) -> Batch | None:
    """None unless each line is one word and its numbers."""
    with suppress(ValueError):
        words, values = zip(*(line.split(None, 1) for _, line in lines), strict=True)
        matrix = np.loadtxt(values, "<f4", comments=None, ndmin=2, encoding="ascii")
        if matrix.shape == (len(lines), dimensions) and np.isfinite(matrix).all():
            return list(map(_decoded, words)), matrix
    return None


def _line_by_line(lines: list[Line], dimensions: int, name: str) -> Batch:
    words, matrix = [], np.full((len(lines), dimensions), np.nan, "<f4")
    for row, (number, line) in zip(matrix, lines, strict=True):
        word, *values = line.rsplit(None, dimensions)
        if len(values) < dimensions and line.startswith(b" "):  # the word is a space
            word, values = b"", [word, *values]
        if len(values) == dimensions and not _ENDS_IN_VALUE.search(word):
            with suppress(ValueError), np.errstate(over="ignore"):
                row[:] = list(map(float, values))
        if not np.isfinite(row).all():
            raise InputError(f"{name}, line {number:,}: expected a word and {dimensions} numbers: mend or remove it")
        words.append(_decoded(word.strip()))
    return words, matrix


def _from_binary(stream: Stream, dimensions: int, name: str) -> Iterator[Batch]:
    """Each word is followed by a space, its floats and, from some writers, a line feed."""
    size, rest, count = 4 * dimensions, b"", 0
    while len(rest) < MAX_LINE_BYTES and (block := stream.read(BUFFER_BYTES)):
        data, start, words, rows = rest + block, 0, [], []
        while 0 <= (space := data.find(b" ", start)) < len(data) - size:
            words.append(_decoded(data[start:space].lstrip(b"\n")))
            start = space + 1 + size
            rows.append(data[space + 1 : start])
        rest = data[start:]
        matrix = np.frombuffer(b"".join(rows), "<f4").reshape(-1, dimensions)
        if not (is_sound := np.isfinite(matrix).all(axis=1)).all():
            number = count + int(is_sound.argmin()) + 1
            raise InputError(f"{name}, vector {number:,}: a value is not a number: get a fresh copy")
        count += len(words)
        if words:
            yield words, matrix
    if rest.strip():
        raise InputError(f"{name} is damaged or cut short after {count:,} vectors: get a fresh copy")


def _decoded(word: bytes) -> str:
    """word2vec cuts long words short, even inside a character."""
    return word.decode(errors="replace")
