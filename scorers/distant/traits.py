"""What subjects with the same value may have in common."""

from functools import lru_cache

from kbox_lite.rdf.terms import term_words, title
from kbox_lite.text.tokens import content_words, stem
from scorers.evidence.dossier import Dossier
from scorers.evidence.texts import Texts, phrases
from scorers.evidence.wording import head, standard_phrase, term_of

LEAD_SENTENCES = 3
UNIVERSAL = frozenset(("thing", "agent", "entiti", "resourc", "name individu"))


def traits(dossier: Dossier, texts: Texts) -> dict[str, str]:
    """Each with its words for a reader: the words of its lead, its types, its facts, and its values."""
    found = {
        stem(word): f"“{word}”"
        for passage in texts.passages
        if passage.position < LEAD_SENTENCES
        for word in content_words(passage.text)
        if word.isalpha()
    }
    found |= {f"a {standard_phrase(path.label)}": f"type {path.label}" for path in dossier.types}
    for fact in dossier.facts:
        predicate, end = term_words(fact.predicate), title(fact.object) if fact.is_link else fact.object
        found[f"has {predicate}"] = f"having any {predicate}"
        found[f"{predicate}: {end}"] = f"{predicate} {end}"
    return found | {own_trait(term_of(path.label)): path.label for path in dossier.paths}


@lru_cache(maxsize=50_000)
def own_trait(term: str) -> str:
    return f"= {term}"


def is_word(trait: str) -> bool:
    return " " not in trait


def kinds_of(dossier: Dossier, texts: Texts) -> set[str]:
    """What the subject is, in single words."""
    named = [phrase for each in texts.definitions for phrase in phrases(each.text)]
    return {head(term) for term in (*named, *(standard_phrase(path.label) for path in dossier.types))} - UNIVERSAL
