"""The server put together, and started."""

import asyncio
import logging
import mimetypes
import socket
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import uvicorn
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from kbox_lite.server.api import api
from kbox_lite.server.endpoint import CutShort, Endpoint
from kbox_lite.server.guard import Guard, LimitedHead
from kbox_lite.service.service import Service
from kbox_lite.storage.dataset import Dataset


class _Page(StaticFiles):
    """A browser asks again for each file, or after an upgrade it would mix old modules with new."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


def endpoints(service: Service) -> dict[str, Dataset]:
    """One for each dataset with triples; and `/sparql` for the only graph, or for the union if that was asked for."""
    names = [member.name for member in service.queryable]
    paths = {f"/sparql/{each.name if names.count(each.name) == 1 else each.id}": each for each in service.queryable}
    return ({"/sparql": service.default} if service.default else {}) | paths


def application(service: Service, hosts: Sequence[str], origins: Sequence[str]) -> ASGIApp:
    served = endpoints(service)
    endpoint = Endpoint(service, served)
    paths = {f"{dataset.manifest.name}@{dataset.manifest.version}": path for path, dataset in served.items()}
    rest = api(service, paths)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain, which no browser runs
    rest.mount("/", _Page(directory=Path(__file__).with_name("page"), html=True))

    @cache
    def assistants() -> ASGIApp:
        from kbox_lite.mcp.http import Transport  # the SDK takes a second to import, and few servers need it

        return Transport(service, origins)

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        path = f"{scope.get('path')}/"
        if path in ("/mcp/", "/mcp//"):
            await (await asyncio.to_thread(assistants))(scope, receive, send)
        else:
            await (endpoint if path.startswith("/sparql/") else rest)(scope, receive, send)

    shared = CORSMiddleware(dispatch, origins, allow_methods=["GET", "POST"], allow_headers=["*"])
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
    """Ctrl-C is meant to end the requests that are running."""
    is_stopped = record.exc_info and isinstance(record.exc_info[1], CutShort | asyncio.CancelledError)
    return not (is_stopped or "timeout graceful shutdown exceeded" in str(record.msg))
