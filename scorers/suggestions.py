"""The values that a subject might have, when the user names none."""

from kbox_lite.graph import Graph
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
    openings = (" ".join(words(text)[:6]) for text in (*profile.definitions, *stated))
    found = [country for text in openings for country in graph.countries.named_in(text)]
    ends = (path.facts[-1] for path in profile.dossier.paths)
    found += filter(None, (graph.countries.of(end.object) for end in ends if end.is_link))
    return sorted({country.label for country in found})
