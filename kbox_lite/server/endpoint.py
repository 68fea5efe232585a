"""The query side of the SPARQL 1.1 Protocol. It is plain ASGI, since a framework would cost more than a point query."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from urllib.parse import parse_qs

from pyoxigraph import RdfFormat, parse, serialize
from starlette.types import Receive, Scope, Send

from kbox_lite.server.guard import read_body, respond
from kbox_lite.server.negotiation import SOLUTIONS, TRIPLES, negotiate
from kbox_lite.server.pool import Pool, Refusal
from kbox_lite.server.worker import LAST, Job

_CUT_SHORT = b'\n\n"<!\0 THIS RESULT IS INCOMPLETE: '  # no result format can parse it
_DESCRIPTION = """
    @prefix sd: <http://www.w3.org/ns/sparql-service-description#> .
    @prefix : <http://www.w3.org/ns/formats/> .
    [] a sd:Service ; sd:endpoint <> ; sd:supportedLanguage sd:SPARQL11Query ;
        sd:resultFormat :SPARQL_Results_JSON, :SPARQL_Results_XML, :SPARQL_Results_TSV, :SPARQL_Results_CSV,
            :Turtle, :N-Triples, :RDF_XML, :JSON-LD .
"""


class CutShort(Exception):
    """Makes the server drop the connection, which is how HTTP says that a body is not whole."""


class Endpoint:
    """`stores` has a store's folder for each path."""

    def __init__(self, stores: Mapping[str, str], pool: Pool) -> None:
        self._stores, self._pool = stores, pool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            path, headers = scope["path"].rstrip("/"), dict(scope["headers"])
            if path not in self._stores:
                raise Refusal(404, f"there is no endpoint here: use one of {', '.join(self._stores)}")
            parameters = await _parameters(scope, headers, receive)
            address = f"{scope['scheme']}://{headers[b'host'].decode('latin-1')}{path}"
            accept = headers.get(b"accept", b"").decode("latin-1")
            if not parameters and scope["method"] != "POST":
                await _describe(address, accept, send)
            else:
                await self._answer(_job(self._stores[path], parameters, address, accept), receive, send)
        except Refusal as refusal:
            await respond(send, refusal.status, f"{refusal}\n".encode())

    async def _answer(self, job: Job, receive: Receive, send: Send) -> None:
        async with self._pool.worker(job.store, partial(_disconnection, receive)) as worker:
            worker.submit(job)
            (_, media_type), (kind, data) = await worker.frame(), await worker.frame()
            if kind == LAST:
                await respond(send, 200, data, media_type.decode())
                return
            try:
                # The worker's own limit does not stop a client that will not read.
                async with asyncio.timeout(self._pool.seconds + 1):
                    await respond(send, 200, data, media_type.decode(), more=True)
                    while kind != LAST:
                        kind, data = await worker.frame()
                        await send({"type": "http.response.body", "body": data, "more_body": kind != LAST})
                return
            except (Refusal, TimeoutError) as error:
                reason = str(error) or "the client did not read it in time"
        with suppress(TimeoutError):
            last_words = {"type": "http.response.body", "body": _CUT_SHORT + reason.encode(), "more_body": True}
            await asyncio.wait_for(send(last_words), 1)
        raise CutShort(reason)


async def _parameters(scope: Scope, headers: dict[bytes, bytes], receive: Receive) -> dict[str, list[str]]:
    if scope["method"] not in ("GET", "HEAD", "POST"):
        raise Refusal(405, "the endpoint takes GET and POST")
    try:
        parameters = _form(scope["query_string"])
        if scope["method"] == "POST":
            media_type, _, options = headers.get(b"content-type", b"").lower().replace(b'"', b"").partition(b";")
            if b"charset" in options and b"utf-8" not in options and b"utf8" not in options:
                raise Refusal(415, "queries must be in UTF-8")
            body = await read_body(receive)
            match media_type.strip():
                case b"application/x-www-form-urlencoded":
                    sent = _form(body)
                case b"application/sparql-query":
                    sent = {"query": [body.decode("utf-8-sig")]}
                case b"application/sparql-update":
                    sent = {"update": []}
                case _:
                    raise Refusal(415, "POST a form, or a query as application/sparql-query")
            for name, values in sent.items():
                parameters[name] = parameters.get(name, []) + values
    except UnicodeDecodeError:
        raise Refusal(400, "the request is not UTF-8 text") from None
    return parameters


def _form(encoded: bytes) -> dict[str, list[str]]:
    return parse_qs(encoded.decode(), keep_blank_values=True, errors="strict")


def _job(store: str, parameters: dict[str, list[str]], address: str, accept: str) -> Job:
    if "update" in parameters:
        raise Refusal(403, "installed datasets are read-only, so updates are refused")
    if len(queries := parameters.get("query", [])) != 1:
        raise Refusal(400, f"a request must have one query, and this has {len(queries)}")
    default, named = (
        list(dict.fromkeys(filter(None, parameters.get(f"{kind}-graph-uri", ())))) for kind in ("default", "named")
    )
    return Job(store, queries[0], address, default, named, negotiate(accept, SOLUTIONS), negotiate(accept, TRIPLES))


async def _describe(address: str, accept: str, send: Send) -> None:
    if not (media_type := negotiate(accept, TRIPLES)):
        raise Refusal(406, "without a query, this gives a service description, in RDF")
    triples = (quad.triple for quad in parse(_DESCRIPTION, RdfFormat.TURTLE, base_iri=address))
    await respond(send, 200, serialize(triples, format=RdfFormat.from_media_type(media_type)) or b"", media_type)


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
