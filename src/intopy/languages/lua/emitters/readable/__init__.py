"""Spells the IR for people: annotated, commented, and in Python's own idioms."""

from __future__ import annotations

import ast
from typing import ClassVar

from intopy.emit import build
from intopy.languages.lua.emitters.plain import PlainEmitter
from intopy.languages.lua.emitters.plain.context import (
    ExpressionHandlers,
    StatementHandlers,
)
from intopy.languages.lua.emitters.plain.variables import python_name
from intopy.languages.lua.emitters.readable import (
    calls,
    logic,
    module,
    native,
    records,
    statements,
    statics,
    strings,
    tables,
    variables,
    views,
)
from intopy.languages.lua.emitters.readable.context import Annotating
from intopy.languages.lua.ir import native as native_ir
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.scopes.variables import FunctionScope


class ReadableEmitter(Annotating):
    expressions: ClassVar[ExpressionHandlers] = {
        **PlainEmitter.expressions,
        ir.Call: calls.call,
        ir.Chain: logic.chain,
        ir.Choice: logic.choice,
        ir.Concat: strings.concat,
        ir.Constant: strings.literal,
        ir.Equal: logic.equal,
        ir.First: calls.first,
        ir.Index: tables.index,
        ir.Method: calls.method,
        ir.NewTable: records.new_table,
        ir.Truth: logic.truth,
        native_ir.New: native.new,
    }
    statements: ClassVar[StatementHandlers] = {
        **PlainEmitter.statements,
        ir.Append: tables.append,
        ir.Assign: variables.assign,
        ir.AssignMany: variables.assign_many,
        ir.Block: statements.block,
        ir.Declare: variables.declare,
        ir.Evaluate: calls.evaluate,
        ir.Finish: statements.finish,
        ir.For: statements.for_loop,
        ir.If: statements.branches,
        ir.Return: statements.give_back,
        ir.Save: variables.save,
        ir.Store: tables.store,
        ir.StoreMany: tables.store_many,
        ir.Unpack: variables.unpack,
        ir.Unreachable: statements.unreachable,
    }

    def __init__(self, chunk: ir.Chunk, is_fragment: bool = False) -> None:
        super().__init__(chunk)
        self._is_fragment = is_fragment

    def top_level(self) -> list[ast.stmt]:
        if self.chunk.is_module:
            return module.top_level(self, self._is_fragment)
        return super().top_level()

    def assemble(self, body: list[ast.stmt], is_text: bool) -> ast.Module:
        return module.assemble(self, body)

    def own_names(self, scope: FunctionScope) -> set[str]:
        """Every function can see a module's names."""
        if scope.parent is None:
            return self.chunk.source_names
        return {*map(python_name, scope.variables)}

    def function_body(self, function: ir.Function) -> None:
        for parameter in function.parameters:
            views.guard_once(self, parameter)
        self.emit_all(function.body)

    def finish_definition(self, definition: ast.FunctionDef) -> None:
        self.storages_of[definition] = self.frame.storages
        definition.returns = self._returned(self.frame.function)

    def _returned(self, function: ir.Function) -> ast.expr:
        signature = function.signature
        if signature.packing == "nothing":
            return ast.Constant(None)
        if signature.packing == "single":
            return self.annotation(statics.of_result(signature, 0))
        if signature.packing == "results":
            return self.runtime("Results")
        count = signature.results.fewest
        members = [
            self.annotation(statics.of_result(signature, n)) for n in range(count)
        ]
        returns_values = any(each.values for each in function.scope.returns)
        if returns_values and not signature.lists_results:
            members = [self.runtime("Value"), ast.Constant(...)]
        return build.subscript(build.name("tuple"), build.tuple_of(members))
