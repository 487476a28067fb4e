"""Calls, in the shortest forms that keep their meaning.

invoke(o, "m", x)       the first result of a method
call(this.m, self, x)   the same, where the receiver has a view
tail_method(o, "m")(x)  all of its results, in constant stack
nth(n, args)            the first result of `select(n, ...)`
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.emit.comments import attach_to_parts
from intopy.languages.lua.emitters.plain import calls as plain
from intopy.languages.lua.emitters.plain.tables import field_name
from intopy.languages.lua.emitters.readable import records, standard, statics, views
from intopy.languages.lua.emitters.readable.context import Annotating
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import subexpressions
from intopy.languages.lua.types.lattice import INTEGER, TABLE
from intopy.runtime.lua.core.values import is_attribute

# How many arguments `invoke` takes.
_MOST_INVOKED: Final = 5
# Unless it is stable, a call could change what one of these gives.
_READERS: Final = (ir.Read, ir.Index, ir.Length, ir.Closure)


def call(emitter: Annotating, node: ir.Call) -> ast.expr:
    # The short forms of `setmetatable` make a tail call, which some blocks must not.
    return _all_results(
        emitter, node, node.packing == "single" or not node.is_before_close
    )


def evaluate(emitter: Annotating, statement: ir.Evaluate) -> None:
    node = statement.value
    if type(node) is ir.Call:
        code = _by_helper(emitter, node) or _all_results(emitter, node, True)
    else:
        code = emitter.value(node)
    emitter.emit(ast.Expr(code))


def first(emitter: Annotating, node: ir.First) -> ast.expr:
    source = node.source
    if type(source) is not ir.Call:
        return plain.first_of(emitter, node, emitter.value(source))
    if code := _selection(emitter, source) or _by_helper(emitter, source):
        return code
    if made := records.set_metatable(emitter, source):
        return plain.first_of(emitter, node, _finish(emitter, source, made))
    codes, is_callable = _operands(emitter, source)
    if not (is_callable or plain.has_spread(source)):
        return _finish(emitter, source, emitter.helper("call", *codes))
    code = plain.all_results(emitter, source, codes, is_callable)
    return plain.first_of(emitter, node, _finish(emitter, source, code))


def _all_results(emitter: Annotating, node: ir.Call, may_be_tail: bool) -> ast.expr:
    code = records.set_metatable(emitter, node) if may_be_tail else None
    callee = node.callee
    if node.is_unbounded and type(callee) is ir.Method and not _field(emitter, callee):
        function = _look_up(emitter, callee, "tail_method")
        code = ast.Call(function, emitter.values(node.arguments), [])
    code = code or plain.all_results(emitter, node, *_operands(emitter, node))
    return _finish(emitter, node, code)


def _finish(emitter: Annotating, node: ir.Call, code: ast.Call) -> ast.Call:
    if node.comments:
        listed = code.args[len(code.args) + 1 - len(node.comments) :]
        attach_to_parts(code, listed, node.comments)
    return plain.mark(emitter, code, node)


def _operands(emitter: Annotating, node: ir.Call) -> tuple[list[ast.expr], bool]:
    """The callee and the arguments, and whether Python may call that as it is."""
    callee, signature = node.callee, node.signature
    if type(callee) is ir.Method and (name := _field(emitter, callee)):
        found = build.attribute(views.indexed(emitter, callee.receiver), name)
        codes = emitter.values([callee.receiver, *node.arguments])
        return [emitter.mark(found, callee.site), *codes], False
    imported = standard.function(emitter, callee)
    codes = [imported or emitter.value(callee)]
    for position, argument in enumerate(node.arguments):
        code = emitter.value(argument)
        if signature is not None and type(argument) is not ir.Spread:
            code = emitter.coerce(
                argument, code, statics.of_parameter(signature, position)
            )
        codes.append(code)
    return codes, imported is not None or plain.is_direct(emitter, node)


def _field(emitter: Annotating, node: ir.Method) -> str | None:
    """The method's attribute, if its receiver is at hand as a value and a table."""
    receiver = node.receiver
    if type(receiver) is not ir.Read or not receiver.is_stable:
        return None
    storage = emitter.storage[receiver.local.variable]
    is_table = storage.static == TABLE and not storage.is_view
    return field_name(emitter, node.name) if is_table or storage.view_name else None


def method(emitter: Annotating, node: ir.Method) -> ast.expr:
    return _look_up(emitter, node, "method")


def _look_up(emitter: Annotating, node: ir.Method, helper: str) -> ast.Call:
    """The helpers for methods see through views."""
    receiver = node.receiver
    is_view = (
        type(receiver) is ir.Read and emitter.storage[receiver.local.variable].is_view
    )
    code = views.indexed(emitter, receiver) if is_view else emitter.value(receiver)
    return emitter.mark(
        emitter.helper(helper, code, emitter.value(node.name)), node.site
    )


def _by_helper(emitter: Annotating, node: ir.Call) -> ast.expr | None:
    """One call that gives the first result, if there is a helper for it."""
    callee = node.callee
    if type(callee) is not ir.Method:
        code = standard.type_of(emitter, node)
    elif may_invoke(node, callee) and not _field(emitter, callee):
        code = _look_up(emitter, callee, "invoke")
        code.args += emitter.values(node.arguments)
    else:
        code = None
    return code and _finish(emitter, node, code)


def may_invoke(node: ir.Call, callee: ir.Method) -> bool:
    """`invoke` looks the method up after its arguments, which must not show."""
    return (
        callee.site.line == node.site.line
        and len(node.arguments) <= _MOST_INVOKED
        and not plain.has_spread(node)
        and is_attribute(str(callee.name.value))
        and all(
            part.is_stable
            or (part.effect == ir.PURE and not isinstance(part, _READERS))
            for part in subexpressions(node.arguments)
        )
    )


def _selection(emitter: Annotating, node: ir.Call) -> ast.expr | None:
    if node.member is None or node.member.name != "select" or node.comments:
        return None
    match node.arguments:
        case [position, ir.Spread(source=ir.Varargs() as values)] if (
            position.type.kinds == INTEGER and position.type.low > 0
        ):
            code = emitter.coerce(position, emitter.value(position), INTEGER)
            return emitter.helper("nth", code, emitter.value(values))
    return None
