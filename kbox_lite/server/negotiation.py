"""Content negotiation (RFC 9110, 12.5.1)."""

import re
from functools import lru_cache

# Each format's own media type comes first, then others that clients ask for it by.
SOLUTIONS = (
    ("application/sparql-results+json", "application/json"),
    ("application/sparql-results+xml", "application/xml"),
    ("text/tab-separated-values",),
    ("text/csv",),
)
TRIPLES = (
    ("text/turtle", "application/turtle", "application/x-turtle"),
    ("application/n-triples", "text/plain"),
    ("application/rdf+xml", "application/xml"),
    ("application/ld+json", "application/json"),
)


@lru_cache(maxsize=256)
def negotiate(accept: str, offers: tuple[tuple[str, ...], ...]) -> str | None:
    """The offer with the highest quality, where the most specific range decides; of equals, the one named."""
    qualities = {}
    for part in (accept.strip() or "*/*").lower().split(","):
        quality = re.search(r";\s*q\s*=\s*(\d*\.?\d+)", part)
        qualities[part.partition(";")[0].strip()] = float(quality[1]) if quality else 1.0

    def merit(names: tuple[str, ...]) -> tuple[float, int]:
        ranges = (*names, names[0].partition("/")[0] + "/*", "*/*")
        return next(
            ((qualities[name], min(len(names) - at, 1)) for at, name in enumerate(ranges) if name in qualities), (0, 0)
        )

    best = max(offers, key=merit)
    return best[0] if merit(best)[0] > 0 else None
