"""A corpus as sentences, each under the title of what it is about."""

from collections.abc import Iterator
from itertools import count

from sqlalchemy import BigInteger, Column, Engine, String, Table, func, select

from kbox_lite.documents import Unreadable, documents_in, title_of_file
from kbox_lite.errors import InputError
from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.kinds.word2vec import looks_like_vectors
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.storage import side_tables
from kbox_lite.storage.workbench import fill, fill_with_rows, scratch, staged, stream_rows
from kbox_lite.system.streams import text_lines
from kbox_lite.text.sentences import MARK, Passage, sentences
from kbox_lite.text.tokens import name_key

_read = Table(
    "passages",
    scratch,
    Column("key", String),
    Column("title", String),
    Column("number", BigInteger),
    Column("text", String),
)


class CorpusReader:
    def __init__(self, engine: Engine, faults: Faults) -> None:
        self._engine, self._faults = engine, faults
        self._numbers = count()

    def stage(self, member: Member) -> None:
        if looks_like_vectors(member.stream.peek()):
            raise InputError(f"{member.name} holds word vectors, not prose: install it with --kind vectors")
        passages = _marked(member) if _has_marks(member) else _articles(member, self._faults)
        rows = ((name_key(title), title, next(self._numbers), text) for title, text in passages)
        with self._engine.connect() as connection:
            fill_with_rows(connection, _read, rows)

    def finish(self) -> int:
        """Returns the number of sentences."""
        position = func.row_number().over(partition_by=_read.c.title, order_by=_read.c.number) - 1
        numbered = select(_read.c.key, _read.c.title, position.label("position"), _read.c.text)
        with self._engine.connect() as connection, staged(connection, numbered) as rows:
            fill(connection, side_tables.passages, select(rows))
        return next(self._numbers)

    def passages(self) -> Iterator[Passage]:
        """In the order of their titles' hashes, so that any start of them is a fair sample."""
        rows = stream_rows(self._engine, select(*side_tables.passages.c["title", "position", "text"]))
        return (Passage(title, position, text, "") for title, position, text in rows)


def _has_marks(member: Member) -> bool:
    lines = [line for line in member.stream.peek()[:65536].decode(errors="ignore").splitlines() if line.strip()]
    return 2 * sum(bool(MARK.search(line)) and not line.lstrip("\ufeff").startswith('{"') for line in lines) > len(
        lines
    )


def _marked(member: Member) -> Iterator[tuple[str, str]]:
    """A sentence on each line, which is taken to be about the first person marked in it."""
    for line in text_lines(member.stream, member.name):
        if sentence := line.strip():
            mark = MARK.search(sentence)
            yield (mark[1].replace("_", " ") if mark else ""), sentence


def _articles(member: Member, faults: Faults) -> Iterator[tuple[str, str]]:
    file = faults.of(member.name, "JSON Lines")
    for document in documents_in(member.stream, member.name):
        if isinstance(document, Unreadable):
            file.reject(document.line, document.reason.partition(f"line {document.line}: ")[2], document.text.encode())
            continue
        file.good += 1
        name = (
            title_of_file(member.name)
            if document.id == member.name
            else str(document.id).removeprefix(f"{member.name}:")
        )
        title = (document.title or name.replace("_", " ")).strip()
        yield from ((title, sentence) for sentence in sentences(document.text))
    file.check()
