"""Which entity does each name in a document mean?"""

import math
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from kbox_lite.extraction.tagger import is_common_word, is_name_word
from kbox_lite.graph import Entity, Graph
from kbox_lite.rdf.names import Name, NameKind, demonyms
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.text.countries import country_called
from kbox_lite.text.tokens import STOP_WORDS, name_key, short_name, words
from ranker.candidates.neighbours import Neighbours, node_of, node_of_iri
from ranker.spotting import Span, spans

_TRUST = {NameKind.LABEL: 1.0, NameKind.ALIAS: 0.6, NameKind.DEMONYM: 1.0, NameKind.SHARED: 0.1}
_PARTISAN = "democrat(?:ic)?|republican|liberal|conservative|labou?r|socialist|communist"
_INSTITUTION = re.compile(
    rf"(?:{_PARTISAN})s?|(?:secretary|department|ministry|minister|house) (?:of|for) .*"
    r"|(?:.* )?(?:senate|congress|parliament|assembly|council|party|court"
    r"|president|prime minister|chancellor|government|army|navy|air force)"
)
_LOCATIVE = re.compile(r"\b(?:[Ii]n|[Tt]o|[Ff]rom|of|the) $")
_OPTIONS = 5
_PROMINENT, _FAMOUS = 20, 150  # links
_COHERENCE = 2.5  # in the logarithm of prominence, for each doubling of the ties to the rest of the document


class Mention(NamedTuple):
    start: int
    end: int
    entity: Entity
    node: str
    is_demonym: bool


class _Option(NamedTuple):
    name: Name
    iris: list[str]
    degree: int

    @property
    def prior(self) -> float:
        return math.log((self.degree + 1) * _TRUST[NameKind(self.name.kind)] * (1 if self.name.english else 0.01))


class Linker:
    """The longest names win. Namesakes are settled by prominence, and by their ties to the other entities."""

    def __init__(self, graph: Graph, neighbours: Neighbours) -> None:
        self._graph, self._neighbours = graph, neighbours
        self._types = set(graph.vocabulary.predicates(Role.TYPE))

    def link(self, text: str) -> list[Mention]:
        found = list(spans(text))
        index = self._graph.names(key for span in found for key in _keys(span))
        options = _longest({span: each for span in found if (each := _options(span, index))})
        chosen = self._settled(options)
        chosen = _with_replaced(chosen, self._localised(found, chosen))
        entities = self._graph.entities(option.name.iri for option in chosen.values())
        linked = {span: (entities[option.name.iri], option) for span, option in chosen.items()}
        linked = _with_short_forms(text, found, linked)
        return [
            Mention(span.start, span.end, entity, node_of(entity), option.name.kind == NameKind.DEMONYM)
            for span, (entity, option) in sorted(linked.items(), key=lambda item: item[0])
        ]

    def _localised(self, found: list[Span], chosen: dict[Span, _Option]) -> dict[Span, _Option]:
        """In a text about Australia, `the Senate` is the Australian Senate, and `the Liberals` are its party."""
        counts = Counter(option.name.iri for option in chosen.values() if option.degree >= _FAMOUS)
        adjectives: dict[str, list[str]] = defaultdict(list)
        for fact in self._graph.facts(counts, self._graph.vocabulary.predicates(Role.DEMONYM)):
            adjectives[fact.subject] += demonyms(fact.object)
        home = next((iri for iri, _ in counts.most_common() if adjectives[iri]), None)
        if home is None:
            return {}
        country = self._graph.labels([home])[home]
        foreign = {span.end + 1 for span, option in chosen.items() if option.name.iri != home}
        vague = [
            span
            for span in found
            if span.is_institution and _INSTITUTION.fullmatch(span.key) and span.start not in foreign
        ]
        forms = {span: _local_keys(span.key, country, adjectives[home]) for span in vague}
        index = self._graph.names(key for keys in forms.values() for key in keys)
        local = {}
        for span, keys in forms.items():
            names = [name for key in keys for name in index.get(key, ()) if name.kind == NameKind.LABEL]
            if best := max(names, key=lambda name: (name.degree, name), default=None):
                local[span] = _Option(best, [best.iri], best.degree)
        return local

    def _settled(self, options: dict[Span, list[_Option]]) -> dict[Span, _Option]:
        facts = self._neighbours.outgoing({iri for each in options.values() for option in each for iri in option.iris})
        targets = {iri: {node_of_iri(fact.object) for fact in each if fact.is_link} for iri, each in facts.items()}
        anchors = {
            node_of_iri(each[0].name.iri): (span.key, set().union(*(targets[iri] for iri in each[0].iris)))
            for span, each in options.items()
            if not _is_doubtful(span, each[0])
        }

        def ties(key: str, option: _Option) -> int:
            node, own = node_of_iri(option.name.iri), set().union(*(targets[iri] for iri in option.iris))
            return sum(
                other in own or node in theirs for other, (by, theirs) in anchors.items() if by != key and other != node
            )

        def is_typed(option: _Option) -> bool:
            types = (fact.object for iri in option.iris for fact in facts[iri] if fact.predicate in self._types)
            return any(not iri.startswith(PREFIXES["owl"]) for iri in types)

        chosen, settled = {}, {}
        for span, each in options.items():
            if (case := span._replace(start=0, end=0)) not in settled:
                tied = [(option, ties(span.key, option)) for option in each]
                best, count = max(tied, key=lambda pair: pair[0].prior + _COHERENCE * math.log2(1 + min(pair[1], 3)))
                settled[case] = best if _is_believable(span, best, count, is_typed(best)) else None
            if option := settled[case]:
                chosen[span] = option
        return chosen


def _keys(span: Span) -> set[str]:
    """`U.K.` is also `UK`, `Russians` also `Russian`, and `Scottish` leads to Scotland."""
    variant = span.key.replace(" ", "") if re.fullmatch(r"(\w\.)+\w", span.surface) else span.key.removesuffix("s")
    return {span.key, variant, name_key(country_called(span.key) or span.key)}


def _local_keys(key: str, country: str, adjectives: list[str]) -> list[str]:
    singular = key.removesuffix("s")
    parties = [f"{singular} party", f"{singular}ic party"] if re.fullmatch(_PARTISAN, singular) else []
    patterns = [
        "{} of " + country,
        "{} of the " + country,
        "{} " + country,
        *(f"{each} {{}}" for each in (country, *adjectives)),
    ]
    return [name_key(pattern.replace("{}", name)) for name in parties or [key] for pattern in patterns]


def _with_replaced(chosen: dict[Span, _Option], local: dict[Span, _Option]) -> dict[Span, _Option]:
    """A local reading gives way only to a longer name."""
    result = dict(chosen)
    for span in sorted(local, key=lambda span: (span.start - span.end, span.start)):
        overlapping = [other for other in result if other.start < span.end and span.start < other.end]
        if all(span.start <= other.start and other.end <= span.end for other in overlapping):
            result = {other: option for other, option in result.items() if other not in overlapping} | {
                span: local[span]
            }
    return result


def _options(span: Span, index: dict[str, list[Name]]) -> list[_Option]:
    """One for each entity, with its twins in other graphs; the likeliest first."""
    by_node = defaultdict(list)
    names = [name for key in sorted(_keys(span)) for name in index.get(key, ())]
    if (country := country_called(span.key)) and name_key(country) != span.key:
        kind = NameKind.ALIAS if span.surface.isupper() else NameKind.DEMONYM
        own = (name for name in index.get(name_key(country), ()) if name.kind == NameKind.LABEL)
        names += [name._replace(key=span.key, name=span.surface, kind=kind) for name in own]
    for name in names:
        if _fits(span, name):
            by_node[node_of_iri(name.iri)].append(name)
    options = []
    for twins in by_node.values():
        degrees = {name.iri: name.degree for name in twins}
        best = max(twins, key=lambda name: (name.english, _TRUST[NameKind(name.kind)], name.degree, name))
        options.append(_Option(best, sorted(degrees), sum(degrees.values())))
    return sorted(options, key=lambda option: (-option.prior, option.name))[:_OPTIONS]


def _fits(span: Span, name: Name) -> bool:
    surface = span.surface
    if name.is_term or ("," in surface and "," not in name.name):
        return False
    if name.key != span.key and not (name.key == span.key.replace(" ", "") or name.kind == NameKind.DEMONYM):
        return False
    if surface.islower() or (surface.isupper() and len(surface) > 5):
        return not (name.name.isupper() and span.is_plain)
    # An acronym is not the word that it spells, and `the wall` is not `The Wall`.
    last, own_last = surface.split()[-1], name.name.split()[-1]
    is_miscased = last.islower() and not own_last.islower() and (span.is_plain or name.kind == NameKind.SHARED)
    return name.name.isupper() == surface.isupper() and not is_miscased


def _longest(options: dict[Span, list[_Option]]) -> dict[Span, list[_Option]]:
    """`Tucson, Arizona` names the state too, so what follows a name's comma stays a mention of its own."""
    kept, taken = {}, set[int]()
    for span in sorted(
        options, key=lambda span: (span.is_plain, -len(span.key.removeprefix("the ")), len(span.key), span.start)
    ):
        if taken.isdisjoint(range(span.start, span.end)):
            own = span._replace(end=span.start + span.surface.index(",")) if "," in span.surface else span
            kept[own] = options[span]
            taken.update(range(own.start, own.end))
    return kept


def _is_doubtful(span: Span, option: _Option) -> bool:
    is_one_word = " " not in span.key
    is_loose = option.name.kind == NameKind.SHARED or (is_one_word and option.degree < _PROMINENT)
    return span.is_plain or is_loose or (is_one_word and is_common_word(span.key) and option.degree < _FAMOUS)


def _is_believable(span: Span, option: _Option, ties: int, is_typed: bool) -> bool:
    kind, is_one_word = option.name.kind, " " not in span.key
    if kind == NameKind.DEMONYM:  # in `a pole` or `to polish`, it is no nationality
        return not (span.is_plain and span.surface.islower() and not ties)
    is_famous = option.degree >= _FAMOUS and (kind == NameKind.LABEL or span.surface.isupper())
    is_common = all(is_common_word(word) for word in span.key.split()) and not span.surface.isupper()
    is_supported = ties >= 2 or (ties == 1 and option.degree >= _PROMINENT)
    if span.is_fragment and is_one_word and not span.surface.isupper():
        return is_typed and (is_famous or (is_supported and kind == NameKind.LABEL and not is_common))
    if span.is_plain:  # `China` may open a sentence, and `Police` may too
        if is_one_word:
            return is_famous and is_typed and is_name_word(span.key.title())
        return is_typed and is_supported and kind != NameKind.SHARED
    if is_common and not is_typed:  # `Prime Minister` and `Human Rights` are no names
        return not is_one_word and kind == NameKind.LABEL and option.name.name.istitle()
    if is_one_word and (is_common or len(span.key) < 3):
        return is_famous or (is_supported and is_typed and len(span.key) > 2)
    if kind == NameKind.SHARED:
        return is_supported or option.degree >= _FAMOUS or (not is_one_word and not is_common and ties > 0)
    return True


def _with_short_forms(
    text: str, found: list[Span], linked: dict[Span, tuple[Entity, _Option]]
) -> dict[Span, tuple[Entity, _Option]]:
    """A surname or an acronym means whoever is named in full."""
    owners: dict[str, dict[Entity, _Option]] = defaultdict(dict)
    for span, (entity, option) in linked.items():
        parts = words(short_name(entity.label))
        if " " in span.key and len(parts) > 1 and option.name.kind != NameKind.DEMONYM:
            is_personal = STOP_WORDS.isdisjoint(parts) and not all(map(is_common_word, parts))
            initials = "".join(part[0] for part in parts if part not in STOP_WORDS)
            ends = [name_key(word) for word in short_name(entity.label).split()]
            # The family name comes first in `Chen Shui-bian`.
            surnames = [ends[-1], *(ends[:1] if " " in ends[-1] else ())] if is_personal else []
            for form in [*surnames, initials.upper()]:
                owners[form].setdefault(entity, option)
    taken = {at for span in linked for at in range(span.start, span.end)}
    strangers = {span.key for span in found if span.is_fragment and span.start not in taken}  # as `Lee` in `Zed Lee`
    result = {
        span: (entity, option)
        for span, (entity, option) in linked.items()
        if span.key not in strangers or (option.degree >= _PROMINENT and option.name.kind == NameKind.LABEL)
    }
    for span in found:
        form = span.surface if span.surface.isupper() else name_key(span.surface)
        if form in owners and not span.surface.islower() and (span in linked or span.start not in taken):
            entity, option = max(owners[form].items(), key=lambda owner: (owner[1].degree, owner[0]))
            own = linked.get(span)
            is_famous = own and own[1].degree >= _FAMOUS and own[1].name.kind in (NameKind.LABEL, NameKind.DEMONYM)
            # `Jordan` is Michael Jordan, but `in Jordan` is a place, and `Mexico` is not New Mexico.
            is_surname = (
                span.key == form
                and not (own and own[1].name.kind == NameKind.DEMONYM)
                and not is_common_word(words(entity.label)[0])
                and not _LOCATIVE.search(text, max(span.start - 6, 0), span.start)
            )
            if (is_surname or not is_famous) and not span.is_fragment:
                result[span] = entity, option
    return result
