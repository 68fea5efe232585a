"""A fact as a sentence, with its dates, its unit and what its helper node adds."""

import re
from collections.abc import Mapping
from datetime import date

from kbox_lite.rdf.terms import Fact
from ranker.wording.names import capitalised
from ranker.wording.relations import Relation, readable

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_ROLES = ("office", "title", "position held")
_MOST_DETAILS = 3


def sentence(relation: Relation, first: str, second: str, fact: Fact, labels: Mapping[str, str]) -> str:
    """`labels` has those of the predicates and the entities in the fact's details."""
    if fact.is_literal:
        second = _value(second, fact, relation)
    details = {
        readable(labels[each.predicate]): labels.get(each.object) or _value(each.object, each) for each in fact.details
    }
    role = next((details[name] for name in _ROLES if name in details), "")
    if role and relation.id == "leader":
        text = capitalised(f"{second} {'was' if fact.end else 'has been'} {role} of {first}")
    else:
        text = relation.sentence(first, second, is_past=bool(fact.end))
        if role and relation.id == "successor-in-office":
            return f"{text} as {role}"  # the dates are those of one of the two terms
        if relation.id == "plain" and details:
            text += f" ({', '.join(f'{name}: {value}' for name, value in sorted(details.items())[:_MOST_DETAILS])})"
    return text if relation.id == "successor-in-office" else text + _period(fact.start[:4], fact.end[:4])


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
    if relation and relation.id == "occupation" and text.istitle():
        text = text.lower()
    return f"{text} {fact.unit}{'s' * (text != '1' and fact.unit.isalpha())}" if fact.unit else " ".join(text.split())
