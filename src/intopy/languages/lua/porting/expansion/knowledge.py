"""What can be told of a closure's code from the values that it captured."""

from __future__ import annotations

import operator
from dataclasses import replace
from typing import Final, NamedTuple, TypeAlias

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.classes.evaluation.values import (
    Closure,
    Table,
    Undecided,
    Unknown,
    Value,
    as_key,
    is_true,
)
from intopy.languages.lua.porting.classes.recognition.probes import trial
from intopy.languages.lua.porting.expansion.writer import Writer
from intopy.languages.lua.porting.string_calls import call_string_function
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, children, descendants


class Known(NamedTuple):
    value: Value


# Each variable's value, or else its name in the new code.
Meanings: TypeAlias = dict[Variable | None, Known | str]

_ORDERS: Final = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_READERS: Final = ("ipairs", "pairs", "table.concat", "table.unpack")
_LOOPS: Final = (nodes.While, nodes.Repeat, nodes.NumericFor, nodes.GenericFor)


def captured_by(closure: Closure) -> Meanings:
    used = closure.function.scope.upvalues
    meanings: Meanings = {}
    for holder, cell in closure.upvalues.items():
        if isinstance(holder, ir.Local) and holder.variable in used:
            if holder.variable.is_assigned_by_closure or isinstance(cell.value, tuple):
                raise Undecided
            meanings[holder.variable] = Known(cell.value)
    return meanings


def value_of(
    writer: Writer, meanings: Meanings, node: nodes.Expression
) -> Known | None:
    """An expression's one value, if that is always the same."""
    match node:
        case nodes.Nil():
            return Known(None)
        case nodes.String() | nodes.Number() | nodes.Boolean():
            return Known(node.value)
        case nodes.Parenthesized():
            return value_of(writer, meanings, node.inner)
        case nodes.Name():
            meaning = meanings.get(writer.names.scopes.locals.get(node))
            return meaning if isinstance(meaning, Known) else None
        case nodes.Index():
            table = value_of(writer, meanings, node.table)
            key = table and value_of(writer, meanings, node.key)
            if table and key and isinstance(table.value, Table):
                return _field(writer, table.value, key.value)
        case nodes.MethodCall():
            parts = [
                value_of(writer, meanings, it)
                for it in (node.receiver, *node.arguments)
            ]
            given = [
                it.value for it in parts if it and isinstance(it.value, (str, int))
            ]
            is_known = len(given) == len(parts) and isinstance(given[0], str)
            if is_known and writer.names.keeps_strings():
                version = writer.names.primitives.version
                match call_string_function(version, node.method.value, given):
                    case [str(text)]:
                        return Known(text)
        case nodes.Binary():
            left = value_of(writer, meanings, node.left)
            right = left and value_of(writer, meanings, node.right)
            match node.operator, left, right:
                case "..", Known(str(first)), Known(str(second)):
                    return Known(first + second)
                case "==" | "~=", Known(str(first)), Known(str(second)):
                    return Known((first == second) == (node.operator == "=="))
                case symbol, Known(int(low)), Known(int(high)) if symbol in _ORDERS:
                    if type(low) is type(high) is int:
                        return Known(_ORDERS[symbol](low, high))
    return None


def _field(writer: Writer, table: Table, key: Value) -> Known | None:
    """Other code may change a table that has a name, but for its private keys."""
    is_open = writer.is_named(table) and key not in writer.dropped_keys
    if is_open and table in writer.reachable or isinstance(key, (Unknown, bool)):
        return None
    if key is None or key not in table.fields and table.metatable is not None:
        return None
    writer.reads.append((table, key))
    return Known(table.fields.get(key))


def must_hold(writer: Writer, meanings: Meanings, test: nodes.Expression) -> bool:
    """Whether it is true, and can't fail on the way."""
    if known := value_of(writer, meanings, test):
        return is_true(known.value)
    match test:
        case nodes.Binary(operator="or", left=nodes.Binary() as left):
            return (
                is_order(left)
                and _is_count(writer, meanings, left.left)
                and _is_count(writer, meanings, left.right)
                and must_hold(writer, meanings, test.right)
            )
    return False


def is_order(node: nodes.Expression) -> bool:
    return type(node) is nodes.Binary and node.operator in _ORDERS


def _is_count(writer: Writer, meanings: Meanings, node: nodes.Expression) -> bool:
    if known := value_of(writer, meanings, node):
        return type(known.value) is int
    variable = (
        writer.names.scopes.locals.get(node) if type(node) is nodes.Name else None
    )
    match variable and not variable.is_assigned and variable.initializer:
        case nodes.Call(callee=callee, arguments=[nodes.String(value="#"), *_]):
            return writer.names.path_of(callee) == "select"
    return False


def table_made_by(writer: Writer, meanings: Meanings, call: nodes.Call) -> str | None:
    """A constructor, for a call that only makes new tables from known ones."""
    world, scopes = writer.world, writer.names.scopes
    variable = (
        scopes.locals.get(call.callee) if type(call.callee) is nodes.Name else None
    )
    cells = world.top.cells.items()
    callee = [it.value for key, it in cells if getattr(key, "variable", 0) is variable]
    given = [
        (
            Known(Table())
            if type(it) is nodes.Table and not it.fields
            else value_of(writer, meanings, it)
        )
        for it in call.arguments
    ]
    arguments = tuple(it.value for it in given if it)
    tables = [it for it in arguments if isinstance(it, Table)]
    if not callee or not isinstance(callee[0], Closure) or None in given:
        return None
    if all(it not in world.origins or it in writer.reachable for it in tables):
        return None
    heap = world.heap
    writes, reads = len(heap.writes), len(heap.reads)
    with trial(world):
        match world.call(callee[0], arguments):
            case (Table() as made,) if made not in world.origins and all(
                it.table not in world.origins for it in heap.writes[writes:]
            ):
                parts: set[Table] = set()
                text = writer.write_copy(made, parts)
                if parts.isdisjoint(world.origins):
                    writer.reads += heap.reads[reads:]
                    return text
    return None


def items_of(
    writer: Writer, meanings: Meanings, loop: nodes.GenericFor
) -> list[Value] | None:
    """Those of a loop over `ipairs` of a known table that no other code can reach."""
    match loop.values:
        case [nodes.Call(callee=callee, arguments=[argument])] if (
            writer.names.path_of(callee) == "ipairs"
            and (known := value_of(writer, meanings, argument))
            and isinstance(table := known.value, Table)
            and not (writer.is_named(table) or table.metatable)
            and not may_break(split_exit(loop.body)[1])
        ):
            writer.reads.append((table, None))
            count = writer.world.heap.length(table)
            return [table.fields[as_key(it + 1)] for it in range(count)]
    return None


def split_exit(body: nodes.Block) -> tuple[nodes.Expression | None, nodes.Block]:
    """The test of a first `if ... then break end`, and the rest of a loop's body."""
    match body.statements:
        case [
            nodes.If(
                branches=[
                    nodes.Branch(body=nodes.Block(statements=[nodes.Break()])) as branch
                ],
                otherwise=None,
            ) as first,
            *rest,
        ]:
            return branch.condition, replace(body, start=first.end, statements=rest)
    return None, body


def may_break(body: nodes.Block) -> bool:
    found: list[AnyNode] = [body]
    for node in found:
        found += () if isinstance(node, _LOOPS) else children(node)
    return nodes.Break in map(type, found)


def may_inline(writer: Writer, closure: Closure, call: nodes.Call) -> bool:
    scope, names = closure.function.scope, writer.names
    function = scope.function
    surplus = call.arguments[len(function.parameters) :]
    return (
        not (writer.is_named(closure) or function.is_vararg)
        and writer.statement_of(closure) is writer.statement
        and all(it is function.body.statements[-1] for it in scope.returns)
        and all(len(it.values) < 2 for it in scope.returns)
        and not any(isinstance(it, nodes.MULTI_VALUED) for it in call.arguments)
        and all(map(_is_inert, surplus))
        and not any(
            # The level of an error counts the functions that are running.
            type(it) is nodes.Call
            and names.path_of(it.callee) == "error"
            and any(
                getattr(level, "value", 2) not in (0, 1) for level in it.arguments[1:]
            )
            for statement in writer.statements
            for it in descendants(statement)
        )
    )


def _is_inert(node: nodes.Expression) -> bool:
    if type(node) is nodes.Binary and node.operator in ("and", "or"):
        return _is_inert(node.left) and _is_inert(node.right)
    return not children(node)


def may_copy(
    writer: Writer, table: Table, node: nodes.Expression, parent: AnyNode
) -> bool:
    """Whether it is a table of constants, for a function that only looks at it."""
    scopes = writer.names.scopes
    is_plain = all(isinstance(it, (str, int, float)) for it in table.fields.values())
    if not is_plain or table.metatable or writer.is_named(table):
        return False
    if type(parent) is not nodes.Call or type(parent.callee) is not nodes.Name:
        return False
    variable = scopes.locals.get(parent.callee)
    function = variable.initializer if variable and not variable.is_assigned else None
    if type(function) is not nodes.Function or node not in parent.arguments:
        return False
    for binding in function.parameters[parent.arguments.index(node) :][:1]:
        readings = sum(
            type(it) is nodes.Call
            and writer.names.path_of(it.callee) in _READERS
            and any(
                type(first) is nodes.Name
                and scopes.locals.get(first) is scopes.declared[binding]
                for first in it.arguments[:1]
            )
            for it in descendants(function)
        )
        return readings == scopes.declared[binding].reads
    return False
