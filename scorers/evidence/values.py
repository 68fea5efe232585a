"""The values that are asked about, with the other names that the graphs have for them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from kbox_lite.graph import Graph
from kbox_lite.rdf.names import demonyms
from kbox_lite.rdf.terms import as_iri, is_english, title
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.text.tokens import name_key


class Value(NamedTuple):
    """`names` are the value as given and as the graphs label it. A country also has `demonyms`, as name keys."""

    names: tuple[str, ...]
    demonyms: tuple[str, ...] = ()


def values(graph: Graph, texts: Iterable[str], are_countries: bool) -> dict[str, Value]:
    given = {text: title(iri) if (iri := as_iri(text)) else text for text in texts}
    known = graph.resolve(given)
    for text in given if are_countries else ():
        if (country := graph.countries.called(text)) and country.iris:
            known[text] = graph.entities(country.iris[:1])[country.iris[0]]
    stated: dict[str, list[str]] = defaultdict(list)
    iris = (iri for entity in known.values() for iri in entity.iris)
    for fact in graph.facts(iris, graph.vocabulary.predicates(Role.DEMONYM)):
        if fact.is_literal and is_english(fact.language):
            stated[fact.subject] += map(name_key, demonyms(fact.object))

    def value(text: str) -> Value:
        if not (entity := known.get(text)):
            return Value((given[text],))
        # An IRI may spell nothing, as Wikidata's do.
        names = (entity.label, given[text]) if as_iri(text) else (given[text], entity.label)
        return Value(tuple(dict.fromkeys(names)), tuple(sorted({each for iri in entity.iris for each in stated[iri]})))

    return {text: value(text) for text in given}
