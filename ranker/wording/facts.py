"""A fact as a sentence, with its dates, its unit and what its helper node adds."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from kbox_lite.rdf.terms import Fact
from ranker.wording.names import capitalised
from ranker.wording.relations import Relation, readable

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_ROLES = ("office", "title", "position held")
_MOST_DETAILS = 3
_CLAUSE = re.compile(
    r"(?!The [a-z])(?P<subject>(?:(?!'s? ).)+?) (?P<verb>has|is|was|studied|died|acted|took|held|married)"
    r" (?!an? |its )(?P<rest>.+)"
)


def sentence(relation: Relation, first: str, second: str, fact: Fact, labels: Mapping[str, str]) -> str:
    """`labels` has those of the predicates and the entities in the fact's details."""
    if relation.id == "occupation" and second[1:].islower():
        second = second.lower()
    if fact.is_literal:
        second = _value(second, fact, relation)
        second = f'"{second}"' if relation.pattern.startswith("{s} has the ") and second[:1].islower() else second
    details = {
        readable(labels[each.predicate]): labels.get(each.object) or _value(each.object, each) for each in fact.details
    }
    role = next((details[name] for name in _ROLES if name in details), "")
    if relation.id == "successor-in-office":  # its dates are those of one of the two terms
        return capitalised(f"{second} succeeded {first} as {role}") if role else relation.sentence(first, second)
    if role and relation.id == "leader":
        text = capitalised(f"{second} {'was' if fact.end else 'has been'} {role} of {first}")
    else:
        text = relation.sentence(first, second, is_past=bool(fact.end))
        if relation.id == "plain" and details:
            text += f" ({', '.join(f'{name}: {value}' for name, value in sorted(details.items())[:_MOST_DETAILS])})"
    return text + _period(_year(fact.start), _year(fact.end))


def chained(clauses: Sequence[str]) -> str:
    """As one sentence."""
    if len(clauses) > 1 and (joined := _joined(clauses[0], clauses[1])):
        clauses = [joined, *clauses[2:]]
    elif len(clauses) > 2 and (joined := _joined(clauses[1], clauses[2])):
        clauses = [clauses[0], joined]
    return ", and ".join([clauses[0], *map(_within, clauses[1:])])


def _joined(first: str, second: str) -> str | None:
    """Two clauses that have the same subject, or differ in nothing else, say what they share once."""
    if not ((one := _CLAUSE.fullmatch(first)) and (other := _CLAUSE.fullmatch(second))):
        return None
    if one["subject"] == other["subject"]:
        return f"{first} and {other['verb']} {other['rest']}"
    if one.group("verb", "rest") != other.group("verb", "rest"):
        return None
    plural = {"has": "have both", "is": "are both", "was": "were both"}.get(one["verb"], f"both {one['verb']}")
    return f"{one['subject']} and {_within(other['subject'])} {plural} {one['rest']}"


def _within(clause: str) -> str:
    return f"t{clause[1:]}" if clause.startswith("The ") else clause


def _year(date: str) -> str:
    year = date.removeprefix("-")[:4].lstrip("0")
    return f"{year} BC" if date.startswith("-") else year


def _period(start: str, end: str) -> str:
    if start and end:
        return f" in {start}" if start == end else f" from {start} to {end}"
    return f" from {start}" if start else f" until {end}" if end else ""


def _value(text: str, fact: Fact, relation: Relation | None = None) -> str:
    if re.fullmatch(r"\d{4}-\d\d-\d\d(?:T00:00:00Z?)?", text):
        try:
            day = date.fromisoformat(text[:10])
        except ValueError:
            return text
        is_year_enough = relation and relation.pattern.endswith(" in {o}")
        return str(day.year) if is_year_enough else f"{day.day} {_MONTHS[day.month - 1]} {day.year}"
    is_amount = re.search(r"(?i)(?:integer|decimal|double|float)$", fact.datatype or "")
    if is_amount and re.fullmatch(r"\+?[1-9]\d{4,17}(?:\.0)?", text):
        text = f"{int(text.removesuffix('.0')):,}"
    return f"{text} {fact.unit}{'s' * (text != '1' and fact.unit.isalpha())}" if fact.unit else " ".join(text.split())
