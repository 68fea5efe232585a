"""The world's countries, for graphs whose own demonyms and aliases have gaps."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from kbox_lite.text.tokens import name_key, short_name

# DBpedia types some unions and continents as countries. They and their adjectives are no nationality.
REGIONS = {"europe", "european", "european union", "africa", "african", "african union", "asia", "asian", "south asian"}
REGIONS |= {"arab", "arabs", "arab league"}


class Listed(NamedTuple):
    title: str
    demonyms: list[str]
    names: list[str]


@cache
def listed_countries() -> list[Listed]:
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    rows = (f"{line}|".split("|") for line in lines if not line.startswith("#"))
    return [Listed(title.strip(), _split(demonyms), _split(names)) for title, demonyms, names, *_ in rows]


def _split(names: str) -> list[str]:
    return [name for piece in names.split(";") if (name := piece.strip())]


COUNTRIES = {
    short_name(each.title): [short_name(each.title), *each.names, *each.demonyms] for each in listed_countries()
}
_CALLED = {name_key(name): country for country, names in COUNTRIES.items() for name in names if name != "US"}


def country_called(name: str) -> str | None:
    return _CALLED.get(name_key(name))
