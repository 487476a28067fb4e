"""Spells the IR for speed, by expanding the runtime's helpers in place.

Code speculates: it tries a whole expression with Python's own operations, under a `try`
that costs nothing until it fails. The handler is the expression's plain form.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Final

from intopy.languages.lua.emitters.fast import expressions, operands, speculation
from intopy.languages.lua.emitters.fast.context import FunctionState, Speculating
from intopy.languages.lua.emitters.fast.expressions import native
from intopy.languages.lua.emitters.fast.statements import (
    appending,
    assignments,
    branches,
    effects,
    loops,
    stores,
)
from intopy.languages.lua.emitters.fast.terms import codes_of
from intopy.languages.lua.emitters.plain import PlainEmitter
from intopy.languages.lua.emitters.plain.context import StatementHandlers
from intopy.languages.lua.emitters.plain.variables import clear_names
from intopy.languages.lua.ir import native as native_ir
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body, assigned_by


def _in_a_block(handler: Callable[[Any, Any], None]) -> Callable[[Any, Any], None]:
    def handle(emitter: Speculating, statement: ir.Statement) -> None:
        emitter.scope.blocks += 1
        handler(emitter, statement)
        emitter.scope.blocks -= 1

    return handle


def _labelled_block(emitter: Speculating, statement: ir.Block) -> None:
    emitter.scope.drop_assignable_views()
    PlainEmitter.statements[ir.Block](emitter, statement)


# These serve code that stays plain too, as a loop inside it does not.
_COMPOUND: Final[StatementHandlers] = {
    **PlainEmitter.statements,
    **{
        kind: _in_a_block(PlainEmitter.statements[kind])
        for kind in (ir.Close, ir.CloseLoop)
    },
    ir.Block: _in_a_block(_labelled_block),
    ir.For: loops.for_loop,
    ir.If: branches.branches,
    ir.While: loops.while_loop,
}
_EXPANDED: Final[StatementHandlers] = {
    **_COMPOUND,
    ir.Append: appending.append,
    ir.Assign: assignments.assign,
    ir.AssignMany: assignments.assign_many,
    ir.Declare: assignments.declare,
    ir.Evaluate: effects.evaluate,
    ir.Return: effects.give_back,
    ir.Save: assignments.save,
    ir.Store: stores.store,
    ir.Unpack: assignments.unpack,
    native_ir.Assign: native.assign,
}


class FastEmitter(Speculating):
    reduce = expressions.reduce
    settled = speculation.settled

    def top_level(self) -> list[ast.stmt]:
        body = super().top_level()
        # It points back at the emitter, whose trees would then wait for the collector.
        del self.out
        return body

    def value(self, node: ir.Expression) -> ast.expr:
        if self.expands:
            return self.settled(self.reduce(node)).code
        return self.expressions[type(node)](self, node)

    def values(self, nodes: Sequence[ir.Expression]) -> list[ast.expr]:
        if self.expands:
            return codes_of(operands.terms(self, nodes))
        return super().values(nodes)

    def statement(self, node: ir.Statement) -> None:
        scope = self.scope
        self.line, scope.in_use = node.line, 0
        (_EXPANDED if self.expands else _COMPOUND)[type(node)](self, node)
        if scope.views:
            for local in assigned_by(node):
                scope.views.pop(local, None)
        self._clear_temporaries()

    def _clear_temporaries(self) -> None:
        if self.counts_memory:
            clear_names(self, self.scope.temporaries[: self.scope.in_use])

    def block(self, body: Body) -> list[ast.stmt]:
        if not body:
            return []
        in_use, line = self.scope.in_use, self.line
        self.depth += 1
        inner, _ = self.branch(
            partial(self.descent.visit, FastEmitter._block, self, body)
        )
        self.depth -= 1
        self.scope.in_use, self.line = in_use, line
        return inner

    def _block(self, body: Body) -> None:
        self._clear_temporaries()
        self.emit_all(body)

    def loop_body(self, body: Body) -> list[ast.stmt]:
        scope = self.scope
        was_hot, scope.is_hot = scope.is_hot, True
        scope.drop_assignable_views()
        scope.blocks += 1
        inner = self.block(body)
        scope.blocks -= 1
        scope.is_hot = was_hot
        return inner

    def function_body(self, function: ir.Function) -> None:
        restarts = function.restart is not None
        outer = self.scope, self.depth
        self.scope = FunctionState(function is not self.chunk.main, int(restarts))
        self.depth += restarts + bool(function.captured)
        self.out.statements += self.block(function.body)
        self.scope, self.depth = outer
