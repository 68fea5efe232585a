"""From a user's query to its algebra, and to standard text for Oxigraph."""

import re
from collections.abc import Collection

from pyoxigraph import Store

from kbox_lite.errors import QueryError, QuerySyntaxError
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.sparql.syntax.algebra import Query
from kbox_lite.sparql.syntax.expressions import Misread
from kbox_lite.sparql.syntax.patterns import SERVICE_REFUSAL
from kbox_lite.sparql.syntax.queries import Queries
from kbox_lite.sparql.syntax.tokens import MAX_NESTING, MAX_OPERATORS


def parse(text: str, base_iri: str | None = None, own_graphs: Collection[str] = ()) -> Query:
    """A query in the dialect is edited and read again, until it is standard. `GRAPH` is dropped for `own_graphs`."""
    if not text.isascii() and re.search("[\ud800-\udfff]", text):
        raise QueryError("the query is not UTF-8 text")
    for _ in range(MAX_OPERATORS):
        parser = Queries(text, base_iri)
        parser.own_graphs = own_graphs
        try:
            query = parser.query()
            if not parser.edits:
                return query
        except Misread:
            pass
        except QuerySyntaxError:
            if not _oxigraph_reads(text, base_iri):
                raise
            if "service" in text.lower():
                raise QueryError(SERVICE_REFUSAL) from None
            return Query("", None, text, PREFIXES)
        text = parser.edited()
    raise QueryError(f"the query has more than {MAX_OPERATORS:,} comparisons: use VALUES or IN for lists")


def explained(error: SyntaxError, text: str) -> QuerySyntaxError:
    """For the few rules that are left to Oxigraph, whose message lists a sentence among the tokens that it expected."""
    place = re.match(r"error at (\d+):(\d+)", str(error))
    number, column = (int(place[1]), int(place[2])) if place else (1, 1)
    sentence = re.search(r"\b(?!Prefix not)[A-Z][A-Za-z]*(?: [\w*?]+)+", str(error))
    line = text.split("\n")[number - 1]
    return QuerySyntaxError(sentence[0] if sentence else "this is not allowed here", number, column, line)


def _oxigraph_reads(text: str, base_iri: str | None) -> bool:
    """It takes more than the standard does, such as `LIMIT10`. Our tokens may be wrong, so characters are counted."""
    operators = re.findall(r"(?i)[-+*/!;.|&~]|union|optional|minus|bind|filter|graph|lateral", text)
    if len(re.findall(r"[(\[{]|<<", text)) > 2 * MAX_NESTING or len(operators) > MAX_OPERATORS:
        return False
    try:  # on an empty store, and with no way out to the network
        Store().query(re.sub("(?i)service", "GRAPH  ", text), prefixes=PREFIXES, base_iri=base_iri)
    except SyntaxError:
        return False
    except RuntimeError:
        pass
    return True
