"""The reference of the public API, drawn from its docstrings without importing it."""

import ast
import re
from collections.abc import Iterator
from functools import cache

from woelib import PUBLIC
from woelib.locate import PACKAGE
from woelib.publish.pages import fenced

Definition = ast.FunctionDef | ast.ClassDef


@cache
def _module(name: str) -> ast.Module:
    path = PACKAGE.parent.joinpath(*name.split("."))
    return ast.parse(
        (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    )


def _public(body: list[ast.stmt]) -> list[Definition]:
    return [x for x in body if isinstance(x, Definition) and not x.name.startswith("_")]


def _exports(module: str) -> dict[str, Definition]:
    """What a module defines, or what a package gathers from its modules."""
    body = _module(module).body
    return {node.name: node for node in _public(body)} or {
        alias.name: _exports(line.module)[alias.name]
        for line in body
        if isinstance(line, ast.ImportFrom) and line.module
        for alias in line.names
    }


def _signature(node: Definition) -> str:
    marks = " ".join(map(ast.unparse, node.decorator_list))
    if isinstance(node, ast.ClassDef):
        fields = [ast.unparse(x.target) for x in node.body if isinstance(x, ast.AnnAssign)]
        return f"(*, {', '.join(fields[:2])})" if "kw_only" in marks else ""
    if "property" in marks:
        return ""
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"({re.sub(r'^(self|cls)(, )?', '', ast.unparse(node.args))})"


def _entry(node: Definition, owner: str) -> Iterator[str]:
    if text := ast.get_docstring(node):
        yield f"{'###' if owner.islower() else '####'} {owner}.{node.name}"
        yield f"`{node.name}{signature}`" if (signature := _signature(node)) else ""
        yield from (fenced(x, "pycon") if x.startswith(">>>") else x for x in text.split("\n\n"))
    if isinstance(node, ast.ClassDef):
        for member in _public(node.body):
            yield from _entry(member, node.name)


def markdown() -> str:
    parts = ["# Library reference", "Everything here is reached from `import woelib`."]
    for module in dict.fromkeys(PUBLIC.values()):
        parts.append(f"## {module}")
        parts.append(ast.get_docstring(_module(f"woelib.{module}")) or "")
        for name, node in _exports(f"woelib.{module}").items():
            parts += _entry(node, "woelib") if name in PUBLIC else ()
    for module in ("datasets", "plots", "notebook"):
        parts += [f"## {module}", f"After `from woelib import {module}`."]
        for node in _exports(f"woelib.{module}").values():
            parts += _entry(node, module)
    return "\n\n".join(parts)
