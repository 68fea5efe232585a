"""Fills a staging folder with one dataset's store and side tables."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from pyoxigraph import Store
from sqlalchemy import Engine

from kbox_lite.dataset import REJECTS, STORE, TABLES, allow_many_open_files
from kbox_lite.errors import InputError
from kbox_lite.install import concepts
from kbox_lite.install.database import writing
from kbox_lite.install.derive import count_terms, derive_tables
from kbox_lite.install.faults import Faults
from kbox_lite.install.fetch import Fetched
from kbox_lite.install.load import Loader
from kbox_lite.install.members import Member, read_members
from kbox_lite.install.observe import Observer
from kbox_lite.install.plan import Plan
from kbox_lite.install.rdf import read_rdf, syntax_of
from kbox_lite.manifest import Counts, Kind
from kbox_lite.progress import Progress
from kbox_lite.streams import is_notice, suffix
from kbox_lite.vocabulary import Vocabulary


class Build:
    def __init__(self, plan: Plan, folder: Path, scratch: Path, strict: bool, progress: Progress) -> None:
        self._plan, self._folder, self._scratch, self._progress = plan, folder, scratch, progress
        self._vocabulary = Vocabulary([plan.roles])
        self._counts = Counts()
        self._faults = Faults(folder / REJECTS, self._counts, strict)

    def run(self, files: Sequence[Fetched]) -> Counts:
        load = {Kind.RDF: self._load_rdf, Kind.CONCEPTS: self._load_concepts}[self._plan.kind]
        allow_many_open_files()
        with ExitStack() as stack:
            engine = stack.enter_context(writing(self._folder / TABLES, self._scratch))
            self._store = Store(self._folder / STORE)
            stack.callback(delattr, self, "_store")  # a store closes with its last reference
            load(files, engine)
            self._finish(files, engine)
        return self._counts

    def _load_rdf(self, files: Sequence[Fetched], engine: Engine) -> None:
        numbers = count()

        def read(member: Member) -> bool:
            if syntax := syntax_of(member):
                for block in read_rdf(member, syntax, next(numbers), self._faults):
                    loader.add(block)
            return syntax is not None

        with Loader(self._store, Observer(engine, self._vocabulary, self._scratch)) as loader:
            self._read(files, read)

    def _load_concepts(self, files: Sequence[Fetched], engine: Engine) -> None:
        def read(member: Member) -> bool:
            if is_table := member.named or (suffix(member.name) in concepts.SUFFIXES and not is_notice(member.name)):
                concepts.stage_concepts(member, engine, self._faults)
            return is_table

        self._read(files, read)
        with self._progress.step("Weighing concepts"), Loader(self._store) as loader:
            concepts.weigh_concepts(engine)
            for block in concepts.concept_triples(engine):
                loader.add(block)

    def _read(self, files: Sequence[Fetched], read: Callable[[Member], bool]) -> None:
        def read_or_skip(member: Member) -> None:
            if not read(member):
                self._progress.note(f"Skipped {member.name}, which is not named as {self._plan.kind} data")

        for file in files:
            with self._progress.step(f"Reading {file.input.name}") as report:
                try:
                    read_members(file, report, read_or_skip)
                except InputError:
                    if not self._faults.strict:
                        file.distrust()
                    raise

    def _finish(self, files: Sequence[Fetched], engine: Engine) -> None:
        with self._progress.step("Indexing"), ThreadPoolExecutor(1) as background:
            optimized = background.submit(self._store.optimize)
            self._counts.triples = count_terms(self._store, engine, self._vocabulary)
            if not self._counts.triples:
                for file in files:
                    file.distrust()
                names = ", ".join(file.input.name for file in files[:3])
                raise InputError(f"found no triples in {names}: check that the files are not empty, and --kind")
            if next(iter(self._store.named_graphs()), None):
                self._counts.quads = len(self._store) - self._counts.triples
            derive_tables(engine, self._vocabulary)
            optimized.result()
        self._store.flush()
