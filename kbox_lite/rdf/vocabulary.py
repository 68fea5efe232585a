"""Which predicates play which role, across DBpedia, YAGO 3 to 4.6, schema.org, SKOS and FOAF."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum

from kbox_lite.errors import InputError
from kbox_lite.rdf.terms import PREFIXES, as_iri


class Role(StrEnum):
    LABEL = "label"
    NAME = "name"  # a label that namesakes share
    ALIAS = "alias"
    REDIRECT = "redirect"  # from the alias's own IRI to the entity
    PAGE = "page"  # the entity's Wikipedia page, whose title is a label
    DEMONYM = "demonym"
    ABSTRACT = "abstract"
    TYPE = "type"
    SUBCLASS = "subclass"
    OCCUPATION = "occupation"
    POST_TITLE = "post-title"  # the words behind DBpedia's `__PersonFunction__` nodes
    BIRTH_PLACE = "birth-place"
    CITIZENSHIP = "citizenship"
    COUNTRY = "country"  # from a place to the country around it
    PLUMBING = "plumbing"  # links, ids and pictures: no knowledge for a reader


KNOWLEDGE_ROLES = (Role.OCCUPATION, Role.POST_TITLE, Role.BIRTH_PLACE, Role.CITIZENSHIP, Role.COUNTRY)
BOOKKEEPING_ROLES = tuple(role for role in Role if role not in KNOWLEDGE_ROLES)

_PREDICATES = {
    Role.LABEL: "rdfs:label skos:prefLabel",
    Role.NAME: "foaf:name schema:name dct:title dc:title",
    Role.ALIAS: "skos:altLabel skos:hiddenLabel schema:alternateName yago:redirectedFrom dbo:alias",
    Role.REDIRECT: "dbo:wikiPageRedirects",
    Role.PAGE: "schema:url schema:mainEntityOfPage",
    Role.DEMONYM: "dbo:demonym dbp:demonym yago:demonym schema:demonym",
    Role.ABSTRACT: """dbo:abstract rdfs:comment dct:description dc:description schema:description
        skos:definition yago:hasGloss column:description column:abstract""",
    Role.TYPE: "rdf:type",
    Role.SUBCLASS: "rdfs:subClassOf",
    Role.OCCUPATION: """dbo:occupation dbo:profession dbp:occupation dbp:profession schema:hasOccupation
        schema:jobTitle column:profession column:occupation column:job column:job_title""",
    Role.POST_TITLE: "dbo:title",
    Role.BIRTH_PLACE: """dbo:birthPlace dbp:birthPlace dbp:placeOfBirth yago:wasBornIn schema:birthPlace
        column:birth_place column:birthplace column:place_of_birth""",
    Role.CITIZENSHIP: """dbo:nationality dbo:citizenship dbo:stateOfOrigin dbp:nationality dbp:citizenship
        yago:isCitizenOf schema:nationality column:nationality column:citizenship""",
    Role.COUNTRY: """dbo:country dbp:country yago:isLocatedIn schema:location schema:containedInPlace
        schema:addressCountry""",
    Role.PLUMBING: """dbo:wikiPageWikiLink dbo:wikiPageWikiLinkText dbo:wikiPageExternalLink dbo:wikiPageID
        dbo:wikiPageRevisionID dbo:wikiPageLength dbo:wikiPageOutDegree dbo:wikiPageDisambiguates
        dbo:wikiPageInterLanguageLink dbp:wikiPageUsesTemplate dbo:thumbnail yago:linksTo yago:hasWikipediaUrl
        yago:hasWebsite owl:sameAs rdfs:seeAlso rdfs:isDefinedBy prov:wasDerivedFrom foaf:depiction
        foaf:homepage foaf:isPrimaryTopicOf foaf:primaryTopic schema:sameAs schema:image schema:logo
        schema:identifier dct:identifier dct:subject""",
}


class Vocabulary:
    """The built-in roles, with whatever catalogue entries add to them."""

    def __init__(self, additions: Iterable[Mapping[Role, Sequence[str]]] = ()) -> None:
        names = {role: predicates.split() for role, predicates in _PREDICATES.items()}
        for addition in additions:
            for role, predicates in addition.items():
                names[role] += predicates
        self._predicates = {role: _spellings(predicates) for role, predicates in names.items()}

    def predicates(self, *roles: Role) -> list[str]:
        """The IRIs that play any of the roles, the preferred ones first."""
        return list(dict.fromkeys(iri for role in roles for iri in self._predicates[role]))


def _spellings(names: Iterable[str]) -> list[str]:
    iris = []
    for name in names:
        iri = as_iri(name)
        if iri is None:
            raise InputError(f"'{name}' is not a predicate: give a full IRI or one with a known prefix")
        iris.append(iri)
        if iri.startswith(PREFIXES["schema"]):  # schema.org publishes every term under https too
            iris.append(iri.replace("http:", "https:", 1))
    return iris
