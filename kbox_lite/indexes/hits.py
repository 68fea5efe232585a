"""A corpus's index for hit counts."""

from pathlib import Path
from typing import TYPE_CHECKING

from kbox_lite.indexes.cache import Index, Site, readable
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import Kind

if TYPE_CHECKING:
    from kbox_lite.text.hit_index import HitIndex


def _build(site: Site) -> None:
    from kbox_lite.text.hit_index import HitIndex  # a query need not wait for NumPy

    # They lie in the order of their titles' hashes, so any start of them is a fair sample.
    HitIndex.of(text for (text,) in site.bench.stream("SELECT text FROM kept.passages")).save(site.folder)


def _open(folder: Path, dataset: Dataset) -> "HitIndex":
    from kbox_lite.text.hit_index import HitIndex

    with readable(dataset):
        return HitIndex.load(folder)


HITS = Index("hits", 1, (Kind.CORPUS,), _build, _open)
