"""Links for many documents, in order, with one bad document costing only itself."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice

import msgspec

from kbox_lite.batch import cluster
from kbox_lite.documents import Document, Unreadable
from kbox_lite.errors import InputError
from kbox_lite.linking.linker import THRESHOLD, Linker
from kbox_lite.linking.results import LinkedEntity

_CHUNK_DOCUMENTS = 50


class Linked(msgspec.Struct, frozen=True, omit_defaults=True):
    """An `error` says why the document was refused."""

    id: str | int | None
    entities: list[LinkedEntity]
    error: str | None = None


def link_all(
    linker: Linker,
    documents: Iterable[Document | Unreadable],
    threshold: float = THRESHOLD,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Linked]:
    documents, size = iter(documents), _CHUNK_DOCUMENTS if jobs > 1 or scheduler else 1
    chunks = iter(lambda: list(islice(documents, size)), [])
    return chain.from_iterable(cluster.run(partial(_prepared, linker, threshold), chunks, jobs, scheduler))


def _prepared(linker: Linker, threshold: float) -> Callable[[list[Document | Unreadable]], list[Linked]]:
    def linked(document: Document | Unreadable) -> Linked:
        if isinstance(document, Unreadable):
            return Linked(document.id, [], document.reason)
        try:
            return Linked(document.id, linker.entities(document.text, threshold))
        except InputError as error:
            return Linked(document.id, [], str(error))

    return lambda chunk: list(map(linked, chunk))
