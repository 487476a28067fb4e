"""Finding the fields of the table that a chunk returns, or that `module` makes.

The result is not a proof, so at run time the bindings look each field up by name.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from intopy.languages.lua.analysis.facts import Facts
from intopy.languages.lua.scopes.variables import Scopes, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, children
from intopy.languages.lua.types.lattice import ANY_KIND, FUNCTION, TABLE
from intopy.runtime.lua.core.versions import Version


@dataclass(slots=True, eq=False)
class Export:
    kinds: int
    function: nodes.Function | None = None
    is_method: bool = False
    # Of a table that the chunk makes.
    fields: dict[str, Export] = field(default_factory=dict)
    # What an annotation of each field would be attached to.
    places: dict[str, nodes.Field | nodes.Index] = field(default_factory=dict)
    # Of the chunk's result: what the chunk's own variables hold, such as its classes.
    locals: dict[nodes.Binding, Export] = field(default_factory=dict)


def find_exports(
    chunk: nodes.Chunk, scopes: Scopes, facts: Facts, version: Version
) -> Export | None:
    """Nothing for a chunk that neither returns a value nor calls `module`."""
    returns = [each for each in scopes.functions[chunk.main].returns if each.values]
    reader, statements = _Reader(scopes, facts), chunk.main.body.statements
    opening = None
    if version.has_function_environments:
        opening = next(filter(reader.calls_module, statements), None)
    if not returns and opening is None:
        return None
    for statement in statements:
        if statement is opening:
            reader.forget_globals()
        reader.read(statement)
    exports = reader.value(returns[-1].values[0]) if returns else reader.module()
    reader.read_later_changes()
    exports.locals = {
        binding: reader.variables[variable]
        for binding, variable in scopes.declared.items()
        if variable in reader.variables
    }
    return exports


class _Reader:
    def __init__(self, scopes: Scopes, facts: Facts) -> None:
        self.scopes = scopes
        self.facts = facts
        self.variables: dict[Variable | str, Export] = {}
        self.functions: list[nodes.Function] = []

    def calls_module(self, statement: nodes.Statement) -> bool:
        match statement:
            case nodes.CallStatement(call=nodes.Call(callee=nodes.Name() as name)):
                return self.key(name) == "module"
        return False

    def forget_globals(self) -> None:
        self.variables = {
            key: it for key, it in self.variables.items() if not isinstance(key, str)
        }

    def module(self) -> Export:
        """The globals' table, with the functions that it is known to have."""
        functions = {
            key: it
            for key, it in self.variables.items()
            if isinstance(key, str) and it.function is not None
        }
        return Export(TABLE, fields=functions)

    def read(self, root: nodes.Statement) -> None:
        """Follows a statement of the chunk itself, and all of its branches."""
        waiting: list[AnyNode] = [root]
        while waiting:
            node = waiting.pop()
            if isinstance(node, nodes.Local):
                for binding, value in zip(node.bindings, node.values, strict=False):
                    self.variables[self.scopes.declared[binding]] = self.value(value)
            elif isinstance(node, nodes.LocalFunction):
                variable = self.scopes.declared[node.binding]
                self.variables[variable] = self.value(node.function)
            elif isinstance(node, nodes.FunctionStatement):
                export = Export(FUNCTION, node.function, node.is_method)
                self.assign(node.target, export, node is root)
            elif isinstance(node, nodes.Assign):
                values = [self.value(value) for value in node.values]
                for target, export in zip(node.targets, values, strict=False):
                    self.assign(target, export, node is root)
            if isinstance(node, nodes.Function):
                self.functions.append(node)
            else:
                waiting += reversed(children(node))

    def read_later_changes(self) -> None:
        """A field that a function assigns may hold what that gives it."""
        waiting: list[AnyNode] = [*self.functions]
        for node in waiting:
            waiting += children(node)
            for target in node.targets if isinstance(node, nodes.Assign) else ():
                owner, name = self.place(target)
                if owner is not None and name in owner.fields:
                    old = owner.fields[name]
                    if old.function is None:
                        owner.fields[name] = Export(ANY_KIND)

    def key(self, name: nodes.Name) -> Variable | str:
        return self.scopes.locals.get(name) or name.name

    def place(self, target: nodes.Expression) -> tuple[Export | None, str]:
        """The table and the name of a field, where both are known."""
        names: list[str] = []
        while isinstance(target, nodes.Index) and isinstance(target.key, nodes.String):
            names.append(target.key.value)
            target = target.table
        if not names or not isinstance(target, nodes.Name):
            return None, ""
        owner = self.variables.get(self.key(target))
        for name in reversed(names[1:]):
            owner = owner and owner.fields.get(name)
        return owner, names[0]

    def assign(
        self, target: nodes.Name | nodes.Index, new: Export, is_certain: bool
    ) -> None:
        if isinstance(target, nodes.Name):
            old = None if is_certain else self.variables.get(self.key(target))
            self.variables[self.key(target)] = _either(old, new)
            return
        owner, name = self.place(target)
        if owner is not None:
            old = None if is_certain else owner.fields.get(name)
            owner.fields[name] = _either(old, new)
            owner.places.setdefault(name, target)

    def value(self, expression: nodes.Expression) -> Export:
        while (inner := _same_value(expression)) is not None:
            expression = inner
        if isinstance(expression, nodes.Function):
            return Export(FUNCTION, expression)
        if isinstance(expression, nodes.Table):
            table = Export(TABLE)
            for item in expression.fields:
                if isinstance(item.key, nodes.String):
                    table.fields[item.key.value] = self.value(item.value)
                    table.places[item.key.value] = item
            return table
        if isinstance(expression, nodes.Name):
            known = self.variables.get(self.key(expression))
        else:
            owner, name = self.place(expression)
            known = owner and owner.fields.get(name)
        return known or Export(self.facts.type_of(expression).kinds)


def _same_value(expression: nodes.Expression) -> nodes.Expression | None:
    """What `(t)`, `setmetatable(t, m)` and `existing or {}` stand for."""
    match expression:
        case nodes.Parenthesized(inner=inner):
            return inner
        case nodes.Call(callee=nodes.Name(name="setmetatable"), arguments=[table, _]):
            return table
        case nodes.Binary(operator="or", right=nodes.Table() | nodes.Function()):
            return expression.right
    return None


def _either(old: Export | None, new: Export) -> Export:
    if old is None:
        return new
    if old.function is None or new.function is None:
        return Export(old.kinds | new.kinds)
    return max(old, new, key=_capacity)


def _capacity(export: Export) -> tuple[bool, int]:
    assert export.function is not None
    return export.function.is_vararg, len(export.function.parameters)
