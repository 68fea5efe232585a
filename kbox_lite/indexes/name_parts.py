"""Who goes by a part of a name: a surname, a beginning, an ending, or initials. It reads as the index of names does."""

from kbox_lite.indexes.cache import Index, Site
from kbox_lite.indexes.entities import ENTITIES, Trait
from kbox_lite.indexes.names import NAMES, USE_SQL, Names, write_names
from kbox_lite.indexes.profiles import PROFILES, Sort
from kbox_lite.rdf.names import NameKind
from kbox_lite.storage.manifest import Kind

MOST_BEARERS = 12  # of one part: the others could never be the likeliest


def _build(site: Site) -> None:
    bench = site.bench
    bench.stage(
        "wholes",
        f"""SELECT row, weight, split(key, ' ') AS words, name, sort = {Sort.PERSON:d} AS is_person
            FROM names.names JOIN entities.entities USING (row) JOIN profiles.sorts USING (row)
            WHERE kind IN ({NameKind.LABEL:d}, {NameKind.SHORT:d}) AND weight > 0 AND traits & {Trait.TERM:d} = 0
                AND len(words) BETWEEN 2 AND 7 AND NOT regexp_matches(name, '\\)$|, ')""",
    )
    ending = f"if(is_person, {NameKind.SURNAME:d}, {NameKind.ENDING:d})"
    beginning = f"if(is_person, {NameKind.GIVEN_NAME:d}, {NameKind.BEGINNING:d})"
    initials = "lower(array_to_string(regexp_extract_all(name, '(?:^| )([A-Z])', 1), ''))"
    parts = [
        ("words[-1]", ending, "true"),
        ("words[1]", beginning, "true"),
        ("words[-2] || ' ' || words[-1]", ending, "len(words) > 2"),
        ("words[1] || ' ' || words[2]", beginning, "len(words) > 2"),
        ("array_to_string(words[:-2], ' ')", beginning, "len(words) > 3"),
        ("array_to_string(words[-3:], ' ')", ending, "len(words) > 3"),
        (initials, f"{NameKind.INITIALS:d}", "NOT is_person AND len(key) > 2"),
    ]
    each = (f"SELECT {key} AS key, {kind} AS kind, row, weight FROM wholes WHERE {when}" for key, kind, when in parts)
    bench.stage("parts", " UNION ALL ".join(each), drop="wholes")
    bench.stage(
        "parts",
        f"""SELECT key, '' AS name, kind, row FROM parts
            QUALIFY row_number() OVER (PARTITION BY key ORDER BY weight * {USE_SQL} DESC, row) <= {MOST_BEARERS}""",
    )
    write_names(site, "parts")
    bench.drop("parts")


NAME_PARTS = Index("parts", 1, (Kind.RDF,), _build, Names, needs=(ENTITIES, NAMES, PROFILES), room=30)
