"""The JSON API: a thin layer over the Python one, with the models kept warm."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from importlib.metadata import version
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from kbox_lite import Graph, KBoxError
from kbox_lite.errors import NotFoundError
from kbox_lite.graph import Description, Match
from kbox_lite.inventory import describe_installed
from kbox_lite.manifest import Kind
from kbox_lite.server.guard import MAX_REQUEST_BYTES
from kbox_lite.terms import PREFIXES, as_iri
from ranker import Ranker, Ranking
from scorers import Score, TripleScorer

MAX_AT_ONCE = 32
MAX_TRIPLES = 10_000

Handler = TypeVar("Handler", bound=Callable[..., Any])
Objective = Literal["closest", "within-2"]
Text = Annotated[str, Query(min_length=1, max_length=2000)]


class _Request(BaseModel, extra="forbid", str_max_length=MAX_REQUEST_BYTES):
    """A length limit also makes pydantic refuse lone surrogates."""


class RankRequest(_Request):
    text: str
    top: int = Field(10, ge=1, le=1000)
    method: Literal["default", "paper", "baseline"] = "default"
    candidates: list[tuple[str, str, str]] | None = None
    explain: bool = False


class ScoreRequest(_Request):
    triples: list[tuple[str, str, str]] = Field(max_length=MAX_TRIPLES, description="Subject, predicate and value")
    method: str = "default"
    objective: Objective = "closest"
    explain: bool = False


class LabelsRequest(_Request):
    iris: list[str] = Field(max_length=MAX_TRIPLES)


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
    endpoint: str | None


def api(graph: Graph, endpoints: Mapping[str, str]) -> FastAPI:
    """`endpoints` has the path of each dataset's SPARQL endpoint, by its id."""
    app = FastAPI(title="kbox-lite", version=version("kbox-lite"), docs_url=None, redoc_url=None)
    ranker, scorer = cache(partial(Ranker, graph)), lru_cache(maxsize=32)(partial(TripleScorer, graph))
    ranking, scoring, places = threading.Lock(), threading.Lock(), threading.Semaphore(MAX_AT_ONCE)
    schemas: dict[str, Any] = {}

    def route(method: str, path: str, result: Any) -> Callable[[Handler], Handler]:
        (schema,), components = msgspec.json.schema_components([result], ref_template="#/components/schemas/{name}")
        schemas.update(components)
        responses: Any = {200: {"content": {"application/json": {"schema": schema}}}}
        return app.api_route(f"/api/{path}", methods=[method], responses=responses, response_model=None)

    @contextmanager
    def turn(lock: threading.Lock) -> Iterator[None]:
        """A ranker or a scorer serves one request at a time."""
        if not places.acquire(blocking=False):
            raise HTTPException(503, f"{MAX_AT_ONCE} requests are waiting already", {"Retry-After": "1"})
        try:
            with lock:
                yield
        finally:
            places.release()

    @route("POST", "rank", Ranking)
    def rank(request: RankRequest) -> Response:
        """The background facts that a text takes for granted."""
        with turn(ranking):
            analyse = ranker(request.method).analyse
            return _json(analyse(request.text, request.top, candidates=request.candidates, explain=request.explain))

    @route("POST", "score", list[Score])
    def score_triples(request: ScoreRequest) -> Response:
        """A score from 0 to 7 for each triple."""
        with turn(scoring):
            score = scorer(request.method, objective=request.objective).score
            return _json(score(request.triples, explain=request.explain))

    @route("GET", "score", list[Score])
    def score_subject(
        subject: Text,
        predicate: Text,
        value: Annotated[list[str] | None, Query()] = None,
        method: str = "default",
        objective: Objective = "closest",
        explain: bool = False,
    ) -> Response:
        """Scores for one subject's values, or for those that the sources suggest."""
        with turn(scoring):
            chosen = scorer(method, objective=objective)
            if value:
                return _json(chosen.score([(subject, predicate, each) for each in value], explain=explain))
            return _json(chosen.rank(subject, predicate, explain=explain))

    @route("GET", "lookup", list[Match])
    def lookup(text: Text, limit: Annotated[int, Query(ge=1, le=1000)] = 10) -> Response:
        """Entities by name or alias, or near misses."""
        return _json(graph.lookup(text, limit))

    @route("GET", "describe", Description)
    def describe(entity: Text) -> Response:
        """An entity's facts, labels and entailed types."""
        return _json(graph.describe(entity))

    @route("POST", "labels", dict[str, str])
    def labels(request: LabelsRequest) -> Response:
        """A label for each IRI."""
        return _json(graph.labels(iri for iri in request.iris if as_iri(f"<{iri}>")))

    @route("GET", "datasets", list[Served])
    def datasets() -> Response:
        """The datasets that are served."""
        fields = [name for name in Served.__struct_fields__ if name != "endpoint"]
        infos = ((describe_installed(dataset), endpoints.get(dataset.id)) for dataset in graph.datasets)
        return _json([{name: getattr(info, name) for name in fields} | {"endpoint": path} for info, path in infos])

    @route("GET", "service", dict[str, Any])
    async def service() -> Response:
        """The SPARQL endpoints by what they hold, and the predeclared prefixes."""
        return _json({"endpoints": dict(endpoints), "prefixes": PREFIXES})

    @route("GET", "health", dict[str, str])
    async def health() -> Response:
        """Whether the server is up."""
        return _json({"status": "ok"})

    @app.exception_handler(KBoxError)
    async def expected_failure(_: Request, error: KBoxError) -> Response:
        return JSONResponse({"detail": str(error)}, 404 if isinstance(error, NotFoundError) else 400)

    @app.exception_handler(RequestValidationError)
    async def malformed_request(request: Request, error: RequestValidationError) -> Response:
        """Without the input that FastAPI would echo, which may be large or not even text."""
        if request.method == "POST" and "json" not in request.headers.get("Content-Type", "").lower():
            return JSONResponse({"detail": "send the body as JSON, with Content-Type: application/json"}, 422)
        causes = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
        return JSONResponse({"detail": "; ".join(causes).encode(errors="replace").decode()}, 422)

    app.openapi()["components"]["schemas"].update(schemas)
    ranker("default").rank("Warming Up")
    scorer("default", objective="closest")
    return app


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")
