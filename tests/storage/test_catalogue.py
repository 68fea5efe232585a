import bz2
import json

import httpx
import pytest
from support import EX, ntriples, turtle

from kbox_lite import KBox, KBoxError
from kbox_lite.storage.catalogue import Reference, read_catalogue

CATALOGUE = read_catalogue()
RELEASES = {
    f"{name}@{version}": release for name, entry in CATALOGUE.items() for version, release in entry.versions.items()
}
REMOTE_FILES = {file for release in RELEASES.values() for file in release.files if file.url.startswith("http")}


@pytest.mark.parametrize("name", RELEASES)
def test_every_release_has_files_or_says_what_to_do(box, name):
    assert str(Reference.parse(name)) == name
    if RELEASES[name].files:
        assert len(box.plan(name).inputs) == len(RELEASES[name].files)
    else:
        with pytest.raises(KBoxError, match="--from"):
            box.plan(name)


def test_the_list_says_what_each_version_is_good_for(box):
    said = {f"{row.name}@{row.version}": row.description for row in box.list()}
    assert all(release.description and said[name].endswith(release.description) for name, release in RELEASES.items())


def test_dbpedia_has_its_infobox_properties_and_both_spellings_of_its_abstracts(box):
    plan, small = box.plan("dbpedia"), box.plan("dbpedia@2022.12.01-small")
    assert any(given.name.startswith("infobox-properties") for given in plan.inputs)
    (abstracts,) = (given for given in plan.inputs if "abstracts" in given.name)
    assert {url.rpartition(".")[2] for url in (abstracts.location, *abstracts.mirrors)} == {"bz2", "bzip2"}
    assert set(small.inputs) < set(plan.inputs) and small.download_bytes < plan.download_bytes / 3


def test_a_file_is_read_under_either_spelling_of_its_address(box, write, server):
    mirror = server.serve("a.ttl.bz2", bz2.compress(ntriples(3)))
    files = f'[{{ url = "{server.url("a.ttl.bzip2")}", mirrors = ["{mirror}"] }}]'
    box.add_catalogue(write("a.toml", f'[a]\nkind = "rdf"\nlicence = "CC0"\ndefault = "1"\nversions.1.files = {files}'))
    assert box.install("a").manifest.counts.triples == 3


def test_a_dry_run_says_the_cost_and_licence_and_changes_nothing(kbox, box):
    said = kbox("install", "yago", "--dry-run").stdout
    assert (
        "(3 files). Download: about 871 MB. Disk: about 14 GB, and 28.9 GB while it installs. Licence: CC BY 4.0."
        in said
    )
    plan = json.loads(kbox("install", "dbpedia@2016-10", "--dry-run", "--format", "json").stdout)
    assert (plan["licence"], len(plan["inputs"])) == ("CC BY-SA 3.0", 9)
    assert not box.home.root.exists()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("dbpdia",), "did you mean dbpedia"),
        (("dbpedia@1999",), "choose one of 2022.12.01, 2022.12.01-small, 2016-10"),
        (("concept-graph",), "dead since November 2022.*--from data-concept.zip"),
        (("mine", "absent.nt"), "absent.nt does not exist"),
        (("mine", "ftp://127.0.0.1/a.nt"), r"http\(s\) URLs"),
        (("mine", "http://"), "not a valid URL"),
    ],
)
def test_what_cannot_be_planned_names_the_next_step(box, arguments, advice):
    with pytest.raises(KBoxError, match=advice):
        box.plan(*arguments)


def test_an_entry_can_add_to_the_vocabulary(write, tmp_path):
    graph = write("a.ttl", turtle(':x1 :calledBy "Nickname" .'))
    entry = f"""
        [team]
        kind = "rdf"
        licence = "CC0"
        default = "1"
        roles = {{ label = ["{EX}calledBy"] }}
        versions.1.files = [{{ url = "{graph.as_uri()}" }}]
    """
    KBox(tmp_path / "home").add_catalogue(write("datasets.toml", entry))
    KBox(tmp_path / "home").install("team")
    (match,) = KBox(tmp_path / "home").open().lookup("nickname")
    assert (match.iri, match.label) == (EX + "x1", "Nickname")


def test_a_malformed_catalogue_is_named(write, tmp_path):
    with pytest.raises(KBoxError, match=r"datasets\.toml.*licence"):
        KBox(tmp_path).add_catalogue(write("datasets.toml", '[a]\nkind = "rdf"'))


@pytest.mark.network
@pytest.mark.parametrize("file", sorted(REMOTE_FILES, key=lambda file: file.url), ids=lambda file: file.url)
def test_the_publisher_still_serves_the_file(file):
    def serves(url):
        headers = {"Accept-Encoding": "identity"}
        with httpx.stream("GET", url, follow_redirects=True, headers=headers, timeout=60) as reply:
            size = int(reply.headers.get("Content-Length", file.bytes or 0))
            is_page = "html" in reply.headers.get("Content-Type", "")
            return reply.status_code == 200 and not is_page and file.bytes in (None, size)

    assert any(map(serves, (file.url, *file.mirrors)))
