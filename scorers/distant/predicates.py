"""Learning a predicate's usage from the subjects that have it, once for each choice of datasets."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from kbox_lite.graph import Graph, census
from kbox_lite.graph.census import Tally
from kbox_lite.indexes.joint import joint_index
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.text.tokens import short_name
from scorers.distant.traits import LEAD_SENTENCES, UNIVERSAL, is_word, kinds_of, own_trait, traits
from scorers.distant.usage import Usage, UsedValue
from scorers.evidence.dossier import Dossier, gather
from scorers.evidence.relations import TYPE, Relation
from scorers.evidence.texts import Texts
from scorers.evidence.wording import endings, general_name, standard, term_of

VERSION = 3  # raise it when the same graph would give another usage
SAMPLE = 8000  # subjects
_FILE = "usage.json"
_MOST_VALUES, _MOST_CUES, _LONGEST_NAME = 20_000, 150, 60
_DEVIATIONS = 3
_USUAL_CLASS, _ALL_STRAYS = 0.15, 0.3  # shares of a predicate's facts
_NO_NAME = re.compile(r"(?i)^lists? of |^(?:n/?a|none|unknown|various|others?)$|[{}|*\n]|://")


def usage_of(graph: Graph, relation: Relation) -> Usage:
    def build(folder: Path) -> None:
        (folder / _FILE).write_bytes(msgspec.json.encode(learn(graph, relation, sample(graph, relation))))

    def read(folder: Path) -> Usage:
        return msgspec.json.decode((folder / _FILE).read_bytes(), type=Usage)

    return joint_index(graph.datasets, "usage", VERSION, (relation.name, *relation.predicates), build, read)


def sample(graph: Graph, relation: Relation) -> list[Dossier]:
    entities = graph.entities(census.sample(graph, relation.predicates, SAMPLE))
    return list(gather(graph, {entity.id: entity for entity in entities.values()}, relation).values())


def learn(graph: Graph, relation: Relation, dossiers: Iterable[Dossier]) -> Usage:
    tallies = {predicate: census.objects(graph, predicate, _MOST_VALUES) for predicate in relation.predicates}
    is_whole = all(len(found) < _MOST_VALUES for found in tallies.values())
    usage = Usage(_inventory(graph, relation, tallies), frozenset(), is_whole)
    overall, kinds, named, confirmed = (Counter[str]() for _ in range(4))
    holders: dict[str, Counter[bool]] = defaultdict(Counter)
    together: dict[str, Counter[str]] = defaultdict(Counter)
    total = Counter[bool]()  # all subjects, and those with a text, who alone can have a word
    for dossier in dossiers:
        texts = Texts(dossier.passages)
        total.update(groups := {False, bool(texts.passages)})
        stated = {term for path in dossier.paths if (term := term_of(path.label)) in usage.values}
        own = traits(dossier, texts).keys()
        overall.update(own)
        kinds.update(kinds_of(dossier, texts))
        for term in stated:
            together[term].update(own)
            holders[term].update(groups)
        lead = " . ".join(standard(each.text) for each in texts.passages if each.position < LEAD_SENTENCES)
        named.update(in_lead := set(usage.named_in(lead)))
        confirmed.update(in_lead & stated.union(*map(usage.above, stated)))
    usual = (confirmed.total() + 1) / (named.total() + 2)

    def described(term: str, value: UsedValue) -> UsedValue:
        trust = _log_odds((confirmed[term] + 3 * usual) / (named[term] + 3)) - _log_odds(usual)
        del together[term][own_trait(term)]
        cues = _cues(together[term], holders[term], overall, total)
        return msgspec.structs.replace(value, trust=round(trust, 2), cues=cues)

    return Usage(
        {term: described(term, value) for term, value in usage.values.items()},
        frozenset(kind for kind, count in kinds.items() if count >= 0.01 * total[False]),
        is_whole,
    )


def _inventory(graph: Graph, relation: Relation, objects: Mapping[str, list[Tally]]) -> dict[str, UsedValue]:
    """Each value once, under the name that most facts use."""
    types = set(graph.vocabulary.predicates(Role.TYPE))
    tallies: list[Tally] = []
    labels: dict[str, str] = {}
    for predicate, found in objects.items():
        tallies += found if predicate in types else _without_strays(graph, found)
        labels |= (graph.term_labels if predicate in types else graph.labels)(t.object for t in found if t.is_link)
    above = graph.superclasses(tally.object for tally in tallies if tally.is_link)
    labels |= graph.term_labels({iri for each in above.values() for iri in each} - labels.keys())
    if relation.name == TYPE:  # as for the subjects, a class's ancestors count as stated
        tallies += [Tally(iri, True, tally.facts) for tally in tallies for iri in above.get(tally.object, ())]
    names: dict[str, Counter[str]] = defaultdict(Counter)
    broader: dict[str, set[str]] = defaultdict(set)
    for tally in tallies:
        name = short_name(labels[tally.object]) if tally.is_link else tally.object.strip()
        term = term_of(name)
        if (
            re.search("[a-z]", term)
            and term not in UNIVERSAL
            and len(name) < _LONGEST_NAME
            and not _NO_NAME.search(name)
        ):
            names[term][general_name(name)] += tally.facts
            broader[term].update(term_of(labels[iri]) for iri in above.get(tally.object, ()))
    return {
        term: UsedValue(
            max(sorted(found), key=found.__getitem__),
            found.total(),
            0,
            {},
            sorted({*broader[term], *endings(term)} - {term} - UNIVERSAL),
        )
        for term, found in sorted(names.items())
    }


def _without_strays(graph: Graph, tallies: Sequence[Tally]) -> list[Tally]:
    """An infobox's `genre` sometimes links to a country. Such things are of a class that few of the values have."""
    classes = defaultdict(set)
    for fact in graph.facts((t.object for t in tallies if t.is_link), graph.vocabulary.predicates(Role.TYPE)):
        if not fact.object.endswith("Thing"):
            classes[fact.subject].add(fact.object)
    uses, total = Counter[str](), sum(tally.facts for tally in tallies)
    for tally in tallies:
        uses.update(dict.fromkeys(classes[tally.object], tally.facts))
    kept = [
        tally
        for tally in tallies
        if max(map(uses.__getitem__, classes[tally.object]), default=total) >= _USUAL_CLASS * total
    ]
    return kept if sum(tally.facts for tally in kept) >= (1 - _ALL_STRAYS) * total else list(tallies)


def _cues(
    together: Counter[str], holders: Counter[bool], overall: Counter[str], total: Counter[bool]
) -> dict[str, float]:
    """The traits that its subjects have far more often than chance would have it."""
    lifts = {}
    for trait, count in together.items():
        if count > 1:
            due = overall[trait] * holders[is_word(trait)] / total[is_word(trait)]
            if count > 1.5 * due and count - due > _DEVIATIONS * math.sqrt(due):
                lifts[trait] = math.log((count + 1) / (due + 1))
    best = sorted(lifts, key=lambda trait: (-lifts[trait] * math.log(together[trait]), trait))[:_MOST_CUES]
    return {trait: round(lifts[trait], 2) for trait in best}


def _log_odds(chance: float) -> float:
    return math.log(chance / (1 - chance))
