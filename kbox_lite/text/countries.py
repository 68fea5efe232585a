"""The world's countries, for graphs whose own demonyms and aliases have gaps."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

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
