"""The prefixes that need no declaration: ours, then those of DBpedia's endpoint, past and present."""

import re

from kbox_lite.rdf.terms import PREFIXES

_DBPEDIA = {
    "bif": "bif:",
    "category": PREFIXES["dbc"],
    "dbd": "http://dbpedia.org/datatype/",
    "dbpedia": PREFIXES["dbr"],
    "dbpedia-commons": "http://commons.dbpedia.org/resource/",
    "dbpedia-owl": PREFIXES["dbo"],
    "dbpedia-wikidata": "http://wikidata.dbpedia.org/resource/",
    "dbpprop": PREFIXES["dbp"],
    "dbt": "http://dbpedia.org/resource/Template:",
    "dul": "http://www.ontologydesignpatterns.org/ont/dul/DUL.owl#",
    "freebase": "http://rdf.freebase.com/ns/",
    "geodata": "http://sws.geonames.org/",
    "geonames": "http://www.geonames.org/ontology#",
    "georss": "http://www.georss.org/georss/",
    "gold": "http://purl.org/linguistics/gold/",
    "gr": "http://purl.org/goodrelations/v1#",
    "lgdo": "http://linkedgeodata.org/ontology/",
    "opencyc": "http://sw.opencyc.org/concept/",
    "sioc": "http://rdfs.org/sioc/ns#",
    "umbel": "http://umbel.org/umbel#",
    "umbel-rc": "http://umbel.org/umbel/rc/",
    "units": "http://dbpedia.org/units/",
    "vcard": "http://www.w3.org/2001/vcard-rdf/3.0#",
    "void": "http://rdfs.org/ns/void#",
    "wikidata": PREFIXES["wd"],
    "wikipedia-en": "http://en.wikipedia.org/wiki/",
    "yago-res": PREFIXES["yago"],
}


def predeclared(prefix: str) -> str | None:
    if namespace := PREFIXES.get(prefix) or _DBPEDIA.get(prefix):
        return namespace
    edition = re.fullmatch(r"dbpedia-([a-z]{2,3}|simple)", prefix)
    return edition and f"http://{edition[1]}.dbpedia.org/resource/"
