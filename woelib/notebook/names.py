"""The file that a figure's or a table's name stands for."""

import re
from pathlib import Path

from woelib.errors import InputError


def output_path(folder: Path, kind: str, name: str) -> Path:
    """The path, less its extension, of a new figure or table."""
    if not re.fullmatch(r"[\w-]+", name):
        raise InputError(f"The name {name!r} may hold only letters, digits and hyphens.")
    (folder / kind).mkdir(exist_ok=True)
    if (folder / kind / f"{name}.csv").exists():
        raise InputError(f"Two {kind} are named {name!r}. Rename one.")
    return folder / kind / name
