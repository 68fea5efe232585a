"""An index is built when it is missing or old, as safely as a dataset is installed."""

import json
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

import pytest
from support import KILLED_AT, ROOT, as_an_ordinary_user, read_only

from kbox_lite import KBoxError, Progress
from kbox_lite.indexes import ALL
from kbox_lite.indexes.links import LINKS
from kbox_lite.indexes.names import NAMES
from kbox_lite.progress import SILENT
from ranker import Ranker
from scorers import TripleScorer

FORMAT_1 = ROOT / "tests" / "stored" / "format-1"


@pytest.fixture
def old(box):
    """A pack installs as it was stored, so this is a dataset of format 1, which has no index."""
    dataset = box.install("graph", FORMAT_1 / "graph.kbox")
    assert dataset.manifest.format == 1
    assert not indexes(dataset)
    return dataset


def indexes(dataset):
    return {folder.name for folder in dataset.path.glob("indexes/*")}


def answers(box, progress=SILENT):
    with box.open(progress=progress) as graph:
        return (
            [row[0].value for row in graph.query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }")],
            graph.lookup("annie"),
            TripleScorer(graph).score([("Ann Lee", "profession", "Poet")]),
            Ranker(graph, "baseline").rank("We met Ann Lee."),
        )


def test_raising_a_version_rebuilds_that_index_and_those_made_from_it(box, old, monkeypatch):
    class Steps(Progress, list):
        def step(self, title):
            self.append(title)
            return super().step(title)

    before, built = answers(box), indexes(old)
    assert all(before)
    monkeypatch.setattr(LINKS, "version", LINKS.version + 1)
    assert answers(box, steps := Steps()) == before
    assert {"Indexing graph@local: links", "Indexing graph@local: names"} <= set(steps)
    assert not any("triples" in step for step in steps)
    assert len(indexes(old)) == len(built)
    assert NAMES.folder_name in indexes(old) - built
    box.verify("graph")


def test_a_build_that_is_killed_at_any_change_leaves_a_dataset_that_answers(box, old, tmp_path):
    expected = answers(box)
    for changes in count():
        shutil.rmtree(NAMES.find(old))
        command = [sys.executable, "-c", KILLED_AT, str(changes), "lookup", "annie", "--home", box.home.root]
        status = subprocess.run(command, capture_output=True).returncode
        assert answers(box) == expected
        if status == 0:
            break
    assert changes > 1
    box.reindex(force=True)
    assert not any(box.home.root.glob("staging/*"))


def test_a_full_disk_fails_the_build_and_changes_nothing(kbox, box, old):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (20_000, 20_000))
    assert "see to the disk" in kbox.fails("lookup", "annie", preexec_fn=limit)
    assert not indexes(old)
    assert all(answers(box))


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_read_only_home_gets_its_indexes_elsewhere(kbox, box, old, tmp_path, has_cache):
    (cache := tmp_path / "cache").mkdir()
    run = partial(kbox, preexec_fn=as_an_ordinary_user)
    with read_only(box.home.root), read_only(box.home.root if has_cache else cache):
        assert "Ann_Lee" in run("lookup", "annie").stdout
        if has_cache:
            assert "Indexing" not in run("lookup", "annie").stderr
            assert "Poet" in run("score", "Ann Lee", "Poet", "--predicate", "profession").stdout
            assert "Cork" in run("rank", "--method", "baseline", stdin="We met Ann Lee.").stdout
    assert not indexes(old)
    assert any(cache.rglob("*.duckdb")) == has_cache


def test_readers_that_start_together_share_one_build_and_outlast_a_rebuild(kbox, box, old):
    with ThreadPoolExecutor() as pool:
        first, *others = pool.map(lambda _: kbox("lookup", "annie").stdout, range(3))
    assert "Ann_Lee" in first
    assert others == [first] * 2
    with box.open() as graph:
        found = graph.lookup("annie")
        kbox("reindex", "--force")
        assert graph.lookup("annie") == found


def test_reindex_builds_what_is_missing_or_damaged_and_packs_carry_it(kbox, box, old, tmp_path):
    everything = [index.name for index in ALL if "rdf" in index.kinds]
    assert json.loads(kbox("reindex", "--format", "json").stdout) == {"built": {"graph@local": everything}}
    assert box.reindex("graph") == {"graph@local": []}
    (NAMES.find(old) / "entries.I").write_bytes(b"")
    for job in (partial(box.verify, "graph"), partial(answers, box), partial(box.pack, "graph", tmp_path / "a.kbox")):
        with pytest.raises(KBoxError, match="run `kbox reindex graph@local`"):
            job()
    assert box.reindex() == {"graph@local": ["names"]}
    assert indexes(box.install("copy", box.pack("graph", tmp_path / "a.kbox"))) == indexes(old)
    assert box.reindex("copy") == {"copy@local": []}
