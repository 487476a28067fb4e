"""Gives each expression its cell in the constraint graph."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Final, assert_never

from intopy.analysis import ranges
from intopy.languages.lua.analysis import positions, statements
from intopy.languages.lua.analysis.facts import AnyCall
from intopy.languages.lua.analysis.library_calls import (
    LibraryCall,
    call_library,
    member_cell,
)
from intopy.languages.lua.analysis.narrowing import assume, narrow, require
from intopy.languages.lua.analysis.state import Analysis, Compound
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types import operations
from intopy.languages.lua.types.constraint_graph import (
    ANY_CELL,
    BOOLEAN_CELL,
    FUNCTION_CELL,
    NIL_CELL,
    STRING_CELL,
    Part,
    TypeCell,
    escape,
)
from intopy.languages.lua.types.lattice import (
    FALSE,
    FALSY,
    FLOAT,
    FUNCTION,
    INTEGER,
    NEVER,
    STRING,
    TABLE,
    TRUE,
    Type,
)
from intopy.languages.lua.types.lists import (
    ANY_VALUES,
    CellList,
    empty_list,
    escape_values,
    exactly,
    flow_values,
    prepend,
)
from intopy.languages.lua.types.operations import OBJECT, TRUTHY

INDEXABLE: Final = STRING | OBJECT

_TRUE: Final = TypeCell(Type(TRUE))
_FALSE: Final = TypeCell(Type(FALSE))
_FLOAT: Final = TypeCell(Type(FLOAT))
_NO_VALUES: Final = exactly(())


def evaluate(analysis: Analysis, node: nodes.Expression) -> TypeCell:
    if type(node) is nodes.Name:
        variable = analysis.scopes.locals.get(node)
        if variable is None:
            cell = _global(analysis, node) if analysis.is_whole_program else ANY_CELL
        elif variable in analysis.known_functions:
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
        cell = analysis.current.varargs.at(0)
    elif type(node) is nodes.Intrinsic:
        cell = FUNCTION_CELL
    else:
        assert_never(node)
    if cell is not ANY_CELL:
        analysis.cells[node] = cell
    return cell


def integer(analysis: Analysis, value: int) -> TypeCell:
    cell = analysis.integers.get(value)
    if cell is None:
        cell = analysis.integers[value] = TypeCell(
            Type(INTEGER, *ranges.between(value, value))
        )
    return cell


def evaluate_list(analysis: Analysis, expressions: list[nodes.Expression]) -> CellList:
    if not expressions:
        return _NO_VALUES
    cells = [evaluate(analysis, expression) for expression in expressions]
    tail = _all_values(analysis, expressions[-1])
    if tail is None:
        return exactly(cells)
    return prepend(analysis.graph, cells[:-1], tail)


def _all_values(analysis: Analysis, last: nodes.Expression) -> CellList | None:
    """The list that an evaluated expression gives, if it may give several values."""
    if type(last) is nodes.Call or type(last) is nodes.MethodCall:
        return analysis.calls.get(last, ANY_VALUES)
    return analysis.current.varargs if type(last) is nodes.Vararg else None


def _global(analysis: Analysis, node: nodes.Name) -> TypeCell:
    if member := analysis.primitives.members_of("").get(node.name):
        analysis.library[node] = member
        return member_cell(member)
    return (
        TypeCell(Type(TABLE))
        if node.name in analysis.primitives.modules
        else analysis.global_cell(node.name)
    )


def _chain(analysis: Analysis, node: nodes.Expression) -> TypeCell:
    """Follows first operands in a loop, since such a chain may be of any length."""
    links: list[tuple[Callable[..., TypeCell], Compound]] = []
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


def _index(analysis: Analysis, node: nodes.Index, table: TypeCell) -> TypeCell:
    key = evaluate(analysis, node.key)
    name = node.key.value if type(node.key) is nodes.String else None
    if analysis.is_whole_program:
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
        is_followed = analysis.is_whole_program and table is not ANY_CELL
        position = positions.of_read(analysis, node) if is_followed else "anywhere"
        return analysis.tables.read(table, key, position)
    return ANY_CELL if table is ANY_CELL else analysis.tables.slot(table, name)


def _record(analysis: Analysis, node: AnyCall, results: CellList) -> TypeCell:
    analysis.calls[node] = results
    return results.at(0)


def _escape_arguments(
    analysis: Analysis, arguments: list[nodes.Expression]
) -> TypeCell:
    """Evaluates the arguments of a function about which nothing is known."""
    for argument in arguments:
        cell = evaluate(analysis, argument)
        if cell is not ANY_CELL:
            escape(cell)
    if arguments and arguments[-1] in analysis.calls:
        escape_values(_all_values(analysis, arguments[-1]) or ANY_VALUES)
    return ANY_CELL


def _call(analysis: Analysis, node: nodes.Call, _: TypeCell) -> TypeCell:
    callee = node.callee
    if type(callee) is nodes.Name:
        variable = analysis.scopes.locals.get(callee)
        if variable is not None and variable in analysis.known_functions:
            known = analysis.known_functions[variable]
            known.calls.append((node, evaluate_list(analysis, node.arguments)))
            return _record(analysis, node, known.results)
    member = analysis.library.get(callee)
    if member is not None:
        arguments = evaluate_list(analysis, node.arguments)
        call = LibraryCall(analysis, node.arguments, arguments)
        if member.loop_typing and node in analysis.iterated:
            analysis.iterated[node] = member.loop_typing(call)
            return ANY_CELL
        return _record(analysis, node, call_library(member, call))
    _escape_arguments(analysis, node.arguments)
    if analysis.is_whole_program:
        require(analysis, callee, FUNCTION | OBJECT)
    return ANY_CELL


def _method_call(
    analysis: Analysis, node: nodes.MethodCall, receiver: TypeCell
) -> TypeCell:
    escape(receiver)
    if not analysis.is_whole_program:
        return _escape_arguments(analysis, node.arguments)
    graph = analysis.graph
    member = analysis.primitives.members_of("string").get(node.method.value)
    if member is None:
        _escape_arguments(analysis, node.arguments)
        require(analysis, node.receiver, INDEXABLE)
        return ANY_CELL
    arguments = prepend(graph, [receiver], evaluate_list(analysis, node.arguments))
    require(analysis, node.receiver, INDEXABLE)
    escape_values(arguments)
    call = LibraryCall(analysis, [node.receiver, *node.arguments], arguments)
    if member.loop_typing and node in analysis.iterated:
        iteration = member.loop_typing(call)
        analysis.iterated[node] = _if_string(analysis, receiver, iteration)
    return _record(
        analysis, node, _if_string(analysis, receiver, call_library(member, call))
    )


def _if_string(analysis: Analysis, receiver: TypeCell, results: CellList) -> CellList:
    """These results, unless the receiver turns out to have methods of its own."""
    if not receiver.possible_kinds & OBJECT:
        return results
    if receiver.readers is None:
        return ANY_VALUES
    graph, either = analysis.graph, empty_list(len(results.leading))
    flow_values(graph, results, either)

    def rule() -> None:
        if receiver.type.kinds & OBJECT:
            flow_values(graph, ANY_VALUES, either)

    graph.watch(rule, receiver)
    return either


def _binary(analysis: Analysis, node: nodes.Binary, left: TypeCell) -> TypeCell:
    symbol, graph = node.operator, analysis.graph
    if symbol == "and" or symbol == "or":
        position = len(analysis.paths.log)
        assume(analysis, node.left, symbol == "and")
        right = evaluate(analysis, node.right)
        analysis.paths.undo(position)
        if right is ANY_CELL:
            if symbol == "or":
                escape(left)
            return ANY_CELL
        kept = graph.only(left, FALSY if symbol == "and" else TRUTHY)
        return graph.union((kept, right))
    right = evaluate(analysis, node.right)
    operator = analysis.primitives.binary[symbol]
    if operator.family == "equality":
        if left.possible_kinds & right.possible_kinds & TABLE:
            # One table's `__eq` would receive the other.
            graph.union((left, right))
        return BOOLEAN_CELL
    escape(left)
    escape(right)
    is_whole_program = analysis.is_whole_program
    if is_whole_program:
        for side, cell, other in ((node.left, left, right), (node.right, right, left)):
            if cell.possible_kinds & ~(operator.accepts | OBJECT):
                rule = partial(operations.if_computed_with, operator.accepts)
                narrow(analysis, side, rule, other)
    if operator.typing is None:
        return BOOLEAN_CELL
    if left is ANY_CELL or right is ANY_CELL:
        return ANY_CELL
    rule = partial(operator.typing, is_whole_program=is_whole_program)
    return graph.derive(rule, left, right)


def _unary(analysis: Analysis, node: nodes.Unary, operand: TypeCell) -> TypeCell:
    if node.operator == "not":
        return BOOLEAN_CELL
    operator = analysis.primitives.unary[node.operator]
    if operator.typing is not None:
        rule = partial(operator.typing, is_whole_program=analysis.is_whole_program)
        return analysis.graph.derive(rule, operand)
    if analysis.is_whole_program:
        require(analysis, node.operand, operator.accepts | OBJECT)
    return analysis.tables.slot(operand, Part.LENGTH)


def _nil_if_several(count: Type) -> Type:
    return NIL_CELL.type if count.kinds and count.high > 1 else NEVER


def _construct(analysis: Analysis, node: nodes.Table) -> TypeCell:
    tables, fields = analysis.tables, node.fields
    count = sum(field.key is None for field in fields)
    table = tables.construct(
        {field.key.value for field in fields if type(field.key) is nodes.String},
        count,
    )
    analysis.constructed.append(table)
    for field in fields:
        if field.key is None:
            item = evaluate(analysis, field.value)
            tables.store_slot(table, Part.ITEMS, item)
            tables.irregular_if_nil(table, item)
            continue
        key, value = evaluate(analysis, field.key), evaluate(analysis, field.value)
        if type(field.key) is nodes.String:
            tables.store_slot(table, field.key.value, value)
        else:
            tables.store(table, key, value)
    if count:
        last = fields[-1]
        tail = _all_values(analysis, last.value) if last.key is None else None
        if tail is not None:
            count += ranges.LONGEST
            for cell in (*tail.leading, tail.rest):
                tables.store_slot(table, Part.ITEMS, cell)
            if analysis.is_whole_program:
                surplus = analysis.graph.derive(_nil_if_several, tail.size)
                tables.irregular_if_nil(table, surplus)
        tables.store_slot(
            table, Part.KEYS, TypeCell(Type(INTEGER, *ranges.between(1, count)))
        )
    return table
