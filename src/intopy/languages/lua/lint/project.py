"""Reading the sources, and what they do to the globals that they share."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from pathlib import PurePath
from typing import Final

from intopy.languages.lua.annotations import Entry, read_annotations
from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, children, descendants
from intopy.languages.lua.types import lattice
from intopy.syntax.source import Source

# The most links of a dotted name that are followed, which keeps long chains linear.
_LONGEST_PATH: Final = 8

# A variable or a global's name, and the fields that are taken from it in turn.
Path = tuple[Variable | str, ...]


class Unit:
    """One source. Raises `SourceError` if Lua would refuse it."""

    def __init__(
        self, source: Source, chunk: nodes.Chunk, primitives: Primitives
    ) -> None:
        self._modules = primitives.all_modules
        self.source = source
        self.chunk = chunk
        self.scopes = analyse_scopes(self.chunk, source, primitives)
        self.annotations = read_annotations(self.chunk, source)
        self.nodes = list(descendants(self.chunk.main))
        self.parents: dict[AnyNode, AnyNode] = {}
        self.targets: set[nodes.Name | nodes.Index] = set()
        # Expressions that name a global, such as "print", or a module's member, such as
        # "math.pi", directly or through a local that never changes.
        self.names: dict[AnyNode, str] = {}
        # The same, with those that an `_ENV` of the source's own may redirect.
        self.spellings: dict[AnyNode, str] = {}
        for node in self.nodes:
            for child in children(node):
                self.parents[child] = node
            if isinstance(node, nodes.Assign):
                self.targets.update(node.targets)
            elif isinstance(node, nodes.FunctionStatement):
                self.targets.add(node.target)
        for node in self.nodes:
            if isinstance(node, nodes.Name):
                self._name(node)
        self.loads_code = any(
            member and member.loads == "file"
            for member in map(primitives.find, set(self.names.values()))
        )

    def _name(self, node: nodes.Name) -> None:
        """Names the node, and the indexings around it."""
        scopes = self.scopes
        variable, name, is_certain = scopes.locals.get(node), None, True
        if variable is scopes.environment:
            name = "_G"
        elif variable is None:
            name, is_certain = node.name, scopes.globals[node] is scopes.environment
        elif variable.initializer is not None and not variable.is_assigned:
            name = self.spellings.get(variable.initializer)
            is_certain = variable.initializer in self.names
        current: AnyNode = node
        while name is not None:
            self.spellings[current] = name
            if is_certain and not scopes.environment.is_assigned:
                self.names[current] = name
            inner, current = current, self.parents[current]
            match current:
                case nodes.Index(key=nodes.String(value=key)) if "." not in key:
                    member = f"{name}.{key}" if name in self._modules else None
                    name = key if name == "_G" else member
                case nodes.Call(arguments=[nodes.String(value=module)]):
                    is_module = name == "require" and module in self._modules
                    name = module if is_module and current.callee is inner else None
                case _:
                    name = None

    def path(self, node: AnyNode) -> Path | None:
        keys: list[str] = []
        while isinstance(node, nodes.Index) and len(keys) < _LONGEST_PATH:
            keys.append(node.key.value if isinstance(node.key, nodes.String) else "")
            node = node.table
        if isinstance(node, nodes.Name):
            return self.scopes.locals.get(node, node.name), *reversed(keys)
        return None

    def definitions(self, node: AnyNode) -> list[tuple[Path | None, AnyNode]]:
        """The names that a statement or a field gives values to."""
        declared = self.scopes.declared
        if isinstance(node, nodes.LocalFunction):
            return [((declared[node.binding],), node.function)]
        if isinstance(node, nodes.FunctionStatement):
            return [(self.path(node.target), node.function)]
        if isinstance(node, nodes.Field) and isinstance(node.key, nodes.String):
            return [((node.key.value,), node.value)]
        if isinstance(node, nodes.Local):
            paths = [(declared[binding],) for binding in node.bindings]
            return list(zip(paths, node.values, strict=False))
        if isinstance(node, nodes.Assign):
            return list(zip(map(self.path, node.targets), node.values, strict=False))
        return []

    def raw_globals(self, function: str) -> Iterator[str]:
        """The globals that calls of `rawget` or of `rawset` name."""
        for node, name in self.spellings.items():
            match self.parents[node] if name == function else None:
                case nodes.Call(arguments=[table, nodes.String(value=key), *_]):
                    if self.spellings.get(table) == "_G":
                        yield key

    def is_tested(self, node: AnyNode) -> bool:
        """Whether the code asks if this value exists, and so expects that it mayn't."""
        parent = self.parents.get(node)
        while isinstance(parent, nodes.Parenthesized):
            node, parent = parent, self.parents[parent]
        if isinstance(parent, nodes.Binary):
            if parent.operator in ("==", "~="):
                return nodes.Nil in (type(parent.left), type(parent.right))
            return parent.operator in ("and", "or")
        if isinstance(parent, nodes.Unary):
            return parent.operator == "not"
        if isinstance(parent, nodes.Call):
            return node is not parent.callee and self.names.get(parent.callee) == "type"
        return isinstance(parent, nodes.Branch | nodes.While | nodes.Repeat)


class Project:
    """What all the sources, and their host, make of the globals."""

    def __init__(self, provided: Collection[str], primitives: Primitives) -> None:
        self.primitives = primitives
        # Globals and members of modules that something assigns.
        self.defined = set(provided)
        # Modules that may gain any member.
        self.open_modules = set(primitives.all_modules.intersection(provided))
        # The kinds, tables and userdata aside, that may gain metamethods.
        self.kinds_with_metatables = 0
        self.aliases: dict[str, Entry] = {}

    def is_replaced(self, name: str) -> bool:
        return name in self.defined or name.partition(".")[0] in self.defined

    def add(self, unit: Unit) -> None:
        self.aliases.update(unit.annotations.aliases)
        for node, name in unit.spellings.items():
            parent = unit.parents[node]
            if node in unit.targets:
                self.defined.add(name)
            elif name in self.primitives.all_modules and _module_escapes(
                unit, node, parent
            ):
                self.open_modules.add(name)
            elif name == "module" and self.primitives.is_standard(name):
                self.defined.update(_made_by_module(unit, parent))
            elif name == "debug.setmetatable":
                self.kinds_with_metatables |= _kinds_affected(
                    node, parent, lattice.ANY_KIND
                )
            elif name in ("getmetatable", "debug.getmetatable"):
                self.kinds_with_metatables |= _kinds_affected(node, parent, 0)
        self.defined.update(unit.raw_globals("rawset"))
        if self.kinds_with_metatables & lattice.STRING:
            self.open_modules.add("string")


def _made_by_module(unit: Unit, call: AnyNode) -> list[str]:
    """The globals that `module` sets. A name in `...` may start at any folder."""
    match call:
        case nodes.Call(arguments=[nodes.String(value=name), *_]):
            roots = [name.partition(".")[0]]
        case _:
            roots = [
                part.removesuffix(".lua") for part in PurePath(unit.source.name).parts
            ]
    return [*roots, "_M", "_NAME", "_PACKAGE"]


def _module_escapes(unit: Unit, module: AnyNode, parent: AnyNode) -> bool:
    """Whether a module's table is passed on, or stored into under a computed key."""
    if isinstance(parent, nodes.Index):
        return parent in unit.targets and not isinstance(parent.key, nodes.String)
    if isinstance(parent, nodes.Local):
        pairs = zip(parent.bindings, parent.values, strict=False)
        declared = unit.scopes.declared
        return any(value is module and declared[b].is_assigned for b, value in pairs)
    return not isinstance(parent, nodes.Branch | nodes.Unary)


def _kinds_affected(callee: AnyNode, call: AnyNode, otherwise: int) -> int:
    if isinstance(call, nodes.Call) and call.callee is callee and call.arguments:
        if isinstance(call.arguments[0], nodes.String):
            return lattice.STRING
        if isinstance(call.arguments[0], nodes.Function):
            return lattice.FUNCTION
        if isinstance(call.arguments[0], nodes.Table):
            return 0
    return otherwise
