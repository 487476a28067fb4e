"""The files of a build: the package's own, the extension modules, and their loader."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from pathlib import Path

from intopy.host.building.native.c_compiler import SUFFIX
from intopy.host.building.package import (
    SUPPORT,
    Module,
    Package,
    header_length,
    main_block,
)


def assemble(
    package: Package, files: Mapping[str, bytes], extensions: Mapping[str, bytes]
) -> dict[str, bytes]:
    """By their paths within the package. The sources stay, for tools to read."""
    built = {"py.typed": b"", **files}
    built["__init__.py"] = _with_loader(package.modules[package.name]).encode()
    built[f"{SUPPORT}/__init__.py"] = _loader(package).encode()
    for module in package.modules.values():
        if module.is_helper:
            built[_within(module.path)] = module.text.encode()
    for path, data in extensions.items():
        built[_within(path)] = data
    return built


def _within(path: str) -> str:
    return path.partition("/")[2]


def _with_loader(module: Module) -> str:
    """The text of `__init__.py`, which imports the loader first. No line moves."""
    call = f'__import__(f"{{__name__}}.{SUPPORT}")'
    lines, body = module.text.split("\n"), module.tree.body
    if count := header_length(module.tree):
        last = body[count - 1]
        assert last.end_lineno is not None
        line, end = lines[last.end_lineno - 1].encode(), last.end_col_offset
        lines[last.end_lineno - 1] = (
            f"{line[:end].decode()}; {call}{line[end:].decode()}"
        )
    elif body and not hasattr(body[0], "body"):
        lines[body[0].lineno - 1] = f"{call}; {lines[body[0].lineno - 1]}"
    else:
        lines.insert(0, call)
    return "\n".join(lines)


def _loader(package: Package) -> str:
    modules = {
        module.name: (_within(module.path), _main_text(module))
        for module in package.compiled
    }
    text = Path(__file__).with_name("loader.py").read_text("utf-8")
    text = text.replace('SUFFIX = ""', f"SUFFIX = {SUFFIX!r}", 1)
    return text.replace("]] = {}", f"]] = {modules!r}", 1)


def _main_text(module: Module) -> str:
    """Each statement of the block is on its own line in the source, or soon after."""
    block, text = main_block(module.tree), ""
    for statement in block.body if block else ():
        text += "\n" * (statement.lineno - 1 - text.count("\n"))
        text += ast.unparse(statement) + "\n"
    return text
