"""A built program imports `typing` only if its own source does more than test it.

That import, with `re`, takes a third as long as starting Python.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from intopy.emit.walking import walk
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import statements


def hide_typing_imports(package: Package) -> None:
    for module in package.compiled:
        needed = _names_needed(module.tree)
        change = partial(_hidden, module, needed)
        module.tree.body = [new for old in module.tree.body for new in change(old)]


def _hidden(module: Module, needed: set[str], old: ast.stmt) -> Iterator[ast.stmt]:
    """The user's own names stay in the module, where other code may look for them."""
    match old:
        case ast.ImportFrom("typing", [ast.alias("TYPE_CHECKING", None)], 0):
            yield from statements("TYPE_CHECKING = False")
            return
        case ast.ImportFrom("typing", aliases, 0):
            names = {it.asname or it.name for it in aliases}
        case ast.Assign([ast.Name(name)], ast.Call(ast.Name("TypeVar"))):
            names = {name}
        case _:
            names = set()
    is_ours = module.is_helper or all(it.startswith("_intopy_") for it in names)
    if names and is_ours and not names & needed:
        yield from statements("MYPY = False")
        yield ast.If(ast.Name("MYPY", ast.Load()), [old], [])
    else:
        yield old


def _names_needed(tree: ast.Module) -> set[str]:
    """Those that compiled code reads."""
    nodes = walk([tree])
    skipped = set(walk(part for node in nodes for part in _only_for_mypy(node)))
    names = [it for it in nodes if isinstance(it, ast.Name) and it not in skipped]
    needed = {it.id for it in names if isinstance(it.ctx, ast.Load)}
    for statement in reversed(tree.body):
        match statement:
            case ast.Assign([ast.Name(name)], value) if name in needed:
                needed |= {it.id for it in walk([value]) if isinstance(it, ast.Name)}
    return needed


def _only_for_mypy(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.arg(_, ast.expr() as kind) | ast.AnnAssign(_, kind):
            return [kind]
        case ast.FunctionDef(returns=ast.expr() as kind):
            return [kind]
        case ast.Call(ast.Name("cast" | "_intopy_cast") as function, [kind, _]):
            return [function, kind]
        case ast.Assign([ast.Name()], ast.Call(ast.Name("TypeVar")) as variable):
            return [variable]
    return []
