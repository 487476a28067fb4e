"""Spells each node of the IR as the plainest Python that keeps its meaning.

It serves code that is compiled at once and runs little. The other emitters fall back
on it, node by node.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Final, TypeAlias, TypeVar

from intopy.emit.limits import fit_limits
from intopy.languages.lua.emitters.plain import (
    arithmetic,
    calls,
    functions,
    logic,
    loops,
    metering,
    module,
    native,
    statements,
    strings,
    tables,
    variables,
)
from intopy.languages.lua.emitters.plain.context import (
    Emitter,
    ExpressionHandlers,
    StatementHandlers,
)
from intopy.languages.lua.ir import native as native_ir
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import operands

Result = TypeVar("Result")
# Takes an emitter, a node, and the code of the node's operands.
Spelling: TypeAlias = Callable[[Any, Any, list[ast.expr]], Result]

EXPRESSION_SPELLINGS: Final[Mapping[type, Spelling[ast.expr]]] = {
    ir.Arithmetic: arithmetic.arithmetic,
    ir.Box: logic.box,
    ir.Call: calls.call,
    ir.Chain: logic.chain,
    ir.CheckedField: tables.checked_field,
    ir.Choice: logic.choice,
    ir.Concat: strings.concat,
    ir.Conditional: logic.conditional,
    ir.Equal: logic.equal,
    ir.Index: tables.index,
    ir.Intrinsic: calls.intrinsic,
    ir.Iterate: loops.iterate,
    ir.Length: arithmetic.length,
    ir.MeteredKey: metering.metered_key,
    ir.Method: calls.method,
    ir.NewTable: tables.new_table,
    ir.Not: logic.negation,
    ir.Order: logic.order,
    ir.Pack: calls.pack,
    ir.Probe: calls.probe,
    ir.Range: loops.numbers,
    ir.Spread: calls.spread,
    ir.Truth: logic.truth,
    ir.Wrap: arithmetic.wrap,
    native_ir.Attribute: native.attribute,
    native_ir.Item: native.item,
    native_ir.New: native.new,
    native_ir.Operation: native.operation,
    ir.Walk: native.walk,
}
STATEMENT_SPELLINGS: Final[Mapping[type, Spelling[None]]] = {
    ir.Append: tables.append,
    ir.Assign: variables.assign,
    ir.AssignMany: variables.assign_many,
    ir.ChargeBySize: metering.charge_by_size,
    ir.Close: statements.close,
    ir.CloseLoop: loops.close_loop,
    ir.Declare: variables.declare,
    ir.Evaluate: statements.evaluate,
    ir.Return: statements.give_back,
    ir.Save: variables.save,
    ir.Store: tables.store,
    ir.Unpack: variables.unpack,
    native_ir.Assign: native.assign,
}


def after_operands(spell: Spelling[Result]) -> Callable[[Emitter, Any], Result]:
    return lambda emitter, node: spell(emitter, node, emitter.values(operands(node)))


class PlainEmitter(Emitter):
    expressions: ClassVar[ExpressionHandlers] = {
        **{kind: after_operands(spell) for kind, spell in EXPRESSION_SPELLINGS.items()},
        ir.Closure: functions.closure,
        ir.Constant: strings.literal,
        ir.Entries: loops.entries,
        ir.First: calls.first,
        ir.Library: calls.library,
        ir.Read: variables.read,
        ir.Temporary: variables.temporary,
        ir.Varargs: variables.varargs,
    }
    statements: ClassVar[StatementHandlers] = {
        **{kind: after_operands(spell) for kind, spell in STATEMENT_SPELLINGS.items()},
        ir.Block: loops.block,
        ir.Charge: metering.charge,
        ir.Clear: variables.clear,
        ir.Comment: statements.comment,
        ir.Define: functions.define,
        ir.For: loops.for_loop,
        ir.If: statements.branches,
        ir.Jump: loops.jump,
        ir.Release: variables.release,
        ir.Unreachable: statements.unreachable,
        ir.While: loops.while_loop,
    }

    def top_level(self) -> list[ast.stmt]:
        """The module's statements, but for its heading."""
        return module.launching(self)

    def assemble(self, body: list[ast.stmt], is_text: bool) -> ast.Module:
        """`is_text` says that it is bound for a file."""
        whole = ast.Module(body, [])
        fit_limits(whole, self.sites, is_text, None)
        module.add_heading(self, whole)
        return whole
