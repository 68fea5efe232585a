"""Writes a pack of each kind, and a model, in the current format. Run it once for each new format version."""

import tempfile
from pathlib import Path

import msgspec

from kbox_lite import KBox
from kbox_lite.storage.manifest import FORMAT_VERSION
from scorers.distant.background import Background
from scorers.model import shipped

SOURCES = {
    "graph": (
        "rdf",
        """@prefix dbr: <http://dbpedia.org/resource/> . @prefix dbo: <http://dbpedia.org/ontology/> .
        dbr:Ann_Lee a dbo:Poet ; dbo:birthPlace dbr:Cork ; dbo:alias "Annie" .
        dbo:Poet <http://www.w3.org/2000/01/rdf-schema#subClassOf> dbo:Writer .""",
    ),
    "corpus": ("corpus", '{"title": "Ann Lee", "text": "Ann Lee is an Irish poet."}'),
    "concepts": ("concepts", "poet\tann lee\t3"),
    "triples": ("triples", "Ann Lee\twrote\ta sonnet"),
    "vectors": ("vectors", "2 2\nAnn_Lee 1 0\npoet 1 1\n"),
    "files": ("files", "weights"),
}

if __name__ == "__main__":
    target = Path(__file__).with_name(f"format-{FORMAT_VERSION}")
    target.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        box = KBox(Path(folder, "home"))
        for name, (kind, text) in SOURCES.items():
            Path(folder, name).write_text(text, "utf-8")
            box.install(name, Path(folder, name), kind=kind)
            box.pack(name, target / f"{name}.kbox")
    background = Background({"poet": shipped().background.terms["poet"]})
    msgspec.structs.replace(shipped(), background=background).save(target / "model.json")
