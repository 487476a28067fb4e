"""What every part of the fast emitter shares: temporaries, guards and imports."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final, Literal, TypeAlias, TypeVar

from intopy.emit import build
from intopy.emit.conditions import is_same
from intopy.emit.names import legal
from intopy.emit.positions import declare_speculation
from intopy.emit.sequencing import Sequencer, has_effects
from intopy.languages.lua.emitters.fast.terms import AnyVariable, Term
from intopy.languages.lua.emitters.plain import PlainEmitter
from intopy.languages.lua.emitters.plain.calls import INLINE
from intopy.languages.lua.emitters.plain.context import BUILTINS, LIBRARY
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.inlining import Argument
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types.lattice import FLOAT, INTEGER, STRING, TABLE
from intopy.runtime.limits import Limits

Result = TypeVar("Result")
# What a `try` catches. Only the first keeps metamethods from running in its body, so
# the others suit one lone operation.
Failure: TypeAlias = Literal["SPECULATION_ERRORS", "AttributeError", "TypeError"]
SPECULATIVE: Final = "SPECULATION_ERRORS"

# Deeper code may be cut into functions, which a speculation must never be.
_MAX_DEPTH: Final = 30
_CLASS_NAMES: Final = {INTEGER: "int", FLOAT: "float", STRING: "str"}


@dataclass(slots=True)
class FunctionState:
    """What is known at a point of the function that is being emitted."""

    # Top-level code outside loops runs once, and stays plain.
    is_hot: bool
    # Loops and `with`s around the statement.
    blocks: int = 0
    # Temporaries last for one statement, so all statements share them.
    temporaries: list[str] = field(default_factory=list)
    in_use: int = 0
    # The names that hold `fields(variable)` now, and those that ever have.
    views: dict[AnyVariable, str] = field(default_factory=dict)
    view_names: dict[str, str] = field(default_factory=dict)
    # Variables that the code so far treats as numbers.
    numbers: set[AnyVariable] = field(default_factory=set)
    # Predictions for variables that have none of their own, from what they were given.
    likely: dict[AnyVariable, int] = field(default_factory=dict)

    def drop_assignable_views(self) -> None:
        """For a loop or a block, where a jump may follow any assignment."""
        self.views = {
            local: name
            for local, name in self.views.items()
            if type(local) is ir.Local and not local.variable.is_assigned
        }


class Speculating(PlainEmitter, ABC):
    """It is also the `Inliner` that the table of primitives asks for."""

    has_keyword_attributes = True
    out: Sequencer[ast.stmt, Term]

    def __init__(self, chunk: ir.Chunk, limits: Limits | None) -> None:
        super().__init__(chunk, limits)
        self.out = Sequencer(self.save, has_effects)
        self.scope = FunctionState(is_hot=False)
        # The value that is being assigned, and the name of its variable.
        self.assignment: tuple[ir.Expression, str] | None = None
        # The same, if nothing can see the variable yet, so it may hold a partial value.
        self.home: tuple[ir.Expression, str] | None = None
        # What the speculation being built may raise.
        self.failure: Failure | None = None
        # At least the indentation of the statement, less that of the chunk.
        self.depth = 0

    @abstractmethod
    def reduce(self, node: ir.Expression) -> Term:
        """Emits what has effects, and leaves waiting what can share a speculation."""

    @abstractmethod
    def settled(self, term: Term) -> Term:
        """The term after any speculation that it needs."""

    @property
    def is_too_deep(self) -> bool:
        return self.depth > _MAX_DEPTH

    @property
    def expands(self) -> bool:
        return self.scope.is_hot and self.depth <= _MAX_DEPTH

    def plainly(self, node: ir.Expression) -> ast.expr:
        """For code that seldom runs."""
        scope = self.scope
        was_hot, scope.is_hot = scope.is_hot, False
        code = self.value(node)
        scope.is_hot = was_hot
        return code

    # Imports.

    def python(self, module: str, name: str) -> ast.Name:
        is_reserved = module == "builtins" and name in BUILTINS
        return build.name(name) if is_reserved else self.imports.use(module, name)

    def support(self, name: str) -> ast.Name:
        home = self.chunk.primitives.helper_homes.get(name, INLINE)
        return self.imports.use(home, name)

    def member(self, name: str, found: Member | None = None) -> ast.Name:
        """A member of the library, as it is before any program replaces it."""
        table, _, key = name.rpartition(".")
        found = found or self.chunk.primitives.find(name)
        usual = f"{LIBRARY}.{table}" if table else LIBRARY
        return self.imports.use(found and found.home or usual, legal(key))

    def of_state(self, hint: str, getter: str, *names: str) -> ast.Name:
        """Something of the chunk's runtime, which the module's heading asks for."""

        def ask() -> ast.expr:
            return build.call(self.support(getter), *map(ast.Constant, names))

        return self.constant((getter, *names), hint, ask)

    def string_method(self, name: str) -> ast.expr:
        """The method that strings started with, or None if it has been changed."""
        return build.attribute(self.of_state("intact_strings", "string_methods"), name)

    # Temporaries.

    def temporary(self) -> str:
        scope = self.scope
        if scope.in_use == len(scope.temporaries):
            scope.temporaries.append(self.frame.names.fresh(f"t{scope.in_use + 1}"))
        scope.in_use += 1
        return scope.temporaries[scope.in_use - 1]

    def home_of(self, node: ir.Expression | None) -> str:
        """The variable in which to build a value."""
        home = self.home
        return home[1] if home is not None and home[0] is node else self.temporary()

    def result(self, code: ast.expr, of: Term) -> Term:
        """Code that needs nothing more, with what is known of the term that it is."""
        is_held = type(code) is ast.Name and code.id in self.scope.temporaries
        return Term(code, "safe" if is_held else "done", is_held, of.type, of.likely)

    def save(self, term: Term) -> Term:
        term = self.settled(term)
        code = term.code
        if type(code) is ast.Starred:
            code = build.starred(self.save(Term(code.value)).code)
        elif type(code) is not ast.Name or code.id not in self.scope.temporaries:
            name = self.temporary()
            self.emit(build.assign(name, code))
            code = build.name(name)
        return Term(code, "safe", True, term.type, term.likely)

    def named(self, term: Term) -> Term:
        """The term as a name. Python warns of a literal that is called or indexed."""
        return term if type(term.code) is ast.Name else self.save(term)

    def atom(self, term: Term) -> Term:
        return term if term.is_atom else self.save(term)

    def share(self, code: ast.expr) -> tuple[ast.expr, ast.expr]:
        """The first use of some code, which runs it, and what its later uses are."""
        if type(code) is ast.Name or type(code) is ast.Constant:
            return code, code
        name = self.temporary()
        return ast.NamedExpr(build.target(name), code), build.name(name)

    def branch(self, emit: Callable[[], Result]) -> tuple[list[ast.stmt], Result]:
        """Captures code that may not run, whose views must not outlive it."""
        scope = self.scope
        before = scope.views
        scope.views = before.copy()
        result = self.out.capture(emit)
        if before and not before.keys() <= scope.views.keys():
            before = {key: name for key, name in before.items() if key in scope.views}
        scope.views = before
        return result

    # Failing.

    def speculate(
        self, body: list[ast.stmt], failure: Failure, *handler: ast.stmt
    ) -> None:
        is_speculative = failure == SPECULATIVE
        caught = self.imports.use(INLINE if is_speculative else "builtins", failure)
        statement = ast.Try(body, [ast.ExceptHandler(caught, None, [*handler])], [], [])
        self.emit(declare_speculation(statement) if is_speculative else statement)

    def may_fail(self, failure: Failure = SPECULATIVE) -> None:
        self.failure = SPECULATIVE if self.failure else failure

    def deoptimising(self, helper: str, *arguments: ast.expr) -> ast.expr:
        """The call of a helper that may end the speculation."""
        self.may_fail()
        return build.call(self.support(helper), *arguments)

    # Guards.

    def class_of(self, code: ast.expr) -> ast.expr:
        return ast.Call(self.python("builtins", "type"), [code], [])

    def has_class(self, code: ast.expr, name: str, holds: bool = True) -> ast.expr:
        """Quickest where the value's class varies."""
        return is_same(self.class_of(code), build.name(name), holds)

    def is_table(self, code: ast.expr) -> ast.expr:
        test = self.python("builtins", "isinstance")
        return ast.Call(test, [code, self.runtime("Table")], [])

    def guards(self, kind: int, *arguments: Argument) -> list[ast.expr]:
        """Tests that atoms are all of one kind, where no proof says so."""
        if not all(each.type.may_be(kind) for each in arguments):
            return [ast.Constant(False)]
        unproven = [each.code for each in arguments if each.type.kinds != kind]
        if kind == TABLE:
            return [*map(self.is_table, unproven)]
        return [usually_has_class(code, _CLASS_NAMES[kind]) for code in unproven]


def usually_has_class(code: ast.expr, name: str) -> ast.expr:
    """A test that is quickest where the class seldom varies."""
    return is_same(build.attribute(code, "__class__"), build.name(name))
