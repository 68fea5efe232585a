"""`kbox demo`."""

import shlex

import typer

from kbox_lite import KBox
from kbox_lite.cli.app import make_app
from kbox_lite.cli.options import HomeOption, ReportFormat, ReportOption
from kbox_lite.cli.output import say, write_json
from kbox_lite.sparql.results import plain
from kbox_lite.storage.catalogue import PACKAGE

_NAME = "demo"
_ARTICLE = PACKAGE / "demo" / "article.txt"
_QUERY = "SELECT ?who ?city { ?who dbo:award dbr:Nobel_Prize_in_Chemistry ; dbo:birthPlace ?city } ORDER BY ?who"
_SUBJECT, _PREDICATE = "Winston Churchill", "profession"


def demo(context: typer.Context, format: ReportOption = ReportFormat.TEXT, home: HomeOption = None) -> None:
    """Take a tour of the commands, on a small graph that comes with kbox."""
    box = KBox(home)
    box.install(_NAME)
    box.reindex(_NAME)  # quietly, so that no step stops to say that it is indexing
    if format is ReportFormat.JSON:
        write_json(_results(box))
        return
    elsewhere = ["--home", str(home)] if home and not _is_from_environment(context) else []
    print(f"$ {shlex.join(['kbox', 'install', _NAME, *elsewhere])}")
    print(f"A model-written sample of {box.dataset(_NAME).manifest.counts.triples:,} triples is installed.")
    steps = {
        "Query it": ["sparql", _QUERY],
        "Score facts from 0 to 7": ["score", _SUBJECT, "--predicate", _PREDICATE],
        "List those who are most something": ["top", "physicists", "--limit", "5"],
        "Find what ties two entities together": ["connect", "Marie Curie", "Chopin", "--top", "3"],
        f"Rank what this article takes for granted\n\n{_ARTICLE.read_text('utf-8')}": ["rank", str(_ARTICLE)],
    }
    for heading, command in steps.items():
        arguments = [*command, "--kb", _NAME, *elsewhere]
        print(f"\n# {heading}\n$ {shlex.join(['kbox', *arguments])}", flush=True)
        make_app(only=command[0])([*arguments, "--format", "table"], standalone_mode=False)
    print(flush=True)
    serve = shlex.join(["kbox", "serve", *elsewhere])
    say(f"Next: `{serve}` shows all this in your browser, and `kbox mcp` to an assistant.")
    say("`kbox list` shows the catalogue, and `kbox install dbpedia --dry-run` what the real thing costs.")


def _is_from_environment(context: typer.Context) -> bool:
    sources = (level.get_parameter_source("home") for level in (context, context.find_root()))
    return all(source is None or source.name != "COMMANDLINE" for source in sources)


def _results(box: KBox) -> dict[str, object]:
    from ranker import Ranker
    from scorers import TripleScorer

    with box.open(_NAME) as graph:
        rows = graph.query(_QUERY)
        assert not isinstance(rows, bool)
        return {
            "rows": [dict(zip(rows.columns, map(plain, row), strict=True)) for row in rows],
            "scores": TripleScorer(graph).rank(_SUBJECT, _PREDICATE),
            "facts": Ranker(graph).rank(_ARTICLE.read_text("utf-8")),
        }
