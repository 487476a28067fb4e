"""Gives each expression its cell."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Final, assert_never

from intopy.analysis import ranges
from intopy.languages.lua.analysis import statements
from intopy.languages.lua.analysis.conditions import assume, narrow, require
from intopy.languages.lua.analysis.facts import AnyCall
from intopy.languages.lua.analysis.refinements import (
    LibraryCall,
    call_library,
    loop_values,
    member_cell,
)
from intopy.languages.lua.analysis.state import Analysis, Compound
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types import operations
from intopy.languages.lua.types.lattice import (
    FALSE,
    FALSY,
    FLOAT,
    FUNCTION,
    INTEGER,
    NUMBER,
    STRING,
    TABLE,
    TRUE,
    Type,
)
from intopy.languages.lua.types.lists import (
    ANY_VALUES,
    Values,
    escape_values,
    exactly,
    flow_values,
    gathering,
    prepend,
)
from intopy.languages.lua.types.network import (
    ANY_CELL,
    BOOLEAN_CELL,
    FUNCTION_CELL,
    NIL_CELL,
    STRING_CELL,
    Cell,
    escape,
)
from intopy.languages.lua.types.operations import OBJECT, TRUTHY
from intopy.languages.lua.types.shapes import Part

INDEXABLE: Final = STRING | OBJECT

_TRUE: Final = Cell(Type(TRUE))
_FALSE: Final = Cell(Type(FALSE))
_FLOAT: Final = Cell(Type(FLOAT))
_NO_VALUES: Final = exactly(())


def evaluate(analysis: Analysis, node: nodes.Expression) -> Cell:
    if type(node) is nodes.Name:
        variable = analysis.scopes.locals.get(node)
        if variable is None:
            cell = _global(analysis, node) if analysis.is_closed else ANY_CELL
        elif variable in analysis.signatures:
            cell = FUNCTION_CELL
        else:
            cell = analysis.read(variable)
            if variable in analysis.aliases:
                analysis.library[node] = analysis.aliases[variable]
    elif type(node) is nodes.String:
        cell = STRING_CELL
    elif (
        type(node) is nodes.Call
        or type(node) is nodes.Index
        or type(node) is nodes.Binary
        or type(node) is nodes.MethodCall
        or type(node) is nodes.Unary
    ):
        return analysis.descent.visit(_chain, analysis, node)
    elif type(node) is nodes.Number:
        is_float = isinstance(node.value, float)
        cell = _FLOAT if is_float else integer(analysis, int(node.value))
    elif type(node) is nodes.Function:
        analysis.descent.visit(statements.walk_function, analysis, node)
        cell = FUNCTION_CELL
    elif type(node) is nodes.Table:
        cell = analysis.descent.visit(_construct, analysis, node)
    elif type(node) is nodes.Nil:
        cell = NIL_CELL
    elif type(node) is nodes.Boolean:
        cell = _TRUE if node.value else _FALSE
    elif type(node) is nodes.Parenthesized:
        cell = analysis.descent.visit(evaluate, analysis, node.inner)
    elif type(node) is nodes.Vararg:
        cell = analysis.frame.varargs.at(0)
    else:
        assert_never(node)
    if cell is not ANY_CELL:
        analysis.cells[node] = cell
    return cell


def integer(analysis: Analysis, value: int) -> Cell:
    cell = analysis.integers.get(value)
    if cell is None:
        cell = analysis.integers[value] = Cell(
            Type(INTEGER, *ranges.between(value, value))
        )
    return cell


def evaluate_list(analysis: Analysis, expressions: list[nodes.Expression]) -> Values:
    if not expressions:
        return _NO_VALUES
    cells = [evaluate(analysis, expression) for expression in expressions]
    tail = _all_values(analysis, expressions[-1])
    if tail is None:
        return exactly(cells)
    return prepend(analysis.network, cells[:-1], tail)


def _all_values(analysis: Analysis, last: nodes.Expression) -> Values | None:
    """The list that an evaluated expression gives, if it may give several values."""
    if type(last) is nodes.Call or type(last) is nodes.MethodCall:
        return analysis.calls.get(last, ANY_VALUES)
    return analysis.frame.varargs if type(last) is nodes.Vararg else None


def _global(analysis: Analysis, node: nodes.Name) -> Cell:
    if member := analysis.primitives.members_of("").get(node.name):
        analysis.library[node] = member
        return member_cell(member)
    return (
        Cell(Type(TABLE))
        if node.name in analysis.primitives.modules
        else analysis.global_cell(node.name)
    )


def _chain(analysis: Analysis, node: nodes.Expression) -> Cell:
    """Follows first operands in a loop, since such a chain may be of any length."""
    links: list[tuple[Callable[..., Cell], Compound]] = []
    while True:
        if type(node) is nodes.Index:
            links.append((_index, node))
            node = node.table
        elif type(node) is nodes.Call:
            links.append((_call, node))
            node = node.callee
        elif type(node) is nodes.Binary:
            links.append((_binary, node))
            node = node.left
        elif type(node) is nodes.MethodCall:
            links.append((_method_call, node))
            node = node.receiver
        elif type(node) is nodes.Unary:
            links.append((_unary, node))
            node = node.operand
        else:
            break
    cell = evaluate(analysis, node)
    while links:
        finish, link = links.pop()
        cell = finish(analysis, link, cell)
        analysis.compounds.append(link)
        if cell is not ANY_CELL:
            analysis.cells[link] = cell
    return cell


def _index(analysis: Analysis, node: nodes.Index, table: Cell) -> Cell:
    key = evaluate(analysis, node.key)
    name = node.key.value if type(node.key) is nodes.String else None
    if analysis.is_closed:
        require(analysis, node.table, INDEXABLE)
        module = node.table
        if (
            type(module) is nodes.Name
            and module.name in analysis.primitives.modules
            and module in analysis.scopes.globals
        ):
            analysis.module_reads.add(module)
            if member := analysis.primitives.members_of(module.name).get(name or ""):
                analysis.library[node] = member
                return member_cell(member)
    if name is None:
        return analysis.tables.read(table, key)
    return ANY_CELL if table is ANY_CELL else analysis.tables.slot(table, name)


def _record(analysis: Analysis, node: AnyCall, results: Values) -> Cell:
    analysis.calls[node] = results
    return results.at(0)


def _pass_out(analysis: Analysis, arguments: list[nodes.Expression]) -> Cell:
    """Evaluates the arguments of a function about which nothing is known."""
    for argument in arguments:
        cell = evaluate(analysis, argument)
        if cell is not ANY_CELL:
            escape(cell)
    if arguments and arguments[-1] in analysis.calls:
        escape_values(_all_values(analysis, arguments[-1]) or ANY_VALUES)
    return ANY_CELL


def _call(analysis: Analysis, node: nodes.Call, _: Cell) -> Cell:
    callee = node.callee
    if type(callee) is nodes.Name:
        variable = analysis.scopes.locals.get(callee)
        if variable is not None and variable in analysis.signatures:
            signature = analysis.signatures[variable]
            signature.calls.append((node, evaluate_list(analysis, node.arguments)))
            return _record(analysis, node, signature.results)
    member = analysis.library.get(callee)
    if member is not None:
        arguments = evaluate_list(analysis, node.arguments)
        call = LibraryCall(analysis, node.arguments, arguments)
        if (
            node in analysis.iterated
            and (turn := loop_values(member, call)) is not None
        ):
            analysis.iterated[node] = turn
            return ANY_CELL
        return _record(analysis, node, call_library(member, call))
    _pass_out(analysis, node.arguments)
    if analysis.is_closed:
        require(analysis, callee, FUNCTION | OBJECT)
    return ANY_CELL


def _method_call(analysis: Analysis, node: nodes.MethodCall, receiver: Cell) -> Cell:
    escape(receiver)
    if not analysis.is_closed:
        return _pass_out(analysis, node.arguments)
    network = analysis.network
    member = analysis.primitives.members_of("string").get(node.method.value)
    if member is None:
        _pass_out(analysis, node.arguments)
        require(analysis, node.receiver, INDEXABLE)
        return ANY_CELL
    arguments = prepend(network, [receiver], evaluate_list(analysis, node.arguments))
    require(analysis, node.receiver, INDEXABLE)
    escape_values(arguments)
    call = LibraryCall(analysis, [node.receiver, *node.arguments], arguments)
    if node in analysis.iterated and (turn := loop_values(member, call)) is not None:
        analysis.iterated[node] = _if_string(analysis, receiver, turn)
    return _record(
        analysis, node, _if_string(analysis, receiver, call_library(member, call))
    )


def _if_string(analysis: Analysis, receiver: Cell, results: Values) -> Values:
    """These results, unless the receiver turns out to have methods of its own."""
    if not receiver.ceiling & OBJECT:
        return results
    if receiver.readers is None:
        return ANY_VALUES
    network, either = analysis.network, gathering(len(results.leading))
    flow_values(network, results, either)

    def rule() -> None:
        if receiver.type.kinds & OBJECT:
            flow_values(network, ANY_VALUES, either)

    network.watch(rule, receiver)
    return either


def _binary(analysis: Analysis, node: nodes.Binary, left: Cell) -> Cell:
    operator, network = node.operator, analysis.network
    if operator == "and" or operator == "or":
        position = len(analysis.paths.log)
        assume(analysis, node.left, operator == "and")
        right = evaluate(analysis, node.right)
        analysis.paths.undo(position)
        if right is ANY_CELL:
            if operator == "or":
                escape(left)
            return ANY_CELL
        kept = network.only(left, FALSY if operator == "and" else TRUTHY)
        return network.union((kept, right))
    right = evaluate(analysis, node.right)
    if operator == "==" or operator == "~=":
        if left.ceiling & right.ceiling & TABLE:
            # One table's `__eq` would receive the other.
            network.union((left, right))
        return BOOLEAN_CELL
    escape(left)
    escape(right)
    is_closed = analysis.is_closed
    if is_closed:
        for side, cell, other in ((node.left, left, right), (node.right, right, left)):
            if cell.ceiling & ~(NUMBER | STRING | OBJECT):
                narrow(analysis, side, operations.if_computed_with, other)
    if operator in operations.ORDER:
        return BOOLEAN_CELL
    if left is ANY_CELL or right is ANY_CELL:
        return ANY_CELL
    rule = partial(operations.binary, operator, is_closed=is_closed)
    return network.derive(rule, left, right)


def _unary(analysis: Analysis, node: nodes.Unary, operand: Cell) -> Cell:
    is_closed = analysis.is_closed
    match node.operator:
        case "not":
            return BOOLEAN_CELL
        case "#":
            if is_closed:
                require(analysis, node.operand, INDEXABLE)
            return analysis.tables.slot(operand, Part.LENGTH)
        case "-":
            rule = operations.negate
        case "~":
            rule = operations.complement
        case _:
            assert_never(node.operator)
    return analysis.network.derive(partial(rule, is_closed=is_closed), operand)


def _construct(analysis: Analysis, node: nodes.Table) -> Cell:
    tables, fields = analysis.tables, node.fields
    table = tables.construct(
        {field.key.value for field in fields if type(field.key) is nodes.String}
    )
    count = 0
    for field in fields:
        if field.key is None:
            count += 1
            tables.store_slot(table, Part.ITEMS, evaluate(analysis, field.value))
            continue
        key, value = evaluate(analysis, field.key), evaluate(analysis, field.value)
        if type(field.key) is nodes.String:
            tables.store_slot(table, field.key.value, value)
            analysis.definitions.append((field.key.value, field.value))
        else:
            tables.store(table, key, value)
    if count:
        last = fields[-1]
        tail = _all_values(analysis, last.value) if last.key is None else None
        if tail is not None:
            count += ranges.LONGEST
            for cell in (*tail.leading, tail.rest):
                tables.store_slot(table, Part.ITEMS, cell)
        tables.store_slot(
            table, Part.KEYS, Cell(Type(INTEGER, *ranges.between(1, count)))
        )
    return table
