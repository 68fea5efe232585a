"""The JSON API: a route for each of the service's operations."""

import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Annotated, Any, get_type_hints

import msgspec
from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from kbox_lite import KBoxError
from kbox_lite.errors import BusyError
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.server.failures import WhileConnected, status_of
from kbox_lite.service import operations
from kbox_lite.service.operations import Operation
from kbox_lite.service.service import Service

_ROUTES: list[tuple[str, str, type[Operation[Any]]]] = [
    ("POST", "rank", operations.Rank),
    ("GET", "connect", operations.Connect),
    ("POST", "link", operations.Link),
    ("POST", "score", operations.ScoreTriples),
    ("GET", "score", operations.ScoreSubject),
    ("GET", "top", operations.Top),
    ("GET", "lookup", operations.Lookup),
    ("GET", "search", operations.Search),
    ("GET", "schema", operations.Summarise),
    ("GET", "describe", operations.Describe),
    ("POST", "labels", operations.Labels),
]
_COMMAND_ADVICE = re.compile(r"[:,] [^:,]*`kbox (?:lookup|info|rank)`[^:,]*$")  # of no use on a page


class Served(operations.Served):
    """A dataset, and the path of its SPARQL endpoint."""

    endpoint: str | None


def api(service: Service, endpoints: Mapping[str, str]) -> FastAPI:
    """`endpoints` has the path of each dataset's SPARQL endpoint, by its id. The service runs while the app does."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with service:
            yield

    app = FastAPI(title="kbox-lite", version=version("kbox-lite"), docs_url=None, redoc_url=None, lifespan=lifespan)
    schemas: dict[str, Any] = {}
    started = datetime.now(UTC)

    def route(method: str, path: str, result: Any, **about: Any) -> Callable[[Callable[..., Any]], object]:
        (schema,), components = msgspec.json.schema_components([result], ref_template="#/components/schemas/{name}")
        schemas.update(components)
        responses: Any = {200: {"content": {"application/json": {"schema": schema}}}}
        return app.api_route(f"/api/{path}", methods=[method], responses=responses, response_model=None, **about)

    def offer(method: str, path: str, kind: type[Operation[Any]]) -> None:
        async def perform(request: Request, operation: Operation[Any]) -> Response:
            if method == "POST":  # as with GET, the address may name the datasets
                operation.kb += request.query_params.getlist("kb")
            with WhileConnected(request.receive):
                return _json(await service.call(operation))

        perform.__annotations__["operation"] = Annotated[kind, Body() if method == "POST" else Query()]
        route(method, path, get_type_hints(kind.run)["return"], name=path, description=kind.__doc__)(perform)

    for each in _ROUTES:
        offer(*each)

    @route("GET", "datasets", list[Served])
    async def datasets(operation: Annotated[operations.Datasets, Query()]) -> Response:
        """The datasets that are served."""
        return _json(
            [
                Served(*msgspec.structs.astuple(each), endpoint=endpoints.get(f"{each.name}@{each.version}"))  # type: ignore[misc]
                for each in await service.call(operation)
            ]
        )

    @route("GET", "service", dict[str, Any], name="service")
    async def description() -> Response:
        """The SPARQL endpoints and what they hold, the predeclared prefixes, the time limit, and when we started."""
        graphs = {
            each.id: {"kind": each.manifest.kind, "triples": each.manifest.counts.triples} for each in service.queryable
        }
        about = {"endpoints": dict(endpoints), "graphs": graphs, "prefixes": PREFIXES}
        return _json(about | {"timeout": service.limits.seconds, "started": started})

    @route("GET", "health", dict[str, str])
    async def health() -> Response:
        """Whether the server is up."""
        return _json({"status": "ok"})

    @app.exception_handler(KBoxError)
    async def expected_failure(_: Request, error: KBoxError) -> Response:
        headers = {"Retry-After": "1"} if isinstance(error, BusyError) else None
        return JSONResponse({"detail": _COMMAND_ADVICE.sub("", str(error))}, status_of(error), headers)

    @app.exception_handler(RequestValidationError)
    async def malformed_request(request: Request, error: RequestValidationError) -> Response:
        if request.method == "POST" and "json" not in request.headers.get("Content-Type", "").lower():
            return JSONResponse({"detail": "send the body as JSON, with Content-Type: application/json"}, 422)
        return JSONResponse({"detail": operations.causes(error.errors())}, 422)

    app.openapi()["components"]["schemas"].update(schemas)
    return app


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")
