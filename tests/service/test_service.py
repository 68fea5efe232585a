"""Stoppable work: through Python, through the service, and through a real server."""

import asyncio
import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import psutil
import pytest
from support import DBR, EX
from test_endpoint import CAPITAL, ENDLESS, RUNAWAY, eventually

from kbox_lite import Progress
from kbox_lite.errors import (
    BusyError,
    InputError,
    MemoryLimitError,
    QueryError,
    QuerySyntaxError,
    TimeLimitError,
    WorkerError,
)
from kbox_lite.service import pool
from kbox_lite.service.pool import Limits, Pool, Staffing
from kbox_lite.service.queries import Stores
from kbox_lite.system.stoppable import Launch


def workers():
    return {child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE}


@pytest.mark.parametrize("query", [RUNAWAY, f"SELECT * {ENDLESS}"], ids=["no rows", "endless rows"])
def test_a_python_query_ends_at_its_timeout_and_frees_the_core(demo_box, query):
    others = workers()
    with demo_box.open("demo") as graph:
        with pytest.raises(TimeLimitError, match=r"0\.3 s") as failure:
            graph.query(query, timeout=0.3)
        assert isinstance(failure.value, QueryError)
        assert workers() <= others
        assert [row["city"].value for row in graph.query(CAPITAL, timeout=60)] == [DBR + "Paris"]
    assert workers() <= others


def test_a_timeout_changes_no_result(graph_of):
    with graph_of(a=':a :p "x\\n\\t\\u0001é"@pl, "", 1.50, 7, [ :q true ] .', b=":b :p <urn:a,b> .") as graph:
        for query in (
            "SELECT ?o ?none ?s { ?s ?p ?o }",
            "SELECT * {}",
            "SELECT ?s { ?s ?s ?s }",
            "SELECT (TRIPLE(?s, ?p, ?o) AS ?t) { ?s ?p ?o }",
            "CONSTRUCT WHERE { ?s ?p ?o }",
        ):
            timed, plain = graph.query(query, timeout=60), graph.query(query)
            assert (timed.columns, list(map(tuple, timed))) == (plain.columns, list(map(tuple, plain)))
        assert graph.query(f"ASK {{ <{EX}none> ?p ?o }}", timeout=60) is False


def test_a_timed_query_reports_bad_input(demo_box):
    with demo_box.open("demo") as graph:
        with pytest.raises(QuerySyntaxError, match="line 2"):
            graph.query("SELECT *\n{ ?s }", timeout=60)
        with pytest.raises(InputError, match="above 0"):
            graph.query("ASK {}", timeout=0)


def test_a_script_without_a_main_guard_runs_once(demo_box, write):
    script = write(
        "script.py",
        f"from kbox_lite import KBox\nprint(KBox({str(demo_box.home.root)!r}).open().query('ASK {{}}', timeout=60))",
    )
    done = subprocess.run([sys.executable, "-W", "error", script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("True\n", "")


class Recorder(Progress):
    def __init__(self):
        self.events = []

    @contextmanager
    def step(self, title):
        self.events.append(title)
        yield
        self.events.append("done")


class Code:
    """A job that the worker makes from source, so that it need not import this module."""

    def __init__(self, source):
        self.source = source

    def __reduce__(self):
        return eval, (f"lambda state, answer: exec({self.source!r}, dict(state, answer=answer))",)


def with_pool(scenario, seconds=60, memory=10**10, most=4):
    async def main():
        launch = Launch(partial(dict, progress=progress))
        workers = Pool(launch, Staffing("job", 1, most, 0.1, 60), Limits(seconds, memory))

        async def call(source):
            async with workers.run(Code(f"import os, sys, time\n{source}")) as worker:
                await worker.read()
                return worker.exchange.value

        try:
            await asyncio.wait_for(scenario(call, progress.events), 120)
        finally:
            await workers.close()

    progress = Recorder()
    asyncio.run(main())


async def until(condition):
    while not condition():
        await asyncio.sleep(0.02)


def test_a_step_suspends_the_limits_which_hold_again_after_it():
    async def scenario(call, events):
        build = "with progress.step('Indexing'): big = b'x' * 10**8; time.sleep(1.5)\n"
        assert await call(build + "print('stray', flush=True); answer.announce(7)") == 7
        assert events == ["Indexing", "done"]
        with pytest.raises(TimeLimitError):
            await call("with progress.step('Again'): pass\ntime.sleep(600)")

    with_pool(scenario, seconds=1, memory=10**7)


def test_a_cancelled_job_ends_its_step_first_and_others_are_answered_meanwhile(tmp_path):
    async def scenario(call, events):
        gate, others = tmp_path / "gate", workers()
        wait = f"while not os.path.exists({str(gate)!r}): time.sleep(0.02)"
        job = asyncio.create_task(call(f"with progress.step('Indexing'):\n {wait}\ntime.sleep(600)"))
        await until(lambda: events)
        (builder,) = workers() - others
        job.cancel()
        assert await call("time.sleep(0.3); answer.announce(os.getpid())") != builder.pid
        assert builder in workers()
        gate.touch()
        await until(lambda: not builder.is_running())

    with_pool(scenario)


def test_a_job_that_is_left_while_it_waits_for_anothers_step_gives_its_worker_up():
    async def scenario(call, events):
        build, others = "with progress.step('Indexing'): time.sleep(600)", workers()
        first = asyncio.create_task(call(build))
        await until(lambda: events)
        (builder,) = workers() - others
        first.cancel()
        second = asyncio.create_task(call(build))
        await until(lambda: events == ["Indexing"] * 2)
        second.cancel()
        await until(lambda: workers() - others == {builder})

    with_pool(scenario)


def test_a_pool_outlives_a_job_that_grows_or_dies():
    async def scenario(call, _):
        with pytest.raises(MemoryLimitError):
            await call("big = []\nfor _ in range(100): big.append(b'x' * 10**7); time.sleep(0.05)")
        with pytest.raises(WorkerError, match="died"):
            await call("os._exit(1)")
        assert await call("answer.announce(1)") == 1

    with_pool(scenario, memory=5 * 10**7)


def test_a_full_queue_refuses_at_once(monkeypatch):
    async def scenario(call, _):
        ahead = [asyncio.create_task(call("time.sleep(600)")) for _ in range(2)]
        await asyncio.sleep(0)
        with pytest.raises(BusyError, match="waiting already"):
            await call("pass")
        for task in ahead:
            task.cancel()

    monkeypatch.setattr(pool, "MAX_WAITING", 1)
    with_pool(scenario, most=1)


def test_a_query_worker_imports_no_model():
    code = f"import sys, {Stores.__module__}; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "ranker", "scorers", "pydantic", "sqlalchemy"} & set(modules)


def endless_ranking(client):
    connection = socket.create_connection((client.base_url.host, client.base_url.port))
    body = json.dumps({"text": "endless"}).encode()
    head = b"POST /api/rank HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d"
    connection.sendall(head % len(body) + b"\r\n\r\n" + body)
    return connection


@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot press Ctrl-C there")
def test_a_slow_ranking_blocks_nothing_and_ends_with_its_client_or_the_server(box, write, serve, monkeypatch):
    # The workers' ranker never returns from one text, so that no machine is too fast for this test.
    busy = write("site/busy/.keep", "").parent
    write(
        "site/sitecustomize.py",
        f"""import os, sys, time
if "-c" in sys.orig_argv:
    from ranker import Ranker
    analyse = Ranker.analyse
    def stuck(self, text, *others, **options):
        if text == "endless":
            os.mkdir(os.path.join({str(busy)!r}, str(os.getpid())))
            time.sleep(600)
        return analyse(self, text, *others, **options)
    Ranker.analyse = stuck""",
    )
    monkeypatch.setenv("PYTHONPATH", str(busy.parent), prepend=os.pathsep)

    def stuck_worker():
        eventually(lambda: list(busy.glob("[0-9]*")))
        (folder,) = busy.glob("[0-9]*")
        folder.rmdir()
        return psutil.Process(int(folder.name))

    box.install("demo")
    with serve("--timeout", 600) as client:
        with endless_ranking(client):
            worker = stuck_worker()
            assert client.post("/api/rank", json={"text": "Chopin left Poland."}).json()["facts"]
        eventually(lambda: not worker.is_running())
        connection, worker = endless_ranking(client), stuck_worker()
    connection.close()  # only after Ctrl-C has ended the server
    eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    with serve("--timeout", 0.5) as client:
        answer = client.post("/api/rank", json={"text": "endless"})
        assert (answer.status_code, "limit of 0.5 s" in answer.json()["detail"]) == (504, True)
