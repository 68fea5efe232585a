"""Fills a staging folder with one dataset: its store, the tables that it keeps, and its usual indexes."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pyoxigraph import Store

from kbox_lite.errors import InputError
from kbox_lite.indexes import USUAL, indexes_of
from kbox_lite.indexes.cache import Site
from kbox_lite.indexes.triple_feed import TripleFeed
from kbox_lite.install.fetch.growing_file import Arrival
from kbox_lite.install.intake import Intake
from kbox_lite.install.kinds import concepts, corpus, graph, open_triples
from kbox_lite.install.load import Loader
from kbox_lite.install.parse.rejects import Faults
from kbox_lite.install.plan import Plan
from kbox_lite.progress import Progress
from kbox_lite.storage.dataset import INDEXES, REJECTS, STORE, Dataset, allow_many_open_files
from kbox_lite.storage.manifest import Counts, Kind
from kbox_lite.storage.workbench import workbench
from kbox_lite.text.sentences import Passage

Load = Callable[[Intake, Loader], None]

_LOADS: dict[Kind, Load] = {
    Kind.RDF: graph.load,
    Kind.CONCEPTS: concepts.load,
    Kind.TRIPLES: open_triples.load,
    Kind.CORPUS: corpus.load,
}


def from_files(
    plan: Plan, files: Sequence[Arrival], folder: Path, scratch: Path, strict: bool, progress: Progress
) -> Counts:
    with workbench(scratch) as bench:
        counts = Counts()
        intake = Intake(plan, files, folder, bench, counts, Faults(folder / REJECTS, counts, strict), progress)
        if plan.kind is Kind.VECTORS:
            from kbox_lite.install.kinds import vectors  # the others need not wait for NumPy

            vectors.load(intake)
        else:
            _with_store(intake, _LOADS[plan.kind])
    if not str(counts):
        for file in files:
            file.distrust(is_damaged=False)
        names = ", ".join(file.input.name for file in files[:3])
        raise InputError(f"found no {plan.kind} data in {names}: check that it is not empty, and --kind")
    return counts


def from_definitions(
    plan: Plan, passages: Iterable[Passage], folder: Path, scratch: Path, progress: Progress
) -> Counts:
    with workbench(scratch) as bench:
        counts = Counts()
        intake = Intake(plan, (), folder, bench, counts, Faults(folder / REJECTS, counts, False), progress)
        _with_store(intake, lambda intake, loader: concepts.load_definitions(intake, loader, passages))
    if not counts.triples:
        raise InputError("found no sentence that says what something is: name a corpus, or a graph with abstracts")
    return counts


def _with_store(intake: Intake, load: Load) -> None:
    """The store's compaction takes one core for long, so the indexes are built meanwhile."""
    allow_many_open_files()
    store, feed = Store(intake.folder / STORE), TripleFeed(intake.bench)
    try:
        with Loader(store, feed) as loader:
            load(intake, loader)
        with intake.progress.step("Indexing"), ThreadPoolExecutor(1) as background:
            optimized = background.submit(store.optimize)
            feed.finish()
            _index(intake)
            if next(iter(store.named_graphs()), None):
                intake.counts.quads = len(store) - intake.counts.triples
            optimized.result()
        store.flush()
    finally:
        del store  # it closes with its last reference, which a traceback would keep


def _index(intake: Intake) -> None:
    dataset = Dataset(intake.plan.name, intake.plan.version, 0, intake.folder)
    dataset.manifest = intake.plan.manifest()
    for index in indexes_of(dataset, USUAL):
        index.write(Site(dataset, intake.folder / INDEXES / index.folder_name, intake.bench, lambda done, total: None))
    ((intake.counts.triples,),) = intake.bench.sql("SELECT count(*) FROM triples.triples")
