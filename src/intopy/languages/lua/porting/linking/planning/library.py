"""Which names mean the standard library, and what a project does to that library."""

from __future__ import annotations

from collections.abc import Iterable, Set
from dataclasses import dataclass

from intopy.languages.lua.analysis.facts import Facts
from intopy.languages.lua.lowering.naming import bare
from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.scopes.variables import Scopes
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, descendants

# The path of the table of globals. That of a global is its name: "math", "math.floor".
GLOBALS = ""


def joined(table: str, key: str) -> str:
    return f"{table}.{key}" if table else key


@dataclass(frozen=True, slots=True)
class LibraryNames:
    scopes: Scopes
    primitives: Primitives
    # The paths that the project stores to. A key of "*" stands for any.
    changed: Set[str]

    def is_intact(self, path: str) -> bool:
        table = path.rpartition(".")[0]
        return path not in self.changed and joined(table, "*") not in self.changed

    def keeps_strings(self) -> bool:
        """Whether strings keep their standard methods and metamethods."""
        paths = (f"string.{key}" for key in self.primitives.members_of("string"))
        return "string metatable" not in self.changed and all(
            map(self.is_intact, paths)
        )

    def is_table(self, path: str | None) -> bool:
        return path == GLOBALS or path in self.primitives.all_modules

    def place_of(self, node: nodes.Expression) -> str | None:
        """The path of the global, or the field of a library's table, that it names."""
        if type(node) is nodes.Name:
            holder = self.scopes.globals.get(node)
            return node.name if holder is self.scopes.environment else None
        if type(node) is nodes.Index:
            table = self.path_of(node.table)
            if table is not None and self.is_table(table):
                key = node.key.value if type(node.key) is nodes.String else "*"
                return joined(table, "*" if key == "*" else key.replace(".", " "))
        return None

    def path_of(self, node: nodes.Expression) -> str | None:
        """The same, through any aliases, if the project leaves that place alone."""
        node = bare(node)
        while type(node) is nodes.Name and (variable := self.scopes.locals.get(node)):
            if variable.is_assigned:
                return None
            if variable is self.scopes.environment:
                return GLOBALS
            if variable.initializer is None:
                return None
            node = bare(variable.initializer)
        match node:
            case nodes.Call(arguments=[nodes.String(value=name)]):
                is_standard = name in self.primitives.all_modules
                is_required = is_standard and self.path_of(node.callee) == "require"
                return name if is_required else None
        path = self.place_of(node)
        if path is None or path.endswith("*") or not self.is_intact(path):
            return None
        return GLOBALS if path == "_G" else path

    def member_of(self, node: nodes.Expression) -> Member | None:
        path = self.path_of(node)
        return self.primitives.find(path) if path else None

    def changes_in(
        self, main: nodes.Function, computed: Set[str] | None
    ) -> dict[str, int]:
        """The paths that a chunk may store to, each with the first such line.

        `computed` has those that a store by a computed key may reach, if that is known.
        """
        found = {"*": 1} if self.scopes.environment.is_assigned else {}
        for node in descendants(main):
            paths: Iterable[str | None] = ()
            if type(node) is nodes.Assign:
                paths = map(self.place_of, node.targets)
            elif type(node) is nodes.FunctionStatement:
                paths = [self.place_of(node.target)]
            elif type(node) is nodes.Call or type(node) is nodes.MethodCall:
                paths = self._changed_by_call(node)
            for path in filter(None, paths):
                if computed is None or not path.endswith("*"):
                    found.setdefault(path, node.line)
                    continue
                more = () if self._stores(node) else self._changed_by_metatable(path)
                found = dict.fromkeys([*computed, *more], node.line) | found
        return found

    def _stores(self, node: AnyNode) -> bool:
        """Whether it does no more. Other calls might give a table a metatable."""
        if type(node) is nodes.Call:
            return self.path_of(node.callee) == "rawset"
        return type(node) is nodes.Assign

    def _changed_by_metatable(self, path: str) -> list[str]:
        """No guard sees a table get one, but it only shows in keys that are absent."""
        table = path.rpartition(".")[0]
        paths = [it for it in self.primitives.absent if it.rpartition(".")[0] == table]
        return [*sorted(paths), *["global metatable"] * (table == GLOBALS)]

    def _changed_by_call(self, call: nodes.Call | nodes.MethodCall) -> list[str]:
        callee = self.path_of(call.callee) if type(call) is nodes.Call else None
        tables = [
            path
            for path in map(self.path_of, call.arguments)
            if path is not None and self.is_table(path)
        ]
        match callee, call.arguments:
            case "getmetatable" | "debug.getmetatable", [nodes.String()]:
                return ["string metatable"]
            case "rawset", [_, nodes.String(value=key), *_]:
                return [joined(table, key) for table in tables[:1]]
            case "setmetatable", [first, *_] if self.path_of(first) == GLOBALS:
                return ["global metatable"]
        if type(call) is nodes.Call and self.place_of(call.callee) == "setfenv":
            # It is Lua 5.1's, which a project may define, and stores nothing.
            return []
        is_reader = callee not in ("rawset", "pcall", "xpcall", None)
        if is_reader and self.primitives.is_standard(callee or ""):
            return []
        return [joined(table, "*") for table in tables]

    def facts(self, main: nodes.Function) -> Facts:
        """All that the lowering is told. Types come later, from the whole project."""
        facts = Facts(is_whole_program=True)
        for node in descendants(main):
            if isinstance(node, (nodes.Name, nodes.Index)) and (
                member := self.member_of(node)
            ):
                facts.library[node] = member
                facts.expressions[node] = member.type
        for variable in self.scopes.declared.values():
            if (
                type(variable.initializer) is nodes.Function
                and not variable.is_assigned
            ):
                facts.functions[variable] = variable.initializer
        return facts
