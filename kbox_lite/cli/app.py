"""The list of commands, and the one place where failures become messages."""

import gc
import io
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from kbox_lite.cli.options import HomeOption
from kbox_lite.cli.output import say
from kbox_lite.errors import InputError, KBoxError, QuerySyntaxError

# Each command's module, and its function or group.
_COMMANDS = {
    "demo": "demo.demo",
    "install": "datasets.install",
    "list": "datasets.list_datasets",
    "info": "datasets.info",
    "locate": "datasets.locate",
    "remove": "datasets.remove",
    "reindex": "datasets.reindex",
    "verify": "sharing.verify",
    "pack": "sharing.pack",
    "export": "sharing.export",
    "catalogue": "sharing.catalogue",
    "sparql": "sparql.sparql",
    "lookup": "entities.lookup",
    "search": "search.search",
    "describe": "entities.describe",
    "embed": "from_text.embed",
    "concepts": "from_text.concepts",
    "score": "score.score",
    "top": "top.top",
    "train": "train.train",
    "extract": "extract.extract",
    "link": "link.link",
    "rank": "rank.rank",
    "connect": "connect.connect",
    "evaluate": "evaluate.commands",
    "serve": "serve.serve",
    "mcp": "mcp.mcp",
}


def make_app(only: str = "") -> typer.Typer:
    """With all commands, or `only` one, since preparing the others takes longer than a query."""
    app = typer.Typer(
        name="kbox",
        callback=kbox,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in [only] if only in _COMMANDS else _COMMANDS:
        module, _, function = _COMMANDS[name].partition(".")
        command = getattr(import_module(f"kbox_lite.cli.{module}"), function)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"kbox-lite {version('kbox-lite')}")
        raise typer.Exit


def kbox(
    home: HomeOption = None,
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Install knowledge graphs like packages, then query, score and rank with them offline."""
    if home:
        os.environ["KBOX_HOME"] = str(home)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # the same bytes on every system
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    gc.set_threshold(500_000, 20, 100)  # batches make millions of small objects and hardly a cycle
    try:
        if any(re.search("[\ud800-\udfff]", argument) and not Path(argument).exists() for argument in sys.argv):
            raise InputError("an argument is not UTF-8 text")
        # Windows' shells leave `*.txt` to the program, but expanding would also replace a query's `$path`.
        takes_files = not {"rank", "link", "extract"}.isdisjoint(sys.argv[1:4])
        make_app(*sys.argv[1:2])(prog_name="kbox", windows_expand_args=takes_files)
    except (KBoxError, OSError) as error:
        say(f"error: {error}")
        if isinstance(error, QuerySyntaxError):
            for line in error.pointer.split("\n"):
                say(line)
        sys.exit(1)
    finally:
        gc.freeze()  # else leaving searches every object for cycles
