"""Lets Lua code replace the methods of one instance, as a test's spy does.

A compiled instance has no `__dict__`, and its methods are called directly. So each
method of a class with `__lua_patched__` first looks in a field for a replacement.
"""

from __future__ import annotations

import ast
import copy
from typing import Final

from intopy.host.building.dynamic_parts import patched_classes
from intopy.host.building.package import Package
from intopy.host.building.rewrites.outlines import statement_of

# `runtime/lua/ported/compiled.py` has both of these names.
_FIELD: Final = "__lua_replaced__"
_OWN: Final = "__lua_own_{}__"


def allow_patching(package: Package) -> None:
    for module in package.compiled:
        for cls in patched_classes(module):
            methods = [it for it in cls.body if isinstance(it, ast.FunctionDef)]
            methods = [it for it in methods if _is_replaceable(it)]
            _call_own_through_class(package, cls, {it.name for it in methods})
            for method in methods:
                cls.body.append(_dispatcher(method))
                method.name = _OWN.format(method.name)
            cls.body.append(statement_of(f"{_FIELD}: _typing.Any = None", cls))
            at = module.tree.body.index(cls)
            module.tree.body.insert(at, statement_of("import typing as _typing", cls))


def _is_replaceable(method: ast.FunctionDef) -> bool:
    decorators = {ast.unparse(it) for it in method.decorator_list}
    is_other = decorators & {"staticmethod", "classmethod", "property"}
    return not (is_other or method.name.startswith("__"))


def _call_own_through_class(
    package: Package, cls: ast.ClassDef, names: set[str]
) -> None:
    for node in (it for each in package.compiled for it in ast.walk(each.tree)):
        match node:
            case ast.Call(ast.Attribute(ast.Name(cls.name), name) as function):
                function.attr = _OWN.format(name) if name in names else name


def _dispatcher(method: ast.FunctionDef) -> ast.FunctionDef:
    heading = method.args
    receiver, *listed = (it.arg for it in heading.posonlyargs + heading.args)
    listed += [f"*{heading.vararg.arg}"] if heading.vararg else []
    listed += (f"{it.arg}={it.arg}" for it in heading.kwonlyargs)
    listed += [f"**{heading.kwarg.arg}"] if heading.kwarg else []
    arguments, replaced = ", ".join(listed), f"{receiver}.{_FIELD}"
    dispatcher = statement_of(
        f"def {method.name}():\n"
        f" if {replaced} is not None and {method.name!r} in {replaced}:\n"
        f"  return {replaced}[{method.name!r}]({arguments})\n"
        f" return {receiver}.{_OWN.format(method.name)}({arguments})",
        method,
    )
    assert isinstance(dispatcher, ast.FunctionDef)
    dispatcher.args, dispatcher.returns = copy.deepcopy(heading), method.returns
    return dispatcher
