"""Documents from text, Markdown, HTML and JSON Lines."""

import re
from collections.abc import Callable, Iterable, Iterator
from html.parser import HTMLParser
from itertools import chain
from pathlib import Path

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.streams import Stream, files_under, input_name, open_input, suffix, text_lines

_JSON_LINES = (".jsonl", ".ndjson")
_MARKDOWN = (".md", ".markdown")
_HTML = (".html", ".htm", ".xhtml")
SUFFIXES = (".txt", ".text", *_MARKDOWN, *_HTML, *_JSON_LINES)


class Document(msgspec.Struct, frozen=True):
    text: str
    id: str | int | None = None
    title: str | None = None
    candidates: list[tuple[str, str, str]] | None = None


def read_documents(paths: Iterable[str | Path]) -> Iterator[Document]:
    """From files, folders, and standard input for `-`."""
    for given in paths:
        if not Path(given).is_dir():
            yield from _file(given)
        elif files := [path for path in files_under(Path(given)) if suffix(path.name) in SUFFIXES]:
            yield from chain.from_iterable(map(_file, files))
        else:
            raise InputError(f"the folder {given} has no text, Markdown, HTML or JSON Lines files")


def documents_in(stream: Stream, name: str, on_bad_line: Callable[[int, str, str], None]) -> Iterator[Document]:
    ending, head = suffix(name), stream.peek().removeprefix(b"\xef\xbb\xbf").lstrip()
    if head.startswith((b"%PDF", b"PK\x03\x04", b"{\\rtf")):
        raise InputError(f"{name} is a PDF, an archive or a word processor's file: save it as text")
    lines = text_lines(stream, name)
    if ending in (*_JSON_LINES, ".json") or re.match(rb'\{\s*"', head):
        yield from _json_lines(lines, on_bad_line)
        return
    text = "".join(lines)
    if ending in _MARKDOWN:
        from markdown_it import MarkdownIt

        text = _prose(MarkdownIt().enable("table").render(re.sub(r"(?s)\A---\n.*?\n---\n", "", text)))
    elif ending in _HTML or re.match(rb"(?i)<(?:!doctype html|html)", head):
        text = _prose(text)
    yield Document(text, name)


def _file(path: str | Path) -> Iterator[Document]:
    name = input_name(path)

    def refuse(line: int, reason: str, _text: str) -> None:
        raise InputError(f"{name}, line {line}: {reason}")

    with open_input(path) as stream:
        for document in documents_in(stream, name, refuse):
            yield msgspec.structs.replace(document, id=str(path)) if document.id == name else document


def _json_lines(lines: Iterable[str], on_bad_line: Callable[[int, str, str], None]) -> Iterator[Document]:
    decoder = msgspec.json.Decoder(Document)
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                document = decoder.decode(line.removeprefix("\ufeff"))
            except (msgspec.DecodeError, RecursionError) as error:
                on_bad_line(number, f'{error}; expected one {{"id": ..., "text": ...}} object on each line', line)
            else:
                yield msgspec.structs.replace(document, id=number) if document.id is None else document


def _prose(html: str) -> str:
    parser = _ProseParser()
    parser.feed(html)
    parser.close()
    paragraphs = (" ".join(paragraph.split()) for paragraph in "".join(parser.parts).split("\0"))
    return "\n\n".join(filter(None, paragraphs))


class _ProseParser(HTMLParser):
    _NOT_PROSE = frozenset(("script", "style", "nav", "footer", "template", "svg", "pre", "title", "noscript"))
    _INLINE = frozenset("a abbr b cite code em font i mark q s small span strong sub sup time u wbr".split())  # noqa: SIM905

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden += tag in self._NOT_PROSE
        self.parts.append("" if tag in self._INLINE else " " if tag == "br" else "\0")

    def handle_endtag(self, tag: str) -> None:
        self._hidden -= self._hidden > 0 and tag in self._NOT_PROSE
        self.parts.append("" if tag in self._INLINE or tag == "br" else "\0")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.parts.append(data)
