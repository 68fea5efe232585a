"""Links for many documents."""

from collections.abc import Iterable, Iterator
from functools import partial

import msgspec

from kbox_lite.batch.documents import answer_all
from kbox_lite.documents import Document, Unreadable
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
    link = partial(_linked, linker, threshold)
    return answer_all(link, _refused, documents, chunk_size=_CHUNK_DOCUMENTS, jobs=jobs, scheduler=scheduler)


def _linked(linker: Linker, threshold: float, document: Document) -> Linked:
    return Linked(document.id, linker.entities(document.text, threshold))


def _refused(id: str | int | None, reason: str) -> Linked:
    return Linked(id, [], reason)
