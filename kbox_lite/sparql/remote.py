"""A query to someone else's endpoint, by the SPARQL 1.1 Protocol."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from pyoxigraph import QuadParser, QueryResultsFormat, RdfFormat, parse, parse_query_results

from kbox_lite.errors import QueryError
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.sparql.results import Evaluation
from kbox_lite.system.streams import from_chunks, public_url

_ACCEPT = "application/sparql-results+json, application/n-triples, text/turtle, application/sparql-results+xml;q=0.8"
_SOLUTIONS = {
    "application/sparql-results+json": QueryResultsFormat.JSON,
    "application/json": QueryResultsFormat.JSON,
    "application/sparql-results+xml": QueryResultsFormat.XML,
    "text/tab-separated-values": QueryResultsFormat.TSV,
}
_VIRTUOSO_NODE = b"nodeID://"
_LONGEST_GET = 2000  # longer queries are posted; short ones survive a redirect better this way


@contextmanager
def query_server(url: str, query: str) -> Iterator[Evaluation | QuadParser]:
    """The results stream, and are only good inside the block."""
    declared = set(re.findall(r"(?i)\bprefix\s*([\w.-]*):", query))  # its dialect may be one that we cannot parse
    used = sorted(PREFIXES.keys() & set(re.findall(r"([\w.-]+):", query)) - declared)
    form = {"query": "".join(f"PREFIX {name}: <{PREFIXES[name]}> " for name in used) + query}
    try:
        with httpx.Client(
            headers={"Accept": _ACCEPT}, timeout=httpx.Timeout(None, connect=30), follow_redirects=True
        ) as client:
            is_short = len(form["query"]) < _LONGEST_GET
            request = (
                client.stream("GET", httpx.URL(url).copy_merge_params(form))
                if is_short
                else client.stream("POST", url, data=form)
            )
            with request as response:
                yield _results(response, public_url(url))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise QueryError(
            f"no whole answer from {public_url(url)} ({error or type(error).__name__}): check the address"
        ) from error
    except SyntaxError as error:
        raise QueryError(f"the answer from {public_url(url)} is malformed or cut short: {error}") from error


def _with_valid_blank_nodes(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Virtuoso, which serves DBpedia, gives them labels that no parser accepts."""
    rest = b""
    for chunk in chunks:
        text = (rest + chunk).replace(_VIRTUOSO_NODE, b"nodeID")
        yield text[: -len(_VIRTUOSO_NODE)]
        rest = text[-len(_VIRTUOSO_NODE) :]
    yield rest


def _results(response: httpx.Response, name: str) -> Evaluation | QuadParser:
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip()
    body = from_chunks(_with_valid_blank_nodes(response.iter_bytes()))
    if not response.is_success:
        words = " ".join(re.sub("<[^<>]*>", " ", body.read(2000).decode(errors="replace")).split())[:300]
        raise QueryError(f"{name} answered HTTP {response.status_code}: {words}")
    is_xml_results = media_type.endswith("/xml") and b"sparql-results#" in body.peek()
    if format := QueryResultsFormat.XML if is_xml_results else _SOLUTIONS.get(media_type):
        return parse_query_results(body, format)
    if media_type != "text/html" and (syntax := RdfFormat.from_media_type(media_type)):
        return parse(body, syntax, lenient=True)
    raise QueryError(f"{name} answered with {media_type or 'no content type'}, not SPARQL results: check the address")
