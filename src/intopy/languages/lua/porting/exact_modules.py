"""The last resort: a whole file in its readable, exact form, inside the package."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.emit.comments import blank_line, comment, is_comment
from intopy.emit.lint_fixes import fix_lints
from intopy.emit.translation import Options, Translation
from intopy.languages.lua.porting.outcome import Outcome
from intopy.languages.lua.porting.project import Module, Project
from intopy.languages.lua.translate import translate

_RUNTIME: Final = "intopy.runtime.lua.ported_package"


def translate_exactly(project: Project, module: Module, has_map: bool) -> Translation:
    """A file may assume an unchanged library only if it is all of the project."""
    is_alone = len(project.modules) == 1
    translation = translate(module.source, Options("script" if is_alone else "library"))
    if not has_map:
        fix_lints(translation.module)
    return translation


def with_module_list(
    root: ast.Module, project: Project, outcome: Outcome
) -> ast.Module:
    """Adds to the package's `__init__.py` the call that lists its modules for Lua."""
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
    start = next((at for at, it in enumerate(root.body) if not _is_heading(it)), None)
    heading, rest = root.body[:start], [] if start is None else root.body[start:]
    return ast.Module([*heading, *call, *([blank_line(), *rest] if rest else [])], [])


def _is_heading(statement: ast.stmt) -> bool:
    """An import of the package's own modules may already need `require`."""
    match statement:
        case ast.Import() | ast.ImportFrom(level=0) | ast.Expr(ast.Constant()):
            return True
    return is_comment(statement)
