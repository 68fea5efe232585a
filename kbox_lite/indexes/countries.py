"""A graph's countries: what it types as one or names as a citizenship, with the demonyms that it gives them."""

from pathlib import Path

import msgspec

from kbox_lite.indexes.cache import Index, Site, readable
from kbox_lite.indexes.entities import ENTITIES
from kbox_lite.indexes.names import NAMES
from kbox_lite.indexes.profiles import instances
from kbox_lite.indexes.roles import ROLES, playing
from kbox_lite.indexes.triples import TRIPLES
from kbox_lite.rdf.names import NameKind
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import Kind

_FILE = "countries.json"


class Land(msgspec.Struct, array_like=True):
    """A row of the index of entities that may be a country. Unless `is_certain`, only its name can say so."""

    row: int
    demonyms: list[str]
    is_certain: bool


def _build(site: Site) -> None:
    """DBpedia types unions and make-believe states as countries, but nobody is from them."""

    def cited(*roles: Role) -> str:
        return f"id IN (SELECT object FROM triples.links WHERE {playing(site, *roles)})"

    rows = site.bench.sql(f"""
        SELECT row, coalesce(demonyms, []), if(demonyms IS NULL, is_typed AND is_citizenship,
                (is_typed AND is_home) OR (is_untyped AND is_citizenship))
        FROM (SELECT row, id IN ({instances(site, "country")}) AS is_typed,
                {cited(Role.CITIZENSHIP)} AS is_citizenship,
                {cited(Role.CITIZENSHIP, Role.COUNTRY, Role.BIRTH_PLACE)} AS is_home,
                id NOT IN (SELECT subject FROM triples.links WHERE {playing(site, Role.TYPE)}) AS is_untyped
            FROM entities.entities)
        LEFT JOIN (SELECT row, list(DISTINCT key ORDER BY key) AS demonyms FROM names.names
            WHERE kind = {NameKind.DEMONYM:d} GROUP BY row) USING (row)
        WHERE is_typed OR is_citizenship OR (demonyms IS NOT NULL AND is_untyped) ORDER BY row""")
    (site.folder / _FILE).write_bytes(msgspec.json.encode(rows))


def _open(folder: Path, dataset: Dataset) -> list[Land]:
    with readable(dataset):
        return msgspec.json.decode((folder / _FILE).read_bytes(), type=list[Land])


COUNTRIES = Index("countries", 1, (Kind.RDF,), _build, _open, needs=(TRIPLES, ROLES, ENTITIES, NAMES), room=5)
