"""The dispatcher that makes a term of an expression, and the terms of variables."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from typing import Any, Final

from intopy.languages.lua.emitters.fast import operands
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.expressions import (
    arithmetic,
    calls,
    constructors,
    fused_arithmetic,
    logic,
    native,
    strings,
    tables,
    value_lists,
)
from intopy.languages.lua.emitters.fast.terms import Term
from intopy.languages.lua.emitters.plain import variables
from intopy.languages.lua.ir import native as native_ir
from intopy.languages.lua.ir import nodes as ir


def reduce(emitter: Speculating, node: ir.Expression) -> Term:
    found = _REDUCTIONS.get(type(node), operands.in_place)(emitter, node)
    found.node, found.type = node, node.type
    return found


def _read(emitter: Speculating, node: ir.Read) -> Term:
    code = variables.read(emitter, node)
    is_stable = node.effect == ir.STABLE and type(code) is ast.Name
    return Term(code, "safe", is_stable, likely=emitter.scope.likely.get(node.local, 0))


def _temporary(emitter: Speculating, node: ir.Temporary) -> Term:
    code = variables.temporary(emitter, node)
    return Term(code, "safe", True, likely=emitter.scope.likely.get(node, 0))


def _stable(emitter: Speculating, node: ir.Expression) -> Term:
    return Term(emitter.expressions[type(node)](emitter, node), "safe", True)


def _closure(emitter: Speculating, node: ir.Closure) -> Term:
    code = emitter.closures[node.function]
    return Term(code, "safe", True) if node.is_stable else Term(code)


def _library(emitter: Speculating, node: ir.Library) -> Term:
    return Term(emitter.member(node.member.name, node.member), "safe", True)


_REDUCTIONS: Final[Mapping[type, Callable[[Speculating, Any], Term]]] = {
    ir.Arithmetic: arithmetic.reduce,
    ir.Box: logic.box,
    ir.Call: calls.call,
    ir.Chain: logic.chain,
    ir.Choice: logic.choice,
    ir.Closure: _closure,
    ir.Concat: strings.concat,
    ir.Conditional: logic.conditional,
    ir.Constant: _stable,
    ir.Equal: logic.equal,
    ir.First: calls.first,
    ir.Index: tables.index,
    ir.Length: tables.length,
    ir.Library: _library,
    ir.NewTable: constructors.new_table,
    ir.Not: logic.negation,
    ir.Order: logic.order,
    ir.Pack: value_lists.pack,
    ir.Read: _read,
    ir.Spread: value_lists.spread,
    ir.Temporary: _temporary,
    ir.Truth: logic.truth,
    ir.Varargs: _stable,
    ir.Wrap: fused_arithmetic.wrap,
    native_ir.Attribute: native.attribute,
    native_ir.Item: native.item,
    native_ir.New: native.new,
    native_ir.Operation: native.operation,
}
