"""MAP, P@N and nDCG@N, against judgements, and TREC's formats. There, a fact's id is its terms joined by `|`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.rdf.terms import as_iri, title
from kbox_lite.system.streams import input_name, read_text
from kbox_lite.text.delimited import Columns, Field, Table, bad_row, heading_key, read_lines, shown, tidy, whole_number
from ranker.batch import Outcome
from ranker.evaluation.measures import means

_FIELDS = (
    Field("document", "doc(?:ument)?(?: id)?|query(?: id)?|qid", "id"),
    Field("subject", "subject"),
    Field("predicate", "predicate|relation"),
    Field("object", "object", "value"),
    Field("grade", "grade|relevance", "score|label|rating"),
)
_SAFE = ":/#@!$&'()*+,;=?"


class _Triple(msgspec.Struct):
    subject: str
    predicate: str
    object: str
    subject_label: str = ""
    predicate_label: str = ""
    object_label: str = ""


class _Line(msgspec.Struct):
    id: str | int
    facts: list[_Triple]


Terms = tuple[str, ...]


class _Judgement(NamedTuple):
    line: int
    document: str
    terms: Terms
    grade: int


class _Ranking:
    """A document's facts, which a judgement may spell by IRIs, percent-encoded or not, or by their labels."""

    def __init__(self) -> None:
        self.scores: dict[Terms, float] = {}
        self._spellings = defaultdict[Terms, set[Terms]](set)

    def add(self, terms: Terms, labels: Terms, score: float) -> None:
        fact = tuple(map(_plain, terms))
        self.scores.setdefault(fact, score)
        names = [
            (term, label or term, title(term) if as_iri(term) else term)
            for term, label in zip(fact, labels, strict=True)
        ]
        for spelling in product(*names):
            self._spellings[_loose(spelling)].add(fact)

    def meant_by(self, terms: Terms) -> set[Terms]:
        return {terms} if terms in self.scores else self._spellings.get(_loose(terms), set())


def fact_id(terms: Iterable[str]) -> str:
    return "|".join(quote(as_iri(term) or term, safe=_SAFE) for term in terms)


def trec_lines(outcome: Outcome, method: str) -> Iterator[str]:
    """Scores count down from the top, since TREC's tools would break ties in an order of their own."""
    for place, fact in enumerate(outcome.facts, 1):
        terms = fact_id((fact.subject, fact.predicate, fact.object))
        yield f"{fact_id([str(outcome.id)])} Q0 {terms} {place} {len(outcome.facts) + 1 - place} kbox-{method}\n"


def evaluate(
    judgements: str | Path,
    run: str | Path,
    top: int = 10,
    *,
    columns: Columns = None,
    note: Callable[[str], None] = lambda message: None,
) -> dict[str, float]:
    """Means over the judged documents. A grade of 1 or more is relevant, and an unjudged fact is not."""
    name, rankings = input_name(judgements), _run(run)
    judged, unmatched = defaultdict[str, dict[Terms, _Judgement]](dict), []
    for each in _judgements(judgements, columns):
        facts = rankings[each.document].meant_by(each.terms) if each.document in rankings else set()
        if len(facts) > 1:
            raise InputError(f"{name}, line {each.line}: {shown(each.terms)} fits {len(facts)} facts: write their IRIs")
        first = judged[each.document].setdefault(min(facts, default=each.terms), each)
        if first.grade != each.grade:
            raise InputError(
                f"{name}: lines {first.line} and {each.line} conflict, with the grades {first.grade} and {each.grade} "
                f"for {shown(each.terms)}: keep one"
            )
        if first is each and not facts:
            unmatched.append(each)
    if judged.keys().isdisjoint(rankings):
        raise InputError(f"{input_name(run)} ranks none of the documents that {judgements} judges: check their ids")
    if unmatched:
        note(
            f"{len(unmatched):,} of {sum(map(len, judged.values())):,} judgements matched nothing in the run, and "
            f"count as missed. The first is on line {unmatched[0].line}: {shown(unmatched[0].terms)}"
        )
    grades = {key: {repr(fact): each.grade for fact, each in facts.items()} for key, facts in judged.items()}
    scores = {key: {repr(fact): score for fact, score in rankings[key].scores.items()} for key in judged}
    rounded = {name: round(mean, 4) for name, mean in means(grades, scores, top).items()}
    return {"documents": len(grades), **rounded, "unmatched": len(unmatched)}


def _plain(term: str) -> str:
    iri = as_iri(term)
    return tidy(unquote(iri) if iri else term)


def _loose(terms: Terms) -> Terms:
    """An IRI stays as it is. `Death place` is `deathPlace`."""
    return tuple(
        term if as_iri(term) else heading_key(term).replace(" ", "") if at == 1 else term.replace("_", " ").casefold()
        for at, term in enumerate(terms)
    )


def _trec_terms(fact: str) -> Terms:
    return tuple(map(unquote, fact.split("|")))


def _judgements(path: str | Path, columns: Columns) -> Iterator[_Judgement]:
    name, lines = input_name(path), read_lines(path)
    qrels = {number: fields for number, line in enumerate(lines, 1) if (fields := line.split())}
    if all(len(row) == 4 and row[1] in ("0", "Q0") and re.fullmatch("-?[0-9]{1,3}", row[3]) for row in qrels.values()):
        for number, (document, _, fact, text) in qrels.items():
            yield _Judgement(
                number, _plain(unquote(document)), tuple(map(_plain, _trec_terms(fact))), max(int(text), 0)
            )
        return
    for row in Table(lines, name, _FIELDS, columns).rows():
        grade = whole_number(row.cells[-1]) if len(row.cells) == 5 and all(row.cells) else None
        if grade is None or grade > 1000:
            raise bad_row(name, row, "expected a document, a subject, a predicate, an object and a whole-number grade")
        yield _Judgement(row.line, _plain(row.cells[0]), tuple(map(_plain, row.cells[1:4])), grade)


def _run(path: str | Path) -> dict[str, _Ranking]:
    rankings = defaultdict[str, _Ranking](_Ranking)
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.lstrip().startswith("{"):
                parsed = msgspec.json.decode(line, type=_Line)
                if (document := _plain(str(parsed.id))) in rankings:
                    raise InputError(f"{input_name(path)}, line {number}: the id {parsed.id} is on an earlier line too")
                ranking = rankings[document]
                for at, fields in enumerate(map(msgspec.structs.astuple, parsed.facts)):
                    ranking.add(fields[:3], fields[3:], -float(at))
            elif line.strip():
                document, _, fact, _, score, _ = line.split()
                terms = _trec_terms(fact)
                rankings[_plain(unquote(document))].add(terms, terms, float(score))
        except (ValueError, msgspec.DecodeError) as error:
            expected = "expected the output of `kbox rank` with --format jsonl or trec"
            raise InputError(f"{input_name(path)}, line {number}: {expected}") from error
    return rankings
