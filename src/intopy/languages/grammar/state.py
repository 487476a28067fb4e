"""The code generator's state at one point in a rule's method."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from intopy.emit import build
from intopy.emit.names import legal
from intopy.languages.grammar import types
from intopy.languages.grammar.types import Type
from intopy.languages.grammar.unit import self_member
from intopy.languages.grammar.vocabulary import Kinds

Statements: TypeAlias = list[ast.stmt]


class Position(NamedTuple):
    """A token's index, as `variable + offset`, so that advancing emits no code."""

    variable: str
    offset: int = 0

    def number(self) -> ast.expr:
        base = build.name(self.variable)
        if not self.offset:
            return base
        return ast.BinOp(base, ast.Add(), build.constant(self.offset))

    def within(self, table: str) -> ast.expr:
        return build.subscript(self_member(table), self.number())


# What an item gave: the token at a position, or a variable, or nothing that is needed.
Value: TypeAlias = Position | str | None


@dataclass(frozen=True, slots=True)
class State:
    at: Position
    # Where the alternative began, and what its items have given.
    start: Position
    values: tuple[Value, ...] = ()
    # The variables whose values are still needed.
    live: frozenset[str] = frozenset()
    # What the next token's kind may be, and a variable that holds it.
    known: Kinds | None = None
    kind: str | None = None
    # Whether `self.pos` equals `at`.
    is_current: bool = False
    # Whether no other alternative can match if this one fails.
    is_last_option: bool = False

    def moved(self, at: Position, is_current: bool = False) -> "State":
        moved = replace(self.with_live(at.variable), at=at, is_current=is_current)
        return replace(moved, known=None, kind=None)

    def with_live(self, *names: str | None) -> "State":
        return replace(self, live=self.live.union(filter(None, names)))

    def without_current(self) -> "State":
        return replace(self, is_current=False)

    def next_kind(self) -> ast.expr:
        return build.name(self.kind) if self.kind else self.at.within("kinds")

    def end(self) -> ast.expr:
        return self_member("pos") if self.is_current else self.at.number()


# Writes what follows an item, given what the item gave.
Then: TypeAlias = Callable[[State, Value], Statements]


@dataclass(frozen=True, slots=True)
class Goal:
    """The code to emit when a choice succeeds, or fails with no alternative left.

    `abandon` is only a shortcut: failing code may always fall through.
    """

    succeed: Callable[[ast.expr | None, State], Statements]
    abandon: Callable[[], ast.stmt] | None
    wants_value: bool = True
    # Whether success returns from the method, and whether `None` counts as failure.
    returns: bool = False
    is_invalid_rule: bool = False
    # How many options and loops of this method lie around it.
    nesting: int = 0


# A variable's type, or None if unknown. Tokens and their kinds need no annotation.
Holds: TypeAlias = Type | Literal["token", "kind"] | None


class Variables:
    """A method's variables. One name has one type, as a type checker demands."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self._reserved = {"self", *reserved}
        self._types: dict[str, Holds] = {}

    def claim(self, hint: str, holds: Holds, live: Iterable[str]) -> tuple[str, bool]:
        """A name, and whether it is new. One of unknown type is never reused."""
        name = stem = legal(hint)
        count = 1
        while (
            name in self._reserved
            or name in live
            or (name in self._types and (holds is None or self._types[name] != holds))
        ):
            count += 1
            name = f"{stem}_{count}"
        is_new = name not in self._types
        self._types[name] = holds
        return name, is_new

    def position(self, state: State) -> str:
        return self.claim("pos", types.INT, state.live)[0]

    def declare(
        self, hint: str, declared: Type | None, value: ast.expr, state: State
    ) -> tuple[str, ast.stmt]:
        name, is_new = self.claim(hint, declared, state.live)
        annotation = types.to_tree(declared) if declared and is_new else None
        return name, build.assign(name, value, annotation)


def ends(statements: Statements) -> bool:
    """Whether nothing after them can run."""
    return bool(statements) and isinstance(
        statements[-1], ast.Return | ast.Break | ast.Continue
    )


def uses(statements: Statements, name: str) -> bool:
    return any(
        type(node) is ast.Name and node.id == name and type(node.ctx) is ast.Load
        for statement in statements
        for node in ast.walk(statement)
    )
