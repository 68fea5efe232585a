"""What the commands that read documents share."""

import os
import sys
from typing import Annotated

import typer

from kbox_lite.cli.output import say
from kbox_lite.errors import InputError
from kbox_lite.system.machine import cores

FilesArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILE]...", help="Text, Markdown, HTML or JSON Lines; or folders. Default: stdin."),
]


def or_stdin(files: list[str] | None) -> list[str]:
    if files and len(files) == 1 and " " in files[0] and not os.path.exists(files[0]):  # noqa: PTH110
        raise InputError(f"no file is called '{files[0][:80]}': to give the text itself, pipe it in with echo")
    if not files and sys.stdin.isatty():
        say("Type or paste the text, then Ctrl-D.")
    return files or ["-"]


def usual_jobs(files: list[str] | None) -> int:
    """Whoever feeds us documents one by one may wait for each answer."""
    return cores() if files and "-" not in files else 1
