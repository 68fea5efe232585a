"""What each literal means to Oxigraph, as three columns. The store respells a well-formed literal, so text tells.

kind    A `Kind`.
value   A number or a boolean as a DOUBLE, or a date's seconds from 1970.
exact   An integer; a decimal times 10^18, as Oxigraph holds it; or a date's year << 9 | month << 5 | day.
"""

from enum import IntEnum

from kbox_lite.rdf.terms import PREFIXES

XSD = PREFIXES["xsd"]
UNIT = 10**18


class Kind(IntEnum):
    NODE = 0  # an IRI or a blank node, by its id
    TEXT = 1  # with or without a language
    BOOLEAN = 2
    INTEGER = 3
    DECIMAL = 4
    FLOAT = 5
    DOUBLE = 6
    DATE_TIME = 7
    DATE = 8
    YEAR_MONTH = 9
    YEAR = 10
    ZONED_DATE_TIME = 11
    ZONED_DATE = 12
    ZONED_YEAR_MONTH = 13
    ZONED_YEAR = 14
    OTHER = 15  # ill-formed, or of a datatype that Oxigraph does not know
    UNREAD = 16  # Oxigraph may know its value, and these columns do not: a duration, say
    OPAQUE = 17  # a triple term, or text with a direction
    IRI = 18  # by its text, which only a query brings


ZONED = Kind.ZONED_DATE - Kind.DATE
DATATYPES = {
    Kind.BOOLEAN: "boolean",
    Kind.INTEGER: "integer",
    Kind.DECIMAL: "decimal",
    Kind.FLOAT: "float",
    Kind.DOUBLE: "double",
    Kind.DATE_TIME: "dateTime",
    Kind.DATE: "date",
    Kind.YEAR_MONTH: "gYearMonth",
    Kind.YEAR: "gYear",
}

_UNREAD = "'time', 'gMonth', 'gDay', 'gMonthDay', 'duration', 'yearMonthDuration', 'dayTimeDuration'"
_DATE = (
    r"^(-?(?:[1-9]\d{4,}|\d{4}))(?:-(0[1-9]|1[0-2])(?:-(0[1-9]|[12]\d|3[01])"
    r"(?:T([01]\d|2[0-3]):([0-5]\d):([0-5]\d(?:\.\d{1,18})?))?)?)?(Z|[-+](?:(?:0\d|1[0-3]):[0-5]\d|14:00))?$"
)


def decimal_of(text: str) -> str:
    return f"try_cast(split_part({text}, '.', 1) || rpad(split_part({text}, '.', 2), 18, '0') AS HUGEINT)"


def double_of_decimal(text: str) -> str:
    """In Oxigraph's two steps, which round differently from one."""
    return f"(try_cast(replace({text}, '.', '') AS DOUBLE) / ('1e' || length(split_part({text}, '.', 2)))::DOUBLE)"


def with_values(literals: str) -> str:
    """Adds the three columns to a query that has `text`, `language` and `datatype`."""
    dates = ", ".join(f"'{XSD}{DATATYPES[Kind(kind)]}'" for kind in range(Kind.DATE_TIME, Kind.YEAR + 1))
    return rf"""
        SELECT * EXCLUDE (name, kind, value, exact), kind::UTINYINT AS kind, value::DOUBLE AS value, exact FROM (
            SELECT *, replace(datatype, '{XSD}', '') AS name,
                CASE WHEN datatype = '' OR contains(language, '--') THEN {Kind.OPAQUE}
                    WHEN language != '' OR name = 'string' THEN {Kind.TEXT}
                    WHEN name = 'boolean' AND text IN ('true', 'false') THEN {Kind.BOOLEAN}
                    WHEN name = 'integer' AND try_cast(text AS BIGINT)::VARCHAR = text THEN {Kind.INTEGER}
                    WHEN name = 'decimal' AND regexp_full_match(text, '-?\d+(\.\d{{1,18}})?')
                        AND {decimal_of("text")} IS NOT NULL THEN {Kind.DECIMAL}
                    WHEN name IN ('float', 'double') AND regexp_full_match(text, '-?(\d+(\.\d+)?|INF)|NaN')
                        THEN if(name = 'float', {Kind.FLOAT}, {Kind.DOUBLE})
                    WHEN name IN ({_UNREAD}) THEN {Kind.UNREAD}
                    ELSE {Kind.OTHER} END AS kind,
                CASE WHEN kind = {Kind.BOOLEAN} THEN (text = 'true')::DOUBLE
                    WHEN kind = {Kind.DECIMAL} THEN {double_of_decimal("text")}
                    WHEN kind = {Kind.FLOAT} THEN text::FLOAT
                    WHEN kind IN ({Kind.INTEGER}, {Kind.DOUBLE}) THEN text::DOUBLE END AS value,
                CASE WHEN kind = {Kind.INTEGER} THEN text::HUGEINT
                    WHEN kind = {Kind.DECIMAL} THEN {decimal_of("text")} END AS exact
            FROM ({literals}) WHERE datatype NOT IN ({dates}))
        UNION ALL BY NAME {_with_dates(f"FROM ({literals}) WHERE datatype IN ({dates})")}"""


def _with_dates(literals: str) -> str:
    """The calendar repeats every 400 years. A date is UNREAD where a DOUBLE would not tell it from the next."""
    return f"""
        SELECT * EXCLUDE (part, year, month, day, cycle, date, shape, zone, kind), kind::UTINYINT AS kind,
            if(kind < {Kind.OTHER}, (year - cycle) / 400 * 146097 * 86400 + epoch(date) - zone * 60
                + coalesce(try_cast(part.hour AS INT) * 3600 + try_cast(part.minute AS INT) * 60
                    + try_cast(part.second AS DOUBLE), 0), NULL) AS value,
            if(kind < {Kind.OTHER}, year::HUGEINT * 512 + month * 32 + day, NULL) AS exact
        FROM (
            SELECT *, try_cast(part.year AS BIGINT) AS year, 2000 + year % 400 AS cycle,
                coalesce(try_cast(part.month AS INT), 12) AS month,
                coalesce(try_cast(part.day AS INT), day(last_day(make_date(cycle, month, 1)))) AS day,
                try_cast(cycle || '-' || month || '-' || day AS DATE) AS date,
                if(length(part.zone) < 6, 0, (part.zone[:3])::INT * 60 + (part.zone[1] || part.zone[5:])::INT) AS zone,
                CASE WHEN part.hour != '' THEN 'dateTime' WHEN part.day != '' THEN 'date'
                    WHEN part.month != '' THEN 'gYearMonth' WHEN part.year != '' THEN 'gYear' END AS shape,
                CASE WHEN shape IS NULL OR datatype != '{XSD}' || shape THEN {Kind.OTHER}
                    WHEN length(part.year) > if(shape = 'dateTime' OR zone != 0, 8, 12)
                        OR length(part.second) > if(year BETWEEN 1800 AND 2199, 9, if(abs(year) < 10000, 6, 2))
                        THEN {Kind.UNREAD}
                    WHEN date IS NULL THEN {Kind.OTHER}
                    ELSE {Kind.DATE_TIME} + (part.hour = '')::INT + (part.day = '')::INT + (part.month = '')::INT
                        + if(part.zone = '', 0, {ZONED}) END AS kind
            FROM (SELECT *, regexp_extract(text, '{_DATE}',
                ['year', 'month', 'day', 'hour', 'minute', 'second', 'zone']) AS part FROM ({literals})))"""
