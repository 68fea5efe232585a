"""The protocol on stdio and over HTTP: what it may write, its guards and its limits."""

import asyncio
import json
import shutil
import signal
import sys

import pytest
from assistant import command, connected
from filelock import FileLock
from mcp import Client
from support import turtle

from kbox_lite.indexes.full_text import PAGES
from kbox_lite.mcp.server import make_server
from kbox_lite.service.pool import Limits
from kbox_lite.service.service import Service

RUNAWAY = "SELECT (SUM(STRLEN(CONCAT(STR(?c), STR(?f), STR(?i)))) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def test_only_the_protocol_reaches_stdout_while_every_index_is_built(box, kbox):
    box.install("demo")
    shutil.rmtree(indexes := box.dataset("demo").path / "indexes")
    with kbox.start("mcp", "--timeout", 100) as process:

        def exchange(message):
            print(json.dumps(message), file=process.stdin, flush=True)
            return "id" in message and json.loads(process.stdout.readline())["result"]

        assert exchange(request(1, "initialize", **HELLO))["serverInfo"]["name"] == "kbox-lite"
        exchange({"jsonrpc": "2.0", "method": "notifications/initialized"})
        answer = exchange(request(2, "tools/call", name="sparql", arguments={"query": "ASK {}"}))
        assert answer["content"][0]["text"] == "true, in demo"
        assert not list(indexes.glob("names-*"))  # a worker is ready, and has built nothing to warm up
        answer = exchange(request(3, "tools/call", name="lookup", arguments={"name": "Zürich"}))
        assert "dbr:Zürich" in answer["content"][0]["text"]
        out, err = process.communicate(timeout=60)
    assert (process.returncode, out) == (0, "")
    assert "Indexing demo" in err
    assert "Traceback" not in err


def test_a_long_build_and_a_runaway_query_each_end_their_call_and_block_no_other(box):
    async def on_progress(progress, total, message):
        if message.endswith(PAGES.name):  # the time is up now, however quick the machine is
            limits.seconds = 0.1

    async def scenario(service):
        async with service, Client(make_server(service)) as client:

            async def ask(tool, seconds=100, **arguments):
                limits.seconds = seconds
                return (await client.call_tool(tool, arguments, 120, on_progress)).content[0].text

            with FileLock(box.home.lock(f".{PAGES.name}-demo")):  # as if the build took as long as we like
                assert "repeat this call" in await ask("search", text="composer")
                assert "limit of 0.5 s: begin with the most selective" in await ask("sparql", 0.5, query=RUNAWAY)
                assert await ask("sparql", query="ASK {}") == "true, in demo"
            while not PAGES.find(box.dataset("demo")):
                await asyncio.sleep(0.05)

    box.install("demo")
    limits = Limits(100, 10**10)
    with box.open("demo") as graph:
        asyncio.run(asyncio.wait_for(scenario(Service(graph, limits)), 300))


def test_a_query_runs_on_the_graph_that_has_its_terms(box, write):
    box.install("birds", write("birds.ttl", turtle(":wren :eats :spider .")))
    box.install("boats", write("boats.ttl", turtle(":ketch :masts 2 .")))
    with connected(command(box), mode="legacy") as ask:
        assert ask("sparql", query="SELECT ?n { ?s <http://example.org/masts> ?n }") == "1 row from boats:\n?n\n2"
        assert "kb: one of birds, boats" in ask.fails("sparql", query="SELECT * { ?s ?p ?o }")
        assert "--kb birds,boats" in ask.fails("sparql", query="ASK {}", kb=["birds", "boats"])


@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot press Ctrl-C there")
def test_ctrl_c_ends_it_at_once_and_an_empty_home_is_one_line(demo_kbox, kbox):
    with demo_kbox.start("mcp") as process:
        assert "Serving demo" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert "nothing is installed" in kbox.fails("mcp")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_kbox_serve_offers_the_same_tools(service, mode):
    with connected(f"{service.base_url}/mcp", mode=mode) as ask:
        assert "sparql" in ask.tools()
        assert "dbr:Paris" in ask("sparql", query="SELECT ?city { dbr:France dbo:capital ?city }", kb="demo")


def test_it_stands_behind_the_servers_guards(service, serve, box):
    def status(client, body=None, **headers):
        headers["Accept"] = "application/json, text/event-stream"
        return client.post("/mcp", json=body or request(1, "initialize", **HELLO), headers=headers).status_code

    assert status(service) == status(service, Origin=str(service.base_url)) == 200
    assert status(service, Host="elsewhere.example") == 400
    assert status(service, Origin="http://elsewhere.example") == 403
    assert status(service, {"text": "x" * (3 << 20)}) == 413
    assert service.get("/mcp").status_code == 405
    box.install("demo")
    with serve("--cors", "http://friend.example") as client:
        assert status(client, Origin="http://friend.example") == 200
        asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "mcp-protocol-version"}
        assert client.options("/mcp", headers=asking | {"Origin": "http://friend.example"}).status_code == 200
