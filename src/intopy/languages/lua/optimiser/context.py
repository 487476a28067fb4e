"""What every part of the optimiser shares."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Final, TypeVar

from intopy.emit import build
from intopy.emit.names import Imports, Namespace, legal
from intopy.emit.sequencing import Sequencer
from intopy.languages.lua.codegen.context import LIBRARY, RUNTIME
from intopy.languages.lua.codegen.hints import Hints
from intopy.languages.lua.types.lattice import (
    ANY,
    FLOAT,
    INTEGER,
    NIL,
    STRING,
    TABLE,
    Type,
)
from intopy.syntax.depth import Descent

Node = TypeVar("Node", bound=ast.AST)
Result = TypeVar("Result")

INLINE: Final = "intopy.runtime.lua.inline"
# A bound within which every whole number fits in 64 bits.
LARGE_FLOAT: Final = 9e18
_CLASS_NAMES: Final = {INTEGER: "int", FLOAT: "float", STRING: "str"}


@dataclass(slots=True)
class Term:
    """An expanded expression, with the hints that the lowering left on it."""

    node: ast.expr
    is_stable: bool = False
    type: Type = ANY
    likely: int = 0
    # Emits what the node needs, which was put off in the hope of merging it.
    settle: Callable[[], ast.expr] | None = None

    @property
    def guess(self) -> int:
        """The kinds that it probably has."""
        kinds = self.type.kinds
        return kinds & self.likely or kinds & ~NIL


@dataclass(slots=True)
class Scope:
    """A Python function that is being expanded."""

    # Temporaries last for one statement, so all statements share them.
    temporaries: int = 0
    # Variables whose `fields(...)` is at hand, and whether they can be assigned.
    views: dict[str, tuple[str, bool]] = field(default_factory=dict)
    # Top-level code outside loops runs once, and is left as it is.
    is_hot: bool = True
    loops: int = 0


class Optimiser:
    def __init__(self, imports: Imports, names: Namespace, hints: Hints) -> None:
        self.imports = imports
        self.names = names
        self.hints = hints
        self.out = Sequencer(self.save)
        self.descent = Descent()
        self.scope = Scope(is_hot=False)
        # Statements for the top of the module.
        self.prelude: list[ast.stmt] = []
        self.shapes: dict[tuple[str, ...], str] = {}
        self.origin: ast.AST = ast.Pass(lineno=1, col_offset=0)
        self._temporary_names: list[str] = []
        self._temporary_set: set[str] = set()
        self._view_names: dict[str, str] = {}

    def emit(self, statement: ast.stmt) -> None:
        self.out.statements.append(at(self.origin, statement))

    def runtime(self, name: str) -> ast.Name:
        return self.imports.use(RUNTIME, name)

    def inline(self, name: str) -> ast.Name:
        return self.imports.use(INLINE, name)

    def member(self, member: str) -> ast.Name:
        """A function of the library, as it is before any program replaces it."""
        table, _, name = member.rpartition(".")
        module = f"{LIBRARY}.{table}" if table else LIBRARY
        return self.imports.use(module, legal(name))

    def helper_name(self, node: ast.expr) -> str:
        """The runtime helper that a node calls, if it does."""
        if type(node) is ast.Call and type(node.func) is ast.Name:
            origin = self.imports.origins.get(node.func.id)
            if origin is not None and origin[0] == RUNTIME:
                return origin[1]
        return ""

    def slow(self, site: ast.AST, helper: str, *terms: Term) -> ast.Call:
        """The call of a helper, which reports any error at an earlier node's site."""
        arguments = [term.node for term in terms]
        return at(site, ast.Call(self.runtime(helper), arguments, []))

    def temporary(self) -> str:
        scope, names = self.scope, self._temporary_names
        if scope.temporaries == len(names):
            names.append(self.names.invent(f"t{len(names) + 1}"))
            self._temporary_set.add(names[-1])
        scope.temporaries += 1
        return names[scope.temporaries - 1]

    def is_temporary(self, name: str) -> bool:
        return name in self._temporary_set

    def temporaries_in_use(self) -> list[str]:
        return self._temporary_names[: self.scope.temporaries]

    def view_name(self, variable: str) -> str:
        name = self._view_names.get(variable)
        if name is None:
            name = self._view_names[variable] = self.names.invent(f"{variable}_fields")
        return name

    def save(self, term: Term) -> Term:
        if term.settle is not None:
            return Term(term.settle(), True, term.type, term.likely)
        name = self.temporary()
        node: ast.expr = build.name(name)
        if type(term.node) is ast.Starred:
            self.emit(build.assign(name, term.node.value))
            node = build.starred(node)
        else:
            self.emit(build.assign(name, term.node))
        return Term(node, True, term.type, term.likely)

    def atom(self, term: Term) -> Term:
        """The term as a name or constant, which a guard may repeat."""
        return term if is_atom(term.node) else self.save(term)

    def share(self, term: Term) -> tuple[ast.expr, ast.expr]:
        """A term's first use, which evaluates it, and what its later uses are."""
        if is_atom(term.node):
            return term.node, term.node
        name = self.temporary()
        return ast.NamedExpr(build.target(name), term.node), build.name(name)

    def branch(self, expand: Callable[[], Result]) -> tuple[list[ast.stmt], Result]:
        """Expands code that may not run, whose views must not outlive it."""
        scope = self.scope
        before = scope.views
        scope.views = dict(before)
        result = self.out.apart(expand)
        kept = scope.views
        scope.views = {name: view for name, view in before.items() if name in kept}
        return result

    def attempt(self, fast: list[ast.stmt], failure: str, slow: ast.stmt) -> None:
        handler = ast.ExceptHandler(self.inline(failure), None, [slow])
        self.emit(ast.Try(fast, [handler], [], []))

    def attempted(self, fast: ast.expr, failure: str, slow: ast.expr) -> ast.expr:
        """One expression's value, or another's if that fails before it has effects."""
        name = self.temporary()
        self.attempt([build.assign(name, fast)], failure, build.assign(name, slow))
        return build.name(name)

    def has_class(self, node: ast.expr, name: str, holds: bool = True) -> ast.expr:
        found = ast.Call(self.inline("type"), [node], [])
        return build.compare(
            found, ast.Is() if holds else ast.IsNot(), build.name(name)
        )

    def is_table(self, node: ast.expr) -> ast.expr:
        return ast.Call(self.inline("isinstance"), [node, self.runtime("Table")], [])

    def guards(self, kind: int, *terms: Term) -> list[ast.expr]:
        """Tests that atoms are all of one kind, where no proof says so."""
        if not all(term.type.may_be(kind) for term in terms):
            return [ast.Constant(False)]
        return [
            (
                self.is_table(term.node)
                if kind == TABLE
                else self.has_class(term.node, _CLASS_NAMES[kind])
            )
            for term in terms
            if term.type.kinds != kind
        ]


def at(site: ast.AST, node: Node) -> Node:
    """Gives a node the site of another, if that has one."""
    source = site.__dict__
    if "col_offset" in source:
        node.__dict__.update(lineno=source["lineno"], col_offset=source["col_offset"])
    return node


def is_atom(node: ast.expr) -> bool:
    kind = type(node)
    return (
        kind is ast.Name
        or kind is ast.Constant
        or (type(node) is ast.UnaryOp and type(node.operand) is ast.Constant)
    )


def all_of(tests: Iterable[ast.expr]) -> ast.expr:
    chain = build.boolean_chain(ast.And(), *tests)
    if len(chain.values) > 1:
        return chain
    return chain.values[0] if chain.values else ast.Constant(True)


def when(tests: list[ast.expr], fast: ast.expr, slow: ast.expr) -> ast.expr:
    if any(type(test) is ast.Constant and not test.value for test in tests):
        return slow
    return ast.IfExp(all_of(tests), fast, slow) if tests else fast


def is_not_nil(node: ast.expr) -> ast.expr:
    return build.compare(node, ast.IsNot(), ast.Constant(None))


def unless_nil(term: Term) -> list[ast.expr]:
    """The test that an atom is not nil, if one is needed."""
    if type(term.node) is ast.Constant:
        return [] if term.node.value is not None else [ast.Constant(False)]
    is_number = type(term.node) is ast.UnaryOp
    return [is_not_nil(term.node)] if term.type.may_be(NIL) and not is_number else []


def stored(node: ast.Attribute | ast.Subscript) -> ast.expr:
    node.ctx = build.STORE
    return node
