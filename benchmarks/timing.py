"""What the benchmarks share."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

BIN = Path(sys.executable).parent


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best time of several."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def command(program: str, *arguments: object, repeats: int = 1) -> float:
    """The time of a program from this environment."""
    line = [str(BIN / program), *map(str, arguments)]
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True), repeats)
