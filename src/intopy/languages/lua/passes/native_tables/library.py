"""The calls of the `table` library that have a form for a native list."""

from __future__ import annotations

from typing import Final, Literal

from intopy.languages.lua.ir import building, native
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import A_STRING, effect_of
from intopy.languages.lua.ir.forms import Form
from intopy.languages.lua.types.lattice import INTEGER, NIL, NUMBER, STRING, Type
from intopy.languages.lua.types.operations import join

_NIL: Final = Type(NIL)


def has_native_form(call: ir.Call, name: str, are_results_used: bool) -> bool:
    """Any other call could fail, leave a gap, or give a list of no results."""
    if not name.startswith("table.") or (call.member and call.member.home):
        return False
    match name.removeprefix("table."), call.arguments:
        case "insert", [_, value]:
            return not are_results_used and type(value) is not ir.Spread
        case "insert", [table, ir.Constant(type=Type(_, 1, 1)), value]:
            is_plain = not are_results_used and not value.type.may_be(NIL)
        case "remove", [table, ir.Constant(type=Type(_, 1, 1))]:
            is_plain = True
        case "concat", [table, separator]:
            is_plain = separator.type.kinds == STRING
        case "concat" | "remove", [table]:
            is_plain = True
        case "sort", [table]:
            is_plain = not are_results_used
        case _:
            return False
    return is_plain and not table.type.may_be(NIL)


def suits(call: ir.Call, items: int) -> bool:
    """Whether such a call can't fail on items of these kinds."""
    assert call.member is not None
    if call.member.name == "table.sort":
        return items in (INTEGER, STRING)
    return call.member.name != "table.concat" or not items & ~(NUMBER | STRING)


def in_native_form(call: ir.Call, name: str, form: Form) -> native.Operation:
    (table, *others), site = call.arguments, call.site
    if name == "table.sort":
        return operation("method", "sort", site, _NIL, table)
    if name == "table.remove":
        helper = "remove_first" if others else "remove_last"
        found = operation("helper", helper, site, join(form.item, _NIL), table)
        found.type = call.type
        return found
    if name == "table.concat":
        separator = others[0] if others else building.string("")
        # As a method's owner, the separator is evaluated first.
        is_free = separator.is_stable or effect_of(table, separator) == ir.PURE
        if form.item.kinds == STRING and is_free:
            return operation("method", "join", site, A_STRING, separator, table)
        return operation("helper", "join_items", site, A_STRING, table, separator)
    if len(others) == 2:
        first = building.number(0)
        return putting("method", "insert", site, form, table, first, others[1])
    return appending(site, form, table, others[0])


def operation(
    callee: Literal["method", "builtin", "helper"],
    name: str,
    site: ir.Site,
    result: Type,
    *operands: ir.Expression,
) -> native.Operation:
    parameters = [each.type for each in operands]
    return native.Operation(
        result, ir.EFFECTFUL, callee, name, [*operands], parameters, result, site
    )


def putting(
    callee: Literal["method", "helper"],
    name: str,
    site: ir.Site,
    form: Form,
    *operands: ir.Expression,
) -> native.Operation:
    """A call whose last operand goes into the container."""
    call, value = operation(callee, name, site, _NIL, *operands), operands[-1]
    call.parameters[-1] = join(form.item, _NIL) if value.type.may_be(NIL) else form.item
    return call


def appending(
    site: ir.Site, form: Form, table: ir.Expression, value: ir.Expression
) -> native.Operation:
    if table.type.may_be(NIL) or value.type.may_be(NIL):
        return putting("helper", "insert_item", site, form, table, value)
    return putting("method", "append", site, form, table, value)
