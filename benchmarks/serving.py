"""16 clients against `kbox serve` and `oxigraph serve-read-only`, on one store. Every answer is checked."""

import asyncio
import json
import random
import time
from contextlib import suppress
from urllib.parse import quote

import psutil
import uvloop
from measure import KBOX, OXIGRAPH, server

from kbox_lite import KBox
from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.storage.dataset import STORE

CLIENTS, RUNAWAY_CLIENTS = 16, 4
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"


class Client:
    """As little HTTP as will do, so that the clients leave the cores to the server."""

    def __init__(self, port, path):
        self.port, self.path, self.streams = port, path, None

    async def ask(self, query):
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.streams
        head = f"Host: 127.0.0.1:{self.port}\r\nAccept: application/sparql-results+json"
        writer.write(f"GET {self.path}?query={query} HTTP/1.1\r\n{head}\r\n\r\n".encode())
        headers, body = (await reader.readuntil(b"\r\n\r\n")).lower(), b""
        if b"content-length:" in headers:
            body = await reader.readexactly(int(headers.partition(b"content-length:")[2].partition(b"\r")[0]))
        else:
            while size := int(await reader.readline(), 16):
                body += (await reader.readexactly(size + 2))[:-2]
            await reader.readline()
        return int(headers[9:12]), body


async def load(title, process, port, path, cases, seconds, runaway_clients=0):
    latencies, wrong, statuses, memory = [], [], [], []

    async def points(chance):
        client = Client(port, path)
        while time.monotonic() < end:
            query, expected = chance.choice(cases)
            start = time.perf_counter()
            status, body = await client.ask(query)
            latencies.append(time.perf_counter() - start)
            if status != 200 or expected not in [row["o"]["value"] for row in json.loads(body)["results"]["bindings"]]:
                wrong.append(query)

    async def runaways():
        client = Client(port, path)
        while time.monotonic() < end:
            statuses.append((await client.ask(quote(RUNAWAY)))[0])

    async def watch():
        while time.monotonic() < end:
            await asyncio.sleep(seconds / 6)
            with suppress(psutil.Error):
                memory.append(sum(each.memory_full_info().uss for each in [process, *process.children()]) // 10**6)

    await asyncio.gather(*(Client(port, path).ask(cases[0][0]) for _ in range(CLIENTS)))
    end = time.monotonic() + seconds
    clients = [points(random.Random(number)) for number in range(CLIENTS - runaway_clients)]
    await asyncio.gather(watch(), *clients, *(runaways() for _ in range(runaway_clients)))
    p99 = sorted(latencies)[len(latencies) * 99 // 100]
    title += f", {statuses.count(504)} of {len(statuses)} stopped" if statuses else ""
    figures = f"{len(latencies) / seconds:,.0f} | {p99 * 1000:.1f} ms | {len(wrong)} | {max(memory) / 1000:.2f} GB"
    print(f"| {title} | {figures} |", flush=True)
    return len(latencies)


def under_load(name, seconds=60):
    label = f"<{PREFIXES['rdfs']}label>"
    with KBox().open(name) as graph:
        rows = graph.query(f"SELECT ?s ?o {{ ?s {label} ?o }} LIMIT 20000")
        cases = [(quote(f"SELECT ?o {{ {subject} {label} ?o }}"), text.value) for subject, text in rows]
        store = graph.datasets[0].path / STORE
    print("\n## Serving\n\n| Server | Queries a second | p99 | Wrong | Memory |\n|---|---|---|---|---|")
    with server(OXIGRAPH, "serve-read-only", "--location", store, "--bind", "127.0.0.1:{port}") as running:
        peer = uvloop.run(load("`oxigraph serve-read-only`", *running, "/query", cases, seconds))
    with server(*KBOX, "serve", "--kb", name, "--port", "{port}", "--timeout", 5) as running:
        ours = uvloop.run(load("`kbox serve`", *running, "/sparql", cases, seconds))
        title = f"`kbox serve`, while {RUNAWAY_CLIENTS} clients send runaway queries"
        uvloop.run(load(title, *running, "/sparql", cases, seconds, RUNAWAY_CLIENTS))
    print(f"\nThat is {ours / peer:.2f}x oxigraph's throughput (goal: 0.5x).")
