"""Triples of phrases, which were extracted from a corpus or installed from a ReVerb file."""

from itertools import combinations

from kbox_lite.graph import Graph
from kbox_lite.rdf.terms import Fact
from kbox_lite.text.claims import is_plain
from kbox_lite.text.tokens import argument_key, name_key, pair_key
from ranker.candidates.links import Link
from ranker.candidates.profiles import Profile, of_text
from ranker.candidates.ties import Tie
from ranker.wording import relations

_PER_KEY = 6
_PAIRED_ENTITIES = 12
_LONGEST_VALUE = 100


def extracted_ties(graph: Graph, entities: list[Profile]) -> list[Tie]:
    """The best about each entity, and about each pair of the first ones."""
    keys = {argument_key(entity.label): entity for entity in reversed(entities)}
    paired = combinations((argument_key(entity.label) for entity in entities[:_PAIRED_ENTITIES]), 2)
    merged: dict[tuple[str, str, str], Tie] = {}
    for found in sorted(graph.open_triples([*keys, *(pair_key(*pair) for pair in paired)], _PER_KEY)):
        subject = keys.get(argument_key(found.subject))
        if not subject and found.key.startswith(argument_key(found.subject)):
            subject = keys.get(found.key)  # the article's title has a qualifier that its text has not
        first, second = subject or of_text(found.subject), keys.get(argument_key(found.object)) or of_text(found.object)
        is_fact = is_plain(f"{found.subject} {found.relation} {found.object}")
        if first.id != second.id and len(found.object) <= _LONGEST_VALUE and is_fact and (first.iris or second.iris):
            key = name_key(first.id), found.relation, name_key(second.id)
            tie = merged.setdefault(key, Tie(first, second, relations.extracted(found.relation)))
            fact = Fact(found.subject, found.relation, found.object, found.source, datatype="")
            link = Link(first.id, second.id, True, found.relation, fact)
            tie.merit = max(tie.merit, found.merit)
            tie.links += [link] * (link not in tie.links)
    return list(merged.values())
