"""What a port adds to its package's `__init__.py`."""

from __future__ import annotations

import ast
from typing import Final

from intopy import ported
from intopy.emit import build
from intopy.emit.comments import blank_line, comment, is_comment
from intopy.languages.lua.porting.outcome import Outcome
from intopy.languages.lua.porting.project import Project

_RUNTIME: Final = "intopy.runtime.lua.ported_package"


def with_module_list(
    root: ast.Module, project: Project, outcome: Outcome
) -> ast.Module:
    """Adds the call that lists the package's modules for Lua."""
    typed = outcome.modules
    tables: dict[str, ast.Dict] = {}
    for file, module in project.modules.items():
        target = "." + ".".join(module.python_name)
        if file in typed and typed[file].export != "":
            target += f":{typed[file].export}"
        table = tables.setdefault(
            "typed" if file in typed else "exact", ast.Dict([], [])
        )
        table.keys.append(ast.Constant(file))
        table.values.append(ast.Constant(target))
    keywords: dict[str, ast.expr] = dict(sorted(tables.items()))
    if typed and outcome.byte_strings:
        keywords["byte_strings"] = ast.Constant(True)
    if outcome.library:
        keywords["library"] = ast.Constant(" ".join(sorted(outcome.library)))
    if outcome.pinned:
        names: list[ast.expr] = [*map(ast.Constant, sorted(outcome.pinned))]
        keywords["pinned"] = ast.List(names, build.LOAD)
    if project.version.dialect:
        keywords["version"] = ast.Constant(project.version.name)
    taken = {node.id for node in ast.walk(root) if type(node) is ast.Name}
    name = "provide"
    while name in taken:
        name += "_"
    imported = ast.alias("provide", None if name == "provide" else name)
    call = [
        ast.ImportFrom(_RUNTIME, [imported], 0),
        blank_line(),
        *comment("Where Lua's `require` finds each of these files."),
        ast.Expr(build.call(build.name(name), **keywords)),
    ]
    return _after_heading(root, call)


def loads_runtime(tree: ast.Module) -> bool:
    """Whether a typed module imports any of what depends on a state's version."""
    lazy = " ".join(ported._NEED_RUNTIME.values()).split()
    return any(
        (node.module or "").startswith("intopy.runtime.lua")
        or any(alias.name in lazy for alias in node.names)
        for node in ast.walk(tree)
        if type(node) is ast.ImportFrom
    )


def with_assertions_required(root: ast.Module) -> ast.Module:
    """Without its assertions, a port could go on where Lua's result is another."""
    reason = ast.Constant("this package needs its assertions, which -O drops")
    refusal = ast.Raise(build.call(build.name("ImportError"), reason), None)
    guard = ast.If(build.negation(build.name("__debug__")), [refusal], [])
    return _after_heading(root, [guard])


def _after_heading(root: ast.Module, added: list[ast.stmt]) -> ast.Module:
    start = next((at for at, it in enumerate(root.body) if not _is_heading(it)), None)
    heading, rest = root.body[:start], [] if start is None else root.body[start:]
    return ast.Module([*heading, *added, *([blank_line(), *rest] if rest else [])], [])


def _is_heading(statement: ast.stmt) -> bool:
    """An import of the package's own modules may already need `require`."""
    match statement:
        case ast.Import() | ast.ImportFrom(level=0) | ast.Expr(ast.Constant()):
            return True
    return is_comment(statement)
