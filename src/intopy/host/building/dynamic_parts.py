"""What a package's source shows of its dynamic code, which uses Lua's runtime."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Final, NamedTuple

from intopy.host.building.package import Module, Package

_LUAS_TYPES: Final = frozenset({"Value", "Results", "Table", "Function"})
_CONVERSIONS: Final = frozenset({"to_lua", "expect", "require"})
# What needs a frame for every call, by a word that shows its use.
_FRAME_USES: Final = {
    "getinfo": "it asks debug.getinfo about its callers",
    "__gc": "it has finalizers, and compiled code drops a variable at its last use",
    **dict.fromkeys(
        ("tail_call", "tail_function", "tail_method"), "it makes Lua's tail calls"
    ),
}


class Definition(NamedTuple):
    function: ast.FunctionDef
    qualified_name: str
    # The class, if it is a method.
    owner: ast.ClassDef | None
    # Whether its statement may run more than once: it is in a function or a loop.
    is_nested: bool = False


def definitions(
    node: ast.AST,
    prefix: str = "",
    owner: ast.ClassDef | None = None,
    is_nested: bool = False,
) -> Iterator[Definition]:
    is_nested = is_nested or isinstance(node, ast.FunctionDef | ast.For | ast.While)
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef) and child.name.startswith("_intopy_"):
            # A rewrite has added it, perhaps around one of the source's.
            yield from definitions(child, prefix)
        elif isinstance(child, ast.FunctionDef):
            yield Definition(child, prefix + child.name, owner, is_nested)
            yield from definitions(child, f"{prefix}{child.name}.<locals>.")
        elif isinstance(child, ast.ClassDef):
            yield from definitions(child, f"{prefix}{child.name}.", child, is_nested)
        elif not isinstance(child, ast.expr):
            yield from definitions(child, prefix, owner, is_nested)


def from_intopy(module: Module) -> dict[str, tuple[str, str]]:
    """For each name that it imports from there, the module and the name in that."""
    return {
        alias.asname or alias.name: (node.module, alias.name)
        for node in ast.walk(module.tree)
        if isinstance(node, ast.ImportFrom)
        if node.module and not node.level and node.module.startswith("intopy.")
        for alias in node.names
    }


def is_open(module: Module) -> bool:
    """Whether it has dynamic code of its own."""
    return any(name == "open_module" for _, name in from_intopy(module).values())


def meets_lua(package: Package) -> bool:
    """Whether Lua code may be given its objects."""
    return any(
        source.startswith("intopy.runtime.lua") or name in _CONVERSIONS
        for module in package.modules.values()
        for source, name in from_intopy(module).values()
    )


def words_in(node: ast.AST) -> set[str]:
    """The names of its variables and attributes."""
    return {
        each.id if isinstance(each, ast.Name) else each.attr
        for each in ast.walk(node)
        if isinstance(each, ast.Name | ast.Attribute)
    }


def has_luas_types(function: ast.FunctionDef) -> bool:
    """If so, it may convert its values for a caller outside the port."""
    notes = [it.annotation for it in ast.walk(function.args) if isinstance(it, ast.arg)]
    return any(words_in(it) & _LUAS_TYPES for it in (*notes, function.returns) if it)


def converting_functions(package: Package) -> list[Definition]:
    return [it for module in package.modules.values() for it in _converting_in(module)]


def _converting_in(module: Module) -> list[Definition]:
    found = definitions(module.tree) if is_open(module) else ()
    return [it for it in found if not it.is_nested and has_luas_types(it.function)]


def takes_any_values(function: ast.FunctionDef) -> bool:
    """Whether it has the form of Lua's own functions, which need no conversion."""
    arguments = function.args
    count = len(arguments.posonlyargs + arguments.args)
    rest = arguments.vararg and arguments.vararg.annotation
    return bool(rest and "Value" in words_in(rest)) and len(arguments.defaults) == count


def is_native(cls: ast.ClassDef) -> bool:
    """After the rewrites of classes. If not, it is looked into as any of Python's."""
    words = set().union(*map(words_in, cls.bases + cls.decorator_list))
    return not words & {"Protocol", "_intopy_plain"}


def patched_classes(module: Module) -> list[ast.ClassDef]:
    """Those whose instances' methods Lua code may replace."""
    return [
        cls
        for cls in module.tree.body
        if isinstance(cls, ast.ClassDef)
        if any(
            "__lua_patched__" in words_in(it)
            for it in cls.body
            if isinstance(it, ast.Assign | ast.AnnAssign)
        )
    ]


def class_receivers(cls: ast.ClassDef) -> list[str]:
    """Its methods that Lua code may call on the class itself."""
    for statement in cls.body:
        match statement:
            case ast.Assign([ast.Name("__lua_on_class__")], ast.Constant(str(names))):
                return [name.rstrip("_") for name in names.split()]
    return []


def needs_interpreter(module: Module, package: Package) -> str | None:
    """Why compiled code could not do as the module's does, if there is a reason."""
    if not meets_lua(package):
        return None
    if not is_open(module):
        return _gets_conversions(module, package)
    words = words_in(module.tree) | {name for _, name in from_intopy(module).values()}
    for node in ast.walk(module.tree):
        match node:
            case ast.keyword(str(word)) | ast.Constant(str(word)):
                words.add(word)
    return next((why for word, why in _FRAME_USES.items() if word in words), None)


def _gets_conversions(module: Module, package: Package) -> str | None:
    """The border takes such a module for Python's own, and a direct call skips it."""
    imported = set()
    for node in ast.walk(module.tree):
        if isinstance(node, ast.ImportFrom):
            source = module.source_of(node)
            imported |= {source, *(f"{source}.{it.name}" for it in node.names)}
        elif isinstance(node, ast.Import):
            imported |= {it.name for it in node.names}
    words = words_in(module.tree) | {it.rpartition(".")[2] for it in imported}
    calls = (it for it in ast.walk(module.tree) if isinstance(it, ast.Call))
    called = set().union(*(words_in(it.func) for it in calls))
    for other in map(package.modules.get, sorted(imported)):
        for function, _, owner, _ in _converting_in(other) if other else ():
            is_class = owner is not None and function.name == "__init__"
            name = owner.name if owner and is_class else function.name
            if name in (called if is_class else words):
                return f"it uses {name}, whose values are converted for Python's code"
    return None
