"""What this computer has, for sizing pools and batches, and what its system allows."""

import os
import re
import sys

# What Windows refuses, or takes for a device, another name or a hidden stream: see its page "Naming Files".
_RESERVED_ON_WINDOWS = r'(?is)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?|.*[<>:"|?*\0-\x1f].*|.*[. ]'


def is_windows() -> bool:
    return sys.platform == "win32"


def is_reserved(name: str) -> bool:
    """Whether no file can have this name here."""
    return is_windows() and bool(re.fullmatch(_RESERVED_ON_WINDOWS, name))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def memory_bytes() -> int:
    import psutil  # a query need not wait for it

    return int(psutil.virtual_memory().total)
