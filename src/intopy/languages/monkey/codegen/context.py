"""The state of one lowering, and the operands that its steps pass around."""

from __future__ import annotations

import ast
from collections import Counter
from dataclasses import dataclass, replace
from typing import Final, Literal, TypeAlias

from intopy.emit import build
from intopy.emit.names import Imports, Namespace, legal
from intopy.emit.positions import SiteTable
from intopy.emit.sequencing import Sequencer
from intopy.emit.translation import Options
from intopy.languages.monkey import lattice, nodes
from intopy.languages.monkey.inference import Facts
from intopy.languages.monkey.lattice import Type
from intopy.languages.monkey.scopes import Scope, Scopes, Variable
from intopy.syntax.depth import Descent
from intopy.syntax.source import Source

# What a type checker takes an expression for, which may be less than is proved.
Static: TypeAlias = Literal["int", "bool", "str", "Array", "Hash", "Function", "Value"]

_RUNTIME: Final = "intopy.runtime.monkey"
_STATICS: Final[dict[int, Static]] = {
    lattice.INTEGER: "int",
    lattice.BOOLEAN: "bool",
    lattice.STRING: "str",
    lattice.ARRAY: "Array",
    lattice.HASH: "Hash",
    lattice.FUNCTION: "Function",
}


def static_of(proved: Type) -> Static:
    statics = (static for kinds, static in _STATICS.items() if proved.is_only(kinds))
    return next(statics, "Value")


@dataclass(slots=True)
class Operand:
    node: ast.expr
    static: Static
    type: Type = lattice.ANY
    is_stable: bool = False
    # An integer that is only right modulo 2**64.
    is_unwrapped: bool = False


class Lowering:
    def __init__(
        self, source: Source, scopes: Scopes, facts: Facts, options: Options
    ) -> None:
        self.source = source
        self.scopes = scopes
        self.facts = facts
        self.is_fast = options.optimise
        # A file must satisfy a type checker, as well as be right.
        self.is_checked = not options.is_direct
        self.sites = SiteTable()
        self.out: Sequencer[Operand] = Sequencer(self.save)
        self.descent = Descent()
        self.nesting = 0
        variables = [
            variable
            for scope in (scopes.main, *scopes.functions.values())
            for variable in dict.fromkeys(
                [*scope.parameters, *scope.variables.values()]
            )
        ]
        self._taken = {variable.name for variable in variables}
        self.imports = Imports(self._taken, "monkey")
        self.names = self.namespace()
        self.identifiers = {each: self._identifier(each) for each in variables}
        self._taken.update(self.identifiers.values())
        self.declared: set[Variable] = set()
        # Those that a type checker has been told more of, in the open blocks.
        self.narrowed: set[Variable] = set()
        self.reads_as = Counter(
            (lookup.only, static_of(facts.types[name]))
            for name, lookup in scopes.lookups.items()
        )
        # The function being lowered, and how many `return`s the top level has.
        self.function: nodes.Function | None = None
        self.breaks = 0
        # For an entry of a session: the table of its names, and its value's variable.
        self.session: tuple[str, str] | None = None

    def _identifier(self, variable: Variable) -> str:
        if variable.hides_another or legal(variable.name) != variable.name:
            return self.names.invent(variable.name)
        return variable.name

    @property
    def scope(self) -> Scope:
        return (
            self.scopes.functions[self.function] if self.function else self.scopes.main
        )

    def namespace(self) -> Namespace:
        return Namespace(self.imports, (), self._taken)

    def emit(self, statement: ast.stmt) -> None:
        self.out.statements.append(statement)

    def runtime(self, name: str) -> ast.expr:
        return self.imports.use(_RUNTIME, name)

    def python(self, name: str) -> ast.expr:
        """One of Python's built-in names, which the author may have taken."""
        if name in self._taken:
            return self.imports.use("builtins", name)
        return build.name(name)

    def helper(self, name: str, *arguments: ast.expr) -> ast.expr:
        return build.call(self.runtime(name), *arguments)

    def fallible(self, name: str, place: nodes.Node, *arguments: ast.expr) -> ast.expr:
        return self.blame(self.helper(name, *arguments), place)

    def blame(self, node: ast.expr, place: nodes.Node) -> ast.expr:
        """Makes a failure of the node point at a line and a column."""
        line = self.source.line_of(place.start)
        column = place.start - self.source.line_starts[line - 1] + 1
        return self.sites.mark(node, line, (str(column),))

    def annotation(self, static: Static) -> ast.expr | None:
        if not self.is_checked:
            return None
        return self.python(static) if static.islower() else self.runtime(static)

    def static_of(self, variable: Variable) -> Static:
        if variable.may_be_read_unbound:
            return "Value"
        return static_of(self.facts.flow.at(("variable", variable)))

    def result_of(self, function: nodes.Function) -> Static:
        return static_of(self.facts.flow.at(("result", function)))

    def coerced(self, operand: Operand, static: Static) -> ast.expr:
        """The operand, for a place of a type that it is proved to have."""
        if not self.is_checked or static in ("Value", operand.static):
            return operand.node
        return self.helper(f"as_{static.lower()}", operand.node)

    def save(self, operand: Operand) -> Operand:
        name = self.names.invent("value")
        is_evident = operand.static.islower()
        annotation = None if is_evident else self.annotation(operand.static)
        self.emit(build.assign(name, operand.node, annotation))
        return replace(operand, node=build.name(name), is_stable=True)

    def atoms(self, *operands: Operand) -> list[Operand]:
        """The operands, evaluated in order, in forms that may be repeated."""
        return [each if is_atom(each) else self.save(each) for each in operands]

    def guard(self, operand: Operand, static: Static) -> list[ast.expr]:
        """What to test of an atom before using it as that type."""
        if operand.static == static:
            return []
        others = operand.type.limited_to(~lattice.NULL)
        if not self.is_checked and static_of(others) == static:
            return [build.compare(again(operand), ast.IsNot(), ast.Constant(None))]
        kind = self.python({"Array": "list", "Hash": "dict"}.get(static, static))
        actual = build.call(self.python("type"), again(operand))
        return [build.compare(actual, ast.Is(), kind)]


def is_atom(operand: Operand) -> bool:
    return isinstance(operand.node, ast.Name | ast.Constant)


def again(atom: Operand) -> ast.expr:
    """A node can stand in only one place."""
    if isinstance(atom.node, ast.Name):
        return build.name(atom.node.id)
    assert isinstance(atom.node, ast.Constant)
    return ast.Constant(atom.node.value)


def choice(tests: list[ast.expr], native: ast.expr, otherwise: ast.expr) -> ast.expr:
    if not tests:
        return native
    test = tests[0] if len(tests) == 1 else build.boolean_chain(ast.And(), *tests)
    return ast.IfExp(test, native, otherwise)
