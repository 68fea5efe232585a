"""Fills a staging folder with one dataset's store and side tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, count, islice
from pathlib import Path

from pyoxigraph import Store
from sqlalchemy import Engine

from kbox_lite import documents
from kbox_lite.errors import InputError
from kbox_lite.indexes.hits import HitIndex
from kbox_lite.indexes.links import derive_tables
from kbox_lite.indexes.triples import Observer
from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.fetch.growing_file import Arrival
from kbox_lite.install.kinds import concepts, open_triples
from kbox_lite.install.kinds.corpus import CorpusReader
from kbox_lite.install.kinds.spreadsheets.graph import Spreadsheets
from kbox_lite.install.kinds.spreadsheets.shapes import is_table
from kbox_lite.install.kinds.spreadsheets.workbooks import read_members_or_sheets
from kbox_lite.install.load import Loader
from kbox_lite.install.pack import is_pack
from kbox_lite.install.parse.rdf import read_rdf
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.install.parse.syntaxes import syntax_of
from kbox_lite.install.plan import VECTOR_SUFFIXES, Plan
from kbox_lite.progress import Progress
from kbox_lite.rdf.vocabulary import Vocabulary
from kbox_lite.storage.dataset import REJECTS, STORE, TABLES, allow_many_open_files
from kbox_lite.storage.manifest import Counts, Kind
from kbox_lite.storage.workbench import writing
from kbox_lite.system import processes
from kbox_lite.system.machine import cores
from kbox_lite.system.streams import is_notice, suffix
from kbox_lite.text.delimited import TABLE_SUFFIXES
from kbox_lite.text.sentences import Passage

_EXTRACTED_TOGETHER = 4000  # sentences


class Build:
    def __init__(self, plan: Plan, folder: Path, scratch: Path, strict: bool, progress: Progress) -> None:
        self._plan, self._folder, self._scratch, self._progress = plan, folder, scratch, progress
        self._vocabulary = Vocabulary([plan.roles])
        self._counts = Counts()
        self._faults = Faults(folder / REJECTS, self._counts, strict)

    def from_files(self, files: Sequence[Arrival]) -> Counts:
        load = {
            Kind.RDF: self._load_rdf,
            Kind.CONCEPTS: self._load_concepts,
            Kind.TRIPLES: self._load_triples,
            Kind.CORPUS: self._load_corpus,
            Kind.VECTORS: self._load_vectors,
        }[self._plan.kind]
        with self._open() as engine:
            load(files, engine)
        if not str(self._counts):
            for file in files:
                file.distrust(is_damaged=False)
            names = ", ".join(file.input.name for file in files[:3])
            raise InputError(f"found no {self._plan.kind} data in {names}: check that it is not empty, and --kind")
        return self._counts

    def from_passages(self, passages: Iterable[Passage]) -> Counts:
        with self._open() as engine:
            with self._progress.step("Reading definitions"):
                concepts.stage_definitions(passages, engine)
            self._load_staged_concepts(engine)
        if not self._counts.triples:
            raise InputError("found no sentence that says what something is: name a corpus, or a graph with abstracts")
        return self._counts

    @contextmanager
    def _open(self) -> Iterator[Engine]:
        with writing(self._folder / TABLES, self._scratch, holds_prose=self._plan.kind is Kind.CORPUS) as engine:
            if self._plan.kind is Kind.VECTORS:
                yield engine
                return
            allow_many_open_files()
            self._store = Store(self._folder / STORE)
            try:
                yield engine
                self._index(engine)
            finally:
                del self._store  # a store closes with its last reference

    def _load_rdf(self, files: Sequence[Arrival], engine: Engine) -> None:
        numbers = count()
        sheets = Spreadsheets(self._plan.name, self._plan.columns, self._scratch, self._faults, self._progress)
        # A table that only came along with RDF is taken to be about it, as a list of checksums is.
        came_along: list[str] = []

        def read(member: Member) -> bool:
            if is_table(member):
                if member.named:
                    sheets.add(member)
                else:
                    came_along.append(member.name)
            elif syntax := syntax_of(member.name, member.stream.peek(), member.named):
                for block in read_rdf(member, syntax, next(numbers), self._faults, loader.offer):
                    loader.add(block)
            else:
                return False
            return True

        def read_if_came_along(member: Member) -> bool:
            if not member.named and is_table(member):
                sheets.add(member)
            return True

        observer = Observer(engine, self._vocabulary, self._scratch)
        with Loader(self._store, observer) as loader:
            self._read(files, read)
            if next(numbers):
                for name in came_along:
                    self._progress.note(f"Skipped {name}, a table among RDF: to install it too, name it with --from")
            elif came_along:
                self._read(files, read_if_came_along)
            for block in sheets.triples(engine):
                loader.add(block)
        observer.finish()

    def _load_concepts(self, files: Sequence[Arrival], engine: Engine) -> None:
        def read(member: Member) -> None:
            concepts.stage_concepts(member, self._plan.columns, engine, self._faults)

        self._read_named(files, TABLE_SUFFIXES, read)
        self._load_staged_concepts(engine)

    def _load_staged_concepts(self, engine: Engine) -> None:
        with self._progress.step("Weighing concepts"), Loader(self._store) as loader:
            concepts.weigh_concepts(engine)
            for block in concepts.concept_triples(engine):
                loader.add(block)

    def _load_corpus(self, files: Sequence[Arrival], engine: Engine) -> None:
        reader = CorpusReader(engine, self._faults)
        self._read_named(files, documents.SUFFIXES, reader.stage)
        with self._progress.step("Sorting sentences"):
            self._counts.sentences = reader.finish()
            HitIndex.of(passage.text for passage in reader.passages()).save(self._folder)
        with self._progress.step("Extracting triples"), Loader(self._store) as loader:
            passages = reader.passages()
            chunks = iter(lambda: list(islice(passages, _EXTRACTED_TOGETHER)), [])
            found = processes.run(lambda: open_triples.from_passages, chunks, cores())
            open_triples.load_open_triples(chain.from_iterable(found), loader, engine)
            open_triples.index_open_triples(engine)

    def _load_triples(self, files: Sequence[Arrival], engine: Engine) -> None:
        def read(member: Member) -> None:
            triples = open_triples.from_file(member, self._plan.columns, self._faults, self._progress)
            open_triples.load_open_triples(triples, loader, engine)

        with Loader(self._store) as loader:
            self._read_named(files, TABLE_SUFFIXES, read)
            open_triples.index_open_triples(engine)

    def _load_vectors(self, files: Sequence[Arrival], engine: Engine) -> None:
        from kbox_lite.install.kinds.vectors import read_word2vec, store_vectors  # gensim is slow to import

        def read(member: Member) -> None:
            if self._counts.vectors:
                raise InputError(f"{member.name} is a second file of vectors: install each under a name of its own")
            self._counts.vectors = store_vectors(read_word2vec(member, self._scratch), self._folder, engine)

        self._read_named(files, (*VECTOR_SUFFIXES, ".txt"), read)

    def _read_named(self, files: Sequence[Arrival], suffixes: Sequence[str], read: Callable[[Member], None]) -> None:
        def read_if_named(member: Member) -> bool:
            if is_data := member.named or (suffix(member.name) in suffixes and not is_notice(member.name)):
                read(member)
            return is_data

        self._read(files, read_if_named)

    def _read(self, files: Sequence[Arrival], read: Callable[[Member], bool]) -> None:
        def read_or_skip(member: Member) -> None:
            if not read(member):
                self._progress.note(f"Skipped {member.name}, which is not named as {self._plan.kind} data")

        for file in files:
            if file.input.named and is_pack(file):
                raise InputError(f"{file.input.name} is a pack, which is a whole dataset: install it alone")
            with self._progress.step(f"Reading {file.input.name}") as report:
                read_members_or_sheets(file, report, read_or_skip)

    def _index(self, engine: Engine) -> None:
        with self._progress.step("Indexing"), ThreadPoolExecutor(1) as background:
            optimized = background.submit(self._store.optimize)
            self._counts.triples = derive_tables(self._store, engine, self._vocabulary)
            if next(iter(self._store.named_graphs()), None):
                self._counts.quads = len(self._store) - self._counts.triples
            optimized.result()
        self._store.flush()
