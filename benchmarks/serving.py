"""16 clients against `kbox serve` and `oxigraph serve-read-only`, on one store, on loopback.

    python benchmarks/serving.py DATASET [SECONDS]

It needs `pip install oxigraph`. Every answer is checked. In the last run, four clients send runaway queries instead.
"""

import asyncio
import json
import random
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import psutil
import uvloop

from kbox_lite import KBox
from kbox_lite.terms import PREFIXES

CLIENTS, RUNAWAY_CLIENTS = 16, 4
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"


@contextmanager
def server(*command):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([str(part).format(port=port) for part in command], stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(300):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield psutil.Process(process.pid), port
        finally:
            process.terminate()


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


async def load(process, port, path, cases, seconds, runaway_clients=0):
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
    stopped = f", {statuses.count(504)} of {len(statuses)} runaways stopped" if statuses else ""
    print(
        f"{len(latencies) / seconds:,.0f} a second, p99 {p99 * 1000:.1f} ms, {len(wrong)} wrong{stopped}, MB {memory}"
    )
    return len(latencies)


def main(name, seconds=60):
    label = f"<{PREFIXES['rdfs']}label>"
    with KBox().open(name) as graph:
        rows = graph.query(f"SELECT ?s ?o {{ ?s {label} ?o }} LIMIT 20000")
        cases = [(quote(f"SELECT ?o {{ {subject} {label} ?o }}"), text.value) for subject, text in rows]
        store = graph.datasets[0].path / "store"
    oxigraph = Path(sys.executable).with_name("oxigraph")
    with server(oxigraph, "serve-read-only", "--location", store, "--bind", "127.0.0.1:{port}") as running:
        print("oxigraph:", end=" ")
        peer = uvloop.run(load(*running, "/query", cases, int(seconds)))
    with server(
        sys.executable, "-m", "kbox_lite", "serve", "--kb", name, "--port", "{port}", "--timeout", 5
    ) as running:
        print("kbox:", end=" ")
        ours = uvloop.run(load(*running, "/sparql", cases, int(seconds)))
        print(f"{ours / peer:.2f}x (goal: 0.5x)\nkbox, with runaways:", end=" ")
        uvloop.run(load(*running, "/sparql", cases, int(seconds), RUNAWAY_CLIENTS))


if __name__ == "__main__":
    main(*sys.argv[1:])
