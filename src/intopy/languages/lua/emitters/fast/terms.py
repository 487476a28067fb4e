"""Terms: expressions on their way from the IR to fast code."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

from intopy.emit import build
from intopy.emit.conditions import is_not_none
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import ANY, ANY_KIND, NIL, Type

# So few integers can't multiply to more than a float holds.
MAX_OPERATIONS: Final = 14

# What a term still needs before Python can run it:
#   safe   nothing, and it has no effect
#   done   nothing
#   pure   a speculation, which it may share with what it is a part of
#   fused  the same, but a table as an operand would then cost an exception
#   last   a speculation that ends with it
Form: TypeAlias = Literal["safe", "done", "pure", "fused", "last"]
AnyVariable: TypeAlias = ir.Local | ir.Temporary


@dataclass(slots=True, eq=False)
class Operation:
    """What a term does, while it waits for a speculation."""

    # None of them has an effect, so they may be evaluated twice.
    operands: Sequence[Term]
    # Gives its code inside a speculation. It is told whether nothing follows there.
    expand: Callable[[bool], ast.expr]
    # How many waiting operations it holds, with itself.
    size: int = 1
    # The kinds that it gives there.
    kinds: int = ANY_KIND
    # Gives its value from a speculation of its own, if it has a better way to fail.
    on_its_own: Callable[[], ast.expr] | None = None
    # If it is one of Python's own operations, gives its code from that of its operands.
    rebuild: Callable[[list[ast.expr]], ast.expr] | None = None
    # If it is `:=`, the name that it assigns.
    target: str = ""
    # It gives a `bool`; it may leave all but its first operand unevaluated.
    is_test: bool = False
    is_lazy: bool = False
    # It is arithmetic that may share one check with the arithmetic around it.
    is_fused: bool = False


@dataclass(slots=True, eq=False)
class Term:
    # While it has an operation, this is the plain code to fall back on.
    code: ast.expr
    form: Form = "done"
    is_stable: bool = False
    type: Type = ANY
    # The kinds that it probably has, if there is a reason to think so.
    likely: int = 0
    # What its code spells, until it has been evaluated into something else.
    node: ir.Expression | None = None
    operation: Operation | None = None

    @property
    def predicted(self) -> int:
        kinds = self.type.kinds
        return kinds & self.likely or kinds & ~NIL

    @property
    def constant(self) -> str | float | None:
        return None if self.node is None else self.node.constant

    @property
    def is_atom(self) -> bool:
        """Whether it is a name or a literal, which a guard may repeat."""
        return type(self.code) is ast.Name or type(self.node) is ir.Constant

    @property
    def variable(self) -> AnyVariable | None:
        """The one whose name its code is."""
        node = self.node
        if type(node) is ir.Read and type(self.code) is ast.Name:
            return node.local
        return node if type(node) is ir.Temporary else None


def held(name: str) -> Term:
    """A value in a variable that nothing else will assign."""
    return Term(build.name(name), "safe", True)


def codes_of(terms: Sequence[Term]) -> list[ast.expr]:
    return [term.code for term in terms]


def unless_nil(atom: Term) -> list[ast.expr]:
    """The test that it is not nil, if one is needed."""
    if atom.type.kinds == NIL:
        return [ast.Constant(False)]
    return [is_not_none(atom.code)] if atom.type.may_be(NIL) else []


def beside_a_float(code: ast.expr) -> ast.expr:
    """CPython is quickest with two floats, so a small constant becomes one."""
    if type(code) is ast.Constant and type(code.value) is int and code.value < 2**53:
        return ast.Constant(float(code.value))
    return code


def joined(items: list[ast.expr]) -> ast.expr:
    """A tuple. CPython makes a list on the way to `(a, *rest)`, and none for a sum."""
    match items:
        case [*firsts, ast.Starred(ast.Name() as rest)]:
            return (
                ast.BinOp(build.tuple_of(firsts), ast.Add(), rest) if firsts else rest
            )
    return build.tuple_of(items)


def slot(owner: ast.expr, name: str) -> ast.expr:
    """An attribute, as the target of an assignment."""
    return ast.Attribute(owner, name, build.STORE)
