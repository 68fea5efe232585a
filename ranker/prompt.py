"""Facts as lines for a language model's prompt."""

from collections.abc import Iterable

from ranker.results import RankedFact


def as_prompt(facts: Iterable[RankedFact], max_words: int | None = None) -> str:
    """A line for each fact, with its sources. One that would overrun `max_words` is left out, never cut."""
    lines, words = [], 0
    for fact in facts:
        sentence = " ".join(fact.sentence.split())
        stop = "" if sentence.rstrip('"”').endswith((".", "!", "?")) else "."
        line = f"- {sentence}{stop} [{', '.join(fact.sources)}]\n"
        if max_words is None or words + len(line.split()) <= max_words:
            lines.append(line)
            words += len(line.split())
    return "".join(lines)
