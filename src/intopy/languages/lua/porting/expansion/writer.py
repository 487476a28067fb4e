"""Writes the values of an evaluation as Lua that makes them again."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain, count
from math import isfinite

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.classes.evaluation.top_levels import Event, TopLevels
from intopy.languages.lua.porting.classes.evaluation.values import (
    Closure,
    Key,
    Table,
    Undecided,
    Value,
)
from intopy.languages.lua.porting.linking.planning.library import LibraryNames
from intopy.languages.lua.porting.splicing import Code, Slice, bindings_of
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.tokens import KEYWORDS
from intopy.languages.lua.syntax.walking import descendants

# Takes a value for the first parameter, if that is known. Gives all after the name.
FunctionWriter = Callable[["Writer", Closure, Table | None], Code]


class Writer:
    """Each method raises `Undecided` for what it can't write."""

    def __init__(
        self,
        tree: nodes.Chunk,
        names: LibraryNames,
        world: TopLevels,
        write_function: FunctionWriter,
    ) -> None:
        self.names, self.world, self._write_function = names, world, write_function
        self.statements = tree.main.body.statements
        scopes = names.scopes
        self._outer = [
            scopes.declared[it] for each in self.statements for it in _declared(each)
        ]
        # Those that no variable of a copy may take.
        self.reserved = {it.name for it in self._outer}
        self.reserved.update(it.name for it in scopes.globals)
        self._words = {it.name for it in scopes.declared} | self.reserved
        self._variables = {
            cell.value: holder.variable
            for holder, cell in reversed(world.top.cells.items())
            if isinstance(holder, ir.Local) and not isinstance(cell.value, tuple)
        }
        # The statement that is being replaced, and the call that it makes, if any.
        self.statement: nodes.Statement
        self._event: Event | None = None
        self._named: dict[Value, str] = {}
        # Those among them whose constructors are still being written.
        self._undeclared: set[Value] = set()
        # The variables of the top level that the new code uses.
        self.mentioned: set[Variable] = set()
        # The fields whose values it has built in. A key of None stands for all.
        self.reads: list[tuple[Table, Key | None]] = []
        # The tables that it can reach, and what it has made anew.
        self.reachable: set[Table] = set()
        self.copied: set[Table | Closure] = set()
        # The keys of a class that only served its factory.
        self.dropped_keys: set[str] = set()

    def write_class(self, statement: nodes.Statement, name: str, event: Event) -> Code:
        self.statement, self._event, self._hint = statement, event, name
        self._earlier: Code = []
        self._declarations: Code = []
        self._definitions: Code = []
        self.reads += [it for it in event.reads if it[0] not in event.made]
        if type(statement) is nodes.Local:
            self._declare(event.results[0], name)
            return [*self._earlier, *self._declarations, *self._definitions]
        assert type(statement) is nodes.Assign
        self._declare(event.results[0], name := self._new_name(name))
        target = Slice(statement.targets[0].start, statement.targets[0].end)
        self.mentioned.update(
            self.names.scopes.locals[it]
            for it in descendants(statement.targets[0])
            if type(it) is nodes.Name and it in self.names.scopes.locals
        )
        code = [*self._earlier, *self._declarations, *self._definitions]
        return [*code, target, f" = {name}"]

    def start_loop(self, loop: nodes.GenericFor) -> None:
        self.statement, self._event = loop, None

    def statement_of(self, value: Table | Closure) -> nodes.Statement | None:
        """The one that makes it, if the top level's evaluation did."""
        if isinstance(value, Closure):
            if value.upvalues:
                return self.statement
            at = value.function.scope.function.start
        elif (place := self.world.origins.get(value)) is None:
            return None
        else:
            made = (it.node for it in self.world.events if value in it.made)
            span = (self.world.literals.get(value) or next(made)).span
            at = span.start if span else place.order
        return next(it for it in self.statements if it.start <= at < it.end)

    def mention(self, name: nodes.Name | Variable) -> str:
        """That of a global or of the top level, which must mean the same here."""
        variable = name if isinstance(name, Variable) else None
        if type(name) is nodes.Name:
            variable = self.names.scopes.locals.get(name)
        same = [it for it in self._outer if it.name == name.name]
        visible = [it for it in same if it.binding.start < self.statement.end]
        if visible[-1:] != [variable] * (variable is not None):
            raise Undecided
        if variable is not None:
            if variable.binding.start > self.statement.start:
                raise Undecided
            self.mentioned.add(variable)
        return name.name

    def is_named(self, value: Value) -> bool:
        return value in self._named or value in self._variables

    def write(self, value: Value, hint: str = "") -> str:
        """An expression that gives a value, declared first if need be."""
        if value is None or isinstance(value, (str, int, float)):
            return _constant(value)
        if isinstance(value, Table):
            self.reachable.add(value)
        if value in self._named:
            return self._named[value]
        if value in self._variables:
            return self.mention(self._variables[value])
        if self._event is None:
            raise Undecided
        if isinstance(value, Closure):
            self._lift(value, hint)
        else:
            self._declare(value, self._new_name(f"{self._hint}_{hint or 'part'}"))
        return self._named[value]

    def write_copy(self, table: Table, seen: set[Table]) -> str:
        """A constructor of the same tree of tables."""
        if table in seen or table.metatable is not None:
            raise Undecided
        seen.add(table)
        self.reads.append((table, None))

        def write(value: Value) -> str:
            is_part = isinstance(value, Table) and not self.is_named(value)
            if isinstance(value, Table) and is_part:
                return self.write_copy(value, seen)
            return self.write(value)

        return _constructor({key: write(it) for key, it in table.fields.items()})

    def _new_name(self, wanted: str) -> str:
        names = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
        name = next(it for it in names if it not in self._words and it not in KEYWORDS)
        self._words.add(name)
        self.reserved.add(name)
        return name

    def _lift(self, closure: Closure, hint: str) -> None:
        """It takes the name of the table that held it, as that must go."""
        statement = self.statement_of(closure)
        assert statement is not None
        self.copied.add(closure)
        name = f"{self._hint}_{hint or 'function'}"
        if statement is not self.statement and bindings_of(statement):
            name = bindings_of(statement)[0].name
            if name not in self._named.values():
                self._words.discard(name)
        self._named[closure] = name = self._new_name(name)
        code = self._write_function(self, closure, None)
        code = [f"local function {name}", *code, "\n\n"]
        (self._declarations if statement is self.statement else self._earlier).extend(
            code
        )

    def _declare(self, table: Value, name: str) -> None:
        if not isinstance(table, Table):
            raise Undecided
        self._named[table] = name
        self._undeclared.add(table)
        self.reachable.add(table)
        self.copied.add(table)
        listed: dict[Key, str] = {}
        later: list[tuple[str, Value]] = []
        for key, value in table.fields.items():
            if isinstance(value, Closure) or value in self._undeclared:
                later.append((_selector(key), value))
            elif _is_private(key) and isinstance(value, Table):
                self.dropped_keys.add(str(key))
            else:
                listed[key] = self.write(value, str(key) * is_name(key))
        self._declarations += [f"local {name} = {_constructor(listed)}\n"]
        self._undeclared.remove(table)
        for selector, value in later:
            self._store(name + selector, value, self._receiver(table, selector))
        if table.metatable is not None:
            if "setmetatable" in (it.name for it in self._outer):
                self.mention(
                    next(it for it in self._outer if it.name == "setmetatable")
                )
            given = self.write(table.metatable, "metatable")
            self._definitions.append(f"setmetatable({name}, {given})\n")

    def _store(self, target: str, value: Value, receiver: Table | None) -> None:
        is_own = isinstance(value, Closure) and not self.is_named(value)
        if isinstance(value, Closure) and is_own and "[" not in target:
            self._named[value] = target
            self.copied.add(value)
            code = self._write_function(self, value, receiver)
            self._definitions += [f"\nfunction {target}", *code, "\n"]
        else:
            text = self.write(value)
            self._definitions.append(f"{target} = {text}\n")

    def _receiver(self, table: Table, selector: str) -> Table | None:
        """The `__call` of a class's own metatable always gets that class."""
        assert self._event is not None
        users = [it for it in self._event.made if it.metatable is table]
        is_own = selector == ".__call" and users == [self._event.results[0]]
        return users[0] if is_own else None


def _declared(statement: nodes.Statement) -> list[nodes.Binding]:
    is_local = isinstance(statement, (nodes.Local, nodes.LocalFunction))
    return bindings_of(statement) if is_local else []


def _is_private(key: Key) -> bool:
    """Lua's own keys of this kind are the only others that may hold a table."""
    is_special = key in ("__index", "__newindex", "__metatable", "__call")
    return isinstance(key, str) and key.startswith("__") and not is_special


def is_name(key: Value) -> bool:
    is_word = isinstance(key, str) and key.isascii() and key.isidentifier()
    return is_word and key not in KEYWORDS


def _selector(key: Key) -> str:
    return f".{key}" if is_name(key) else f"[{_constant(key)}]"


def _constructor(fields: dict[Key, str]) -> str:
    is_list = [*fields] == [*range(1, len(fields) + 1)]
    parts = (
        text if is_list else f"{_selector(key).removeprefix('.')} = {text}"
        for key, text in fields.items()
    )
    return "{" + ", ".join(parts) + "}"


def _constant(value: Value) -> str:
    if value is None or isinstance(value, bool):
        return {None: "nil", True: "true", False: "false"}[value]
    if isinstance(value, str):
        is_plain = (" " <= it <= "~" and it not in '"\\' for it in value)
        pairs = zip(value, is_plain, strict=True)
        return '"' + "".join(it if ok else f"\\{ord(it):03}" for it, ok in pairs) + '"'
    if isinstance(value, (int, float)) and isfinite(value) and abs(value) < 2**63:
        return f"({value})" if str(value)[0] == "-" else str(value)
    raise Undecided
