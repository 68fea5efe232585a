"""MAP, P@N and nDCG@N, by ir-measures, and TREC's formats. There, a fact's id is its three terms joined by `|`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.rows import bad_row, read_rows, whole_number
from kbox_lite.streams import input_name, read_text
from kbox_lite.terms import as_iri
from ranker.batch import Outcome

_HEADINGS = (
    "id|doc(?:ument)?(?: id)?|query",
    "subject",
    "predicate|relation",
    "object|value",
    "grade|relevance|score|label",
)
_SAFE = ":/#@!$&'()*+,;=?"


class _Triple(msgspec.Struct):
    subject: str
    predicate: str
    object: str


class _Line(msgspec.Struct):
    id: str | int
    facts: list[_Triple]


def fact_id(terms: Iterable[str]) -> str:
    return "|".join(quote(as_iri(term) or term, safe=_SAFE) for term in terms)


def trec_lines(outcome: Outcome, method: str) -> Iterator[str]:
    """Scores count down from the top, since TREC's tools would break ties in an order of their own."""
    for place, fact in enumerate(outcome.facts, 1):
        terms = fact_id((fact.subject, fact.predicate, fact.object))
        yield f"{fact_id([str(outcome.id)])} Q0 {terms} {place} {len(outcome.facts) + 1 - place} kbox-{method}\n"


def evaluate(judgements: str | Path, run: str | Path, top: int = 10) -> dict[str, float]:
    """Means over the judged documents. A grade of 1 or more is relevant, and an unjudged fact is not."""
    from ir_measures import AP, P, calc_aggregate, nDCG

    grades, ranked = _judgements(judgements), _run(run)
    if grades.keys().isdisjoint(ranked):
        raise InputError(f"{input_name(run)} ranks none of the documents that {judgements} judges: check their ids")
    measures = {"MAP": AP, f"P@{top}": P @ top, f"nDCG@{top}": nDCG @ top}
    means = calc_aggregate(list(measures.values()), grades, {document: ranked.get(document, {}) for document in grades})
    return {"documents": len(grades)} | {name: round(means[measure], 4) for name, measure in measures.items()}


def _judgements(path: str | Path) -> dict[str, dict[str, int]]:
    name, grades = input_name(path), defaultdict[str, dict[str, int]](dict)
    lines = read_text(path).splitlines(keepends=True)
    qrels = [fields for line in lines if (fields := line.split())]
    if all(
        len(fields) == 4 and fields[1] in ("0", "Q0") and re.fullmatch("-?[0-9]{1,3}", fields[3]) for fields in qrels
    ):
        for document, _, fact, text in qrels:
            grades[document][fact] = max(int(text), 0)
        return grades
    for row in read_rows(lines, name, _HEADINGS):
        grade = whole_number(row.cells[-1])
        if len(row.cells) != 5 or grade is None or grade > 1000:
            raise bad_row(name, row, "expected a document, a subject, a predicate, an object and a whole-number grade")
        grades[fact_id(row.cells[:1])][fact_id(row.cells[1:4])] = grade
    return grades


def _run(path: str | Path) -> dict[str, dict[str, float]]:
    ranked = defaultdict[str, dict[str, float]](dict)
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.lstrip().startswith("{"):
                parsed = msgspec.json.decode(line, type=_Line)
                scores = {fact_id(msgspec.structs.astuple(fact)): -float(at) for at, fact in enumerate(parsed.facts)}
                if ranked.setdefault(fact_id([str(parsed.id)]), scores) is not scores:
                    raise InputError(f"{input_name(path)}, line {number}: the id {parsed.id} is on an earlier line too")
            elif line.strip():
                document, _, fact, _, score, _ = line.split()
                ranked[document][fact] = float(score)
        except (ValueError, msgspec.DecodeError) as error:
            expected = "expected the output of `kbox rank` with --format jsonl or trec"
            raise InputError(f"{input_name(path)}, line {number}: {expected}") from error
    return ranked
