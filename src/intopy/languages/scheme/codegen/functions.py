"""Procedures as functions, and record types as classes."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TypeAlias

from intopy.emit import build, comments, jumps
from intopy.emit.closures import factory
from intopy.emit.names import Imports, Namespace
from intopy.languages.scheme import kinds as k
from intopy.languages.scheme import nodes
from intopy.languages.scheme.codegen.context import (
    DISCARD,
    RETURN,
    Destination,
    FunctionState,
    Lowering,
)
from intopy.languages.scheme.names import RESERVED, python_name

# `statements.suite`, which is passed in because that module imports this one.
LowerBody: TypeAlias = Callable[[Lowering, nodes.Node, Destination], list[ast.stmt]]


def named(
    lowering: Lowering, function: nodes.Lambda, name: str, lower_body: LowerBody
) -> None:
    above, text = lowering.comments.around_function(function.span)
    lowering.out.statements += above
    definition = _definition(lowering, function, name, lower_body)
    if docstring := comments.docstring(text):
        definition.body.insert(0, docstring)
    if function.copied:
        lowering.emit(build.assign(name, _from_factory(lowering, function, definition)))
    else:
        lowering.emit(definition)


def anonymous(
    lowering: Lowering, function: nodes.Lambda, lower_body: LowerBody
) -> ast.expr:
    definition = _definition(lowering, function, "", lower_body)
    if not function.copied and (expression := _as_lambda(function, definition)):
        return expression
    # Named only now, so as not to clash with an import that its body has added.
    definition.name = lowering.current.names.fresh(python_name(function.name))
    if function.copied:
        return _from_factory(lowering, function, definition)
    lowering.emit(definition)
    return build.name(definition.name)


def _as_lambda(function: nodes.Lambda, definition: ast.FunctionDef) -> ast.expr | None:
    match definition.body:
        case [ast.Return(ast.expr() as body)]:
            pass
        case [ast.Expr(ast.Call() as body)] if type(function.body) is nodes.Call:
            pass
        case _:
            return None
    for parameter in definition.args.args:
        parameter.annotation = None
    return ast.Lambda(definition.args, body)


def _from_factory(
    lowering: Lowering, function: nodes.Lambda, definition: ast.FunctionDef
) -> ast.expr:
    copied = [
        ast.arg(variable.python_name, _type_of(lowering, variable))
        for variable in function.copied
    ]
    name = lowering.current.names.fresh(f"make_{definition.name}")
    result = _signature(lowering, function)
    maker, call = factory(name, definition, copied, result, lowering.mark)
    lowering.emit(maker)
    return call


def _type_of(lowering: Lowering, variable: nodes.Variable) -> ast.expr | None:
    if variable.function:
        return _signature(lowering, variable.function)
    if variable.is_class and not lowering.is_direct:
        return build.subscript(build.name("type"), build.name(variable.python_name))
    return lowering.annotation(variable.kinds)


def _signature(lowering: Lowering, function: nodes.Lambda) -> ast.expr | None:
    result = lowering.annotation(function.result.kinds)
    if result is None or (function.escapes and function.result.kinds == k.ANY):
        return lowering.annotation(k.PROCEDURE)
    taken = [lowering.annotation(each.kinds) or result for each in function.parameters]
    given = ast.Constant(...) if function.is_variadic else ast.List(taken, build.LOAD)
    callable_type = lowering.module.imports.use("collections.abc", "Callable")
    return build.subscript(callable_type, build.tuple_of([given, result]))


def _definition(
    lowering: Lowering, function: nodes.Lambda, name: str, lower_body: LowerBody
) -> ast.FunctionDef:
    module, outer = lowering.module, lowering.current
    visible = [*RESERVED, *map(lowering.name, function.free)]
    names = Namespace(module.imports, visible, module.source_names)
    current = lowering.current = FunctionState(
        function, names, jumps.Jumps(names.fresh)
    )
    parameters = [
        ast.arg(lowering.name(each), lowering.annotation(each.kinds))
        for each in function.parameters
    ]
    opening: list[ast.stmt] = []
    rest = None
    if function.is_variadic:
        listed = parameters.pop()
        rest = ast.arg(names.fresh("arguments"), lowering.annotation(k.ANY))
        items = lowering.helper("values", "to_list", build.name(rest.arg))
        opening.append(build.assign(listed.arg, items, listed.annotation))
    result = function.result.kinds
    body = lower_body(lowering, function.body, DISCARD if result == k.VOID else RETURN)
    lowering.current = outer
    for kind, is_global in ((ast.Nonlocal, False), (ast.Global, True)):
        shared = [
            v.python_name
            for v in current.outer_assigned
            if (v.owner is None) is is_global
        ]
        if shared:
            opening.insert(0, kind(shared))
    body = build.suite(opening + current.declarations + _without_last_else(body))
    signature = build.parameters(parameters, rest=rest)
    return build.function(name, signature, body, lowering.annotation(result))


def _without_last_else(body: list[ast.stmt]) -> list[ast.stmt]:
    """Dedents a last `else` whose `if` always returns."""
    last = build.last_statement(body)
    if (
        type(last) is ast.If
        and not jumps.falls_through(last.body)
        and [type(each) for each in last.orelse] != [ast.If]
    ):
        body, last.orelse = body + last.orelse, []
    return body


def name_record(lowering: Lowering, record: nodes.Record) -> None:
    name = lowering.name(record.variable)
    if record.kinds != k.ANY and record not in lowering.records:
        lowering.records.append(record)
        lowering.module.shared.add(name)
    # Only a pair may have `car` and `cdr`, since compiled code reads them unchecked.
    names = Namespace(Imports((), ""), ["self", "car", "cdr", name], ())
    for slot in record.fields:
        slot.python_name = names.claim(python_name(slot.name))[0]


def define_record(lowering: Lowering, record: nodes.Record) -> None:
    parameters = [ast.arg("self")] + [
        ast.arg(slot.python_name, lowering.annotation(slot.kinds))
        for slot in record.given
    ]
    filling: list[ast.stmt] = []
    for slot in record.fields:
        target = ast.Attribute(build.name("self"), slot.python_name, build.STORE)
        annotation = None if slot in record.given else lowering.annotation(slot.kinds)
        if annotation is None:
            value = build.name(slot.python_name) if slot in record.given else None
            filling.append(build.assign(target, value or ast.Constant(None)))
        else:
            filling.append(ast.AnnAssign(target, annotation, ast.Constant(None), 0))
    slots = build.tuple_of(ast.Constant(slot.python_name) for slot in record.fields)
    signature, result = build.parameters(parameters), lowering.annotation(k.VOID)
    body = [
        build.assign("__slots__", slots),
        build.function("__init__", signature, build.suite(filling), result),
    ]
    base = lowering.runtime("values", "Record")
    lowering.emit(build.class_definition(record.variable.python_name, base, body))
