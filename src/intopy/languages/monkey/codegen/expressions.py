"""Expressions: the dispatcher, names, calls and literals."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import replace
from typing import Final, assert_never

from intopy.emit import build
from intopy.languages.monkey import nodes, printing
from intopy.languages.monkey.codegen import containers, operations, statements
from intopy.languages.monkey.codegen.context import Lowering, Operand, static_of
from intopy.languages.monkey.idioms import division_of_remainder
from intopy.languages.monkey.lattice import ANY, FUNCTION, INTEGER, Type
from intopy.languages.monkey.scopes import Variable
from intopy.runtime.monkey.values import BUILTINS

# CPython and black recurse over expressions, so deeper ones are cut into statements.
_MAX_NESTING: Final = 16
_USES_WORTH_NARROWING: Final = 3


def value(lowering: Lowering, node: nodes.Expression) -> Operand:
    return operations.wrapped(lowering, _unwrapped(lowering, node))


def _values(lowering: Lowering, items: Iterable[nodes.Expression]) -> list[Operand]:
    return lowering.out.extend([], items, lambda item: value(lowering, item))


def _unwrapped(lowering: Lowering, node: nodes.Expression) -> Operand:
    """Leaves overflow unwrapped, so that a whole sum or product needs one `wrap`."""
    lowering.nesting += 1
    operand = lowering.descent.into(_lower, lowering, node)
    operand.type = lowering.facts.types[node]
    if not lowering.is_type_checked and operand.static == "Value":
        operand.static = static_of(operand.type)
    if lowering.nesting % _MAX_NESTING == 0:
        (operand,) = lowering.atoms(operations.wrapped(lowering, operand))
    lowering.nesting -= 1
    return operand


def _lower(lowering: Lowering, node: nodes.Expression) -> Operand:
    match node:
        case nodes.Integer():
            return Operand(build.constant(node.value), "int", is_stable=True)
        case nodes.Boolean():
            return Operand(ast.Constant(node.value), "bool", is_stable=True)
        case nodes.String():
            return Operand(ast.Constant(node.value), "str", is_stable=True)
        case nodes.Name():
            return _name(lowering, node)
        case nodes.Prefix():
            if node.operator == "!":
                return operations.inverted(lowering, value(lowering, node.operand))
            return operations.negated(
                lowering, node, _unwrapped(lowering, node.operand)
            )
        case nodes.Infix():
            return _infix(lowering, node)
        case nodes.If():
            return statements.if_value(lowering, node)
        case nodes.Function():
            name = lowering.names.fresh("function")
            statements.define(lowering, node, name)
            return Operand(build.name(name), "Function", is_stable=True)
        case nodes.Call():
            return _call(lowering, node)
        case nodes.Array():
            elements = _values(lowering, node.elements)
            display = ast.List([each.node for each in elements], build.LOAD)
            return Operand(display, "Array", scalars=containers.scalars_of(elements))
        case nodes.Hash():
            return _hash(lowering, node)
        case nodes.Index():
            pair = _values(lowering, (node.container, node.key))
            return containers.index(lowering, node, *pair)
        case nodes.Quote():
            return _quote(lowering, node)
        case nodes.Unquote():
            inner = value(lowering, node.value).node
            return Operand(lowering.fallible("unquote", node, inner), "str")
        case _:
            assert_never(node)


def _infix(lowering: Lowering, node: nodes.Infix) -> Operand:
    if division := division_of_remainder(node, lowering.scopes):
        sides = division.left, division.right
        if all(lowering.facts.types[side].is_only(INTEGER) for side in sides):
            return operations.remainder(lowering, division, *_values(lowering, sides))
    lower = _unwrapped if node.operator in ("+", "-", "*") else value
    sides = node.left, node.right
    pair = lowering.out.extend([], sides, lambda side: lower(lowering, side))
    return operations.infix(lowering, node, *pair)


def _builtin_name(lowering: Lowering, node: nodes.Expression) -> str | None:
    if not isinstance(node, nodes.Name) or lowering.session is not None:
        return None
    is_builtin = node.name in BUILTINS and not lowering.scopes.lookups[node].variables
    return node.name if is_builtin else None


def _name(lowering: Lowering, node: nodes.Name) -> Operand:
    """A name that may not be bound yet becomes `bound("x", x_2, x)`."""
    lookup = lowering.scopes.lookups[node]
    choices: list[ast.expr] = [
        build.name(lowering.identifiers[each]) for each in lookup.variables
    ]
    if (only := lookup.only) and not (
        only.may_be_read_unbound and lowering.is_type_checked
    ):
        # Only its own function can bind it again, and not while another runs.
        is_stable = only.bindings == 1 or only.owner is not lowering.scope
        declared = _declared(lowering, node, only) if lowering.is_type_checked else ANY
        return replace(lowering.annotated(choices[0], declared), is_stable=is_stable)
    if lookup.is_certain:
        pass
    elif lowering.session is not None:
        table, name = build.name(lowering.session[0]), ast.Constant(node.name)
        if not choices:
            return Operand(
                lowering.located(build.subscript(table, name), node), "Value"
            )
        get = build.attribute(table, "get")
        choices.append(build.call(get, name, lowering.runtime("UNBOUND")))
    elif node.name in BUILTINS:
        choices.append(lowering.runtime(containers.runtime_name(node.name)))
        if not lookup.variables:
            return Operand(choices[0], "Function", is_stable=True)
    found = lowering.fallible("bound", node, ast.Constant(node.name), *choices)
    return Operand(found, "Value")


def _declared(lowering: Lowering, node: nodes.Name, variable: Variable) -> Type:
    """The type that mypy knows. One `x = as_hash(x)` may replace a cast at each use."""
    declared, proved = lowering.type_of(variable), lowering.facts.types[node]
    static = static_of(proved)
    is_fixed = variable.bindings == 1 and variable.owner is lowering.scope
    is_frequent = lowering.reads_as[variable, static] >= _USES_WORTH_NARROWING
    is_container = static_of(declared) == "Value" and static in ("Array", "Hash")
    if not (is_container and is_fixed and is_frequent):
        return declared
    # The cast loses the elements' type.
    narrow = Type(proved.kinds)
    if variable not in lowering.narrowed:
        lowering.narrowed.add(variable)
        name = lowering.identifiers[variable]
        wide = Operand(build.name(name), "Value")
        lowering.emit(build.assign(name, lowering.coerced(wide, narrow)))
    return narrow


def _call(lowering: Lowering, node: nodes.Call) -> Operand:
    if builtin := _builtin_name(lowering, node.callee):
        arguments = _values(lowering, node.arguments)
        return containers.builtin_call(lowering, node, builtin, arguments)
    callee, *arguments = _values(lowering, (node.callee, *node.arguments))
    given = [each.node for each in arguments]
    definition = _definition(lowering, node.callee)
    if definition is not None and len(definition.parameters) <= len(arguments):
        for at, parameter in enumerate(
            lowering.scopes.functions[definition].parameters
        ):
            given[at] = lowering.coerced(arguments[at], lowering.type_of(parameter))
        direct = lowering.located(build.call(callee.node, *given), node)
        return lowering.annotated(direct, lowering.result_of(definition))
    if node in lowering.facts.checked_calls or not callee.type.is_only(FUNCTION):
        function = lowering.helper("callee", callee.node, ast.Constant(len(given)))
    elif lowering.is_type_checked and isinstance(callee.node, ast.IfExp):
        # Without the cast, mypy might infer too narrow a signature.
        function = lowering.helper("as_function", callee.node)
    else:
        function = lowering.coerced(callee, Type(FUNCTION))
    return Operand(lowering.located(build.call(function, *given), node), "Value")


def _definition(lowering: Lowering, callee: nodes.Expression) -> nodes.Function | None:
    """The function whose `def` is being called by name."""
    if isinstance(callee, nodes.Name):
        variable = lowering.scopes.lookups[callee].only
        return variable.definition if variable else None
    return callee if isinstance(callee, nodes.Function) else None


def _hash(lowering: Lowering, node: nodes.Hash) -> Operand:
    def lower(item: nodes.Pair | nodes.Expression) -> Operand:
        if isinstance(item, nodes.Pair):
            return containers.hash_key(lowering, item, value(lowering, item.key))
        return value(lowering, item)

    items: list[nodes.Pair | nodes.Expression] = []
    for pair in node.pairs:
        items += (pair, pair.value)
    operands = lowering.out.extend([], items, lower)
    lowered = [each.node for each in operands]
    display = ast.Dict([*lowered[::2]], lowered[1::2])
    return Operand(display, "Hash", scalars=containers.scalars_of(operands[1::2]))


def _quote(lowering: Lowering, node: nodes.Quote) -> Operand:
    """`quote(1 + unquote(x))` becomes `quote("(1 + ", unquote(x), ")")`."""
    first, *texts = printing.template_texts(node.template)
    parts: list[ast.expr] = [ast.Constant(first)] if first else []
    for hole, text in zip(_values(lowering, nodes.unquotes(node)), texts, strict=True):
        parts += [hole.node, ast.Constant(text)] if text else [hole.node]
    return Operand(lowering.helper("quote", *parts), "Value")
