"""All that the service does beside SPARQL. An operation is its arguments, with their bounds, and a `run`."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
from msgspec.structs import astuple
from pydantic import BaseModel, BeforeValidator, Field

from kbox_lite.errors import InputError, NotFoundError
from kbox_lite.graph import Entity, Match, Statement
from kbox_lite.graph.schema import Schema, summarise
from kbox_lite.graph.search import Hit
from kbox_lite.install.inventory import describe_installed
from kbox_lite.linking.linker import THRESHOLD
from kbox_lite.linking.results import LinkedEntity
from kbox_lite.rdf.terms import as_iri
from kbox_lite.service.models import Models
from kbox_lite.storage.manifest import STORE_KINDS, Kind
from ranker import KINDS, RankedFact, Ranking
from ranker.candidates.statement import Kind as FactKind
from scorers import Score, TopScore

MAX_TRIPLES = 10_000
_MAX_CHARACTERS = 2 << 20

Result = TypeVar("Result")
Objective = Literal["closest", "within-2"]
Text = Annotated[str, Field(min_length=1, max_length=2000)]
Names = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given or [])]


class Operation(BaseModel, Generic[Result], str_max_length=_MAX_CHARACTERS):
    """A length limit also makes pydantic refuse lone surrogates."""

    kb: Names = Field(default=[], max_length=100, description="The datasets to use. Default: all that are served.")

    @abstractmethod
    def run(self, models: Models) -> Result:
        """In a worker."""


def causes(errors: Sequence[Any]) -> str:
    """Why pydantic refused an operation, without the input, which may be large or not even text."""
    words = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in errors[:5])
    return words.encode(errors="replace").decode()


class Rank(Operation[Ranking], extra="forbid"):
    """The background facts that a text takes for granted."""

    text: str
    top: int = Field(10, ge=1, le=1000)
    method: Literal["default", "paper", "baseline"] = "default"
    candidates: list[tuple[str, str, str]] | None = None
    explain: bool = False
    kinds: list[FactKind] = Field(default=list(KINDS), min_length=1, max_length=10)
    min_score: float | None = Field(default=None, ge=0, le=1)

    def run(self, models: Models) -> Ranking:
        return models.ranker(self.method).analyse(**self.model_dump(exclude={"kb", "method"}))


class Connect(Operation[list[RankedFact]]):
    """The most telling paths between two entities."""

    first: Text
    second: Text
    top: int = Field(5, ge=1, le=100)

    def run(self, models: Models) -> list[RankedFact]:
        return models.ranker("default").connect(self.first, self.second, self.top)


class _Scoring(Operation[list[Score]]):
    method: str = "default"
    objective: Objective = "closest"
    explain: bool = False


class ScoreTriples(_Scoring, extra="forbid"):
    """A score from 0 to 7 for each triple."""

    triples: list[tuple[str, str, str]] = Field(max_length=MAX_TRIPLES, description="Subject, predicate and value")

    def run(self, models: Models) -> list[Score]:
        return models.scorer(self.method, objective=self.objective).score(self.triples, explain=self.explain)


class ScoreSubject(_Scoring):
    """Scores for one subject's values, or for those that the sources suggest."""

    subject: Text
    predicate: Text
    value: list[str] = []

    def run(self, models: Models) -> list[Score]:
        scorer = models.scorer(self.method, objective=self.objective)
        if self.value:
            return scorer.score_subject(self.subject, self.predicate, self.value, explain=self.explain)
        return scorer.rank(self.subject, self.predicate, explain=self.explain)


class Top(Operation[list[TopScore]]):
    """The entities that are most all of the values, by score and prominence."""

    value: list[Text] = Field(min_length=1, max_length=20, description="One may name its predicate: nationality=France")
    predicate: Text = "profession"
    limit: int = Field(20, ge=1, le=1000)
    offset: int = Field(0, ge=0)
    explain: bool = False

    def run(self, models: Models) -> list[TopScore]:
        scorer = models.scorer("default", objective="closest")
        return scorer.top(self.value, self.predicate, self.limit, offset=self.offset, explain=self.explain)


class Lookup(Operation[list[Match]]):
    """Entities by name or alias, or near misses."""

    text: Text
    limit: int = Field(10, ge=1, le=1000)

    def run(self, models: Models) -> list[Match]:
        return models.graph.lookup(self.text, self.limit)


class Search(Operation[list[Hit]]):
    """Entities by the words of their names, abstracts and pages."""

    text: Text
    limit: int = Field(10, ge=1, le=1000)

    def run(self, models: Models) -> list[Hit]:
        return models.graph.search(self.text, self.limit)


class Link(Operation[list[LinkedEntity]], extra="forbid"):
    """The entities that a text mentions."""

    text: str
    threshold: float = Field(THRESHOLD, ge=0, le=1, description="The least confidence of a link")

    def run(self, models: Models) -> list[LinkedEntity]:
        return models.linker.entities(self.text, self.threshold)


class JudgedStatement(Statement, frozen=True, kw_only=True):
    """Names, abstracts, types and plumbing are not knowledge."""

    is_knowledge: bool


class Profile(msgspec.Struct):
    """A description, with what it takes to present it. `abstract` is the longest in English, or empty."""

    label: str
    iris: tuple[str, ...]
    facts: list[JudgedStatement]
    is_person: bool
    abstract: str


class Describe(Operation[Profile]):
    """An entity's facts, labels and entailed types."""

    entity: Text

    def run(self, models: Models) -> Profile:
        graph = models.graph
        label, iris, stated = astuple(graph.describe(self.entity))
        is_knowledge = graph.vocabulary.is_knowledge
        facts = [JudgedStatement(*astuple(fact), is_knowledge=is_knowledge(fact.predicate)) for fact in stated]
        abstract = max((text for found in graph.abstracts(iris).values() for text, _ in found), key=len, default="")
        return Profile(label, iris, facts, graph.is_person(Entity(label, iris)), abstract)


class Labels(Operation[dict[str, str]], extra="forbid"):
    """A label for each IRI."""

    iris: list[str] = Field(max_length=MAX_TRIPLES)

    def run(self, models: Models) -> dict[str, str]:
        return models.graph.labels(iri for iri in self.iris if as_iri(f"<{iri}>"))


class Summarise(Operation[list[Schema]]):
    """Each graph's classes and predicates, with example queries."""

    text: str = Field("", max_length=200, description="Only the terms that have one of these words")
    of: str = Field("", max_length=2000, description="Only the predicates that this class's members have")
    limit: int = Field(25, ge=1, le=1000)

    def run(self, models: Models) -> list[Schema]:
        graph, schemas, failures = models.graph, [], []
        for dataset in graph.of_kind(Kind.RDF) or graph.of_kind(*STORE_KINDS):
            try:
                schemas.append(summarise(graph, dataset, self.text, self.of, self.limit))
            except NotFoundError as error:  # another graph may have the class
                failures.append(error)
        if not schemas:
            raise failures[0] if failures else InputError("those datasets hold no triples: name another")
        return schemas


class Served(msgspec.Struct):
    """A dataset, without where it lies on this machine."""

    name: str
    version: str
    kind: Kind
    description: str
    licence: str
    homepage: str | None
    disk_bytes: int
    triples: int
    sentences: int
    vectors: int
    top_classes: dict[str, int]
    top_predicates: dict[str, int]


class Datasets(Operation[list[Served]]):
    """The datasets that are served."""

    def run(self, models: Models) -> list[Served]:
        infos = map(describe_installed, models.graph.datasets)
        return [msgspec.convert(info, Served, from_attributes=True) for info in infos]
