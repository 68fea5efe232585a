"""The tool that shows one entity."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from pydantic import Field

from kbox_lite.graph import Description, Entity, Graph, Statement
from kbox_lite.graph.schema import is_akin
from kbox_lite.indexes.links import HUB_INCOMING
from kbox_lite.mcp.answers import MAX_CHARACTERS, MAX_TEXT, Tool, listing, named, one_line, quoted, some
from kbox_lite.mcp.entities import with_twins
from kbox_lite.rdf.spelling import shortened, spelled_literal
from kbox_lite.rdf.terms import PREFIXES, as_iri, is_english, term_words
from kbox_lite.rdf.vocabulary import PLUMBING_ROLES, Role
from kbox_lite.service.models import Models
from kbox_lite.service.operations import Text
from kbox_lite.text.tokens import stem_set

_VALUES, _SUBJECTS, _CHOSEN_VALUES = 8, 4, 100  # for each predicate
_PREDICATES, _INCOMING_PREDICATES, _LISTED_PREDICATES = 35, 12, 25
_ABSTRACT_CHARACTERS = 800
_SAMPLED = "[Cut to a sample, since it has so many links: `sparql` lists and counts them.]"
_FRACTIONS = {PREFIXES["xsd"] + name for name in ("decimal", "double", "float")}
_LEAST_SHARE = 0.01  # of a name's uses, for a namesake to be worth a mention


class _Line(NamedTuple):
    predicate: str
    values: str
    source: str


class Describe(Tool):
    """What the graphs say of one entity: its abstract, its facts by predicate, and what points to it. Facts that are
    stored on a helper node, such as an office with its dates, are shown as the entity's own, with the rest in braces.
    """

    title = "Describe an entity"

    entity: Text = Field(description="A name or an IRI")
    predicate: str = Field("", max_length=2000, description="A predicate's IRI or words: only its values, more of them")

    def run(self, models: Models) -> str:
        graph = models.graph
        description = graph.describe(self.entity)
        head = [f"# {with_twins(Entity(description.label, description.iris))}", *self._namesakes(graph, description)]
        is_hub = any(degree.incoming > HUB_INCOMING for degree in graph.degrees(description.iris).values())
        outgoing, incoming = self._outgoing(graph, description.facts), self._incoming(graph, description.iris, is_hub)
        if not self.predicate:
            abstracts = [each for found in graph.abstracts(description.iris).values() for each in found]
            if abstracts:
                text, source = max(abstracts, key=lambda each: len(each[0]))
                head.append(f"{one_line(text, _ABSTRACT_CHARACTERS)} [{source}]")
        if not (outgoing or incoming or is_hub):
            if self.predicate:
                return "\n".join([*head, f"It has no predicate like {quoted(self.predicate)}: call again without one."])
            return "\n".join([*head, "The graphs have no facts of it. `background` also reads the texts."])
        parts = [_section(head, outgoing, _PREDICATES, MAX_CHARACTERS * 2 // 3)]
        if incoming or is_hub:
            title = ["## What points to it (^p lists the subjects that have it as their p)", *[_SAMPLED] * is_hub]
            parts.append(_section(title, incoming, _INCOMING_PREDICATES, MAX_CHARACTERS // 3 - 1))
        return "\n".join(parts)

    def _namesakes(self, graph: Graph, description: Description) -> list[str]:
        meanings = [] if as_iri(self.entity.strip()) else graph.meanings(self.entity)
        others = (entity for entity, share in meanings if entity.iris != description.iris and share >= _LEAST_SHARE)
        names = [named(entity.id, entity.label) for entity in others]
        return [f"Others of that name: {', '.join(names[:3])}{' (`lookup` has more)' * (len(names) > 3)}"] * bool(names)

    def _outgoing(self, graph: Graph, facts: Iterable[Statement]) -> list[_Line]:
        def order(stated: list[Statement]) -> tuple[object, ...]:
            """DBpedia's raw infobox properties can be hundreds, mostly of weather and layout."""
            predicate, is_literal = stated[0].predicate, all(fact.datatype for fact in stated)
            is_type, is_raw = graph.vocabulary.role(predicate) is Role.TYPE, predicate.startswith(PREFIXES["dbp"])
            return not is_type, is_raw, is_literal, -graph.predicate_counts[predicate]

        hidden = set(graph.vocabulary.predicates(Role.LABEL, Role.ABSTRACT, *PLUMBING_ROLES))
        grouped = defaultdict(list)
        for fact in facts:
            if self._is_wanted(fact.predicate, fact.predicate_label, hidden) and (self.predicate or not fact.entailed):
                grouped[fact.predicate, fact.source].append(fact)
        lines = []
        for stated in sorted(grouped.values(), key=order):
            readable = stated if self.predicate else [fact for fact in stated if is_english(fact.language)] or stated
            first, values = stated[0], self._values(map(_value, readable), _VALUES)
            lines.append(_Line(named(first.predicate, first.predicate_label), values, first.source))
        return lines

    def _incoming(self, graph: Graph, iris: Iterable[str], is_sample: bool) -> list[_Line]:
        hidden = set(graph.vocabulary.predicates(*PLUMBING_ROLES))
        grouped = defaultdict(list)
        for fact in graph.plain(graph.neighbourhoods(iris, incoming=True)):
            if fact.is_link:
                grouped[fact.predicate, fact.source].append(fact.subject)
        terms = graph.term_labels(predicate for predicate, _ in grouped)
        wanted = {key: subjects for key, subjects in grouped.items() if self._is_wanted(key[0], terms[key[0]], hidden)}
        degrees = graph.degrees(subject for subjects in wanted.values() for subject in subjects)
        labels, lines = graph.labels(degrees), []
        for (predicate, source), subjects in sorted(wanted.items(), key=lambda item: (-len(item[1]), item[0])):
            subjects.sort(key=lambda subject: (-sum(degrees[subject]), subject))
            values = self._values((named(subject, labels[subject]) for subject in subjects), _SUBJECTS, is_sample)
            lines.append(_Line(f"^{named(predicate, terms[predicate])}", values, source))
        return lines

    def _is_wanted(self, predicate: str, label: str, hidden: set[str]) -> bool:
        if not self.predicate:
            return predicate not in hidden
        if iri := as_iri(self.predicate.strip().removeprefix("^")):
            return iri == predicate
        own = stem_set(label) | stem_set(term_words(predicate))
        return all(any(is_akin(word, other) for other in own) for word in stem_set(term_words(self.predicate)))

    def _values(self, values: Iterable[str], most: int, is_sample: bool = False) -> str:
        """Whole values, and the number of those that are left out, where it is known."""
        distinct, room = list(dict.fromkeys(values)), MAX_CHARACTERS // (4 if self.predicate else 12)
        sizes = accumulate(len(value) + 2 for value in distinct[: _CHOSEN_VALUES if self.predicate else most])
        fitting = max(sum(size < room for size in sizes), 1)
        return ", ".join([*distinct[:fitting], "…"]) if is_sample else some(distinct, fitting)


def _section(head: list[str], lines: list[_Line], limit: int, room: int) -> str:
    rest = some([line.predicate for line in lines[limit:]], _LISTED_PREDICATES)
    more = "name a `predicate`" + f", such as {one_line(rest, room // 8)}" * bool(rest)
    return listing(head, [f"- {each.predicate}: {each.values} [{each.source}]" for each in lines], limit, more, room)


def _value(fact: Statement) -> str:
    details = (f"{detail.predicate_label}: {detail.object_label}" for detail in fact.details[:4])
    notes = "; ".join(filter(None, (fact.unit, " ".join(fact.dates), *details)))
    return _term(fact) + f" {{{one_line(notes, MAX_TEXT // 2)}}}" * bool(notes)


def _term(fact: Statement) -> str:
    if fact.unit or fact.datatype in _FRACTIONS:
        return one_line(fact.object)
    if fact.datatype:
        return spelled_literal(shortened(fact.object, MAX_TEXT), fact.datatype, fact.language)
    return one_line(fact.object) if fact.object.startswith(("_:", "<<")) else named(fact.object, fact.object_label)
