import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from support import ROOT

from kbox_lite.cli.app import make_app

PAGES = {page.name: page.read_text("utf-8") for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


# What each release's README and manual showed must keep running.
RELEASED = {page.name: page.read_text("utf-8") for page in sorted((ROOT / "tests" / "stored").glob("examples-*.md"))}


def blocks(language):
    """An example that still stands in the manual is run once."""
    found = {
        block: name
        for name, text in (RELEASED | PAGES).items()
        for block in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    }
    return [pytest.param(block, id=name) for block, name in found.items()]


def commands(command, words=("kbox",)):
    yield " ".join(words), command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*words, name))


def test_every_command_and_option_is_documented():
    manual = "".join(PAGES.values())
    for name, command in commands(typer.main.get_command(make_app())):
        assert name in manual
        options = {option for parameter in command.params for option in parameter.opts if option.startswith("--")}
        assert {option for option in options if option not in manual} <= {"--install-completion", "--show-completion"}


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("block", blocks("console"))
def test_the_shell_examples_run(box, block, tmp_path):
    box.install("demo")
    environment = {"KBOX_HOME": str(box.home.root), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for line in block.splitlines():
        result = subprocess.run(
            line.removeprefix("$ "), shell=True, cwd=tmp_path, env=os.environ | environment, capture_output=True
        )
        assert result.returncode == 0, result.stderr
        assert result.stdout or result.stderr


@pytest.mark.parametrize("block", blocks("python"))
def test_the_python_examples_run(block, capsys):
    exec(block, {})
    assert capsys.readouterr().out


def test_links_between_pages_lead_somewhere():
    for name, text in PAGES.items():
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
            assert ((ROOT if name == "README.md" else ROOT / "docs") / target).exists(), target
