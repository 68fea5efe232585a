"""Installing, against pyoxigraph's plain load."""

import sys
import tempfile
from pathlib import Path

import generated
from dbpedia_like import name
from generated import Made
from measure import OXIGRAPH, Run, kbox, process, python, released_command, report
from throttled import throttled

from kbox_lite import KBox

_PLAIN_LOAD = """
import bz2, sys, pyoxigraph
from backports import zstd
store = pyoxigraph.Store(sys.argv[1])
for path in sys.argv[3:]:
    text = (bz2 if path.endswith(".bz2") else zstd).open(path)
    store.bulk_load(text, pyoxigraph.RdfFormat.from_extension(sys.argv[2]))
store.optimize()
"""
_INSTALL = "import sys, kbox_lite; kbox_lite.KBox(sys.argv[1]).install('mine', sys.argv[2])"
_DOWNLOAD = "import sys, urllib.request as web; web.build_opener(web.ProxyHandler({})).open(sys.argv[1]).read()"


def from_dump_and_pack(made: Made) -> tuple[Run, Run]:
    """Our install and the plain load. The graph stays installed."""
    if KBox().list(f"{made.name}@local"):
        KBox().remove(made.name)
    plain, ours = _plain_load("nt", made.dump), kbox("install", made.name, "--from", made.dump)
    report(f"Install from {made.dump.suffix[1:]}", ours, plain, "1.4x, under 4 GB")
    with tempfile.TemporaryDirectory() as home:
        released = process(*released_command(made.folder), "install", "mine", "--from", made.dump, "--home", home)
    report("The same; the peer is release 0.1.0", ours, released, "1x")
    report("The first `kbox lookup`, which builds the indexes of names", kbox("lookup", name(777), "--kb", made.name))
    with tempfile.TemporaryDirectory() as folder:
        pack = KBox().pack(made.name, Path(folder, "made.kbox"))
        report("Install from a pack", _install(pack), plain, "8x")
        report("Install from a pack, Python", python(_INSTALL, Path(folder, "home"), pack), plain, "8x")
    return ours, plain


def from_other_sources(made: Made, clean: Run, plain: Run) -> None:
    with tempfile.TemporaryDirectory() as home:
        report("Install from bz2, Python", python(_INSTALL, home, made.dump), plain, "1.4x")
    with throttled(made.dump, plain.seconds, shared=False) as url:
        both = Run(python(_DOWNLOAD, url).seconds + plain.seconds)
        report("Install from a server that limits each connection", _install(url), both, "2x")
    with throttled(made.dump, plain.seconds, shared=True) as url:
        report("Install over a link that limits them all", _install(url), both, "2x")
    for work, lines, goal in (
        ("1 line in 1,000 dirty", generated.dirty, "0.77x"),
        ("Most lines mendable", generated.mendable, "0.33x"),
    ):
        report(f"{work}; the peer is our clean install", _install(made.variant(lines, "nt")), clean, goal)
    turtle = made.variant(generated.turtle, "ttl")
    report("Install YAGO-style Turtle", _install(turtle), _plain_load("ttl", turtle), "1.2x")
    _concepts(made)
    if OXIGRAPH.exists():
        with tempfile.TemporaryDirectory() as store, made.uncompressed() as text:
            peer = process(OXIGRAPH, "load", "--location", store, "--file", text)
        report("Install; the peer is `oxigraph load`, uncompressed, not optimized", clean, peer)
    else:
        print("Left out `oxigraph load`: run `pip install oxigraph`", file=sys.stderr)


def from_real_dump(folder: Path) -> None:
    report("Install the DBpedia fragment", _install(folder), _plain_load("nt", *folder.glob("*.bz2")), "1.4x")


def _concepts(made: Made) -> None:
    rows = made.variant(generated.concept_rows, "tsv")
    with tempfile.TemporaryDirectory() as home:
        ours = kbox("install", "mine", "--from", rows, "--kind", "concepts", "--home", home)
        with KBox(home).open() as graph:
            lines = (f"{quad} .\n" for quad in graph.datasets[0].store)
            triples = generated.written(rows.with_suffix(".nt.bz2"), lines)
    report("Install concept rows", ours, _plain_load("nt", triples), "1.2x")


def _install(source: Path | str) -> Run:
    with tempfile.TemporaryDirectory() as home:
        return kbox("install", "mine", "--from", source, "--home", home)


def _plain_load(syntax: str, *files: Path) -> Run:
    with tempfile.TemporaryDirectory() as store:
        return python(_PLAIN_LOAD, store, syntax, *files)
