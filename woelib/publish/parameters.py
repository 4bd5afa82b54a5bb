"""Matches the parameters that a user typed to those that the chapters declare.

Only names are checked here. Each notebook checks its own values, wherever it is run.
"""

import ast
import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from woelib.errors import InputError, unknown
from woelib.publish.chapters import Chapter, Notebook, text_of

Parameters = dict[str, Any]


class Typed(str):
    """A value as typed after `-p`. The parameter's default decides whether it stays text."""


def declared(notebook: Notebook) -> dict[str, ast.expr]:
    """Each parameter's default, from the cell tagged `parameters`."""
    cells = [c for c in notebook["cells"] if "parameters" in c["metadata"].get("tags", [])]
    try:
        statements = [line for cell in cells for line in ast.parse(text_of(cell["source"])).body]
    except SyntaxError as error:
        raise InputError(f"A parameters cell is not valid Python: {error.text}") from None
    return {
        ast.unparse(line.targets[0] if isinstance(line, ast.Assign) else line.target): line.value
        for line in statements
        if isinstance(line, ast.Assign | ast.AnnAssign) and line.value
    }


def _yaml(text: str | bytes, what: str) -> Any:
    try:
        # Through JSON, so that a date or a set reaches the notebook as plain data.
        return json.loads(json.dumps(yaml.safe_load(text), default=str))
    except yaml.YAMLError:
        raise InputError(f'{what} cannot be read. A list is written "[0.1, 0.5]".') from None


def gather(pairs: Sequence[tuple[str, str]], file: Path | None = None) -> Parameters:
    """The parameters of a YAML file, overridden by those typed with `-p`."""
    given = (_yaml(file.read_bytes(), file.name) or {}) if file else {}
    if not isinstance(given, dict):
        raise InputError(f"{file} must hold one line of the form 'name: value' per parameter.")
    names = [name for name, _ in pairs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f'-p {twice[0]} is given twice. A list is written "[0.1, 0.5]".')
    return given | {name: Typed(value) for name, value in pairs}


def assign(given: Parameters, chapters: Sequence[Chapter]) -> dict[str, Parameters]:
    """Each chapter's share of the parameters. One that no chapter declares is an error."""
    defaults = {chapter.name: declared(chapter.latest()) if given else {} for chapter in chapters}
    known = dict.fromkeys(name for names in defaults.values() for name in names)
    for name in given:
        if name not in known:
            raise unknown("parameter", name, known)

    def value(name: str, default: ast.expr) -> Any:
        found = given[name]
        if isinstance(found, Typed):
            is_text = isinstance(default, ast.Constant) and isinstance(default.value, str)
            # One item may stand for a list, and a name such as 1.10 must stay as it was typed.
            is_text |= isinstance(default, ast.List) and not found.lstrip().startswith("[")
            found = str(found) if is_text else _yaml(str(found), f"The value of {name}")
        # A notebook runs in its own folder, not the user's.
        return str(Path(found).absolute()) if name == "file" and found else found

    return {
        chapter: {name: value(name, default) for name, default in names.items() if name in given}
        for chapter, names in defaults.items()
    }


def as_typed(parameters: Parameters) -> str:
    """The options that give these parameters. A file's folder is nobody else's business."""

    def text(name: str, value: Any) -> str:
        if isinstance(value, str):
            return Path(value).name if name == "file" else value
        return json.dumps(value, ensure_ascii=False)

    return " ".join(f"-p {k} {shlex.quote(text(k, v))}" for k, v in sorted(parameters.items()))
