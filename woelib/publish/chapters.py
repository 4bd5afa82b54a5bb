"""The chapters of a notebooks folder, each a notebook paired with a script in `src`."""

import json
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from woelib.errors import InputError, unknown
from woelib.locate import shipped

Notebook = dict[str, Any]
KERNELSPEC = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def text_of(source: str | list[str]) -> str:
    """A notebook stores text whole or as a list of lines."""
    return "".join(source)


def contents(notebook: Notebook) -> list[tuple[str, str, list[str]]]:
    """What the two halves of a pair must agree on."""
    return [
        (cell["cell_type"], text_of(cell["source"]).strip(), cell["metadata"].get("tags", []))
        for cell in notebook["cells"]
    ]


def chapter_name(stem: str) -> str:
    return re.sub(r"^\d+-", "", stem)


@dataclass(frozen=True)
class Chapter:
    path: Path
    number: int

    @property
    def name(self) -> str:
        return chapter_name(self.path.stem)

    @property
    def script(self) -> Path:
        return self.path.parent / "src" / f"{self.path.stem}.py"

    def stored(self) -> Notebook:
        """The notebook as saved, with its outputs."""
        try:
            notebook: Notebook = json.loads(self.path.read_bytes())
            contents(notebook)
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{self.path.name} is not a notebook that can be read.") from None
        return notebook

    def latest(self) -> Any:
        """The cells to run. If the pair disagrees, the half saved last wins, as in Jupytext."""
        import jupytext

        halves = [path for path in (self.path, self.script) if path.exists()]
        if self.path.exists():
            self.stored()
        return jupytext.read(max(halves, key=lambda path: path.stat().st_mtime_ns))


def find(folder: Path | None = None) -> dict[str, Chapter]:
    """The chapters by name, in order."""
    folder = (folder or shipped("notebooks")).resolve()
    stems = {path.stem for path in (*folder.glob("*.ipynb"), *folder.glob("src/[0-9]*.py"))}
    if not stems:
        raise InputError(f"{folder} holds no notebooks. Make a copy with: woelib notebooks DIR")
    chapters: dict[str, Chapter] = {}
    for number, stem in enumerate(sorted(stems), start=1):
        chapter = Chapter(folder / f"{stem}.ipynb", number)
        if chapters.setdefault(chapter.name, chapter) is not chapter:
            raise InputError(f"Two notebooks are named {chapter.name!r}. Rename one.")
    return chapters


def select(chapters: dict[str, Chapter], names: Sequence[str]) -> list[Chapter]:
    """The named chapters, in the book's order; all of them if none is named."""
    wanted = [chapter_name(Path(name).stem) for name in names]
    for name in wanted:
        if name not in chapters:
            raise unknown("chapter", name, chapters)
    return [chapter for name, chapter in chapters.items() if name in wanted or not wanted]


def copy_notebooks(target: Path) -> tuple[int, int]:
    """Copy the notebooks out, overwriting nothing. Returns how many files were copied and kept."""
    source = shipped("notebooks")
    groups = [[chapter.path, chapter.script] for chapter in find().values()]
    groups += [[page] for page in source.glob("*.md")]
    copied = kept = 0
    for group in groups:
        copies = [target / path.relative_to(source) for path in group]
        # A fresh half beside the reader's edited half would win the next synchronisation.
        if present := sum(copy.exists() or copy.is_symlink() for copy in copies):
            kept += present
            continue
        for path, copy in zip(group, copies, strict=True):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        copied += len(group)
    return copied, kept
