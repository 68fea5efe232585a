"""The `kbox` command. Each subcommand is a few lines over the Python API, and imports only what it runs."""

from kbox_lite.cli.app import main

__all__ = ["main"]
