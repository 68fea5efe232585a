"""What this computer has, for sizing pools and batches."""

import os


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def memory_bytes() -> int:
    import psutil  # a query need not wait for it

    return int(psutil.virtual_memory().total)
