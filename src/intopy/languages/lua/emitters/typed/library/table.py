"""The forms of `table`, and of the global functions that look into tables.

Python's slices and `insert` accept positions that Lua refuses, so they serve only where
the positions are proven. Elsewhere a helper checks them.
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.emit.build import offset
from intopy.languages.lua.emitters.plain.context import Storage
from intopy.languages.lua.emitters.typed.context import Packed, Typed, copy_of, is_path
from intopy.languages.lua.emitters.typed.conversions import as_seen
from intopy.languages.lua.emitters.typed.library.calls import Call, Form, StatementForm
from intopy.languages.lua.emitters.typed.statements import stores
from intopy.languages.lua.emitters.typed.type_names import key_of, seen_by_mypy
from intopy.languages.lua.emitters.typed.values import operators
from intopy.languages.lua.emitters.typed.values.tables import is_same
from intopy.languages.lua.inferred.structures import Shape, Use
from intopy.languages.lua.inferred.types import (
    A_BOOLEAN,
    A_STRING,
    AN_INTEGER,
    Type,
    Values,
    values_of,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import (
    FLOAT,
    FUNCTION,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
    TABLE,
)


def _integer(call: Call, position: int) -> ast.expr:
    return operators.integer(call.emitter, call.nodes[position])


def _is_length_of(call: Call, node: ir.Expression, table: ir.Expression) -> bool:
    shape = call.emitter.types[table].shape
    if type(node) is ir.Index and shape and Use.COUNTED in shape.uses:
        return node.key.constant == "n" and is_same(node.table, table)
    return type(node) is ir.Length and is_same(node.operand, table)


def _is_past_the_end(call: Call, position: int, table: int) -> bool:
    """Whether one argument is another's length plus 1, until the call itself."""
    match call.nodes[position]:
        case ir.Arithmetic(operands=[size, ir.Constant(value=int(1))]) as end:
            return (
                end.operator.symbol == "+"
                and _is_length_of(call, size, call.nodes[table])
                and not call.emitter.runs_code(*call.nodes)
            )
    return False


def _is_within(call: Call, node: ir.Expression) -> bool:
    """Whether a position is proven not to be past the end of the first argument."""
    least = call.emitter.types.call_of(node, "math.min")
    return any(_is_length_of(call, each, call.nodes[0]) for each in least or [node])


def _section(call: Call, start: int, may_share: bool = True) -> ast.expr:
    """The items between the positions that the arguments give from `start` on."""
    emitter, items = call.emitter, call.used(0, TABLE)
    bounds = call.nodes[start : start + 2]
    if not bounds:
        return items
    first, is_positive = _integer(call, start), call.type_of(start).low >= 1
    is_open = len(bounds) == 1 or _is_length_of(call, bounds[1], call.nodes[0])
    if is_positive and not emitter.runs_code(*bounds):
        lower = None if bounds[0].constant == 1 else offset(first, -1)
        if is_open and lower is None and may_share:
            return items
        if is_open:
            return build.subscript(items, ast.Slice(lower, None, None))
        if _is_within(call, bounds[1]) and call.type_of(start + 1).low >= 0:
            upper = _integer(call, start + 1)
            return build.subscript(items, ast.Slice(lower, upper, None))
    if len(bounds) == 2:
        return emitter.support("section", items, first, _integer(call, start + 1))
    items, again = emitter.twice(items, "items")
    return emitter.support("section", items, first, emitter.python("len", again))


def _insert(call: Call) -> bool:
    emitter, shape = call.emitter, call.type_of(0).shape
    if shape is None:
        return False
    if len(call.nodes) == 2 or _is_past_the_end(call, 1, 0):
        stores.append_to(emitter, call.nodes[0], call.nodes[-1], shape)
        return True
    items = call.used(0, TABLE)
    is_first = repr(call.nodes[1].constant) == "1"
    position = ast.Constant(0) if is_first else _integer(call, 1)
    value = emitter.given(call.nodes[2], shape.item.type)
    if call.type_of(2).is_dynamic:
        value = emitter.support("present", value)
    code = (
        build.method_call(items, "insert", position, value)
        if is_first
        else emitter.support("insert", items, position, value)
    )
    emitter.emit(ast.Expr(code))
    return True


def _removed_at(call: Call) -> ir.Expression | None:
    """None for the last item."""
    position = call.nodes[1] if len(call.nodes) == 2 else None
    return (
        None if position and _is_length_of(call, position, call.nodes[0]) else position
    )


def _remove(call: Call) -> Typed | None:
    emitter, shape, position = call.emitter, call.type_of(0).shape, _removed_at(call)
    if shape is None:
        return None
    items, item = call.used(0, TABLE), seen_by_mypy(shape.item.type)
    given = [] if position is None else [_integer(call, 1)]
    is_optional = call.node in emitter.types.optional
    is_at_an_end = position is None or position.constant == 1
    if is_optional and not (is_at_an_end and is_path(items)):
        return Typed(emitter.support("pop", items, *given), item.optional())
    if position is not None:
        is_positive = call.type_of(1).low >= 1
        given = [
            offset(given[0], -1) if is_positive else emitter.support("offset", *given)
        ]
    code = build.method_call(items, "pop", *given)
    if not is_optional:
        return Typed(code, item)
    either = ast.IfExp(copy_of(items), code, ast.Constant(None))
    return Typed(either, item.optional(), False)


def _discard(call: Call) -> bool:
    """`del` of a slice leaves an empty list alone, as Lua does."""
    position = _removed_at(call)
    if call.node not in call.emitter.types.optional or not call.type_of(0).shape:
        return False
    if position is not None and position.constant != 1:
        return False
    end = (
        ast.Slice(upper=ast.Constant(1)) if position else ast.Slice(build.constant(-1))
    )
    part = ast.Subscript(call.used(0, TABLE), end, ast.Del())
    call.emitter.emit(ast.Delete([part]))
    return True


def _concat(call: Call) -> Typed | None:
    emitter, shape = call.emitter, call.type_of(0).shape
    if shape is None or not shape.item.type.is_only(STRING | NUMBER):
        return None
    # Python evaluates the separator first.
    is_given = len(call.nodes) > 1
    if is_given and not call.nodes[1].is_stable and emitter.runs_code(*call.nodes[:2]):
        return None
    kinds, helper = shape.item.type.kinds, "show"
    if kinds & FLOAT and not emitter.version.shows_floats_as_usual:
        if kinds & ~NUMBER:
            return None
        helper = emitter.version.format_number.__name__
    separator = call.used(1, STRING) if is_given else ast.Constant("")
    items = _section(call, 2)
    if kinds != STRING:
        show = emitter.ported(helper) if kinds & FLOAT else emitter.builtin("str")
        items = emitter.python("map", show, items)
    return Typed(build.method_call(separator, "join", items), A_STRING)


def _unpack(call: Call) -> Packed | None:
    emitter, shape = call.emitter, call.type_of(0).shape
    if shape is None:
        return None
    values = emitter.types.lists[call.node]
    if shape.form == "tuple":
        items = map(seen_by_mypy, values.items)
        return Packed(call.used(0, TABLE), values_of(*items), "tuple")
    if values.rest is None:
        return _first_items(call, len(values.items), seen_by_mypy(shape.item.type))
    code = emitter.python("tuple", _section(call, 1))
    emitter.copied_lists[code] = code.args[0]
    return Packed(code, Values((), 0, seen_by_mypy(shape.item.type)), "rest")


def _first_items(call: Call, count: int, item: Type) -> Packed:
    emitter = call.emitter
    items, again = emitter.twice(call.used(0, TABLE), "items")
    lists = [items, *(copy_of(again) for _ in range(1, count))]
    codes: list[ast.expr] = [
        build.subscript(it, ast.Constant(at)) for at, it in enumerate(lists)
    ]
    if call.node in emitter.types.optional:
        item = item.optional()
        codes = [
            emitter.support("item", it, ast.Constant(at))
            for at, it in enumerate(lists, 1)
        ]
    return Packed(build.tuple_of(codes), values_of(*[item] * count), "tuple")


def _move(call: Call) -> Typed | None:
    emitter, made = call.emitter, call.emitter.types[call.node]
    source, target, last = call.type_of(0).shape, made.shape, call.nodes[-1]
    if source is None or target is None:
        return None
    is_new = type(last) is ir.NewTable and not last.fields
    is_alike = key_of(source.item.type) == key_of(target.item.type)
    if is_new and is_alike and call.nodes[3].constant == 1:
        return Typed(_section(call, 1, False), made)
    items, bounds = call.used(0, TABLE), [_integer(call, at) for at in (1, 2, 3)]
    if len(call.nodes) == 5:
        into = call.used(4, TABLE)
    else:
        items, into = emitter.twice(items, "items")
    return Typed(emitter.support("move", items, *bounds, into), made, not is_new)


def _extend(call: Call) -> bool:
    """For `table.move(source, first, last, #target + 1, target)`."""
    if len(call.nodes) != 5 or not _is_past_the_end(call, 3, 4):
        return False
    code = build.method_call(call.used(4, TABLE), "extend", _section(call, 1))
    call.emitter.emit(ast.Expr(code))
    return True


def _sort(call: Call) -> bool:
    emitter, shape, order = call.emitter, call.type_of(0).shape, call.nodes[-1]
    if shape is None:
        return False
    items = call.used(0, TABLE)
    if len(call.nodes) == 1:
        code = _sort_whole(call, items, shape)
    elif type(order) is ir.Closure and order.function in emitter.types.sort_keys:
        code = _sort_by_keys(call, items, shape, order.function)
    else:
        code = emitter.support("sort", items, call.used(1, FUNCTION))
    emitter.emit(ast.Expr(code))
    return True


def _sort_whole(call: Call, items: ast.expr, shape: Shape) -> ast.Call:
    """Equal integers or strings can't be told apart, but 0.0 and -0.0 can."""
    if shape.item.type.kinds in (INTEGER, STRING):
        return build.method_call(items, "sort")
    return call.emitter.support("sort_by", items)


def _sort_by_keys(
    call: Call, items: ast.expr, shape: Shape, order: ir.Function
) -> ast.Call:
    emitter, keys = call.emitter, call.emitter.types.sort_keys[order]
    is_reversed, first = all(each.is_descending for each in keys), order.parameters[0]
    if len(keys) == 1 and type(keys[0].value) is ir.Read:
        code = _sort_whole(call, items, shape)
    else:
        name = emitter.frame.names.fresh(first.variable.name)
        emitter.storage[first.variable] = Storage(name)
        parts = [emitter.used(each.value, NUMBER | STRING) for each in keys]
        parts = [
            ast.UnaryOp(ast.USub(), part) if key.is_descending != is_reversed else part
            for key, part in zip(keys, parts, strict=True)
        ]
        body = parts[0] if len(parts) == 1 else build.tuple_of(parts)
        code = emitter.support("sort_by", items)
        key = ast.Lambda(build.parameters([ast.arg(name)]), body)
        code.keywords.append(ast.keyword("key", key))
    if is_reversed:
        code.keywords.append(ast.keyword("reverse", ast.Constant(True)))
    return code


def _next(call: Call) -> Typed | Packed | None:
    emitter, shape, nothing = call.emitter, call.type_of(0).shape, ast.Constant(None)
    if shape is not None and shape.form == "dict" and call.wanted == 2:
        entries = emitter.python(
            "iter", build.method_call(call.used(0, TABLE), "items")
        )
        pair = emitter.python("next", entries, build.tuple_of([nothing, nothing]))
        types = (seen_by_mypy(it.type).optional() for it in (shape.key, shape.item))
        return Packed(pair, values_of(*types), "tuple", False)
    if shape is None or call.wanted != 1:
        return None
    if shape.form == "list":
        code = ast.IfExp(call.used(0, TABLE), ast.Constant(1), nothing)
        return Typed(code, AN_INTEGER.optional())
    first = emitter.python("next", emitter.python("iter", call.used(0, TABLE)), nothing)
    return Typed(first, seen_by_mypy(shape.key.type).optional())


def _raw_get(call: Call) -> Typed | None:
    emitter, shape = call.emitter, call.type_of(0).shape
    if shape is None or shape.form == "set" or call.type_of(1).may_be(NIL):
        return None
    table = call.used(0, TABLE)
    if shape.form == "list":
        code = emitter.support("item", table, emitter.typed(call.nodes[1]).code)
    elif shape.key.type.is_dynamic or not call.type_of(1).kinds & ~shape.key.type.kinds:
        code = build.method_call(
            table, "get", emitter.given(call.nodes[1], shape.key.type)
        )
    else:
        code = emitter.support("lookup", table, call.used(1, STRING | INTEGER))
    return Typed(code, seen_by_mypy(shape.item.type).optional())


def _raw_length(call: Call) -> Typed | None:
    if call.type_of(0).shape is None:
        return None
    return Typed(call.emitter.python("len", call.used(0, TABLE)), AN_INTEGER)


def _raw_equal(call: Call) -> Typed | None:
    if key_of(call.type_of(0).present()) != key_of(call.type_of(1).present()):
        # mypy would object that the two can't be the same.
        return None
    left, right = (call.emitter.given(it, call.emitter.types[it]) for it in call.nodes)
    return as_seen(build.compare(left, ast.Is(), right), A_BOOLEAN)


FORMS: Final[dict[str, Form]] = {
    "next": _next,
    "rawequal": _raw_equal,
    "rawget": _raw_get,
    "rawlen": _raw_length,
    "table.concat": _concat,
    "table.getn": _raw_length,
    "table.move": _move,
    "table.remove": _remove,
    "table.unpack": _unpack,
}
STATEMENT_FORMS: Final[dict[str, StatementForm]] = {
    "table.insert": _insert,
    "table.move": _extend,
    "table.remove": _discard,
    "table.sort": _sort,
}
