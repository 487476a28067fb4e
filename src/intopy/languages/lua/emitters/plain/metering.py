"""Under limits, the code that pays the runtime's meter."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build, conditions
from intopy.languages.lua.emitters.plain.context import Emitter
from intopy.languages.lua.ir import nodes as ir
from intopy.runtime.lua.sandbox.metering import BYTES_PER_STEP, VALUES_PER_STEP

METERING: Final = "intopy.runtime.lua.sandbox.metering"
# No Lua variable keeps a name of this form.
_METER: Final = "__meter__"


def find_meter(emitter: Emitter) -> ast.stmt:
    found = build.call(emitter.imports.use(METERING, "current_meter"))
    return build.assign(_METER, found)


def charge(emitter: Emitter, statement: ir.Charge) -> None:
    if statement.resource == "bytes":
        reserve(emitter, statement.amount)
    else:
        _take_checked(emitter, "fuel", statement.amount, _call("refuel"))


def reserve(emitter: Emitter, size: int) -> None:
    """Pays for new objects, if memory is limited."""
    if not (size and emitter.counts_memory):
        return
    if _is_inlined(emitter):
        renewal = _call("make_room", ast.Constant(size))
        _take_checked(emitter, "room", float(size), renewal)
    else:
        emitter.emit(ast.Expr(_call("reserve", ast.Constant(size))))


def pay_for_frame(emitter: Emitter, function: ir.Function) -> None:
    """Unchecked, so that a function can be called to free what fills the runtime."""
    if function.frame_size:
        _take(emitter, "room", float(function.frame_size))


def charge_by_size(
    emitter: Emitter, statement: ir.ChargeBySize, codes: list[ast.expr]
) -> None:
    payment: ast.stmt = ast.Expr(_call(statement.operation, *codes))
    if _is_inlined(emitter):
        is_spread = statement.operation == "spread"
        kind, least = (
            ("tuple", VALUES_PER_STEP) if is_spread else ("str", BYTES_PER_STEP)
        )
        found = build.call(emitter.imports.use("builtins", "type"), codes[0])
        length = build.call(build.name("len"), codes[0])
        tests: list[ast.expr] = [
            conditions.is_same(found, build.name(kind)),
            build.compare(length, ast.GtE(), ast.Constant(least)),
        ]
        payment = ast.If(conditions.all_of(tests), [payment], [])
    emitter.emit(payment)


def metered_key(
    emitter: Emitter, node: ir.MeteredKey, codes: list[ast.expr]
) -> ast.expr:
    return _call("key", *codes)


def _is_inlined(emitter: Emitter) -> bool:
    """Otherwise code calls the meter, which takes less time to compile."""
    return emitter.limits is not None and emitter.limits.is_optimised


def _member(name: str) -> ast.Attribute:
    return build.attribute(build.name(_METER), name)


def _call(method: str, *arguments: ast.expr) -> ast.Call:
    return build.call(_member(method), *arguments)


def _take(emitter: Emitter, counter: str, amount: float) -> None:
    target = ast.Attribute(build.name(_METER), counter, build.STORE)
    emitter.emit(ast.AugAssign(target, ast.Sub(), ast.Constant(amount)))


def _take_checked(
    emitter: Emitter, counter: str, amount: float, renewal: ast.expr
) -> None:
    _take(emitter, counter, amount)
    # CPython compares two numbers of one class quickest.
    is_spent = build.compare(_member(counter), ast.Lt(), ast.Constant(type(amount)()))
    emitter.emit(ast.If(is_spent, [ast.Expr(renewal)], []))
