"""Many documents, in order, with one bad document costing only itself."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import chain, islice

import msgspec

from kbox_lite.batch import cluster
from kbox_lite.documents import Document, Unreadable
from kbox_lite.errors import InputError
from ranker.candidates.statement import KINDS, Kind
from ranker.pipeline import Ranker
from ranker.results import LinkedEntity, RankedFact, Ranking, SourceNode

_CHUNK_DOCUMENTS = 10


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    """A `note` says why there are no facts. An `error` says why the document was refused."""

    id: str | int | None
    facts: list[RankedFact]
    entities: list[LinkedEntity]
    note: str | None = None
    source_nodes: list[SourceNode] | None = None
    error: str | None = None


def rank_all(
    ranker: Ranker,
    documents: Iterable[Document | Unreadable],
    top: int = 10,
    *,
    explain: bool = False,
    kinds: Collection[Kind] = KINDS,
    min_score: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Outcome]:
    ranker.check(top, kinds, min_score)
    analyse = partial(ranker.analyse, top=top, explain=explain, kinds=kinds, min_score=min_score)
    documents, size = iter(documents), _CHUNK_DOCUMENTS if jobs > 1 or scheduler else 1
    chunks = iter(lambda: list(islice(documents, size)), [])
    return chain.from_iterable(cluster.run(partial(_prepared, analyse), chunks, jobs, scheduler))


def _prepared(analyse: Callable[..., Ranking]) -> Callable[[list[Document | Unreadable]], list[Outcome]]:
    def outcome(document: Document | Unreadable) -> Outcome:
        if isinstance(document, Unreadable):
            return Outcome(document.id, [], [], error=document.reason)
        try:
            ranking = analyse(document.text, candidates=document.candidates)
        except InputError as error:
            return Outcome(document.id, [], [], error=str(error))
        return Outcome(document.id, **msgspec.structs.asdict(ranking))

    return lambda chunk: list(map(outcome, chunk))
