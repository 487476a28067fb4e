"""The state of one lowering, and the operands that its steps pass around."""

from __future__ import annotations

import ast
from collections import Counter
from dataclasses import dataclass, replace
from typing import Final, Literal, TypeAlias

from intopy.emit import build
from intopy.emit.names import Imports, Namespace, legal
from intopy.emit.positions import SiteTable
from intopy.emit.sequencing import Sequencer, has_effects
from intopy.emit.translation import Options
from intopy.languages.monkey import lattice, nodes
from intopy.languages.monkey.inference import Facts
from intopy.languages.monkey.lattice import Type
from intopy.languages.monkey.scopes import Scope, Scopes, Variable
from intopy.syntax.depth import Descent
from intopy.syntax.source import Source

# The type that mypy would infer for an expression. Our inference may know more.
StaticType: TypeAlias = Literal[
    "int", "bool", "str", "Array", "Hash", "Function", "Value"
]

_RUNTIME: Final = "intopy.runtime.monkey"
_STATICS: Final[dict[int, StaticType]] = {
    lattice.INTEGER: "int",
    lattice.BOOLEAN: "bool",
    lattice.STRING: "str",
    lattice.ARRAY: "Array",
    lattice.HASH: "Hash",
    lattice.FUNCTION: "Function",
}
# A container that holds only these kinds names them in its annotation.
_SCALARS: Final = {
    "int": lattice.INTEGER,
    "bool": lattice.BOOLEAN,
    "str": lattice.STRING,
    "None": lattice.NULL,
}
_ALL_SCALARS: Final = sum(_SCALARS.values())


def static_of(proved: Type) -> StaticType:
    statics = (static for kinds, static in _STATICS.items() if proved.is_only(kinds))
    return next(statics, "Value")


@dataclass(slots=True)
class Operand:
    node: ast.expr
    static: StaticType
    type: Type = lattice.ANY
    # Evaluating it later gives the same value, and has no effect.
    is_stable: bool = False
    # An integer that must go through `wrap` before any use but more `+`, `-` or `*`.
    is_unwrapped: bool = False
    # The scalar kinds that mypy allows for a container's elements, as in `list[int]`,
    # or for a "Value" itself, as in `int | None`. 0 means any `Value`.
    scalars: int = 0

    @property
    def own_scalars(self) -> int:
        if self.static == "Value":
            return self.scalars
        return _SCALARS.get(self.static, 0)


def scalar(node: ast.expr, kinds: int) -> Operand:
    """An element of a container whose `scalars` are `kinds`."""
    return Operand(node, static_of(Type(kinds)), scalars=kinds)


def is_among(kinds: int, allowed: int) -> bool:
    return Type(kinds).is_only(allowed)


class Lowering:
    def __init__(
        self, source: Source, scopes: Scopes, facts: Facts, options: Options
    ) -> None:
        self.source = source
        self.scopes = scopes
        self.facts = facts
        self.is_optimised = options.optimise
        # A file must pass mypy. Code that is compiled directly need not.
        self.is_type_checked = not options.is_direct
        self.sites = SiteTable()
        self.out: Sequencer[ast.stmt, Operand] = Sequencer(self.save, has_effects)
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
        # The variables that a cast has narrowed in the enclosing blocks.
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
            return self.names.fresh(variable.name)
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
        """One of Python's built-in names, which the source may have shadowed."""
        if name in self._taken:
            return self.imports.use("builtins", name)
        return build.name(name)

    def helper(self, name: str, *arguments: ast.expr) -> ast.expr:
        return build.call(self.runtime(name), *arguments)

    def fallible(self, name: str, place: nodes.Node, *arguments: ast.expr) -> ast.expr:
        return self.located(self.helper(name, *arguments), place)

    def located(self, node: ast.expr, place: nodes.Node) -> ast.expr:
        """Makes a failure of the node point at a line and a column."""
        line = self.source.line_of(place.start)
        column = place.start - self.source.line_starts[line - 1] + 1
        return self.sites.mark(node, line, (str(column),))

    def annotation(self, static: StaticType, scalars: int = 0) -> ast.expr | None:
        if not self.is_type_checked:
            return None
        if not scalars or static not in ("Array", "Hash"):
            return self.python(static) if static.islower() else self.runtime(static)
        element = build.union(
            [
                ast.Constant(None) if name == "None" else self.python(name)
                for name, kinds in _SCALARS.items()
                if kinds & scalars
            ]
        )
        if static == "Array":
            return build.subscript(self.python("list"), element)
        pair = build.tuple_of([self.runtime("Key"), element])
        return build.subscript(self.python("dict"), pair)

    def annotation_of(self, proved: Type) -> ast.expr | None:
        return self.annotation(static_of(proved), self._scalars_in(proved))

    def _scalars_in(self, proved: Type) -> int:
        if not self.is_type_checked or static_of(proved) not in ("Array", "Hash"):
            return 0
        inside = self.facts.flow.contents(proved)
        if not inside.is_only(_ALL_SCALARS):
            return 0
        return sum(kinds for kinds in _SCALARS.values() if kinds & inside.kinds)

    def type_of(self, variable: Variable) -> Type:
        if variable.may_be_read_unbound:
            return lattice.ANY
        return self.facts.flow.at(("variable", variable))

    def result_of(self, function: nodes.Function) -> Type:
        return self.facts.flow.at(("result", function))

    def annotated(self, node: ast.expr, proved: Type) -> Operand:
        """An operand read from a variable or result that is annotated as `proved`."""
        return Operand(node, static_of(proved), scalars=self._scalars_in(proved))

    def coerced(self, operand: Operand, proved: Type) -> ast.expr:
        """The operand, cast if need be to suit a target annotated as `proved`."""
        static, scalars = static_of(proved), self._scalars_in(proved)
        if (
            not self.is_type_checked
            or static == "Value"
            or _fits(operand, static, scalars)
        ):
            return operand.node
        return self.helper(
            "proven" if scalars else f"as_{static.lower()}", operand.node
        )

    def save(self, operand: Operand) -> Operand:
        name = self.names.fresh("value")
        static = operand.static
        scalars = 0 if static == "Value" else operand.scalars
        annotation = None if static.islower() else self.annotation(static, scalars)
        self.emit(build.assign(name, operand.node, annotation))
        return replace(operand, node=build.name(name), is_stable=True, scalars=scalars)

    def atoms(self, *operands: Operand) -> list[Operand]:
        """The operands, evaluated in order, in forms that may be repeated."""
        return [each if is_atom(each) else self.save(each) for each in operands]

    def guard(self, operand: Operand, static: StaticType) -> list[ast.expr]:
        """What to test of an atom before using it as that type."""
        if operand.static == static:
            return []
        others = operand.type.limited_to(~lattice.NULL)
        if not self.is_type_checked and static_of(others) == static:
            return [build.compare(copy_atom(operand), ast.IsNot(), ast.Constant(None))]
        kind = self.python({"Array": "list", "Hash": "dict"}.get(static, static))
        actual = build.call(self.python("type"), copy_atom(operand))
        return [build.compare(actual, ast.Is(), kind)]


def _fits(operand: Operand, static: StaticType, scalars: int) -> bool:
    if operand.static != static or static not in ("Array", "Hash"):
        return operand.static == static
    match operand.node:
        case ast.List(elts=elements) | ast.Dict(values=elements):
            # mypy infers a literal's type from its context.
            return not (elements and scalars) or is_among(operand.scalars, scalars)
    return operand.scalars == scalars


def is_atom(operand: Operand) -> bool:
    return isinstance(operand.node, ast.Name | ast.Constant)


def copy_atom(atom: Operand) -> ast.expr:
    """A new node for each use, since a node carries its own position."""
    if isinstance(atom.node, ast.Name):
        return build.name(atom.node.id)
    assert isinstance(atom.node, ast.Constant)
    return ast.Constant(atom.node.value)


def choice(tests: list[ast.expr], native: ast.expr, otherwise: ast.expr) -> ast.expr:
    if not tests:
        return native
    test = tests[0] if len(tests) == 1 else build.boolean_chain(ast.And(), *tests)
    return ast.IfExp(test, native, otherwise)
