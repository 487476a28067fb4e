"""The pass that makes a chunk pay for what it runs, and for what it allocates.

A call or a turn of a loop takes a step, which covers a short run of statements. Longer
runs take more. Work that depends on the size of a value has been marked by
`codegen.charges`, and is spelled out here.
"""

from __future__ import annotations

import ast
from collections.abc import Container, Iterator
from typing import Final

from intopy.emit import build
from intopy.emit.names import Imports
from intopy.emit.walking import walk
from intopy.languages.lua import allocations
from intopy.runtime.limits import Limits
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.sandbox.metering import (
    BYTES_PER_STEP,
    OBJECT_BYTES_PER_STEP,
    VALUES_PER_STEP,
)
from intopy.syntax.depth import Descent

METERING: Final = "intopy.runtime.lua.sandbox.metering"
# No Lua variable keeps a name of this form.
METER: Final = "__meter__"
# Running code is weighed as if it allocated a byte for so many of its nodes.
_NODES_PER_BYTE: Final = 2
_LONG_RUN: Final = 200
# For each mark, the class of a first operand that may cost, and the least length.
_MARKS: Final = {
    "equate": ("str", BYTES_PER_STEP),
    "order": ("str", BYTES_PER_STEP),
    "key": ("str", BYTES_PER_STEP),
    "spread": ("tuple", VALUES_PER_STEP),
}


def add_limits(
    body: list[ast.stmt],
    imports: Imports,
    free: Container[ast.stmt],
    limits: Limits,
) -> None:
    """Changes a module's statements in place. `free` are loops that never repeat."""
    limiter = _Limiter(imports, free, limits)
    for opener in body:
        # It only defines the chunk, which even a runtime that is full must allow.
        if type(opener) is ast.FunctionDef:
            for main in opener.body:
                if type(main) is ast.FunctionDef:
                    limiter.function(main)
    meter = build.call(imports.use(METERING, "current_meter"))
    body.insert(0, build.assign(METER, meter))


def check_clock(limits: Limits | None) -> None:
    """Between two passes, stops a script whose `load` has used up its time."""
    meter = None if limits is None else current_state().meter
    if meter is not None and meter.is_loading:
        meter.check_clock()


def meter_call(method: str, *arguments: ast.expr) -> ast.Call:
    return build.call(_meter(method), *arguments)


class _Limiter:
    def __init__(
        self, imports: Imports, free: Container[ast.stmt], limits: Limits
    ) -> None:
        self._imports = imports
        self._free = free
        self._counts_memory = limits.counts_memory
        # Otherwise it calls the meter, which takes less to compile.
        self._inlines = limits.is_optimised
        self._descent = Descent()
        self._frame = allocations.FrameSize()
        self._loops = 0

    def function(self, definition: ast.FunctionDef) -> None:
        outer, self._frame = self._frame, allocations.FrameSize()
        self._suite(definition.body)
        size, self._frame = self._frame.size(), outer
        # Unchecked, so that a function can be called to free what fills the runtime.
        # Measuring a frame makes an object for it, which is as large again.
        frame = [_take("room", 2.0 * size)] if self._counts_memory else []
        definition.body[:0] = (*frame, *_steps(1 + size // _BYTES_OF_A_DEEP_STEP))

    def _suite(self, statements: list[ast.stmt]) -> int:
        """Gives the weight that is left for the code around it to pay."""
        paying: list[ast.stmt] = []
        weight = prepaid = 0
        is_long = len(statements) > _LONG_RUN
        for statement in statements:
            nodes = walk(_own_parts(statement))
            self._frame.note(nodes)
            size = allocations.size_of(statement, nodes, self._imports)
            for node in nodes:
                if type(node) is ast.Lambda:
                    node.body = ast.BoolOp(ast.Or(), [meter_call("charge"), node.body])
            weight += size + 1 + len(nodes) // _NODES_PER_BYTE
            weight += self._descent.visit(_Limiter._inner_weight, self, statement)
            steps, weight = divmod(weight, OBJECT_BYTES_PER_STEP)
            paying += _steps(steps) if steps else ()
            if size > prepaid:
                # In a long run, one check serves several statements.
                prepaid = max(size, OBJECT_BYTES_PER_STEP) if is_long else size
                paying += self._reserve(prepaid)
            prepaid -= size
            paying += self._spelled_out(statement)
        statements[:] = paying
        return weight

    def _inner_weight(self, statement: ast.stmt) -> int:
        if type(statement) is ast.FunctionDef:
            self.function(statement)
        elif type(statement) is ast.If:
            return max(self._suite(statement.body), self._suite(statement.orelse))
        elif type(statement) is ast.With:
            return self._suite(statement.body)
        elif type(statement) is ast.Try:
            endings = [statement.orelse, *(each.body for each in statement.handlers)]
            usual = self._suite(statement.body) + self._suite(statement.finalbody)
            return usual + max(map(self._suite, endings))
        elif isinstance(statement, ast.For | ast.While):
            weight = self._suite(statement.body)
            if statement in self._free:
                return weight + self._suite(statement.orelse)
            if type(statement) is ast.While:
                test = walk([statement.test])
                size = allocations.size_of(statement, test, self._imports)
                statement.body[:0] = self._reserve(size)
                weight = size + len(test) // _NODES_PER_BYTE
            statement.body[:0] = _steps(1 + weight // OBJECT_BYTES_PER_STEP)
            return self._suite(statement.orelse)
        return 0

    def _reserve(self, size: int) -> list[ast.stmt]:
        if not (size and self._counts_memory):
            return []
        if not self._inlines:
            return [ast.Expr(meter_call("reserve", ast.Constant(size)))]
        is_full = build.compare(_meter("room"), ast.Lt(), ast.Constant(0.0))
        renewal = ast.Expr(meter_call("make_room", ast.Constant(size)))
        return [_take("room", float(size)), ast.If(is_full, [renewal], [])]

    def _spelled_out(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        match statement:
            case ast.Expr(
                ast.Call(ast.Attribute(ast.Name(owner), mark), [operand, *_])
            ) if (self._inlines and owner == METER and mark in _MARKS):
                kind, least = _MARKS[mark]
                length = build.call(build.name("len"), operand)
                found = build.call(self._imports.use("builtins", "type"), operand)
                test = build.boolean_chain(
                    build.AND,
                    build.compare(found, ast.Is(), build.name(kind)),
                    build.compare(length, ast.GtE(), ast.Constant(least)),
                )
                yield ast.If(test, [statement], [])
            case ast.For(iter=ast.Call(ast.Name(helper))) if (
                self._counts_memory
                and self._imports.origins.get(helper, ("", ""))[1] in _WALKERS
            ):
                # A measure of memory sees only what is in a variable.
                self._loops += 1
                name = f"__loop_{self._loops}__"
                statement.iter = ast.NamedExpr(build.target(name), statement.iter)
                yield statement
                yield build.assign(name, ast.Constant(None))
            case _:
                yield statement


_WALKERS: Final = ("each_item", "each_pair", "entries", "iterate", "iterate_rows")
# A frame lasts only as long as its call, so only a very large one takes steps.
_BYTES_OF_A_DEEP_STEP: Final = 4 * OBJECT_BYTES_PER_STEP


def _own_parts(statement: ast.stmt) -> list[ast.AST]:
    """All of it but the statements within."""
    match statement:
        case ast.If(test) | ast.While(test):
            return [test]
        case ast.For(target, source):
            return [target, source]
        case ast.With(items):
            return [*items]
        case ast.Try() | ast.FunctionDef():
            return []
    return [statement]


def _meter(member: str) -> ast.Attribute:
    return build.attribute(build.name(METER), member)


def _take(counter: str, amount: float) -> ast.stmt:
    target = ast.Attribute(build.name(METER), counter, build.STORE)
    return ast.AugAssign(target, ast.Sub(), ast.Constant(amount))


def _steps(count: int) -> list[ast.stmt]:
    """`Meter.charge`, written out."""
    is_empty = build.compare(_meter("fuel"), ast.Lt(), ast.Constant(0))
    return [
        _take("fuel", count),
        ast.If(is_empty, [ast.Expr(meter_call("refuel"))], []),
    ]
