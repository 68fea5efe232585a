"""Rankings for many documents."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

import msgspec

from kbox_lite.batch.documents import answer_all
from kbox_lite.documents import Document, Unreadable
from ranker.candidates.statement import KINDS, Kind
from ranker.pipeline import Ranker
from ranker.results import NamedEntity, RankedFact, Ranking, SourceNode

_CHUNK_DOCUMENTS = 10


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    """A `note` says why there are no facts. An `error` says why the document was refused."""

    id: str | int | None
    facts: list[RankedFact]
    entities: list[NamedEntity]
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
    rank = partial(_ranked, analyse)
    return answer_all(rank, _refused, documents, chunk_size=_CHUNK_DOCUMENTS, jobs=jobs, scheduler=scheduler)


def _ranked(analyse: Callable[..., Ranking], document: Document) -> Outcome:
    ranking = analyse(document.text, candidates=document.candidates)
    return Outcome(document.id, **msgspec.structs.asdict(ranking))


def _refused(id: str | int | None, reason: str) -> Outcome:
    return Outcome(id, [], [], error=reason)
