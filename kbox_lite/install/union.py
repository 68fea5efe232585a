"""One store for several datasets, since a query runs on one store."""

from collections.abc import Sequence
from pathlib import Path

from pyoxigraph import Store

from kbox_lite.install.load import Loader
from kbox_lite.install.parse.nquads import in_blocks, scope_blank_nodes
from kbox_lite.install.publish import write_manifest
from kbox_lite.progress import Progress
from kbox_lite.storage.dataset import RETIRED, STORE, Dataset
from kbox_lite.storage.home import UNION, Home
from kbox_lite.storage.manifest import Counts, Kind
from kbox_lite.storage.workspace import check_space, move_into_place, workspace


def union(home: Home, members: Sequence[Dataset], progress: Progress) -> Dataset:
    """Held for reading. It is built the first time that it is asked for."""
    combined = home.union(members)
    if combined.hold() and not (combined.path / RETIRED).exists():
        return combined
    combined.close()
    largest, *others = sorted(members, key=lambda member: -member.manifest.disk_bytes)
    with workspace(home, f".{UNION}", progress) as staging:
        (combined.path / RETIRED).unlink(missing_ok=True)
        if not combined.hold():
            check_space(home, sum(member.manifest.disk_bytes for member in others))
            names = ", ".join(member.id for member in members)
            progress.note(f"Combining {names}. This is done once, and kept until one of them changes.")
            folder = staging / "dataset"
            folder.mkdir()
            about = {
                "name": ",".join(sorted(member.name for member in members)),
                "version": UNION,
                "kind": Kind.RDF,
                "description": f"The union of {names}, for SPARQL",
                "licence": "; ".join(sorted({member.manifest.licence for member in members})),
                "counts": Counts(triples=_fill(folder / STORE, largest, others, progress)),
                "members": [member.fingerprint for member in (largest, *others)],
                "files": {},
            }
            write_manifest(folder, about)
            move_into_place(folder, combined.path)
            combined.hold()
    return combined


def _fill(path: Path, largest: Dataset, others: Sequence[Dataset], progress: Progress) -> int:
    largest.store.backup(path)  # hard links, where the file system has them
    store = Store(path)
    with Loader(store) as loader:
        for number, member in enumerate(others):
            with progress.step(f"Adding {member.id}") as report:
                counts, done = member.manifest.counts, 0
                for block in in_blocks(iter(member.store)):
                    loader.add(scope_blank_nodes(block, f"m{number}"))
                    done = min(done + block.count(b"\n"), total := counts.triples + counts.quads)
                    report(member.manifest.disk_bytes * done // total, member.manifest.disk_bytes)
    store.flush()  # no `optimize`, which would rewrite the linked files
    (row,) = store.query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }")  # type: ignore[misc]
    return int(row[0].value)
