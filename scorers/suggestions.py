"""The values that a subject might have, when the user names none."""

from kbox_lite.graph import Graph
from kbox_lite.rdf.names import NameKind
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.text.countries import country_called
from kbox_lite.text.definitions import kinds
from kbox_lite.text.tokens import words
from scorers.default.profile import KindProfile, Profile
from scorers.evidence.synonyms import is_profession, standard_phrase

_RAREST_PER_MILLION = 100


def candidates(graph: Graph, profile: Profile) -> list[str]:
    stated = [path.label for path in profile.dossier.paths if path.facts[0].predicate in profile.relation.direct]
    if profile.relation.is_nationality:
        return _countries(graph, profile, stated)
    found = stated
    if profile.relation.name == "profession" and isinstance(profile, KindProfile):
        found = [kind for label in stated for kind in kinds(label)] + _professions(profile)
    by_term = {standard_phrase(name): name[0].upper() + name[1:] for name in reversed(found) if name}
    return sorted(by_term.values())


def _professions(profile: KindProfile) -> list[str]:
    """Definitions are trusted for any term. Types and concepts name much else, so only for common ones."""
    terms, known = profile.background.terms, profile.background.known
    defined = [known(standard_phrase(phrase)) for phrases in profile.phrases for phrase in phrases]
    labels = [*profile.types, *(concept.phrase for concept in profile.dossier.concepts)]
    others = [known(standard_phrase(kind)) for label in labels for kind in kinds(label)[:1]]
    common = [term for term in others if term and terms[term].per_million >= _RAREST_PER_MILLION]
    return [terms[term].wording for term in (*defined, *common) if term and is_profession(term)]


def _countries(graph: Graph, profile: Profile, stated: list[str]) -> list[str]:
    """Those whose demonym is in a definition, and the citizenships and countries of birth."""
    phrases = [words(text)[:6] for text in (*profile.definitions, *stated)]
    keys = {" ".join(each[at : at + length]) for each in phrases for at in range(len(each)) for length in (1, 2)}
    # `Korean` in `South Korean` is not a second nationality.
    index = {key: [name for name in names if name.kind == NameKind.DEMONYM] for key, names in graph.names(keys).items()}
    meant = {key for key in keys if index.get(key) or country_called(key)}
    meant -= {word for key in meant if " " in key for word in key.split()}
    iris = {
        key: max(index[key], key=lambda name: (name.degree, name.iri)).iri for key in meant if not country_called(key)
    }
    labels = graph.labels(iris.values())
    found = {country_called(key) or labels[iris[key]] for key in meant}
    links = [path for path in profile.dossier.paths if path.facts[-1].is_link]
    with_demonym = {
        fact.subject
        for fact in graph.facts((p.facts[-1].object for p in links), graph.vocabulary.predicates(Role.DEMONYM))
    }
    for path in links:
        if path.facts[-1].object in with_demonym or path.facts[0].predicate in profile.relation.direct:
            found.add(country_called(path.label) or path.label)
    return sorted(found)
