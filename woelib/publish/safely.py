"""Writing that an interruption cannot leave half done."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def write_whole(path: Path, data: bytes) -> None:
    """Write a file so that it is never seen half written. An unchanged one keeps its date."""
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(data)
    partial.replace(path)


@contextmanager
def handling_stops(handler: signal.Handlers | object) -> Iterator[None]:
    """Handle Ctrl-C and a request to terminate in this way, for a while."""
    main = threading.current_thread() is threading.main_thread()
    stops = (signal.SIGINT, signal.SIGTERM) if main else ()
    before = {stop: signal.signal(stop, handler) for stop in stops}  # type: ignore[arg-type]
    try:
        yield
    finally:
        for stop, previous in before.items():
            signal.signal(stop, previous)
