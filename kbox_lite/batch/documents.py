"""One job for many documents, in order, with one bad document costing only itself."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from kbox_lite.batch import cluster
from kbox_lite.documents import Document, Unreadable
from kbox_lite.errors import InputError
from kbox_lite.system.processes import Result, chunked

Refusal = Callable[[str | int | None, str], Result]  # from a document's id, and the reason


def answer_all(
    answer: Callable[[Document], Result],
    refuse: Refusal[Result],
    documents: Iterable[Document | Unreadable],
    *,
    chunk_size: int,
    jobs: int,
    scheduler: str | None,
) -> Iterator[Result]:
    """Both functions are pickled for the workers. One process answers each document before it reads the next."""
    chunks = chunked(documents, chunk_size if jobs > 1 or scheduler else 1)
    return chain.from_iterable(cluster.run(partial(_prepared, answer, refuse), chunks, jobs, scheduler))


def _prepared(
    answer: Callable[[Document], Result], refuse: Refusal[Result]
) -> Callable[[list[Document | Unreadable]], list[Result]]:
    def outcome(document: Document | Unreadable) -> Result:
        if isinstance(document, Unreadable):
            return refuse(document.id, document.reason)
        try:
            return answer(document)
        except InputError as error:
            return refuse(document.id, str(error))

    return lambda chunk: list(map(outcome, chunk))
