"""Expected failures. A message says, in one line, what went wrong and what to do."""


class KBoxError(Exception):
    """Base of every failure that a user can put right."""


class NotFoundError(KBoxError):
    """A dataset, version or entity that is not there."""


class InputError(KBoxError):
    """A file or an argument that cannot be read as what it should be."""


class DamagedError(InputError):
    """A file of which a fresh copy may do better."""


class DownloadError(KBoxError):
    """A download that failed, or that brought other bytes than the catalogue promised."""


class QueryError(KBoxError):
    """A SPARQL query that is malformed or refused."""


class QuerySyntaxError(QueryError):
    """A malformed query, with the place at which it stops making sense."""

    def __init__(self, reason: str, line: int, column: int, excerpt: str) -> None:
        super().__init__(reason, line, column, excerpt)
        self.reason, self.line, self.column, self.excerpt = reason, line, column, excerpt

    @property
    def pointer(self) -> str:
        """Two lines: the query around the place, and a mark under it."""
        start = max(self.column - 60, 0)
        return f"  {self.excerpt[start : self.column + 40]}\n  {' ' * (self.column - 1 - start)}^"

    def __str__(self) -> str:
        return f"syntax error at line {self.line}, column {self.column}: {self.reason}"


class FormatError(QueryError):
    """A result that no format among those asked for can hold."""


class TimeLimitError(QueryError):
    """Work that was stopped at its time limit."""


class MemoryLimitError(QueryError):
    """Work that was stopped at the memory cap."""


class BusyError(KBoxError):
    """A request that found too many others ahead of it."""


class WorkerError(KBoxError):
    """Work that failed through no fault of the request, or whose process died."""
