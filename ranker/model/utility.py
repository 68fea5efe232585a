"""The signs that one of a document's own candidates is useful to its reader."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kbox_lite.graph import Graph
from kbox_lite.rdf.terms import PREFIXES, as_iri, term_words, title, wikipedia_namespace
from kbox_lite.system.logistic import Features
from kbox_lite.text.tokens import stem_set, stems
from ranker.relevance.source_nodes import Reading
from ranker.wording.relations import known_as

Triple = tuple[str, str, str]

_SHAPES = {
    "date": r"-?\d{4}-\d\d-\d\d.*",
    "year": r"1[5-9]\d\d|20[0-4]\d",
    "number": r"[-+\d.,eE ]+",
    "address": r"<?(?:https?://|www\.).*",
    "code": r"\S*\d\S*|[A-Z]{1,4}|.{0,2}",
    "long_text": r"(?s).{60,}",
    "text": r"(?s).*",
}


class Signs(NamedTuple):
    from_ontology: float
    known_relation: float
    relation_length: float
    numbered_relation: float
    relation_in_text: float
    predicate_use: float
    values_of_predicate: float
    value_repeats: float
    word_repeats: float
    value_in_text: float
    text_in_value: float
    any_word_in_text: float
    word_beginnings: float
    subject_in_text: float
    names_subject: float
    value_linked: float
    value_prominence: float
    # The value's shape.
    entity: float = 0
    date: float = 0
    year: float = 0
    number: float = 0
    address: float = 0
    code: float = 0
    long_text: float = 0
    text: float = 0
    bias: float = 1


def features(graph: Graph, reading: Reading, triples: Sequence[Triple]) -> list[Features]:
    wanted, linked = reading.stems, {iri for named in reading.named.values() for iri in named.entity.iris}
    degrees = graph.degrees(value for _, _, value in triples if as_iri(value) == value)
    spellings = [stem_set(_words(value)) for _, _, value in triples]
    by_predicate = Counter(triple[:2] for triple in triples)
    by_value = Counter(spellings)
    by_word = Counter(word for words in spellings for word in words)
    rows = []
    for (subject, predicate, value), words in zip(triples, spellings, strict=True):
        label = term_words(iri) if (iri := as_iri(predicate)) else predicate.lower()
        own_name, relation, shared = stem_set(_words(subject)), stems(re.sub(r"\d+", "", label)), words & wanted
        signs = Signs(
            from_ontology=not predicate.startswith(PREFIXES["dbp"]),
            known_relation=bool(known_as(label)),
            relation_length=math.log(len(relation) or 1),
            numbered_relation=any(map(str.isdigit, label)),
            relation_in_text=not wanted.isdisjoint(relation),
            predicate_use=math.log1p(graph.predicate_counts.get(predicate, 0)) / 10,
            values_of_predicate=math.log(by_predicate[subject, predicate]),
            value_repeats=math.log(by_value[words]),
            word_repeats=math.log(max((by_word[word] for word in words - own_name), default=1)),
            value_in_text=len(shared) / max(len(words), 1),
            text_in_value=len(shared) / max(len(wanted), 1),
            any_word_in_text=bool(shared - own_name),
            word_beginnings=bool({word[:4] for word in words - own_name} & {word[:4] for word in wanted}),
            subject_in_text=len(own_name & wanted) / max(len(own_name), 1),
            names_subject=len(words & own_name) / max(len(words), 1),
            value_linked=value in linked,
            value_prominence=math.log1p(sum(degrees.get(value, ()))) / 5,
            **{_shape(value): 1},
        )
        row = signs._asdict() | {f"relation:{each.id}": 1 for each in known_as(label)[:1]}
        rows.append(
            row | {f"word:{form}": len(relation) ** -0.5 for word in relation for form in (word, f"{word[:4]}-")}
        )
    return rows


def _shape(value: str) -> str:
    return (
        "entity"
        if wikipedia_namespace(value)
        else next(name for name, form in _SHAPES.items() if re.fullmatch(form, value))
    )


def _words(term: str) -> str:
    return title(iri) if (iri := as_iri(term)) and not term.startswith("<") else term
