"""Documents from text, Markdown, HTML and JSON Lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html.parser import HTMLParser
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


class Unreadable(msgspec.Struct, frozen=True):
    """What stands in a batch for a file or a line that is no document."""

    id: str | int | None
    reason: str
    line: int = 0
    text: str = ""


def read_batch(paths: Iterable[str | Path]) -> Iterator[Document | Unreadable]:
    """From files, folders, and standard input for `-`."""
    for given in paths:
        files: Sequence[str | Path] = (
            [path for path in files_under(Path(given)) if suffix(path.name) in SUFFIXES]
            if Path(given).is_dir()
            else [given]
        )
        if not files:
            yield Unreadable(str(given), "the folder has no text, Markdown, HTML or JSON Lines files")
        for path in files:
            try:
                with open_input(path) as stream:
                    yield from documents_in(stream, str(path))
            except InputError as error:
                yield Unreadable(str(path), str(error))


def read_documents(paths: Iterable[str | Path]) -> Iterator[Document]:
    """As `read_batch`, but stops at what cannot be read."""
    for document in read_batch(paths):
        if isinstance(document, Unreadable):
            raise InputError(document.reason)
        yield document


def documents_in(stream: Stream, name: str) -> Iterator[Document | Unreadable]:
    ending, head = suffix(name), stream.peek().removeprefix(b"\xef\xbb\xbf").lstrip()
    if head.startswith((b"%PDF", b"PK\x03\x04", b"{\\rtf")):
        raise InputError(f"{name} is a PDF, an archive or a word processor's file: save it as text")
    lines = text_lines(stream, input_name(name), newline="")  # spans count the file's own line ends
    if re.match(rb'\[\s*\{\s*"', head):
        raise InputError(f"{input_name(name)} is a JSON array: write one document on each line, as `jq -c .[]` does")
    if ending in (*_JSON_LINES, ".json") and not head:
        yield Document("", name)
    if ending in (*_JSON_LINES, ".json") or re.match(rb'\{\s*"', head):
        yield from _json_lines(lines, name)
        return
    text = "".join(lines)
    if ending in _MARKDOWN:
        from markdown_it import MarkdownIt

        text = _prose(MarkdownIt().enable("table").render(re.sub(r"(?s)\A---\r?\n.*?\n---\r?\n", "", text)))
    elif ending in _HTML or re.match(rb"(?i)<(?:!doctype html|html)", head):
        text = _prose(text)
    yield Document(text, name)


def _json_lines(lines: Iterable[str], name: str) -> Iterator[Document | Unreadable]:
    decoder = msgspec.json.Decoder(Document)
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                document = decoder.decode(line.removeprefix("\ufeff"))
            except (msgspec.DecodeError, RecursionError) as error:
                expected = 'expected one {"id": ..., "text": ...} object on each line'
                yield Unreadable(
                    _id_in(line) or f"{name}:{number}",
                    f"{input_name(name)}, line {number}: {error}; {expected}",
                    number,
                    line,
                )
            else:
                yield (
                    msgspec.structs.replace(document, id=f"{name}:{number}") if document.id in (None, "") else document
                )


def _id_in(line: str) -> str | int | None:
    try:
        return msgspec.json.decode(line, type=_Identified).id
    except (msgspec.DecodeError, RecursionError):
        return None


class _Identified(msgspec.Struct):
    id: str | int


def _prose(html: str) -> str:
    parser = _ProseParser()
    parser.feed(html)
    parser.close()
    paragraphs = (" ".join(paragraph.split()) for paragraph in "".join(parser.parts).split("\0"))
    return "\n\n".join(filter(None, paragraphs))


class _ProseParser(HTMLParser):
    _NOT_PROSE = frozenset(("script", "style", "nav", "footer", "template", "svg", "pre", "title", "noscript"))
    _BLOCKS = frozenset(
        """address article aside blockquote button caption dd div dt figcaption figure h1 h2 h3 h4 h5 h6 header hr label
        li main option p pre section summary td th""".split()  # noqa: SIM905
    )

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden += tag in self._NOT_PROSE
        self.parts.append("\0" if tag in self._BLOCKS else " " if tag == "br" else "")

    def handle_endtag(self, tag: str) -> None:
        self._hidden -= self._hidden > 0 and tag in self._NOT_PROSE
        self.parts.append("\0" if tag in self._BLOCKS else "")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.parts.append(data)
