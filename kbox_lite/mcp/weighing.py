"""The tools that weigh facts: which of them matter to a text, and how much one holds of its subject."""

from msgspec.structs import replace
from pydantic import Field

from kbox_lite.errors import NotFoundError
from kbox_lite.mcp.answers import MAX_CHARACTERS, MAX_TEXT, Tool, listing, named, one_line, quoted, some
from kbox_lite.mcp.entities import glosses_of
from kbox_lite.service.models import Models
from kbox_lite.service.operations import Connect, Names, Rank, ScoreSubject, Text, Top
from ranker import RankedFact
from ranker.prompt import as_prompt
from scorers import Score

_SCALE = "from 0 (not at all) to 7 (what it is known as)"
_PREDICATES = "'profession', 'nationality', 'type', or a predicate's name, such as 'genre'"
_VALUES, _QUOTATIONS = 10, 3


class Background(Tool):
    """The facts, definitions and sentences that best answer a question, or that a passage takes for granted, with their
    sources. It finds the entities itself, so pass the text as it is, in English. The best first call for a question.
    """

    title = "Find background for a question or a text"
    if_slow = "send a shorter text"

    text: str = Field(min_length=1, description="A question, a sentence or an article")
    limit: int = Field(10, ge=1, le=50)

    def run(self, models: Models) -> str:
        ranking = Rank(text=self.text, top=self.limit + 1).run(models)
        about = [f"Entities: {some([named(each.iri, each.label) for each in ranking.entities], 12)}"]
        head = about * bool(ranking.entities)
        if not ranking.facts:
            advice = "Try `search` with its keywords, or `describe` for one entity."
            return "\n".join([*head, f"Nothing was found ({ranking.note}). {advice}"])
        return listing(head, list(map(_statement, ranking.facts)), self.limit, "raise `limit` for weaker ones")


class ConnectTool(Tool):
    """How two entities are related: the most telling paths of up to three facts between them, in words."""

    title = "Connect two entities"

    first: Text = Field(description="A name or an IRI")
    second: Text = Field(description="A name or an IRI")
    limit: int = Field(5, ge=1, le=30)

    def run(self, models: Models) -> str:
        paths = Connect(first=self.first, second=self.second, top=self.limit + 1).run(models)
        nothing = "No path of up to three facts joins them. `background` with both names also reads the texts."
        return listing([], list(map(_statement, paths)), self.limit, "raise `limit` for weaker ones") or nothing


def _statement(fact: RankedFact) -> str:
    return as_prompt([replace(fact, sentence=one_line(fact.sentence))]).rstrip()


class ScoreTool(Tool):
    """How much an entity is each of its professions, nationalities or types, from 0 to 7, with evidence: is Einstein
    more a physicist or a philosopher? Without `values`, it finds them. A score is an estimate, not a stated fact.
    """

    title = "Score an entity's professions, nationalities or types"

    entity: Text = Field(description="A name or an IRI")
    predicate: Text = Field("profession", description=_PREDICATES)
    values: Names = Field([], max_length=30, description="Such as ['Physicist', 'Philosopher']")

    def run(self, models: Models) -> str:
        entity = models.graph.favourite(self.entity)  # a model can be asked which namesake it means
        subject = f"<{entity.id}>" if entity else self.entity
        scores = ScoreSubject(subject=subject, predicate=self.predicate, value=self.values, explain=True).run(models)
        if not scores:
            return f"No source gives {quoted(self.entity)} a {one_line(self.predicate)}. Name some `values` to score."
        if not scores[0].found:
            raise NotFoundError(f"no source knows {quoted(self.entity)}: {models.graph.suggestion(self.entity)}")
        limit = len(self.values) or _VALUES
        name = named(entity.id, entity.label) if entity else quoted(self.entity)
        lines = [f"- {one_line(each.value)}: {each.score}. {_reasons(each)}" for each in scores]
        said = (text for each in scores[:limit] for evidence in each.evidence for text in evidence.sentences[:1])
        quotations = [f'"{one_line(text)}"' for text in list(dict.fromkeys(said))[:_QUOTATIONS]]
        head = [f"{name}, {one_line(self.predicate)}, {_SCALE}:"]
        table = listing(head, lines, limit, "name others in `values`", MAX_CHARACTERS - _QUOTATIONS * 2 * MAX_TEXT)
        return "\n".join([table, *["The sources say:"] * bool(quotations), *quotations])


class TopTool(Tool):
    """The best-known entities of a profession, nationality or type, or of several at once, best first: 'physicists',
    'Spanish painters'. It weighs all the sources, so it finds more than a query does. To count, use `sparql`.
    """

    title = "List the top entities of a kind"

    values: Names = Field(min_length=1, max_length=10, description="All must hold: ['Painter', 'nationality=Spain']")
    predicate: Text = Field("profession", description=f"Of the values that name none: {_PREDICATES}")
    limit: int = Field(10, ge=1, le=100)
    offset: int = Field(0, ge=0)

    def run(self, models: Models) -> str:
        found = Top(value=self.values, predicate=self.predicate, limit=self.limit + 1, offset=self.offset).run(models)
        if not found:
            return "No more." if self.offset else "Nothing is all of those. Try fewer values, or wider ones."
        entities = models.graph.entities(each.entity for each in found if each.entity)
        glosses, lines = glosses_of(models.graph, entities.values()), []
        for place, each in enumerate(found, self.offset + 1):
            name = named(each.entity, each.subject) if each.entity else quoted(each.subject)
            lines.append(f"{place}. {name} {each.score}{glosses[entities[each.entity]] if each.entity else ''}")
        head = [f"{one_line(found[0].value)}, by prominence and by a score {_SCALE}:"]
        return listing(head, lines, self.limit, "add {shown} to `offset` for the next")


def _reasons(score: Score) -> str:
    """The two that count the most for it."""
    grounds = [each for each in score.evidence if each.effect > 0 and each.source != "prior"]
    reasons = dict.fromkeys(each.reason for each in sorted(grounds, key=lambda each: -each.effect))
    return one_line(" ".join(list(reasons)[:2])) or "No source says so: this is only a guess."
