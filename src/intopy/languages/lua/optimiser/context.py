"""What every part of the optimiser shares."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final, Literal, TypeAlias, TypeVar

from intopy.emit import build
from intopy.emit.names import Imports, Namespace, legal
from intopy.emit.positions import declare_speculation
from intopy.emit.sequencing import Sequencer
from intopy.languages.lua.codegen.context import BUILTINS, LIBRARY, RUNTIME
from intopy.languages.lua.codegen.hints import Hints
from intopy.languages.lua.optimiser.pieces import (
    at,
    is_atom,
    is_not_nil,
    is_same,
    is_usually,
)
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

Result = TypeVar("Result")

INLINE: Final = "intopy.runtime.lua.inline"
# A bound within which every whole number fits in 64 bits.
LARGE_FLOAT: Final = 9e18
# CPython compares quickest when both sides are floats, or both integers below this.
SMALL_INTEGER: Final = 2**30 - 1
_MAX_DEPTH: Final = 30
_CLASS_NAMES: Final = {INTEGER: "int", FLOAT: "float", STRING: "str"}


# What an expression still needs before Python can run it:
#   safe     nothing, and it has no effect
#   done     nothing
#   pure     an attempt, which it may share with what it is a part of
#   formula  the same, but a table as an operand would then cost an exception
#   last     an attempt that ends with it
Form: TypeAlias = Literal["safe", "done", "pure", "formula", "last"]


@dataclass(slots=True)
class Term:
    """An expression, with the hints that the lowering left on it."""

    node: ast.expr
    is_stable: bool = False
    type: Type = ANY
    likely: int = 0
    form: Form = "done"

    @property
    def guess(self) -> int:
        """The kinds that it probably has."""
        kinds = self.type.kinds
        return kinds & self.likely or kinds & ~NIL


@dataclass(slots=True)
class LibraryCall:
    """A call of what is probably a library function, with one result if so."""

    member: str
    # What it calls, unless that is proven or a string's method.
    function: ast.expr | None
    is_method: bool
    arguments: list[ast.expr]
    # Whether the last argument is a list of results, and if so whether it is a tuple.
    ending: Literal["", "results", "tuple"]


@dataclass(slots=True)
class Scope:
    """A Python function that is being expanded."""

    # Temporaries last for one statement, so all statements share them.
    temporaries: int = 0
    # Variables whose `fields(...)` is at hand, and whether they can be assigned.
    views: dict[str, tuple[str, bool]] = field(default_factory=dict)
    # Variables that the code so far treats as numbers.
    numbers: set[str] = field(default_factory=set)
    # Top-level code outside loops runs once, and is left as it is.
    is_hot: bool = True
    # Guesses for variables that have none of their own, from what they were given.
    likely: dict[str, int] = field(default_factory=dict)
    # Loops and `with`s around the statement.
    blocks: int = 0


class Optimiser:
    def __init__(
        self,
        imports: Imports,
        names: Namespace,
        hints: Hints,
        settle: Callable[[Optimiser, ast.expr], ast.expr],
    ) -> None:
        self.imports = imports
        self.names = names
        self.hints = hints
        self.out = Sequencer(self.save)
        self._settle = settle
        # Operations that wait for an attempt, each with the number that it holds.
        self.pending: dict[ast.expr, int] = {}
        # Those among them that are calls of library functions.
        self.shortcuts: dict[ast.expr, LibraryCall] = {}
        # Values that may be built in the variable that they are for, with its name.
        self.homes: dict[ast.expr, str] = {}
        # What the attempt being built may raise: a name in `inline`, or nothing.
        self.failure = ""
        # At least the indentation of the statement, less that of the chunk.
        self.depth = 0
        self.descent = Descent()
        self.scope = Scope(is_hot=False)
        # Statements for the top of the module.
        self.prelude: list[ast.stmt] = []
        self._bound: dict[tuple[str, ...], str] = {}
        self.origin: ast.AST = ast.Pass(lineno=1, col_offset=0)
        self._inlined: dict[str, str] = {}
        self._temporary_names: list[str] = []
        self._temporary_set: set[str] = set()
        self._view_names: dict[str, str] = {}

    @property
    def is_too_deep(self) -> bool:
        """Such code may be cut into functions, which an attempt must never be."""
        return self.depth > _MAX_DEPTH

    @property
    def expands(self) -> bool:
        return self.scope.is_hot and self.depth <= _MAX_DEPTH

    def emit(self, statement: ast.stmt) -> None:
        self.out.statements.append(at(self.origin, statement))

    def runtime(self, name: str) -> ast.Name:
        return self.imports.use(RUNTIME, name)

    def inline(self, name: str) -> ast.Name:
        alias = self._inlined.get(name)
        if alias is None:
            alias = self._inlined[name] = self.imports.use(INLINE, name).id
        return ast.Name(alias, build.LOAD)

    def of_state(self, hint: str, getter: str, *names: str) -> ast.Name:
        """Something of the chunk's state, which the module's heading asks for once."""
        key = getter, *names
        if key not in self._bound:
            name = self._bound[key] = self.names.fresh(hint)
            asked = build.call(self.inline(getter), *map(ast.Constant, names))
            self.prelude.append(build.assign(name, asked))
        return build.name(self._bound[key])

    def string_method(self, name: str) -> ast.expr:
        """The method that strings started with, or None if it has been changed."""
        return build.attribute(self.of_state("intact_strings", "string_methods"), name)

    def member(self, member: str) -> ast.Name:
        """A function of the library, as it is before any program replaces it."""
        table, _, name = member.rpartition(".")
        module = f"{LIBRARY}.{table}" if table else LIBRARY
        return self.imports.use(module, legal(name))

    def helper_name(self, node: ast.expr) -> str:
        """The runtime helper that a node calls, if it does."""
        if type(node) is ast.Call and type(function := node.func) is ast.Name:
            origin = self.imports.origins.get(function.id)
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
            names.append(self.names.fresh(f"t{len(names) + 1}"))
            self._temporary_set.add(names[-1])
        scope.temporaries += 1
        return names[scope.temporaries - 1]

    def home_of(self, node: ast.expr) -> ast.Name:
        return build.name(self.homes.get(node) or self.temporary())

    def is_temporary(self, name: str) -> bool:
        return name in self._temporary_set

    def temporaries_in_use(self) -> list[str]:
        return self._temporary_names[: self.scope.temporaries]

    def view_name(self, variable: str) -> str:
        name = self._view_names.get(variable)
        if name is None:
            name = self._view_names[variable] = self.names.fresh(f"{variable}_fields")
        return name

    def describe(self, node: ast.expr) -> Term:
        """A node that has no effect, with its hints."""
        hints = self.hints
        proven = hints.types.get(node, ANY)
        if type(node) is not ast.Name:
            likely = hints.likely_kinds.get(node, 0)
            is_stable = type(node) is ast.Constant or is_atom(node)
            return Term(node, is_stable, proven, likely, "safe")
        name = node.id
        likely = hints.likely_kinds.get(node) or self.scope.likely.get(name, 0)
        is_stable = (
            node in hints.unshared
            or name in self._temporary_set
            or name in self.imports.origins
            or name in BUILTINS
        )
        return Term(node, is_stable, proven, likely, "safe")

    def noted(self, term: Term) -> ast.expr:
        """The term's node, from which `describe` will give the same hints."""
        if term.type is not ANY:
            self.hints.types[term.node] = term.type
        if term.likely:
            self.hints.likely_kinds[term.node] = term.likely
        return term.node

    def settled(self, term: Term) -> Term:
        """The term after any attempt that it needs."""
        if term.node not in self.pending:
            return term
        return self.result(self._settle(self, term.node), term)

    def result(self, node: ast.expr, of: Term) -> Term:
        """An expansion, with the hints of what it stands for."""
        is_held = type(node) is ast.Name and node.id in self._temporary_set
        return Term(node, is_held, of.type, of.likely, "safe" if is_held else "done")

    def save(self, term: Term) -> Term:
        term = self.settled(term)
        if type(term.node) is ast.Name and term.node.id in self._temporary_set:
            return Term(term.node, True, term.type, term.likely, "safe")
        name = self.temporary()
        node: ast.expr = build.name(name)
        if type(term.node) is ast.Starred:
            self.emit(build.assign(name, term.node.value))
            node = build.starred(node)
        else:
            self.emit(build.assign(name, term.node))
        return Term(node, True, term.type, term.likely, "safe")

    def variable(self, term: Term) -> Term:
        """The term as a name. Python warns of a constant that is called or indexed."""
        return term if type(term.node) is ast.Name else self.save(term)

    def atom(self, term: Term) -> Term:
        """The term as a name or constant, which a guard may repeat."""
        return term if is_atom(term.node) else self.save(term)

    def share(self, term: Term) -> tuple[ast.expr, ast.expr]:
        """A term's first use, which evaluates it, and what its later uses are."""
        if is_atom(term.node):
            return term.node, term.node
        if type(term.node) is ast.NamedExpr:
            return term.node, build.name(term.node.target.id)
        name = self.temporary()
        return ast.NamedExpr(build.target(name), term.node), build.name(name)

    def branch(self, expand: Callable[[], Result]) -> tuple[list[ast.stmt], Result]:
        """Expands code that may not run, whose views must not outlive it."""
        scope = self.scope
        before = scope.views
        scope.views = before.copy()
        result = self.out.capture(expand)
        if before and not before.keys() <= scope.views.keys():
            before = {name: before[name] for name in before if name in scope.views}
        scope.views = before
        return result

    def attempt(self, fast: list[ast.stmt], failure: str, *slow: ast.stmt) -> None:
        handler = ast.ExceptHandler(self.inline(failure), None, list(slow))
        statement = ast.Try(fast, [handler], [], [])
        if failure == "SPECULATION_ERRORS":
            declare_speculation(statement)
        self.emit(statement)

    def may_fail(self, failure: str = "SPECULATION_ERRORS") -> None:
        """Only the default keeps metamethods out; others suit one lone operation."""
        self.failure = "SPECULATION_ERRORS" if self.failure else failure

    def refusing(self, helper: str, *arguments: ast.expr) -> ast.expr:
        self.may_fail()
        return build.call(self.inline(helper), *arguments)

    def has_class(self, node: ast.expr, name: str, holds: bool = True) -> ast.expr:
        """Quickest where the value's class varies."""
        found = ast.Call(self.inline("type"), [node], [])
        return is_same(found, build.name(name), holds)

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
                else is_usually(term.node, _CLASS_NAMES[kind])
            )
            for term in terms
            if term.type.kinds != kind
        ]


def unless_nil(term: Term) -> list[ast.expr]:
    """The test that an atom is not nil, if one is needed."""
    if type(term.node) is ast.Constant:
        return [] if term.node.value is not None else [ast.Constant(False)]
    is_number = type(term.node) is ast.UnaryOp
    return [is_not_nil(term.node)] if term.type.may_be(NIL) and not is_number else []
