"""The shapes in which each publisher writes its graph, read from publishers.toml."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from kbox_lite.errors import InputError
from kbox_lite.rdf.terms import PREFIXES, as_iri

_PUBLISHERS = tomllib.loads(Path(__file__).with_name("publishers.toml").read_text("utf-8")).values()


class Use(NamedTuple):
    predicate: str
    end: str
    namespace: str
    role: str


def _pattern(field: str) -> re.Pattern[str]:
    return re.compile("|".join(publisher[field] for publisher in _PUBLISHERS if field in publisher))


HELPER, GENERIC, PLUMBING = map(_pattern, ("helpers", "generic", "plumbing"))
NAMESPACES = tuple(PREFIXES.get(name[:-1], name) for publisher in _PUBLISHERS for name in publisher["namespaces"])
USES = [
    Use(use["predicate"], end, PREFIXES.get(use[end][:-1], use[end]), use["role"])
    for publisher in _PUBLISHERS
    for use in publisher.get("uses", ())
    for end in use.keys() & {"subject", "object"}
]


def listed(table: str, name: str) -> list[str]:
    """What all publishers list under `roles.NAME` or `classes.NAME`."""
    return spellings([term for each in _PUBLISHERS for term in each.get(table, {}).get(name, "").split()])


def spellings(names: list[str]) -> list[str]:
    iris = []
    for name in names:
        iri = as_iri(name)
        if iri is None:
            raise InputError(f"'{name}' is not a predicate: give a full IRI or one with a known prefix")
        iris.append(iri)
        if iri.startswith(PREFIXES["schema"]):  # schema.org publishes every term under https too
            iris.append(iri.replace("http:", "https:", 1))
    return iris


def is_helper(term: str) -> bool:
    """Whether the node only holds a fact's parts together."""
    return term.startswith("_:") or HELPER.fullmatch(term) is not None
