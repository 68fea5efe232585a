"""Virtuoso 7 with a generated graph, on loopback."""

import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from generated import Made
from measure import Run, free_port, process, server, web_client

GRAPH = "urn:made"
_SETTINGS = """
[Database]
DatabaseFile = {folder}/virtuoso.db
TransactionFile = {folder}/virtuoso.trx
ErrorLogFile = {folder}/virtuoso.log
LockFile = {folder}/virtuoso.lck
xa_persistent_file = {folder}/virtuoso.pxa
TempStorage = TempDatabase
[TempDatabase]
DatabaseFile = {folder}/temp.db
TransactionFile = {folder}/temp.trx
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
DirsAllowed = {allowed}
NumberOfBuffers = 680000
MaxDirtyBuffers = 500000
MaxQueryMem = 2G
[HTTPServer]
ServerPort = 127.0.0.1:{web_port}
[SPARQL]
ResultSetMaxRows = 10000000
"""


def is_installed() -> bool:
    if not shutil.which("virtuoso-t"):
        print("Left out Virtuoso: install Debian's virtuoso-opensource-7-bin", file=sys.stderr)
    return bool(shutil.which("virtuoso-t"))


@contextmanager
def loaded(made: Made, afresh: bool = False) -> Iterator[tuple[httpx.Client, Run]]:
    """A client, and how long the load took. The database is kept for later runs."""
    folder, sql_port, web_port = made.folder / f"virtuoso-{made.name}", free_port(), free_port()
    settings, load_time = folder / "virtuoso.ini", folder / "load.json"
    if afresh or not load_time.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    settings.write_text(_SETTINGS.format(folder=folder, allowed=made.folder, sql_port=sql_port, web_port=web_port))
    with server("virtuoso-t", "+foreground", "+configfile", settings, port=web_port), web_client(web_port) as web:
        if not load_time.exists():
            with made.uncompressed() as text:
                script = f"ld_dir('{text.parent}', '{text.name}', '{GRAPH}'); rdf_loader_run(); checkpoint;"
                load = process("isql-vt", f"127.0.0.1:{sql_port}", "dba", "dba", f"exec={script}")
            load_time.write_text(json.dumps(load.seconds))
        yield web, Run(json.loads(load_time.read_text()))
