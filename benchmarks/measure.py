"""Timing whole processes and Python calls, and printing each beside its peer."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    peak_bytes: int = 0


def process(*command: object) -> Run:
    start = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"failed: {child.args}")
    return Run(time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def kbox(*arguments: object) -> Run:
    return process(sys.executable, "-m", "kbox_lite", *arguments)


def call(job: Callable[[], object]) -> Run:
    start = time.perf_counter()
    job()
    return Run(time.perf_counter() - start)


def report(work: str, ours: Run, peer: Run, goal: str) -> None:
    memory = f", peak {ours.peak_bytes / 1e9:.2f} GB" if ours.peak_bytes else ""
    ratio = f"{peer.seconds / ours.seconds:.2f}x (goal: {goal})"
    print(f"{work}: {ours.seconds:.3g} s against {peer.seconds:.3g} s, {ratio}{memory}", flush=True)
