"""Calls, and lists of values.

call(f, x)      invoke(o, "m", x)         the first result of an unknown function
callee(f)(x)    method(o, "m")(x)         all of its results
tail_function(f)(x)                       likewise, in constant stack
f(x)                                      a known function
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Final, Literal, TypeAlias

from intopy.emit import build
from intopy.languages.lua.analysis.facts import AnyCall
from intopy.languages.lua.codegen import (
    charges,
    constructors,
    conventions,
    expressions,
    functions,
    indexing,
    logic,
    records,
    standard,
    strings,
    variables,
)
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.codegen.operands import Many, Operand, Shape
from intopy.languages.lua.codegen.remarks import attach
from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, children
from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_KIND,
    ANY_RESULTS,
    FUNCTION,
    INTEGER,
    TABLE,
    Results,
    Type,
)
from intopy.runtime.lua.core.values import is_attribute

# What becomes of a call's results.
Use: TypeAlias = Literal["none", "first", "all", "tail"]
_MAY_DEFINE: Final = frozenset({nodes.Function, nodes.Table, nodes.Parenthesized})
# How many arguments `invoke` takes.
_MOST_INVOKED: Final = 5
# None of these reads what a table holds, unless through a metamethod.
_SETTLED: Final = (
    nodes.Binary,
    nodes.Boolean,
    nodes.Field,
    nodes.Nil,
    nodes.Number,
    nodes.Parenthesized,
    nodes.String,
    nodes.Table,
)


def is_open(lowering: Lowering, expression: nodes.Expression) -> bool:
    return conventions.is_open(lowering.facts, expression)


def varargs(lowering: Lowering) -> Many:
    node = build.name(lowering.frame.vararg)
    if lowering.hints is not None:
        lowering.hints.results[node] = ANY_RESULTS
        lowering.hints.unshared.add(node)
    return Many(Operand(node, is_pure=True, is_stable=True), "tuple", ANY_RESULTS)


def all_values(lowering: Lowering, expression: nodes.Expression) -> Many:
    if not isinstance(expression, (nodes.Call, nodes.MethodCall)):
        return varargs(lowering)
    lowering.nesting += 1
    many = lowering.descent.into(lower, lowering, expression, "all")
    many.operand = expressions.unnest(lowering, many.operand)
    return many


def spread_values(lowering: Lowering, expression: nodes.Expression) -> Many:
    """For values that will all be copied."""
    return charges.spread(lowering, all_values(lowering, expression))


def first_result(lowering: Lowering, call: AnyCall) -> Operand:
    return first_of(lowering, lower(lowering, call, "first"))


def first_of(lowering: Lowering, many: Many) -> Operand:
    operand = many.operand
    if many.shape == "single":
        return operand
    if many.shape == "tuple" and many.results.fewest:
        item = build.subscript(operand.node, ast.Constant(0))
        return Operand(item, many.results.at(0), many.static_at(0), operand.is_pure)
    node = lowering.helper("first", operand.node)
    return Operand(node, many.results.at(0), is_pure=operand.is_pure)


def spread(lowering: Lowering, many: Many) -> ast.expr:
    """All the values, as the last item of a Python call or tuple."""
    if many.shape == "single":
        return lowering.lua(many.operand)
    node = many.operand.node
    if many.shape == "tuple":
        return build.starred(node)
    return build.starred(lowering.helper("spread", node))


def is_exactly(many: Many, count: int) -> bool:
    return many.shape == "tuple" and many.results.exact_count == count


def take(lowering: Lowering, many: Many, count: int) -> ast.expr:
    """A tuple of just so many values."""
    if is_exactly(many, count):
        return many.operand.node
    return lowering.helper("take", ast.Constant(count), lowering.lua(many.operand))


def value_list(
    lowering: Lowering,
    sources: Sequence[nodes.Expression],
    earlier: list[Operand] | None = None,
    hint: str = "",
    count: int | None = None,
) -> tuple[list[Operand], Many | None]:
    """Adds the values of a list to any earlier operands; an open end comes apart.

    `count` is how many values will be used, if not all.
    """
    operands = [] if earlier is None else earlier
    is_fixed = not sources or not is_open(lowering, sources[-1])
    is_fixed |= lowering.is_annotated and count == len(sources)
    fixed = sources if is_fixed else sources[:-1]
    lowering.out.extend(operands, fixed, lambda e: expressions.value(lowering, e, hint))
    if is_fixed:
        return operands, None
    lower_rest = spread_values if count is None else all_values
    return operands, lowering.out.after(
        operands, lambda: lower_rest(lowering, sources[-1])
    )


def items(
    lowering: Lowering, operands: list[Operand], rest: Many | None
) -> list[ast.expr]:
    lowered = [lowering.lua(operand) for operand in operands]
    return lowered if rest is None else [*lowered, spread(lowering, rest)]


def as_results(
    lowering: Lowering, operands: list[Operand], rest: Many | None
) -> ast.expr:
    """A list of values in the form that functions return."""
    if rest is not None and not operands:
        return lowering.lua(rest.operand)
    if rest is None and len(operands) == 1:
        return lowering.lua(operands[0])
    return build.tuple_of(items(lowering, operands, rest))


def lower(lowering: Lowering, call: AnyCall, use: Use, is_tail: bool = False) -> Many:
    """`is_tail` is for the stack's sake; only the use "tail" also saves stack."""
    results = lowering.facts.results_of(call)
    opening = call.method if type(call) is nodes.MethodCall else call.callee
    notes = lowering.notes_among(opening.end, call.arguments, call.end)
    statics: tuple[int, ...] = ()
    if type(call) is nodes.MethodCall:
        node, shape, static = _method_call(lowering, call, use)
        receiver = variables.describe(lowering, call.receiver)
        names: tuple[str, ...] = (f"method '{call.method.value}'", receiver)
    else:
        selected = None if notes else _selection(lowering, call, use)
        if selected is not None:
            return Many(selected, "single", results)
        node, shape, static = _call(lowering, call, use, bool(notes))
        names = (variables.describe(lowering, call.callee),)
        if shape == "tuple" and (known := lowering.conventions.definition_called(call)):
            statics = lowering.conventions.of(known).statics
    if notes:
        assert isinstance(node, ast.Call)
        attach(node, node.args[len(node.args) - len(call.arguments) :], notes)
    lowering.sites.mark(node, call.line, names, is_tail)
    if lowering.hints is not None:
        lowering.hints.results[node] = results
    proven = results.at(0) if shape == "single" else ANY
    return Many(Operand(node, proven, static), shape, results, statics)


def _selection(lowering: Lowering, call: nodes.Call, use: Use) -> Operand | None:
    """`select("#", ...)`, or the first result of `select(n, ...)`."""
    if lowering.member_name(call.callee) != "select":
        return None
    match call.arguments:
        case [nodes.String(value="#"), nodes.Vararg()]:
            node = build.call(build.name("len"), varargs(lowering).operand.node)
            proven = lowering.facts.expressions.get(call, Type(INTEGER))
            return Operand(node, proven, INTEGER, True, True)
        case [selector, nodes.Vararg()] if lowering.is_annotated and use == "first":
            proven = lowering.facts.type_of(selector)
            if proven.kinds == INTEGER and proven.low > 0:
                position = expressions.value(lowering, selector)
                values = varargs(lowering).operand.node
                node = lowering.helper(
                    "nth", lowering.coerce(position, INTEGER), values
                )
                return Operand(node, is_pure=position.is_pure)
    return None


def _hint(callee: nodes.Expression, arguments: list[nodes.Expression]) -> str:
    """A name for a function that is passed to this one."""
    if _MAY_DEFINE.isdisjoint(map(type, arguments)):
        return ""
    if type(callee) is nodes.String:
        return f"{constructors.identifier_or(callee.value, 'the')}_callback"
    name = logic.name_for(callee).strip("_")
    return "callback" if name in ("", "value", "item", "result") else f"{name}_callback"


def _call(
    lowering: Lowering, call: nodes.Call, use: Use, has_notes: bool
) -> tuple[ast.expr, Shape, int]:
    # The helpers for objects make a tail call, which some blocks must not.
    is_bare = not (has_notes or use == "all" and lowering.frame.closings)
    if lowering.is_annotated and is_bare and (heir := records.as_heir(lowering, call)):
        return heir, "results", ANY_KIND
    imported = None
    if lowering.is_module_form:
        if use in ("none", "first") and (asked := standard.type_of(lowering, call)):
            return asked, "single", ANY_KIND
        imported = standard.function(lowering, call.callee)
    operands = [imported or expressions.value(lowering, call.callee)]
    _, rest = value_list(
        lowering, call.arguments, operands, _hint(call.callee, call.arguments)
    )
    function = operands.pop(0)
    definition = None if use == "tail" else lowering.conventions.definition_called(call)
    if definition is not None:
        arguments = functions.arguments_for(lowering, definition, operands, rest)
        node = ast.Call(function.node, arguments, [])
        convention = lowering.conventions.of(definition)
        shape = "single" if convention.shape == "nothing" else convention.shape
        return node, shape, convention.static
    arguments = items(lowering, operands, rest)
    member = lowering.member_name(call.callee)
    is_proven = member == "setmetatable" and function.static == FUNCTION
    if is_bare and (
        made := records.as_instance(
            lowering, call, None if is_proven else function, arguments
        )
    ):
        return (made, "single", TABLE) if is_proven else (made, "results", ANY_KIND)
    if member is not None and function.static == FUNCTION:
        return _library_call(function.node, member, arguments)
    if function.static == FUNCTION and use != "tail":
        return ast.Call(function.node, arguments, []), "results", ANY_KIND
    return _unknown_call(lowering, lowering.lua(function), arguments, use)


def _library_call(
    function: ast.expr, member: str, arguments: list[ast.expr]
) -> tuple[ast.expr, Shape, int]:
    node = ast.Call(function, arguments, [])
    declared: Results = primitives_of().member(member).results
    if declared.exact_count == 1:
        return node, "single", declared.at(0).kinds or ANY_KIND
    return node, "results", ANY_KIND


def _unknown_call(
    lowering: Lowering, function: ast.expr, arguments: list[ast.expr], use: Use
) -> tuple[ast.expr, Shape, int]:
    # Readable code makes the call itself wherever that is quicker.
    is_spread = bool(arguments) and type(arguments[-1]) is ast.Starred
    if use in ("first", "none") and not (
        lowering.is_annotated and (use == "none" or is_spread)
    ):
        return lowering.helper("call", function, *arguments), "single", ANY_KIND
    if use == "tail" and not lowering.is_annotated:
        return lowering.helper("tail_call", function, *arguments), "results", ANY_KIND
    guard = lowering.helper("tail_function" if use == "tail" else "callee", function)
    return ast.Call(guard, arguments, []), "results", ANY_KIND


def _method_call(
    lowering: Lowering, call: nodes.MethodCall, use: Use
) -> tuple[ast.expr, Shape, int]:
    hint = _hint(call.method, call.arguments)
    method = lowering.facts.library_methods.get(call)
    if method is not None:
        operands = [expressions.value(lowering, call.receiver)]
        arguments = items(
            lowering, *value_list(lowering, call.arguments, operands, hint)
        )
        return _library_call(lowering.library(method.name), method.name, arguments)
    name = strings.literal(lowering, call.method.value).node
    names = (
        f"method '{call.method.value}'",
        variables.describe(lowering, call.receiver),
    )
    if (field := indexing.field_name(lowering, name)) and _has_fields(
        lowering, call.receiver
    ):
        found = build.attribute(indexing.indexed(lowering, call.receiver).node, field)
        operands = [Operand(lowering.mark(found, call.method.line, *names))]
        operands.append(expressions.value(lowering, call.receiver))
        function, *arguments = items(
            lowering, *value_list(lowering, call.arguments, operands, hint)
        )
        return _unknown_call(lowering, function, arguments, use)
    receiver = _receiver(lowering, call.receiver)
    is_direct_tail = use == "tail" and lowering.is_annotated
    lookup = lowering.helper(
        "tail_method" if is_direct_tail else "method", receiver, name
    )
    operands = [
        Operand(lowering.mark(lookup, call.method.line, *names), static=FUNCTION)
    ]
    _, rest = value_list(lowering, call.arguments, operands, hint)
    bound = operands.pop(0).node
    arguments = items(lowering, operands, rest)
    if use == "tail" and not is_direct_tail:
        return lowering.helper("tail_call", bound, *arguments), "results", ANY_KIND
    # `invoke` looks the method up after its arguments, which must not show.
    if (
        use in ("none", "first")
        and bound is lookup
        and lowering.is_annotated
        and call.method.line == call.line
        and all(
            operand.is_stable or (operand.is_pure and _is_settled(lowering, argument))
            for operand, argument in zip(operands, call.arguments, strict=False)
        )
        and rest is None
        and len(arguments) <= _MOST_INVOKED
        and is_attribute(call.method.value)
    ):
        return lowering.helper("invoke", receiver, name, *arguments), "single", ANY_KIND
    return ast.Call(bound, arguments, []), "results", ANY_KIND


def _has_fields(lowering: Lowering, receiver: nodes.Expression) -> bool:
    """Whether readable code has it both as a value and as a table, at no cost."""
    variable = (
        lowering.scopes.locals.get(receiver) if type(receiver) is nodes.Name else None
    )
    if variable is None or not lowering.is_annotated:
        return False
    storage = lowering.storage[variable]
    return variables.is_stable(lowering, variable) and (
        storage.view_name is not None or storage.static == TABLE and not storage.is_view
    )


def _is_settled(lowering: Lowering, expression: nodes.Expression) -> bool:
    """Whether it is made only of literals and of variables that no call can assign."""
    pending: list[AnyNode] = [expression]
    for node in pending:
        if type(node) is nodes.Name:
            variable = lowering.scopes.locals.get(node)
            if variable is None or not variables.is_stable(lowering, variable):
                return False
        elif not isinstance(node, _SETTLED):
            return False
        pending += children(node)
    return True


def _receiver(lowering: Lowering, receiver: nodes.Expression) -> ast.expr:
    """`method` and `invoke` see through views."""
    variable = (
        lowering.scopes.locals.get(receiver) if type(receiver) is nodes.Name else None
    )
    if variable is not None and lowering.storage[variable].is_view:
        return indexing.indexed(lowering, receiver).node
    return lowering.lua(expressions.value(lowering, receiver))
