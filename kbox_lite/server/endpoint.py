"""The query side of the SPARQL 1.1 Protocol. It is plain ASGI, since a framework would cost more than a point query."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from urllib.parse import parse_qs, quote

from pyoxigraph import RdfFormat, parse, serialize
from starlette.types import Message, Receive, Scope, Send

from kbox_lite.errors import KBoxError, QuerySyntaxError
from kbox_lite.server.failures import Refusal, WhileConnected, status_of
from kbox_lite.server.guard import read_body, respond
from kbox_lite.server.negotiation import SOLUTIONS, TRIPLES, negotiate
from kbox_lite.service.queries import Query
from kbox_lite.service.service import Service
from kbox_lite.storage.dataset import Dataset

_CUT_SHORT = b'\n\n"<!\0 THIS RESULT IS INCOMPLETE: '  # no result format can parse it
_FORMATS = {
    "json": "application/sparql-results+json;q=2,application/ld+json",
    "xml": "application/sparql-results+xml;q=2,application/rdf+xml",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "turtle": "text/turtle",
    "ttl": "text/turtle",
    "n3": "text/turtle",
    "nt": "application/n-triples",
    "rdf": "application/rdf+xml",
    "rdf+xml": "application/rdf+xml",
    "json-ld": "application/ld+json",
    "application/json": "application/sparql-results+json;q=2,application/ld+json",
    "application/xml": "application/sparql-results+xml;q=2,application/rdf+xml",
}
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
    """`served` has a dataset for each path."""

    def __init__(self, service: Service, served: Mapping[str, Dataset]) -> None:
        self._service, self._served = service, served

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            path, headers = scope["path"].rstrip("/"), dict(scope["headers"])
            parameters = await _parameters(scope, headers, receive)
            dataset = self._dataset(path, parameters.pop("kb", []))
            address = f"{scope['scheme']}://{headers[b'host'].decode('latin-1')}{path}"
            accept = headers.get(b"accept", b"").decode("latin-1")
            if not parameters and scope["method"] != "POST":
                await _describe(address, accept, send)
            else:
                with WhileConnected(receive):
                    await self._answer(dataset, _query(parameters, address, accept), send)
        except KBoxError as error:
            pointer = f"{error.pointer}\n" if isinstance(error, QuerySyntaxError) else ""
            await respond(send, status_of(error), f"{error}\n{pointer}".encode())

    def _dataset(self, path: str, kb: list[str]) -> Dataset:
        if path == "/sparql" and any(kb):
            return self._service.queried(kb)
        if path not in self._served:
            raise Refusal(404, f"there is no endpoint here: use one of {', '.join(self._served)}")
        if any(kb) and self._service.queried(kb) is not self._served[path]:
            raise Refusal(400, "the path and kb name different datasets: give kb to /sparql")
        return self._served[path]

    async def _answer(self, dataset: Dataset, query: Query, send: Send) -> None:
        async with self._service.query(dataset, query) as worker:
            data, exchange = await worker.read(), worker.exchange
            send = _with_notices(send, getattr(exchange.value, "notices", ()))
            if exchange.is_done:
                await respond(send, 200, data, exchange.value)
                return
            try:
                # The worker's own limit does not stop a client that will not read.
                async with asyncio.timeout(self._service.limits.seconds + 1):
                    await respond(send, 200, data, exchange.value, more=True)
                    while not exchange.is_done:
                        data = await worker.read()
                        await send({"type": "http.response.body", "body": data, "more_body": not exchange.is_done})
                return
            except (KBoxError, TimeoutError) as error:
                reason = str(error) or "the client did not read it in time"
        with suppress(TimeoutError):
            last_words = {"type": "http.response.body", "body": _CUT_SHORT + reason.encode(), "more_body": True}
            await asyncio.wait_for(send(last_words), 1)
        raise CutShort(reason)


def _with_notices(send: Send, notices: Sequence[str]) -> Send:
    async def noting(message: Message) -> None:
        if "headers" in message:
            message["headers"] += [(b"kbox-notice", quote(each[:300], " <>:/#,").encode()) for each in notices]
        await send(message)

    return noting if notices else send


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


def _query(parameters: dict[str, list[str]], address: str, accept: str) -> Query:
    if "update" in parameters:
        raise Refusal(403, "installed datasets are read-only, so updates are refused")
    if len(queries := parameters.get("query", [])) != 1:
        raise Refusal(400, f"a request must have one query, and this has {len(queries)}")
    default, named = (
        list(dict.fromkeys(filter(None, parameters.get(f"{kind}-graph-uri", ())))) for kind in ("default", "named")
    )
    if wanted := next((name for key in ("format", "output") for name in parameters.get(key, ()) if name), None):
        accept = _accepted(wanted, accept)
    return Query(queries[0], negotiate(accept, SOLUTIONS), negotiate(accept, TRIPLES), address, default, named)


def _accepted(format: str, accept: str) -> str:
    """`format` comes before the Accept header, which still decides for the kinds of result that it does not fit."""
    name = format.lower().replace(" ", "+")  # a plus is seldom escaped
    return f"{accept or '*/*'},{_FORMATS.get(name, name)};q=2"


async def _describe(address: str, accept: str, send: Send) -> None:
    if not (media_type := negotiate(accept, TRIPLES)):
        raise Refusal(406, "without a query, this gives a service description, in RDF")
    triples = (quad.triple for quad in parse(_DESCRIPTION, RdfFormat.TURTLE, base_iri=address))
    await respond(send, 200, serialize(triples, format=RdfFormat.from_media_type(media_type)) or b"", media_type)
