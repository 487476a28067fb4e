"""Finds code that observes Lua itself: its variables, lifetimes, lines and library."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from typing import Final

from intopy.languages.lua.porting.linking.planning.sources import Unit
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import descendants

_REFLECTIVE: Final = frozenset(
    {"debug.getlocal", "debug.getupvalue", "debug.upvalueid", "debug.upvaluejoin"}
    | {"debug.setlocal", "debug.setupvalue", "debug.setmetatable", "module"}
)
# Asking for the heap's size, or tuning the collector, shows no object's lifetime.
_COLLECTING: Final = ("collect", "step")
# Code that has none of these names can't get an error's message, or a line.
_SEEING_PLACES: Final = frozenset({"pcall", "xpcall", "resume", "debug", "__close"})
_READING: Final = ("ipairs", "pairs", "table.concat", "table.unpack", "type")
_SCALARS: Final = (nodes.Nil, nodes.Boolean, nodes.Number, nodes.String)


def observers(units: Mapping[str, Unit]) -> Iterator[tuple[str, int, str]]:
    """The file and line of each such use, and why its module must stay exact."""
    collections, watches_lifetimes = [], False
    for file, unit in units.items():
        for node in descendants(unit.tree.main):
            if type(node) is nodes.String and node.value in ("__mode", "__gc"):
                watches_lifetimes = True
            elif type(node) is nodes.Call:
                path = unit.names.path_of(node.callee)
                if path in _REFLECTIVE or _reaches_a_level(path, node):
                    yield file, node.line, f"the module calls `{path}`"
                if path == "debug.setmetatable" and _changes_a_type(node):
                    for each in units:
                        yield each, 1, f"{file} gives a metatable to a whole type"
                elif path == "collectgarbage" and _may_collect(node):
                    collections.append((file, node.line))
    if not (watches_lifetimes and collections):
        return
    # Python keeps a variable's value until its function ends, and Lua until its block.
    for file, line in collections:
        yield file, line, "the module collects garbage, which `__mode` or `__gc` shows"
    collecting = {file for file, _ in collections}
    for file, unit in units.items():
        if _runs_apart(file, collecting, units):
            continue
        for line in _lasting_lines(unit):
            yield file, line, "Python would keep an object here that Lua may collect"


def _runs_apart(file: str, others: Set[str], units: Mapping[str, Unit]) -> bool:
    """Whether it is a script whose process never loads any of the others."""
    loaded = {load.file for unit in units.values() for load in unit.loads.values()}
    if not units[file].module.is_run or file in loaded:
        return False
    reached = [file]
    for each in reached:
        unit = units[each]
        if each in others or unit.loads_unknown or unit.prefixes:
            return False
        reached += {load.file for load in unit.loads.values()}.difference(reached)
    return True


def _reaches_a_level(path: str | None, call: nodes.Call) -> bool:
    """Typed code has no environment of its own, and raises if it is asked for one."""
    levels = (type(it) is nodes.Number and it.value for it in call.arguments[:1])
    return path in ("getfenv", "setfenv") and all(levels)


def _changes_a_type(call: nodes.Call) -> bool:
    return any(isinstance(it, (*_SCALARS, nodes.Function)) for it in call.arguments[:1])


def _may_collect(call: nodes.Call) -> bool:
    match call.arguments:
        case [nodes.String(value=option), *_]:
            return option in _COLLECTING
    return True


def _lasting_lines(unit: Unit) -> Iterator[int]:
    """Where the top level or a generator has variables that no collection can see."""
    names, main = unit.names, unit.tree.main
    for node in descendants(main):
        if type(node) is nodes.Call and names.path_of(node.callee) == "coroutine.yield":
            yield node.line
    # A script's own variables last in Lua too.
    outermost = {
        binding
        for statement in (main.body.statements if unit.module.is_run else ())
        if type(statement) is nodes.Local
        for binding in statement.bindings
    }
    # So does the table behind an `__index`, as long as its instances do.
    prototypes = {
        names.scopes.locals.get(field.value)
        for node in descendants(main)
        if type(node) is nodes.Table
        for field in node.fields
        if type(field.key) is nodes.String and field.key.value == "__index"
        if type(field.value) is nodes.Name
    }
    for binding, variable in names.scopes.declared.items():
        value = variable.initializer
        if type(value) is nodes.Call and names.path_of(value.callee) == "require":
            continue
        if (
            variable.owner.function is main
            and (isinstance(value, (nodes.Table, nodes.Call, nodes.MethodCall)))
            and not (variable.captured_by or variable.direct_returns)
            and binding not in outermost
            and variable not in prototypes
        ):
            yield binding.line


def may_see_places(units: Iterable[Unit]) -> bool:
    """Whether any Lua code may tell a Python line from Lua's."""
    return any(
        unit.loads_unknown
        or any(
            (type(node) is nodes.Name and node.name in _SEEING_PLACES)
            or (type(node) is nodes.String and node.value in _SEEING_PLACES)
            for node in descendants(unit.tree.main)
        )
        for unit in units
    )


def may_change_arg(unit: Unit) -> bool:
    """Whether it may do more than read the table of the command's arguments."""
    if unit.loads_unknown or "arg" not in unit.module.source.text:
        return unit.loads_unknown
    uses, harmless = set[nodes.Node](), set[nodes.Node]()
    targets: set[nodes.Expression] = set()
    for node in descendants(unit.tree.main):
        match node:
            case nodes.Assign():
                targets.update(node.targets)
            case nodes.Index() if node not in targets:
                harmless.add(node.table)
            case nodes.Unary():
                harmless.add(node.operand)
            case nodes.Binary(operator="and"):
                harmless.add(node.left)
            case nodes.Call() if unit.names.path_of(node.callee) in _READING:
                harmless.update(node.arguments)
        if isinstance(node, (nodes.Name, nodes.Index)):
            uses.update([node] if unit.names.place_of(node) == "arg" else ())
    return not uses <= harmless


def library_used_by(unit: Unit) -> set[str]:
    """The members that its typed code takes for Lua's own, or for absent."""
    # Folding has removed the tests for those.
    tree, primitives = unit.module.parse(), unit.names.primitives
    scopes = analyse_scopes(tree, unit.module.source, primitives)
    names, paths = replace(unit.names, scopes=scopes), set[str]()
    for node in descendants(tree.main):
        if isinstance(node, (nodes.Name, nodes.Index)):
            paths.add(names.path_of(node) or "")
        elif type(node) is nodes.MethodCall and names.keeps_strings():
            paths.add(f"string.{node.method.value}")
    return {
        path for path in paths if path in primitives.absent or primitives.find(path)
    }
