"""The forms of `math`. Python's functions raise where Lua's give NaN or an infinity."""

from __future__ import annotations

import ast
import math
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import Typed
from intopy.languages.lua.emitters.typed.conversions import as_seen
from intopy.languages.lua.emitters.typed.library.calls import Call, Form
from intopy.languages.lua.emitters.typed.values import lists, operators
from intopy.languages.lua.inferred.types import A_NUMBER, A_STRING, AN_INTEGER
from intopy.languages.lua.inferred.typing import Typing
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import FLOAT, INTEGER, NUMBER

# Far enough below 2^63 that rounding errors in a bound don't matter.
_FITS: Final = 2.0**62.5


def _numbers(call: Call) -> list[ast.expr]:
    return [operators.number(call.emitter, each).code for each in call.nodes]


def _kinds(call: Call, position: int) -> int:
    return call.type_of(position).kinds & NUMBER


def _real(function: str, call: Call) -> Typed:
    return Typed(call.emitter.python(f"math.{function}", *_numbers(call)), A_NUMBER)


def _arc_tangent(call: Call) -> Typed:
    if not call.emitter.version.has_integers:
        return _real("atan", call)
    codes = [*_numbers(call), ast.Constant(1)][:2]
    return Typed(call.emitter.python("math.atan2", *codes), A_NUMBER)


def _logarithm(call: Call) -> Typed | None:
    """Lua has functions of their own for two bases."""
    base = call.nodes[-1].constant if len(call.nodes) == 2 else math.e
    if base in (2, 10):
        return _real(
            "log2" if base == 2 else "log10", call._replace(nodes=call.nodes[:1])
        )
    return None if base is None else _real("log", call)


def _bound(types: Typing, node: ir.Expression) -> float:
    """On the magnitude of a number, unless it is infinite or NaN."""
    value = types[node].only(NUMBER)
    if value.kinds == INTEGER:
        return max(-value.low, value.high)
    if isinstance(node.constant, float):
        return abs(node.constant)
    if types.call_of(node, "math.random") == []:
        return 1
    if found := types.call_of(node, "math.sqrt"):
        return math.sqrt(_bound(types, found[0]))
    if (
        type(node) is not ir.Arithmetic
        or node in types.callees
        or node in types.dynamic
    ):
        return math.inf
    bounds, last = [_bound(types, each) for each in node.operands], node.operands[-1]
    match node.operator.symbol, last.constant:
        case "+" | "-", _:
            return sum(bounds)
        case "*", _:
            return math.prod(bounds)
        case "%", _:
            return bounds[1]
        case "/", int() | float() as divisor if divisor:
            return bounds[0] / abs(divisor)
        case "/", _ if types[last].kinds == INTEGER:
            return bounds[0]
    return math.inf


def _rounded(helper: str, call: Call) -> Typed | None:
    emitter = call.emitter
    if _kinds(call, 0) == INTEGER:
        return Typed(operators.integer(emitter, call.nodes[0]), AN_INTEGER)
    if emitter.types[call.node].may_be(FLOAT):
        return None
    if _bound(emitter.types, call.nodes[0]) < _FITS:
        return Typed(emitter.python(call.name, *_numbers(call)), AN_INTEGER)
    return Typed(emitter.support(helper, *_numbers(call)), AN_INTEGER)


def _absolute(call: Call) -> Typed | None:
    emitter, may_wrap = call.emitter, call.node in call.emitter.types.irregular
    if may_wrap and _kinds(call, 0) == INTEGER:
        code = emitter.python("abs", operators.integer(emitter, call.nodes[0]))
        return Typed(emitter.support("wrap", code), AN_INTEGER)
    if may_wrap:
        return None
    number = operators.number(emitter, call.nodes[0])
    return Typed(emitter.python("abs", number.code), number.type)


def _extreme(function: str, call: Call) -> Typed:
    emitter = call.emitter
    wanted = emitter.types[call.node].only(NUMBER)
    codes = lists.fitted(emitter, call.nodes, [], wanted)
    if type(codes[-1]) is ast.Starred:
        codes = [codes[-1].value if len(codes) == 1 else build.tuple_of(codes)]
    elif len(codes) == 1:
        return as_seen(codes[0], wanted)
    code = emitter.python(function, *codes)
    return as_seen(code, wanted)._replace(is_evident=wanted.kinds == INTEGER)


def _remainder(call: Call) -> Typed | None:
    emitter, kinds = call.emitter, (_kinds(call, 0), _kinds(call, 1))
    if FLOAT in kinds:
        return _real("fmod", call)
    if kinds != (INTEGER, INTEGER):
        return None
    left, right = (operators.integer(emitter, each) for each in call.nodes)
    if call.type_of(0).low >= 0 and call.type_of(1).low >= 0:
        return Typed(ast.BinOp(left, ast.Mod(), right), AN_INTEGER)
    return Typed(emitter.support("remainder", left, right), AN_INTEGER)


def _to_integer(call: Call) -> Typed:
    if _kinds(call, 0) == INTEGER:
        return Typed(operators.integer(call.emitter, call.nodes[0]), AN_INTEGER)
    code = call.emitter.support("exact_whole", *_numbers(call))
    return Typed(code, AN_INTEGER.optional())


def _number_type(call: Call) -> Typed:
    emitter = call.emitter
    names = {INTEGER: ast.Constant("integer"), FLOAT: ast.Constant("float")}
    if call.type_of(0).kinds in names and type(call.nodes[0]) is ir.Read:
        return Typed(names[_kinds(call, 0)], A_STRING)
    is_integer = emitter.python("isinstance", *_numbers(call), emitter.builtin("int"))
    return Typed(ast.IfExp(is_integer, names[INTEGER], names[FLOAT]), A_STRING)


_ALIKE: Final = "acos asin atan2 cos cosh exp log10 pow sin sinh sqrt tan tanh"
FORMS: Final[dict[str, Form]] = {
    **{f"math.{name}": partial(_real, name) for name in _ALIKE.split()},
    "math.abs": _absolute,
    "math.atan": _arc_tangent,
    "math.ceil": partial(_rounded, "round_up"),
    "math.deg": partial(_real, "degrees"),
    "math.floor": partial(_rounded, "round_down"),
    "math.fmod": _remainder,
    "math.log": _logarithm,
    "math.max": partial(_extreme, "max"),
    "math.min": partial(_extreme, "min"),
    "math.rad": partial(_real, "radians"),
    "math.tointeger": _to_integer,
    "math.type": _number_type,
}
