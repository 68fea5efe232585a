"""What the tools share. An answer is plain text for a model to read: short, labelled, and frank about what it omits."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from kbox_lite.rdf.spelling import shortened, spelled_iri
from kbox_lite.rdf.terms import term_words, title
from kbox_lite.service.operations import Operation
from kbox_lite.text.tokens import name_key

MAX_CHARACTERS = 12_000
MAX_TEXT = 400  # characters of one sentence or value
_NOTICE_CHARACTERS = 40  # beside the advice


class Tool(Operation[str], extra="forbid"):
    """A subclass's name is the tool's, and its docstring is what the model reads."""

    title: ClassVar[str]
    if_slow: ClassVar[str] = "ask for less, or name fewer datasets in kb"


def listing(head: Iterable[str], items: Sequence[str], limit: int, more: str, room: int = MAX_CHARACTERS) -> str:
    """The first `limit` items, or as many as fit. `more` says how to get the rest, and may use `{shown}`."""
    lines = [shortened(line, room // 6) for line in head]
    room -= sum(len(line) + 1 for line in lines) + len(more) + _NOTICE_CHARACTERS
    shown = 0
    for item in items[:limit]:
        if shown and len(item) >= room:
            break
        lines.append(shortened(item, room))
        room, shown = room - len(item) - 1, shown + 1
    if shown < len(items):
        lines.append(f"[Cut after {shown}: {more.replace('{shown}', str(shown))}.]")
    return "\n".join(lines)


def one_line(text: str, longest: int = MAX_TEXT) -> str:
    """So that no text of a dataset can pass for a line of ours."""
    return shortened(" ".join(text[: 2 * longest].split()) + "…" * (len(text) > 2 * longest), longest)


def quoted(text: str) -> str:
    return f"'{one_line(text, 80)}'"


def named(iri: str, label: str) -> str:
    """With its label only where the IRI does not spell it."""
    is_spelled = name_key(label) in (name_key(title(iri)), name_key(term_words(iri)))
    return spelled_iri(iri) if is_spelled else f"{spelled_iri(iri)} ({one_line(label, 100)})"


def some(values: Sequence[str], most: int, separator: str = ", ") -> str:
    return separator.join([*values[:most], *[f"and {len(values) - most:,} more"] * (len(values) > most)])
