"""Jumps to any enclosing loop, which Python can only make to the innermost."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Final, Literal, NamedTuple

from intopy.emit import build

_MAX_EXITS: Final = 3


@dataclass(slots=True, eq=False)
class Loop:
    """A Python loop. `before` clears the flags of jumps, and `after` tests them."""

    before: list[ast.stmt] = field(default_factory=list)
    after: list[ast.stmt] = field(default_factory=list)
    flags: dict[Destination, str] = field(default_factory=dict)


class Destination(NamedTuple):
    loop: Loop
    action: Literal["break", "continue"]
    # Names the flag that carries the jump out of inner loops.
    hint: str


class Jumps:
    """The Python loops of one function that enclose the code being lowered.

    A jump out of an inner loop sets a flag:

    done = False
    for ...:
        done = True
        break
    if done:
        continue
    """

    def __init__(self, fresh_name: Callable[[str], str]) -> None:
        self._fresh_name = fresh_name
        self._loops: list[Loop] = []

    @contextmanager
    def inside(self, loop: Loop) -> Iterator[Loop]:
        self._loops.append(loop)
        yield loop
        self._loops.pop()

    def to(self, destination: Destination) -> list[ast.stmt]:
        crossed = self._loops[self._loops.index(destination.loop) + 1 :]
        is_break = destination.action == "break"
        arrival: ast.stmt = ast.Break() if is_break else ast.Continue()
        if not crossed:
            return [arrival]
        flag = crossed[0].flags.get(destination)
        if flag is None:
            flag = self._fresh_name(destination.hint)
            crossed[0].before.append(build.assign(flag, ast.Constant(False)))
        for loop in crossed:
            if destination not in loop.flags:
                loop.flags[destination] = flag
                onward = arrival if loop is crossed[0] else ast.Break()
                loop.after.append(ast.If(build.name(flag), [onward], []))
        return [build.assign(flag, ast.Constant(True)), ast.Break()]


def falls_through(statements: list[ast.stmt]) -> bool:
    """Whether running them may reach their end, as a type checker sees it."""
    pending = [statements]
    while pending:
        last = build.last_statement(pending.pop())
        if isinstance(last, ast.If):
            pending += (last.body, last.orelse)
        elif isinstance(last, ast.With):
            pending.append(last.body)
        elif isinstance(last, ast.Try):
            pending += (last.body + last.orelse, *(it.body for it in last.handlers))
        elif isinstance(last, ast.While):
            is_endless = type(last.test) is ast.Constant and last.test.value is True
            if not is_endless or _breaks(last.body):
                return True
        elif not isinstance(last, (ast.Return, ast.Raise, ast.Continue, ast.Break)):
            return True
    return False


def without_loop(body: list[ast.stmt]) -> list[ast.stmt] | None:
    """The body of a loop that runs once, with `else` in place of its breaks.

    None unless there are few, and each ends an `if` directly in the body.

    if c: A; break              if c: A
    B                           else: B
    """
    exits: list[tuple[int, ast.If]] = []
    for position, statement in enumerate(body):
        rest = [statement]
        if (
            type(statement) is ast.If
            and not statement.orelse
            and type(last := build.last_statement(statement.body)) is ast.Break
        ):
            exits.append((position, statement))
            rest = [each for each in statement.body if each is not last]
        if _breaks(rest, (ast.Break, ast.Continue)) or len(exits) > _MAX_EXITS:
            return None
    for position, branch in reversed(exits):
        branch.body = [each for each in branch.body if type(each) is not ast.Break]
        skipped, body = body[position + 1 :], body[: position + 1]
        if build.last_statement(branch.body) is not None:
            branch.orelse = skipped and build.suite(skipped)
        else:
            branch.test = build.negation(branch.test)
            branch.body = build.suite(branch.body + skipped)
    return body


def _breaks(
    body: list[ast.stmt], kinds: tuple[type[ast.stmt], ...] = (ast.Break,)
) -> bool:
    pending = list(body)
    while pending:
        statement = pending.pop()
        if isinstance(statement, kinds):
            return True
        if isinstance(statement, ast.If):
            pending += (*statement.body, *statement.orelse)
        elif isinstance(statement, ast.With):
            pending += statement.body
        elif isinstance(statement, ast.Try):
            pending += (*statement.body, *statement.orelse)
            for handler in statement.handlers:
                pending += handler.body
    return False
