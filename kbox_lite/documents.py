"""Documents from text, Markdown, HTML and JSON Lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.system.streams import Stream, files_under, input_name, open_input, suffix, text_lines, uncompressed_name

_JSON_LINES = (".jsonl", ".ndjson")
_MARKDOWN = (".md", ".markdown")
_HTML = (".html", ".htm", ".xhtml")
SUFFIXES = (".txt", ".text", *_MARKDOWN, *_HTML, *_JSON_LINES)

_NEVER_PROSE = "script, style, template, svg, title, textarea, iframe, noembed, noframes"
_ASIDES = "nav|footer|pre"
_BLOCKS = (
    "address, article, aside, blockquote, button, caption, center, dd, details, dialog, div, dl, dt, fieldset,"
    "figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, label, legend, li, main, menu, nav, ol,"
    "option, p, pre, section, summary, table, td, th, ul"
)
_BREAK = "\uffff"  # no text holds it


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


def title_of_file(name: str) -> str:
    """`T. S. Eliot` for `poets/T. S. Eliot.txt.gz`."""
    path = uncompressed_name(name)
    return path.stem if suffix(name) in SUFFIXES else path.name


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
    """The paragraphs that a browser shows, without menus, footers and code."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(_prepared(html))
    for node in page.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    for node in page.css("br"):
        node.insert_after(" ")
    left_out = page.css(_NEVER_PROSE)
    for end in page.css("wbr[data-ends]"):
        aside = end.parent
        while aside is not None and aside.tag != (end.attributes["data-ends"] or "").lower():
            aside = aside.parent
        left_out += [] if aside is None else [aside]
    for node in left_out:
        node.decompose(recursive=False)
    text = "" if page.body is None else page.body.text()
    return "\n\n".join(filter(None, (" ".join(paragraph.split()) for paragraph in text.split(_BREAK))))


def _prepared(html: str) -> str:
    # An aside that is never closed holds the rest of the page, and stays. The tree would not show which are closed.
    html = re.sub(rf"(?i)</({_ASIDES})\s*>", r"<wbr data-ends=\1>\g<0>", html)
    # XHTML closes these in their start tag.
    html = re.sub(r"(?i)<(?:script|style|title|textarea|iframe|noscript)(?:\s[^<>]*)?/>", "", html)
    # A browser runs scripts, and so reads the one as it does the other.
    return re.sub(r"(?i)(</?)noscript(?=[\s>])", r"\1noembed", html)
