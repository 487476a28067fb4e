"""Spells a linked project as plain Python, from the types that inference has found."""

from __future__ import annotations

import ast
from typing import ClassVar

from intopy.emit import build
from intopy.languages.lua.emitters.readable import ReadableEmitter
from intopy.languages.lua.emitters.typed import conversions, references
from intopy.languages.lua.emitters.typed.context import (
    Packed,
    Spelling,
    Typed,
    beyond_64_bits,
)
from intopy.languages.lua.emitters.typed.statements import (
    classes,
    control,
    errors,
    for_loops,
    functions,
    stores,
    variables,
)
from intopy.languages.lua.emitters.typed.values import (
    calls,
    constructors,
    dynamic,
    lists,
    logic,
    objects,
    operators,
    tables,
    text,
)
from intopy.languages.lua.inferred.types import DYNAMIC, Type, Values
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.control import Assert, Caught, Try

_CONSTANTS = {"math.huge": "inf", "math.pi": "pi"}


def _library(emitter: Spelling, node: ir.Library) -> Typed:
    static = emitter.types[node]
    if name := _CONSTANTS.get(node.member.name):
        return Typed(emitter.imports.use("math", name), static)
    is_exact = not static.is_dynamic and conversions.is_exact(emitter, static)
    return Typed(
        emitter.library(node.member), static if is_exact else DYNAMIC, is_exact
    )


def _module(emitter: Spelling, node: linked.ModuleValue) -> Typed:
    code = references.module_object(emitter, node.module)
    return Typed(emitter.support("to_lua", code), DYNAMIC)


class TypedEmitter(Spelling):
    typed_expressions: ClassVar = {
        **dict.fromkeys(
            (ir.Box, ir.Chain, ir.Equal, ir.Not, ir.Order, ir.Truth, linked.IsInstance),
            logic.boolean,
        ),
        **dict.fromkeys((ir.Call, ir.First, ir.Spread), lists.first),
        Caught: errors.caught,
        ir.Arithmetic: operators.arithmetic,
        ir.CheckedField: dynamic.check_key,
        ir.Choice: logic.choice,
        ir.Closure: functions.closure,
        ir.Concat: text.concat,
        ir.Conditional: logic.conditional,
        ir.Constant: text.literal,
        ir.Index: tables.index,
        ir.Length: operators.length,
        ir.Library: _library,
        ir.Method: dynamic.saved_method,
        ir.NewTable: constructors.new_table,
        ir.Read: variables.read,
        ir.Temporary: variables.temporary,
        ir.Wrap: operators.wrap,
        linked.ClassOf: objects.class_of,
        linked.Clone: objects.clone,
        linked.ClassValue: objects.class_value,
        linked.ModuleRead: variables.module_read,
        linked.ModuleValue: _module,
        linked.NewObject: objects.new_object,
    }
    expressions: ClassVar = {**ReadableEmitter.expressions, ir.Spread: lists.spread}
    statements: ClassVar = {
        **ReadableEmitter.statements,
        Assert: errors.assertion,
        Try: errors.protected,
        ir.Append: stores.append,
        ir.Assign: variables.assign,
        ir.AssignMany: variables.assign_many,
        ir.CloseLoop: for_loops.close_loop,
        ir.Declare: variables.declare,
        ir.Define: functions.define,
        ir.Evaluate: control.evaluate,
        ir.Finish: control.finish,
        ir.For: for_loops.for_loop,
        ir.If: control.branches,
        ir.Release: variables.release,
        ir.Return: control.give_back,
        ir.Save: variables.save,
        ir.Store: stores.store,
        ir.StoreMany: stores.store_many,
        ir.Unpack: variables.unpack,
        ir.Unreachable: control.nothing,
        ir.While: control.while_loop,
        linked.DefineClass: classes.define_class,
        linked.Import: references.run_module,
        linked.ModuleAssign: variables.module_assign,
    }

    def convert(self, value: Typed, wanted: Type) -> ast.expr:
        return conversions.convert(self, value, wanted)

    def condition(self, node: ir.Expression) -> ast.expr:
        return logic.test(self, node)

    def packed(self, node: ir.Expression, wants_all: bool = True) -> Packed:
        packed = self._packed(node, wants_all)
        if node not in self.types.oversized:
            return packed
        items, fewest, rest = packed.values
        items, rest = tuple(map(beyond_64_bits, items)), rest and beyond_64_bits(rest)
        return packed._replace(values=Values(items, fewest, rest))

    def _packed(self, node: ir.Expression, wants_all: bool) -> Packed:
        if type(node) is ir.Spread:
            return self.packed(node.source, wants_all)
        if type(node) is ir.Call:
            return calls.call(self, node, wants_all)
        if type(node) is ir.Varargs:
            return lists.varargs(self, node)
        if type(node) is ir.Pack:
            return lists.pack(self, node)
        if type(node) is ir.Temporary and node in self.held_lists:
            return self.held_lists[node]._replace(code=build.name(self.name_of(node)))
        return lists.one(self.typed(node))
