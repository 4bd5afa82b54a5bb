"""Notes which of the user's files a notebook reads, so that a change to one reruns it."""

import json
import os
import sys
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from woelib.job import Job
from woelib.locate import PACKAGE

LOG = "reads.jsonl"
WRITING = os.O_WRONLY | os.O_RDWR


def signature(path: str) -> list[int] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def start() -> None:
    """Run in the kernel. Installed code is left out: the cache's key already covers it."""
    job = Job.current()
    folder = Path(job.folder or "")
    log = os.open(folder / LOG, os.O_WRONLY | os.O_CREAT)
    known = (sys.prefix, sys.base_prefix, PACKAGE, folder, job.cache, os.environ["IPYTHONDIR"])
    ignored = (*(f"{path}{os.sep}" for path in known), "/proc/", "/sys/", "/dev/")

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or arguments[2] & WRITING:
            return
        path = str(Path(os.fsdecode(arguments[0])).absolute())
        if not path.startswith(ignored) and "matplotlib" not in path:
            path = source_from_cache(path) if f"__pycache__{os.sep}" in path else path
            os.write(log, f"{json.dumps([path, signature(path)])}\n".encode())

    sys.addaudithook(note)


def reads(folder: Path) -> dict[str, list[int] | None]:
    """What `start` noted: each file, and its signature when it was last read."""
    return dict(map(json.loads, (folder / LOG).read_text("ascii").splitlines()))
