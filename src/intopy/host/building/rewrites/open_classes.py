"""Lets the border change what it must of a compiled class, as it does of Python's."""

from __future__ import annotations

import ast
import copy
from typing import Final

from intopy.host.building.dynamic_parts import (
    class_receivers,
    has_luas_types,
    is_native,
    is_open,
    meets_lua,
    patched_classes,
)
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import (
    add_to_top,
    any_type,
    expression,
    parameters,
    statements,
)

# `runtime/lua/ported/compiled.py` has both of these names.
_FIELD: Final = "__lua_replaced__"
_OWN: Final = "__lua_own_{}__"
_CALL: Final = "__lua_call_method__"


def open_classes(package: Package) -> None:
    for module in package.compiled if meets_lua(package) else ():
        for cls in filter(is_native, patched_classes(module)):
            _allow_patching(package, module, cls)
        classes = [it for it in module.tree.body if isinstance(it, ast.ClassDef)]
        for cls in classes:
            _accept_class_as_self(module, cls)
        for cls in filter(is_native, classes):
            following = _open(module, cls)
            at = module.tree.body.index(cls) + 1
            module.tree.body[at:at] = following


def _open(module: Module, cls: ast.ClassDef) -> list[ast.stmt]:
    """Gives any statements that must follow the class."""
    for field in cls.body:
        match field:
            # A tuple may stand for a table, and mypyc would make it anew at each read.
            case ast.AnnAssign(annotation=ast.Subscript(ast.Name("tuple"))):
                field.annotation = any_type(module)
    methods = {it.name: it for it in cls.body if isinstance(it, ast.FunctionDef)}
    converting = {it for it in methods if has_luas_types(methods[it])}
    if not converting & {"__init__", "__call__"} or not is_open(module):
        return []
    # Python's calls must look these two up, to get the ones that convert.
    if "__init__" in converting and not methods["__init__"].args.vararg:
        # mypyc has no shortcut past an initialiser that takes any number of values.
        methods["__init__"].args.vararg = ast.arg("_intopy_rest", expression("object"))
    if "__call__" not in converting:
        return []
    method = methods["__call__"]
    method.name, result = _CALL, ast.unparse(method.returns or any_type(module))
    add_to_top(module, "import typing as _intopy_typing")
    kind = f"_intopy_typing.ClassVar[_intopy_typing.Callable[..., {result}]]"
    cls.body += statements(f"__call__: {kind!r}")
    return statements(f"setattr({cls.name}, '__call__', {cls.name}.{_CALL})")


def _accept_class_as_self(module: Module, cls: ast.ClassDef) -> None:
    """A compiled method checks its `self`, so Lua calls a copy that takes anything."""
    names = class_receivers(cls)
    for method in [*cls.body]:
        if isinstance(method, ast.FunctionDef) and method.name.rstrip("_") in names:
            own = copy.deepcopy(method)
            own.name = _OWN.format(method.name)
            own.decorator_list = [expression("staticmethod")]
            parameters(own)[0].annotation = any_type(module)
            # It may return `self`.
            own.returns = any_type(module)
            cls.body.append(own)


def _allow_patching(package: Package, module: Module, cls: ast.ClassDef) -> None:
    """Lua code may replace the methods of one instance, as a test's spy does.

    It has no `__dict__`, so each method first looks in a field for a replacement.
    """
    methods = [it for it in cls.body if isinstance(it, ast.FunctionDef)]
    methods = [it for it in methods if _is_replaceable(it)]
    _call_own_through_class(package, cls, {it.name for it in methods})
    for method in methods:
        cls.body.append(_dispatcher(method))
        method.name = _OWN.format(method.name)
    cls.body += statements(f"{_FIELD}: {ast.unparse(any_type(module))} = None")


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
    [dispatcher] = statements(
        f"def {method.name}():\n"
        f" if {replaced} is not None and {method.name!r} in {replaced}:\n"
        f"  return {replaced}[{method.name!r}]({arguments})\n"
        f" return {receiver}.{_OWN.format(method.name)}({arguments})"
    )
    assert isinstance(dispatcher, ast.FunctionDef)
    dispatcher.args, dispatcher.returns = copy.deepcopy(heading), method.returns
    return ast.copy_location(dispatcher, method)
