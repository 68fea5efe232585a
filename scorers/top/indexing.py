"""Scoring every entity that a relation may apply to."""

import hashlib
import math
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from kbox_lite.graph import Graph, census
from kbox_lite.indexes.joint import joint_index
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.system import processes
from scorers.default import profiles
from scorers.default.judge import each_alone
from scorers.default.profiles.base import Profile
from scorers.evidence.dossier import SENTENCES, Dossier
from scorers.evidence.questions import CHUNK_SUBJECTS, Researcher
from scorers.evidence.relations import Relation
from scorers.evidence.wording import NOT_PEOPLE, PEOPLE
from scorers.model import Model, shipped
from scorers.top import postings
from scorers.top.postings import Postings, Scored

VERSION = 4  # raise it when the same model and datasets would give other scores
LEAST_SCORE = 3


def postings_of(graph: Graph, model: Model, predicate: str, relation: Relation, jobs: int) -> Postings:
    def build(folder: Path) -> None:
        postings.write(folder, _everyone(graph, model, predicate, relation, jobs))

    profiles.reader(graph, relation, model.background)  # an index of its own, perhaps, which the workers will need
    key = model.digest, shipped().digest, str(graph.ordered), relation.name, *relation.predicates
    return joint_index(graph.datasets, "top", VERSION, key, build, Postings)


def _everyone(graph: Graph, model: Model, predicate: str, relation: Relation, jobs: int) -> Iterator[Scored]:
    having = {*relation.predicates, *graph.vocabulary.predicates(Role.ABSTRACT)}
    shares: deque[float] = deque()

    def batches() -> Iterator[list[str]]:
        before = 0.0
        for iris, done in census.subjects(graph, having, _other_classes(graph, relation)):
            for start in range(0, len(iris), CHUNK_SUBJECTS):
                shares.append(before + (done - before) * min((start + CHUNK_SUBJECTS) / len(iris), 1))
                yield iris[start : start + CHUNK_SUBJECTS]
            before = done

    with graph.datasets[0].progress.tally(f"Scoring every entity's {relation.name}, once") as report:
        for scored in processes.run(partial(_prepared, graph, model, predicate), batches(), jobs):
            yield from scored
            report(round(100 * shares.popleft()), 100)


def _other_classes(graph: Graph, relation: Relation) -> set[str]:
    """Those whose instances need not be read."""
    classes = census.classes(graph)
    if not relation.is_built_in:
        return classes - census.classes(graph, having=relation.predicates)
    ancestors = graph.superclasses(classes)
    labels = graph.term_labels(classes.union(*ancestors.values()))
    called = {iri: {labels[each].lower() for each in (iri, *ancestors[iri])} for iri in classes}
    return {iri for iri, names in called.items() if names & NOT_PEOPLE and not names & PEOPLE}


def _prepared(graph: Graph, model: Model, predicate: str) -> Callable[[list[str]], list[Scored]]:
    researcher = Researcher(graph, model.references, in_full=True)
    relation = researcher.relation(predicate)
    read, scale = profiles.reader(graph, relation, model.background), model.scale(relation.name)

    def scored(iris: list[str]) -> list[Scored]:
        entities = {entity.id: entity for entity in graph.entities(iris).values()}
        dossiers = researcher.dossiers(predicate, entities)
        readings = {iri: read(dossier) for iri, dossier in dossiers.items()}
        asked = {iri: own for iri, profile in readings.items() if (own := _values(profile))}
        questions = researcher.about(dossiers, (predicate, {iri: list(own.values()) for iri, own in asked.items()}))
        for question in questions:
            readings[question.subject].dossier = question.dossier  # which now has its similarities
        judged = each_alone(scale, [(readings[question.subject], question.values) for question in questions])
        prominence, found = graph.prominence(asked), []
        for (iri, own), verdicts in zip(asked.items(), judged, strict=True):
            values = [(*value, *verdict[:2]) for value, verdict in zip(own.items(), verdicts, strict=True)]
            if kept := [value for value in values if value[2] >= LEAST_SCORE]:
                found.append(
                    Scored(_key(iri), iri, entities[iri].label, prominence[iri] * _coverage(dossiers[iri]), kept)
                )
        return found

    return scored


def _coverage(dossier: Dossier) -> float:
    """Links alone flatter a player of many clubs, so it also counts how much is written about an entity."""
    return 0.6 + 0.4 * min(math.log1p(len(dossier.passages)) / math.log1p(SENTENCES), 1)


def _values(profile: Profile) -> dict[str, str]:
    """What the sources suggest, and all that is broader."""
    if not profile.is_in_domain:
        return {}
    above = {term: name for own in profile.suggestions for term in profile.broader(own) if (name := profile.name(term))}
    return above | profile.suggestions


def _key(iri: str) -> int:
    return int.from_bytes(hashlib.blake2b(iri.encode(errors="replace"), digest_size=8).digest())
