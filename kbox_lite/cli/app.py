"""The list of commands, and the one place where failures become messages."""

import gc
import io
import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from kbox_lite.cli import datasets, demo, derive, entities, rank, score, serve, sharing, sparql, train
from kbox_lite.cli.options import HomeOption
from kbox_lite.cli.output import say
from kbox_lite.errors import InputError, KBoxError, QuerySyntaxError

app = typer.Typer(
    name="kbox",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo.demo)
app.command()(datasets.install)
app.command("list")(datasets.list_datasets)
app.command()(datasets.info)
app.command()(datasets.locate)
app.command()(datasets.remove)
app.command()(sharing.verify)
app.command()(sharing.pack)
app.command()(sharing.export)
app.add_typer(sharing.catalogue, name="catalogue")
app.command()(sparql.sparql)
app.command()(entities.lookup)
app.command()(entities.describe)
app.command()(derive.embed)
app.command()(derive.concepts)
app.command()(score.score)
app.command()(train.train)
app.command()(rank.extract)
app.command()(rank.rank)
evaluate = typer.Typer(no_args_is_help=True, help="Measure the scorers or the ranker against people's judgements.")
evaluate.command("scores")(train.evaluate_scores)
evaluate.command("ranking")(rank.evaluate_ranking)
app.add_typer(evaluate, name="evaluate")
app.command()(serve.serve)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"kbox-lite {version('kbox-lite')}")
        raise typer.Exit


@app.callback()
def kbox(
    home: HomeOption = None,
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Install knowledge graphs like packages, then query, score and rank with them offline."""
    if home:
        os.environ["KBOX_HOME"] = str(home)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(50_000, 20, 100)  # batches make millions of small objects and hardly a cycle
    try:
        if any(re.search("[\ud800-\udfff]", argument) and not Path(argument).exists() for argument in sys.argv):
            raise InputError("an argument is not UTF-8 text")
        app(prog_name="kbox")
    except (KBoxError, OSError) as error:
        say(f"error: {error}")
        if isinstance(error, QuerySyntaxError):
            for line in error.pointer.split("\n"):
                say(line)
        sys.exit(1)
