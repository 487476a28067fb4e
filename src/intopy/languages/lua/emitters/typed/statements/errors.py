"""`try`, and `assert` as a statement."""

from __future__ import annotations

import ast
import re
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.typed import type_names
from intopy.languages.lua.emitters.typed.context import Packed, Spelling, Typed
from intopy.languages.lua.emitters.typed.conversions import as_seen
from intopy.languages.lua.emitters.typed.library import errors
from intopy.languages.lua.inferred.types import DYNAMIC, SCALAR, Values, values_of
from intopy.languages.lua.ir import building, control
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import transform
from intopy.languages.lua.ir.walking import (
    Body,
    falls_through,
    subexpressions,
    without_comments,
)
from intopy.languages.lua.types.lattice import INTEGER, NUMBER, STRING

_OPERATIONS: Final = (
    *(ir.Box, ir.Chain, ir.Choice, ir.Conditional, ir.Not, ir.Truth),
    *(ir.Concat, ir.Equal, ir.Order),
)


def protected(emitter: Spelling, node: control.Try) -> None:
    _prepare(emitter, node)
    if _only_raises_again(emitter, node):
        return emitter.emit_all(_without_nothing(emitter, node.body) + node.otherwise)
    body = build.suite(emitter.block(_without_nothing(emitter, node.body)))
    if node in emitter.types.control.shielded:
        body = [ast.With([ast.withitem(emitter.support("protection"), None)], body)]
    is_read = node.caught in emitter.types.control.caught
    name = emitter.name_of(node.caught.holder) if is_read else None
    # The success's variables are named first, since they may outlive the statement.
    is_flat = not falls_through(node.handler)
    otherwise = emitter.block([] if _always_fails(emitter, node) else node.otherwise)
    if node in emitter.types.control.fatal:
        name = emitter.name_of(node.caught.holder)
        problem = emitter.support("PortError", ast.Constant("the coroutine failed"))
        failure: list[ast.stmt] = [ast.Raise(problem, build.name(name))]
    else:
        failure = build.suite(emitter.block(node.handler))
    handler = ast.ExceptHandler(emitter.ported("LuaError"), name, failure)
    has_else = not is_flat and build.last_statement(otherwise) is not None
    emitter.emit(ast.Try(body, [handler], otherwise if has_else else [], []))
    emitter.out.statements += [] if has_else else otherwise
    return None


def _only_raises_again(emitter: Spelling, node: control.Try) -> bool:
    """As after `if not ok then error(problem, 0) end`, which changes nothing."""
    if node in emitter.types.control.shielded or _always_fails(emitter, node):
        return False
    match without_comments(node.handler):
        case [ir.Declare(local=local, value=node.caught), ir.Evaluate(value=call), *_]:
            match emitter.types.call_of(call, "error"):
                case [ir.Read(local=raised), ir.Constant(value=0)]:
                    return raised is local
    return False


def _always_fails(emitter: Spelling, node: control.Try) -> bool:
    """Whether it saves the results of a call that never returns."""
    match node.body:
        case [ir.Save(temporary=held)] if held in emitter.types.lists:
            return emitter.types.lists[held].is_never
    return False


def _prepare(emitter: Spelling, node: control.Try) -> None:
    """Operands that can raise no error of Lua's go back into the call."""
    saved: dict[ir.Expression, ir.Expression] = {
        each.temporary: each.value for each in node.prelude if type(each) is ir.Save
    }
    if node.handling or emitter.runs_code(*saved.values()):
        return emitter.emit_all(node.prelude)
    transform(node.body, lambda part: saved.get(part, part))
    for call, found in emitter.types.library_calls.items() if saved else ():
        if call is node.call:
            found.arguments[:] = [saved.get(each, each) for each in found.arguments]
    return None


def _without_nothing(emitter: Spelling, body: Body) -> Body:
    """mypy forbids taking the result of a function that has none."""
    last, types = body[-1] if body else None, emitter.types
    if type(last) is ir.Save and _is_nothing(types.lists.get(last.temporary)):
        nothing = Packed(build.tuple_of(()), values_of(), "tuple")
        emitter.held_lists[last.temporary] = nothing
        return [*body[:-1], ir.Evaluate(last.line, last.value)]
    if type(last) is not ir.Unpack or not _is_nothing(types.lists[last.source]):
        return body
    values = types.lists[last.source]
    changed = [*body[:-1], ir.Evaluate(last.line, last.source)]
    for target in last.targets:
        nil = building.nil()
        types.types[nil] = values.at(0) if values.length == 0 else DYNAMIC
        if isinstance(target, ir.Temporary):
            changed.append(ir.Save(last.line, target, nil, True))
        elif last.is_declaration:
            changed.append(
                ir.Declare(last.line, target, None if values.is_never else nil)
            )
        elif not values.is_never:
            changed.append(ir.Assign(last.line, target, nil))
    return changed


def _is_nothing(values: Values | None) -> bool:
    return values is not None and (values.length == 0 or values.is_never)


def caught(emitter: Spelling, node: control.Caught) -> Typed:
    static, code = emitter.types[node], build.name(emitter.name_of(node.holder))
    if static.is_dynamic:
        return Typed(emitter.support("error_value", code), DYNAMIC)
    if static.kinds == STRING:
        return Typed(emitter.support("error_message", code), static)
    wanted = type_names.at_run_time(emitter, static)
    value = emitter.support("error_object", code)
    return as_seen(emitter.support("narrow", value, wanted), static)


def assertion(emitter: Spelling, node: control.Assert) -> None:
    test = emitter.condition(node.test)
    if _is_harmless(emitter, node.message):
        if type(test) is ast.Constant and test.value is True:
            return
        message = None
    else:
        if not _commute(emitter, node.test, node.message):
            is_boolean = isinstance(test, (ast.Compare, ast.UnaryOp))
            whole = test if is_boolean else emitter.python("bool", test)
            test = emitter.save(whole, "holds")
        message = errors.message_of(emitter, node.message)
        message = message._replace(code=emitter.save(message.code, "message"))
    with emitter.capturing() as body:
        value = message or errors.message_of(emitter, node.message)
        place = errors.place_at(emitter, node.line)
        errors.emit_raise(emitter, errors.positioned(emitter, place, value))
    if type(test) is ast.Constant and test.value is False:
        emitter.out.statements += body
    else:
        emitter.emit(ast.If(build.negation(test), body, []))


def _commute(emitter: Spelling, *nodes: ir.Expression) -> bool:
    """Whether neither can change what the other gives."""
    return not emitter.runs_code(*nodes) or any(
        not emitter.runs_code(node)
        and all(_is_fixed(emitter, it) for it in subexpressions([node]))
        for node in nodes
    )


def _is_fixed(emitter: Spelling, node: ir.Expression) -> bool:
    is_asked = emitter.types.call_of(node, "type") is not None
    return node.is_stable or is_asked or isinstance(node, _OPERATIONS)


def _is_harmless(emitter: Spelling, node: ir.Expression) -> bool:
    """Whether a message can wait for the failure: it neither fails nor acts."""
    types = emitter.types
    if node.effect != ir.EFFECTFUL:
        return True
    if node in types.dynamic or types[node].misses:
        return False
    if type(node) is ir.Length:
        text = types[node.operand]
        return (
            text.kinds == STRING
            and not text.misses
            and _is_harmless(emitter, node.operand)
        )
    if type(node) is ir.Concat:
        return all(
            types[part].is_only(STRING | NUMBER)
            and not types[part].misses
            and _is_harmless(emitter, part)
            for part in node.parts
        )
    if type(node) is ir.Index:
        owner = types[node.table]
        is_present = owner.kinds and not owner.kinds & SCALAR and not owner.misses
        parts = (node.table, node.key)
        return bool(is_present) and all(_is_harmless(emitter, it) for it in parts)
    if formatted := types.call_of(node, "string.format"):
        layout, *values = formatted
        has_numbers = re.search("%[^s]", str(layout.constant)) is not None
        kinds = INTEGER if has_numbers else STRING | NUMBER
        return not emitter.runs_code(node) and all(
            types[it].is_only(kinds)
            and not types[it].misses
            and _is_harmless(emitter, it)
            for it in values
        )
    shown = types.call_of(node, "tostring") or types.call_of(node, "type") or []
    return (
        len(shown) == 1
        and not emitter.runs_code(node)
        and _is_harmless(emitter, shown[0])
    )
