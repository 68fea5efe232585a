"""How useful a single fact is to the reader of a text: for values, and for a document's own candidates."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from kbox_lite.graph.reader import Degree
from kbox_lite.rdf.terms import PREFIXES, as_iri, term_words, title, wikipedia_namespace
from kbox_lite.text.tokens import stem_set, stems
from ranker.model.weights import Features, Weights, chance
from ranker.wording import phrasing

Triple = tuple[str, str, str]

_SHAPES = {
    "date": r"-?\d{4}-\d\d-\d\d.*",
    "year": r"1[5-9]\d\d|20[0-4]\d",
    "number": r"[-+\d.,eE ]+",
    "address": r"<?(?:https?://|www\.).*",
    "code": r"\S*\d\S*|[A-Z]{1,4}|.{0,2}",
    "long text": r"(?s).{60,}",
    "text": r"(?s).*",
}


def of_fact(weights: Weights, predicate: str, value: str) -> float:
    return chance(weights.utility, _alone(predicate, value))


def describe(
    text: str,
    triples: Sequence[Triple],
    linked: frozenset[str],
    degrees: Mapping[str, Degree],
    predicate_counts: Mapping[str, int],
) -> list[Features]:
    """`linked` has the IRIs of the entities that the text names."""
    wanted = stem_set(text)
    spellings = [stem_set(_words(value)) for _, _, value in triples]
    by_predicate = Counter(triple[:2] for triple in triples)
    by_value = Counter(spellings)
    by_word = Counter(word for words in spellings for word in words)
    rows = []
    for (subject, predicate, value), words in zip(triples, spellings, strict=True):
        own_name, relation = stem_set(_words(subject)), stem_set(_relation(predicate))
        shared = words & wanted
        rows.append(
            _alone(predicate, value)
            | {
                "values of the predicate": math.log(by_predicate[subject, predicate]),
                "repeats of the value": math.log(by_value[words]),
                "repeats of its words": math.log(max((by_word[word] for word in words - own_name), default=1)),
                "value in the text": len(shared) / max(len(words), 1),
                "text in the value": len(shared) / max(len(wanted), 1),
                "any word in the text": bool(shared - own_name),
                "word beginnings": bool({w[:4] for w in words - own_name} & {w[:4] for w in wanted}),
                "relation in the text": bool(relation & wanted),
                "subject in the text": len(own_name & wanted) / max(len(own_name), 1),
                "names the subject": len(words & own_name) / max(len(words), 1),
                "value is linked": value in linked,
                "value's prominence": math.log1p(sum(degrees.get(value, ()))) / 5,
                "predicate's use": math.log1p(predicate_counts.get(predicate, 0)) / 10,
            }
        )
    return rows


def _alone(predicate: str, value: str) -> Features:
    relation = _relation(predicate)
    words = stems(re.sub(r"\d+", "", relation))
    is_entity = bool(wikipedia_namespace(value))
    shape = "entity" if is_entity else next(name for name, form in _SHAPES.items() if re.fullmatch(form, value))
    said = phrasing.of_predicate(predicate, relation)
    features: Features = {
        "bias": 1,
        f"a {shape}": 1,
        "from an ontology": not predicate.startswith(PREFIXES["dbp"]),
        "well-known relation": said.is_curated,
        "relation's length": math.log(len(words) or 1),
        "numbered relation": any(map(str.isdigit, relation)),
    }
    features |= {f"relation word {word}": 1 / math.sqrt(len(words)) for word in words}
    features |= {f"relation start {word[:4]}": 1 / math.sqrt(len(words)) for word in words}
    return features | ({f"relation {said.pattern}": 1} if said.is_curated else {})


def _relation(predicate: str) -> str:
    return term_words(iri) if (iri := as_iri(predicate)) else predicate.lower()


def _words(term: str) -> str:
    return title(iri) if (iri := as_iri(term)) and not term.startswith("<") else term
