"""A corpus as sentences, each under the title of what it is about."""

from collections.abc import Iterator
from itertools import count

from kbox_lite.documents import SUFFIXES, Unreadable, documents_in, title_of_file
from kbox_lite.errors import InputError
from kbox_lite.indexes import open_triples
from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.intake import Intake
from kbox_lite.install.kinds.open_triples import stored
from kbox_lite.install.kinds.word2vec import looks_like_vectors
from kbox_lite.install.load import Loader
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.storage.dataset import TABLES
from kbox_lite.storage.kept_tables import SENTENCES, Sentence
from kbox_lite.storage.table import Table
from kbox_lite.system.streams import text_lines
from kbox_lite.text.sentences import MARK, sentences
from kbox_lite.text.tokens import name_key

_READ = Table("read", Sentence)  # where a position counts through the whole corpus


def load(intake: Intake, loader: Loader) -> None:
    bench, numbers = intake.bench, count()

    def take(member: Member) -> None:
        if looks_like_vectors(member.stream.peek()):
            raise InputError(f"{member.name} holds word vectors, not prose: install it with --kind vectors")
        passages = _marked(member) if _has_marks(member) else _articles(member, intake.faults)
        bench.append(_READ, ((name_key(title), title, next(numbers), text) for title, text in passages))

    bench.append(_READ, ())
    intake.read_named(SUFFIXES, take)
    intake.counts.sentences = next(numbers)
    with intake.progress.step("Sorting sentences"), bench.writing(intake.folder / TABLES, holds_prose=True):
        position = "row_number() OVER (PARTITION BY title ORDER BY position) - 1"
        bench.stage("read", f"SELECT * REPLACE ({position} AS position) FROM read")
        bench.fill(SENTENCES, "FROM read", drop="read")
    with intake.progress.step("Extracting triples"):
        bench.read("kept", intake.folder / TABLES)
        open_triples.feed(bench, stored(open_triples.extracted(bench), loader))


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
