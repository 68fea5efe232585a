"""The service put together, and started."""

import asyncio
import logging
import socket
from collections.abc import Sequence
from pathlib import Path

import uvicorn
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from kbox_lite import Graph
from kbox_lite.dataset import STORE, Dataset
from kbox_lite.manifest import Kind
from kbox_lite.server.api import api
from kbox_lite.server.endpoint import CutShort, Endpoint
from kbox_lite.server.guard import Guard, LimitedHead
from kbox_lite.server.pool import Pool


def endpoints(graph: Graph, combined: bool) -> dict[str, Dataset]:
    """One for each dataset with triples; and `/sparql` for the only graph, or for the union if that was asked for."""
    members = graph.of_kind(Kind.RDF, Kind.CONCEPTS, Kind.TRIPLES, Kind.CORPUS)
    names = [member.name for member in members]
    paths = {f"/sparql/{each.name if names.count(each.name) == 1 else each.id}": each for each in members}
    graphs = graph.of_kind(Kind.RDF) or members
    if combined and members:
        return {"/sparql": graph.queried} | paths
    return ({"/sparql": graphs[0]} if len(graphs) == 1 else {}) | paths


def service(
    graph: Graph, served: dict[str, Dataset], pool: Pool, hosts: Sequence[str], origins: Sequence[str]
) -> ASGIApp:
    endpoint = Endpoint({path: str(dataset.path / STORE) for path, dataset in served.items()}, pool)
    paths = {f"{dataset.manifest.name}@{dataset.manifest.version}": path for path, dataset in served.items()}
    rest = api(graph, paths)
    rest.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await rest(scope, receive, send)
            pool.close()
        else:
            await (endpoint if f"{scope['path']}/".startswith("/sparql/") else rest)(scope, receive, send)

    shared = CORSMiddleware(dispatch, origins, allow_methods=["GET", "POST"], allow_headers=["Content-Type"])
    return Guard(shared if origins else dispatch, hosts)


def run(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        http=LimitedHead,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=1,
    )
    logging.getLogger("uvicorn.error").addFilter(_is_unexpected)
    uvicorn.Server(config).run([listener])


def _is_unexpected(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], CutShort | asyncio.CancelledError))
