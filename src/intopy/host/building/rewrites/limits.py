"""Leaves a module interpreted if no rewrite would make it act the same compiled."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Final

from mypy import nodes
from mypy.types import TupleType

from intopy.emit.idioms.trees import stored_in
from intopy.emit.walking import walk
from intopy.host.building.inference import Types, members
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import own_nodes

_DISPATCHERS: Final = ("functools.singledispatch", "functools._SingleDispatch")


def respect_limits(package: Package) -> None:
    for module in package.modules.values():
        for node in walk([module.tree]):
            if not isinstance(node, ast.stmt | ast.expr):
                continue
            if limit := _limit(package.types, node):
                module.reason = module.reason or f"line {node.lineno} {limit}"
            for target, name in _replaced(package, module, node):
                if found := package.modules.get(target):
                    place = f"{module.path}:{node.lineno}"
                    found.reason = found.reason or f"{place} replaces its {name!r}"


def _limit(types: Types, node: ast.AST) -> str | None:
    match node:
        case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]):
            if _is_tuple(types, left) and _is_tuple(types, right):
                return "compares the identity of tuples"
        case ast.Call(ast.Name("id"), [value]) if _is_tuple(types, value):
            return "asks for the identity of a tuple"
        case ast.Call(ast.Name("locals" | "vars" | "dir"), []) | ast.Call(
            ast.Name("eval" | "exec"), [_], []
        ) if types.full_name(node.func).startswith("builtins."):
            return "reads variables by their names"
        case ast.Name() | ast.Attribute() if _dispatches(types, node):
            # It reads annotations, which compiled functions lack.
            return "uses singledispatch"
        case ast.AugAssign(ast.Name(name), _, value) if name in stored_in(value):
            return f"assigns {name} while it updates it"
        case ast.Match(cases=cases):
            if any(isinstance(it, ast.MatchStar) and it.name for it in walk(cases)):
                return "names the rest of a sequence in a pattern"
        case ast.ClassDef() if info := types.classes.get(node):
            # mypyc does not put the class's name before a private one.
            used = (getattr(it, "attr", "") for it in walk([node]))
            for name in (it for it in used if it[:2] == "__" != it[-2:]):
                if any(name in base.names for base in info.mro[1:]):
                    return f"has a class whose base has its own {name}"
        case ast.FunctionDef(decorator_list=[]) if _cleans_up(node):
            # Only Python's own generators are closed when they are dropped.
            return "has a generator that cleans up after a yield"
    return None


def _dispatches(types: Types, node: ast.Name | ast.Attribute) -> bool:
    names = [types.full_name(node)]
    if isinstance(node, ast.Attribute) and node.attr == "register":
        names += (it.fullname for it in types.owners(node))
    return any(it.startswith(_DISPATCHERS) for it in names)


def _is_tuple(types: Types, value: ast.expr) -> bool:
    return any(isinstance(it, TupleType) for it in members(types.of(value)))


def _cleans_up(function: ast.FunctionDef) -> bool:
    for node in own_nodes(function):
        if isinstance(node, ast.With | ast.Try) and _acts_on_exit(node):
            blocks = [node, *getattr(node, "handlers", ())]
            inside = (it for block in blocks for it in own_nodes(block))
            if any(isinstance(it, ast.Yield | ast.YieldFrom) for it in inside):
                return True
    return False


def _acts_on_exit(block: ast.With | ast.Try) -> bool:
    if isinstance(block, ast.With):
        return True
    caught = [
        ast.unparse(it.type) if it.type else "BaseException" for it in block.handlers
    ]
    return bool(block.finalbody) or any(
        "BaseException" in it or "GeneratorExit" in it for it in caught
    )


def _replaced(
    package: Package, module: Module, node: ast.AST
) -> Iterator[tuple[str, str]]:
    """Each module and member that it replaces. Compiled callers would keep the old."""
    definition = package.types.definition
    match node:
        case ast.Attribute(owner, name, ast.Store()):
            holder, old = definition(owner), definition(node)
            if isinstance(holder, nodes.MypyFile) and not isinstance(old, nodes.Var):
                yield holder.fullname, name
        case ast.Global(names):
            known = package.types.modules[module.name].names
            for name in known.keys() & names:
                if isinstance(known[name].node, nodes.FuncDef | nodes.TypeInfo):
                    yield module.name, name
        # With pytest's and `unittest.mock`'s ways.
        case ast.Call(ast.Name(way) | ast.Attribute(_, way), arguments) if way in (
            "setattr",
            "patch",
            "object",
        ):
            match arguments:
                case [ast.Constant(str(path)), *_]:
                    yield _owner_at(package, path), path.rpartition(".")[2]
                case [owner, ast.Constant(str(name)), *_]:
                    if isinstance(holder := definition(owner), nodes.MypyFile):
                        yield holder.fullname, name


def _owner_at(package: Package, path: str) -> str:
    """The module that defines what `module.name` or `module.Class.name` is in."""
    holder = path.rpartition(".")[0]
    module, _, name = holder.rpartition(".")
    if holder not in package.modules and module in package.modules:
        found = package.types.modules[module].names.get(name)
        if found and isinstance(found.node, nodes.TypeInfo):
            return found.node.module_name
    return holder
