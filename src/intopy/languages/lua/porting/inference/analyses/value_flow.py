"""Where each integer may go in the whole project, in any order of statements.

A place is an expression, a variable, a field's name, a function for its results, or a
shape for its items.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import Final, TypeAlias

from intopy.languages.lua.inferred.structures import Use
from intopy.languages.lua.inferred.typing import Typing
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import Node, key_of, with_stores
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.inference.inputs.tolerance import position_of
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import FUNCTION

# From a place, to a place.
Flow: TypeAlias = tuple[object, object]
# The one place for all that dynamic code holds, or that passes through callbacks.
UNKNOWN: Final = object()


def flows(walker: Walker) -> Iterator[Flow]:
    typing = walker.typing
    for function in walker.modules_of:
        signature = typing.signature_of(function)
        if signature.is_escaped or signature.is_dynamic or function in typing.passed:
            yield function, UNKNOWN
            yield from product([UNKNOWN], [*function.parameters, (function, "...")])
        for node in with_stores(walker.own_nodes[function]):
            yield from _of_node(typing, function, node)
            if isinstance(node, ir.Expression) and type(node) is not ir.Library:
                yield from _of_contents(typing, node)


def _of_contents(typing: Typing, node: ir.Expression) -> Iterator[Flow]:
    """A table stands for its items, so a store through one name shows in all."""
    value = typing[node]
    shape = value.shape
    if shape is not None:
        yield from ((node, shape), (shape, node))
    if value.is_dynamic or shape and (shape.reason or Use.ESCAPED in shape.uses):
        yield from ((node, UNKNOWN), (UNKNOWN, node))


def _of_node(typing: Typing, function: ir.Function, node: Node) -> Iterator[Flow]:
    match node:
        case ir.Read() | linked.ModuleRead():
            yield node.local, node
        case ir.Declare() | ir.Assign() | linked.ModuleAssign():
            yield from product(operands(node), [node.local])
        case ir.AssignMany():
            yield from zip(node.values, node.locals, strict=False)
        case ir.Save():
            yield node.value, node.temporary
        case ir.Unpack() | ir.For():
            counts = type(node.source) is ir.Entries and node.source.walks == "items"
            yield from product([node.source], node.targets[counts:])
        case ir.Range():
            yield from product(node.bounds[::2], [node])
        case ir.Return():
            yield from product(operands(node), [function])
        case ir.Finish():
            yield from product(node.values, [UNKNOWN])
        case ir.Varargs():
            yield (function, "..."), node
        case ir.Index():
            yield from product([node.table, *filter(None, [key_of(node)])], [node])
        case ir.Append():
            yield node.value, node.table
        case ir.Store():
            yield from _of_store(typing, node.table, node.key, node.value)
        case ir.NewTable():
            for each in node.fields:
                yield from _of_store(typing, node, each.key, each.value)
        case linked.NewObject():
            yield from zip(node.values, node.names, strict=False)
        case linked.DefineAttribute():
            yield node.value, node.name
        case ir.Call() if node in typing.library_calls:
            yield from _of_library_call(typing, node)
        case ir.Expression() if type(node) is ir.Call or node in typing.callees:
            yield from _of_call(typing, node)
        case ir.Arithmetic():
            is_cut = node in typing.wrapped or node in typing.dynamic
            if not is_cut and node.operator.family != "bitwise":
                # A remainder is no larger than the divisor.
                yield from product(node.operands[node.operator.symbol == "%" :], [node])
        case ir.Expression() if type(node) is not ir.Length:
            yield from product(operands(node), [node])


def _of_store(
    typing: Typing,
    table: ir.Expression,
    key: ir.Expression | None,
    value: ir.Expression,
) -> Iterator[Flow]:
    shape, name = typing[table].shape, key and key.constant
    if isinstance(name, str):
        yield value, name
    if not isinstance(name, str) or not (shape is None or shape.keeps_fields):
        yield value, table
    elif typing[table].is_dynamic:
        yield value, UNKNOWN
    if key is not None and not (shape and shape.form == "list"):
        yield key, table


def _of_library_call(typing: Typing, node: ir.Call) -> Iterator[Flow]:
    member, arguments, _ = typing.library_calls[node]
    if member.name.startswith(("string.", "utf8.")):
        return
    yield from product(arguments, [node])
    if member.name in ("table.insert", "rawset"):
        yield arguments[-1], arguments[0]
    elif member.name == "table.move":
        yield arguments[0], arguments[-1]
    elif member.name.startswith("coroutine.") or any(
        typing[each].kinds == FUNCTION for each in arguments
    ):
        yield from product(arguments, [UNKNOWN])
        yield UNKNOWN, node


def _of_call(typing: Typing, node: ir.Expression) -> Iterator[Flow]:
    """An operator or a loop may call a function too."""
    callee = typing.callees.get(node)
    functions = callee.find().functions if callee else []
    given = node.arguments if type(node) is ir.Call else operands(node)
    if not functions or node in typing.dynamic:
        yield from product(given, [UNKNOWN])
        yield UNKNOWN, node
    for function in functions:
        yield function, node
        for argument in given:
            takers: list[object] = [*function.parameters, (function, "...")]
            if type(node) is ir.Call:
                takers = takers[min(position_of(node, argument), len(takers) - 1) :]
                takers = takers if type(argument) is ir.Spread else takers[:1]
            yield from product([argument], takers)
