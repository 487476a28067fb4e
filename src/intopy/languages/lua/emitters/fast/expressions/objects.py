"""Calls of `setmetatable`. A table is quickest if it starts out in its final class."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.emit.conditions import all_of, any_of, is_none, is_not_none, is_same, when
from intopy.languages.lua.emitters.fast import operands
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.expressions import call_sites, constructors
from intopy.languages.lua.emitters.fast.expressions.call_sites import CallSite
from intopy.languages.lua.emitters.fast.terms import Term
from intopy.languages.lua.emitters.plain.tables import record_keys
from intopy.languages.lua.ir import nodes as ir


def set_metatable(emitter: Speculating, call: CallSite) -> ast.expr | None:
    """If it is `setmetatable` of a new record, or with a new `{__index = t}`."""
    if not call.is_pair_for("setmetatable"):
        return None
    subject, metatable = call.node.arguments
    keys = record_keys(emitter, subject)
    inherits = record_keys(emitter, metatable) == ["__index"]
    if keys is None and not inherits:
        return None
    parts = [call_sites.function_of(emitter, call)]
    parts += [subject] if keys is None else _values_of(subject)
    parts += _values_of(metatable) if inherits else [metatable]
    function, *values, meta = operands.atoms(emitter, parts)
    callee = emitter.named(function).code
    if inherits:
        meta = Term(build.call(emitter.support("index_metatable"), callee, meta.code))
    shared = emitter.named(meta).code
    if keys is None:
        return call_sites.written(emitter, call, [callee, values[0].code, shared])
    kind, name = _class_for(emitter, call, callee, shared), emitter.temporary()
    empty = build.call(
        emitter.support("empty_table"), constructors.record_class(emitter, keys)
    )
    instance = constructors.blank(emitter, name, kind, shared)
    emitter.emit(ast.If(is_none(kind), [build.assign(name, empty)], instance))
    constructors.fill(emitter, name, keys, values)
    slow = call_sites.written(emitter, call, [callee, build.name(name), shared])
    return ast.IfExp(is_not_none(kind), build.name(name), slow)


def _values_of(record: ir.Expression) -> list[ir.Expression]:
    assert type(record) is ir.NewTable
    return [field.value for field in record.fields]


def _class_for(
    emitter: Speculating, call: CallSite, callee: ast.expr, metatable: ast.expr
) -> ast.expr:
    """A variable that holds the class for a new instance, or else None."""
    tests = [] if call.is_proven else [is_same(callee, emitter.member("setmetatable"))]
    usual = build.attribute(build.attribute(metatable, "watch_"), "ordinary_instances")
    early = build.call(emitter.support("starting_class"), metatable)
    found = any_of(all_of([build.attribute(metatable, "hash_"), usual]), early)
    name = emitter.temporary()
    body = [build.assign(name, when(tests, found, ast.Constant(None)))]
    emitter.speculate(body, "AttributeError", build.assign(name, early))
    return build.name(name)
