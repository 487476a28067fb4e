"""Gives compiled code a Python frame wherever Lua's runtime looks for one.

The runtime tells by frames who is calling, and whose line an error names. The border
calls compiled functions through fronts, which have frames. This covers the other ways
in: see `runtime/lua/ported/compiled.py`.
"""

from __future__ import annotations

import ast
from typing import Final

from mypy.nodes import TypeInfo, Var
from mypy.types import AnyType, FunctionLike, TypeType

from intopy.host.building.dynamic_parts import (
    Definition,
    converting_functions,
    definitions,
    from_intopy,
    is_native,
    is_open,
    meets_lua,
    takes_any_values,
    words_in,
)
from intopy.host.building.inference import Types, classes_of, members
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import (
    add_to_top,
    call,
    expression,
    own_nodes,
    replace_statements,
    statements,
    uncast,
)
from intopy.host.building.rewrites.outlines import key_of

_BORDER: Final = "intopy.runtime.lua.ported"
_FRONTS: Final = "_intopy_fronts"
_CLOSURE_KEYS: Final = f"""
from builtins import type as _intopy_type
from {_BORDER}.compiled import CLOSURE_KEYS as _intopy_keys
"""
# The border finds it by this name, `OUTWARD_KEY`.
_OUTWARD: Final = f"from {_BORDER}.border import outward as _intopy_outward"
_TABLE: Final = "intopy.runtime.lua.core.values.Table"
# Only a function that may convert has that attribute, so others need no frame.
_FRAMED: Final = f"""
from builtins import hasattr as _intopy_hasattr
from typing import TypeVar as _intopy_TypeVar
_intopy_Callee = _intopy_TypeVar("_intopy_Callee")
def _intopy_framed(callee: "_intopy_Callee") -> "_intopy_Callee":
    return {_FRONTS}[""](callee) if _intopy_hasattr(callee, "for_the_port_") else callee
"""
# These call a function that they are given, and have no frame in a build.
_TAKE_CALLBACKS: Final = ("filter", "map", "max", "min", "sort", "sort_by", "sorted")
# These act on the module that calls them.
_MODULE_READERS: Final = ("open_module", "provide")
# What these give depends on whose code calls them.
_STACK_READERS: Final = frozenset(
    {"caller_place", "checked", "debug", "pcall", "protection", "xpcall"}
)


def add_frames(package: Package) -> None:
    if not meets_lua(package):
        return
    modules = [it for it in package.compiled if not it.is_helper]
    # mypyc calls a decorated function as Python would.
    decorated = {it.function for module in modules for it in _need_frames(module)}
    converting = converting_functions(package)
    for module in modules:
        if is_open(module):
            _look_up_from_frames(module, package, converting, decorated)
            _call_values_from_frames(module, package.types)
        for each, key in _need_frames(module).items():
            each.function.decorator_list.append(
                expression(f"{_fronts(module)}[{key!r}]")
            )
        if not {it.function for it in converting}.isdisjoint(ast.walk(module.tree)):
            add_to_top(module, _OUTWARD)
        _mark_nested_functions(module)
        _read_module_through_front(module)


def _fronts(module: Module) -> str:
    """The name of its `Outline`."""
    imports = f"from {_BORDER}.compiled import fronts_of as {_FRONTS}_of"
    add_to_top(module, f"{imports}\n{_FRONTS} = {_FRONTS}_of(__name__)")
    return _FRONTS


def _need_frames(module: Module) -> dict[Definition, str]:
    """Each with the key of its front."""
    if not is_open(module):
        return {}
    imported = from_intopy(module)
    readers = {it for it, (_, name) in imported.items() if name in _STACK_READERS}
    keys = {}
    for each in definitions(module.tree):
        if any(getattr(it, "id", "") in readers for it in own_nodes(each.function)):
            keys[each] = key_of(each)
        elif takes_any_values(each.function):
            # Only for Lua code, which calls it with no wrapper.
            keys[each] = f"?{key_of(each)}"
    return keys


def _mark_nested_functions(module: Module) -> None:
    """A compiled closure has no name, so its key in the outline is noted for it."""
    keys: dict[ast.stmt, tuple[str, str]] = {
        each.function: (each.function.name, key_of(each))
        for each in definitions(module.tree)
        if each.is_nested and not each.owner and not each.function.decorator_list
    }

    def marked(function: ast.stmt) -> list[ast.stmt] | None:
        if function not in keys:
            return None
        name, key = keys[function]
        add_to_top(module, _CLOSURE_KEYS)
        return [function, *statements(f"_intopy_keys[_intopy_type({name})] = {key!r}")]

    replace_statements(module.tree, marked)


def _read_module_through_front(module: Module) -> None:
    imported = from_intopy(module)
    for node in [*ast.walk(module.tree)]:
        match node:
            case ast.Call(ast.Name(name)) if name in imported:
                if imported[name][1] in _MODULE_READERS:
                    node.func = call(f"{_fronts(module)}['']", node.func)
            case ast.ImportFrom("intopy.runtime.lua.current"):
                node.module = f"{_BORDER}.current"


def _call_from_frame(module: Module, node: ast.Call) -> None:
    way = "call"
    match node.args:
        case _ if node.keywords:
            pass
        case [ast.Starred(given)]:
            way, node.args = "spread", [given]
        case _ if not any(isinstance(it, ast.Starred) for it in node.args):
            way, node.args = "spread", [ast.List(node.args, ast.Load())]
    node.args.insert(0, node.func)
    node.func = expression(f"{_fronts(module)}.{way}")


def _call_values_from_frames(module: Module, types: Types) -> None:
    """Python may hand back a function that converts for any caller but the port."""

    def framed(value: ast.expr) -> ast.expr:
        if not _is_dynamic_callback(uncast(value), types):
            return value
        _fronts(module)
        add_to_top(module, _FRAMED)
        return call("_intopy_framed", value)

    for node in [*ast.walk(module.tree)]:
        if isinstance(node, ast.Call):
            name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
            node.func = framed(node.func)
            if name in _TAKE_CALLBACKS:
                node.args = [*map(framed, node.args)]
                for keyword in node.keywords:
                    keyword.value = framed(keyword.value)


def _is_dynamic_callback(callee: ast.expr, types: Types) -> bool:
    """Whether it is a function value with Lua's types anywhere in its signature."""
    is_value = isinstance(types.definition(callee), Var | None)
    is_runtimes = types.full_name(callee).startswith("intopy.")
    if not is_value or is_runtimes or isinstance(callee, ast.Lambda):
        return False
    kinds = members(types.of(callee))
    return any(isinstance(it, FunctionLike) and _TABLE in str(it) for it in kinds)


def _look_up_from_frames(
    module: Module,
    package: Package,
    converting: list[Definition],
    decorated: set[ast.FunctionDef],
) -> None:
    """A function that mypyc finds by name must not be the one for Python's use."""
    names = {it.function.name for it in converting}
    indirect = {
        it.function.name
        for it in converting
        if it.function in decorated or (it.owner and not is_native(it.owner))
    }

    initialised = {
        it.owner.name
        for it in converting
        if it.owner and it.function.name == "__init__"
    }

    def is_found(node: ast.expr, among: set[str]) -> bool:
        return (
            isinstance(node, ast.Attribute)
            and node.attr in among
            and isinstance(node.ctx, ast.Load)
            # An annotation is no expression to mypy.
            and node in package.types.expressions
            and isinstance(package.types.of(node), FunctionLike | AnyType)
            and not isinstance(package.types.definition(node), TypeInfo)
            and "super" not in words_in(node.value)
        )

    def runs_special_method(callee: ast.expr, is_spread: bool) -> bool:
        if isinstance(cls := package.types.definition(callee), TypeInfo):
            owner = cls.get_containing_type_info("__init__")
            is_indirect = is_spread or "__init__" in indirect
            return is_indirect and owner is not None and owner.name in initialised
        match callee:
            case ast.Call(ast.Name("_intopy_cast"), [_, inner]):
                callee = inner
        kind = package.types.of(callee)
        special = (
            "__init__" if isinstance(kind, FunctionLike | TypeType) else "__call__"
        )
        classes = (it.fullname for it in classes_of(kind))
        return special in names and any(
            it.startswith(f"{package.name}.") for it in classes
        )

    direct: set[ast.AST] = set()
    for node in [*ast.walk(module.tree)]:
        # An annotation such as `builtins.type[Grid]` is never looked up.
        for field in ("annotation", "returns"):
            if annotation := getattr(node, field, None):
                direct.update(ast.walk(annotation))
        if isinstance(node, ast.Call):
            is_spread = any(isinstance(it, ast.Starred) for it in node.args) or any(
                it.arg is None for it in node.keywords
            )
            if not (is_spread or is_found(node.func, indirect)):
                direct.add(node.func)
            if runs_special_method(node.func, is_spread):
                _call_from_frame(module, node)

    class LookUps(ast.NodeTransformer):
        def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
            is_wanted = node not in direct and is_found(node, names)
            self.generic_visit(node)
            if not is_wanted:
                return node
            return call(
                f"{_fronts(module)}.getattr", node.value, ast.Constant(node.attr)
            )

    # It may add to the module's top.
    for statement in [*module.tree.body]:
        LookUps().visit(statement)
