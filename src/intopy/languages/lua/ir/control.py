"""The IR's nodes for errors that Python's own statements raise and catch.

Only `intopy port` makes them, from calls of `pcall`, `xpcall`, `assert` and `resume`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final, final

from intopy.languages.lua.ir.nodes import Call, Expression, Span, Statement, Temporary

# The calls that catch errors, with how many arguments precede the function's own.
PROTECTING: Final = {"pcall": 1, "xpcall": 2, "coroutine.resume": 1}


@final
@dataclass(slots=True, eq=False)
class Caught(Expression):
    """The error's value. It is the first thing that a handler evaluates."""

    # For the exception.
    holder: Temporary


@final
@dataclass(slots=True, eq=False)
class Try(Statement):
    # It saves the call's operands, whose errors are not caught.
    prelude: list[Statement]
    body: list[Statement]
    handler: list[Statement]
    # It follows a body that has not failed.
    otherwise: list[Statement]
    caught: Caught
    # That of the library call that it stands for.
    span: Span
    # The call that ends the body, unless the function's own statements are there.
    call: Call | None = None
    # That of `xpcall`'s message handler.
    handling: Call | None = None


@final
@dataclass(slots=True, eq=False)
class Assert(Statement):
    """Lua evaluates the message even if the test holds."""

    test: Expression
    message: Expression
