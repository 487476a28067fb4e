"""Calls. Each is the last operation of a speculation.

Python's attempt to call what it can't has no effect, so a callee needs no guard.
"""

from __future__ import annotations

import ast
from functools import partial

from intopy.emit import build
from intopy.emit.conditions import any_of, is_not_none, is_same
from intopy.languages.lua.emitters.fast import operands, speculation
from intopy.languages.lua.emitters.fast.attributes import may_be_foreign_method
from intopy.languages.lua.emitters.fast.context import SPECULATIVE, Speculating
from intopy.languages.lua.emitters.fast.expressions import (
    call_sites,
    inline_calls,
    objects,
    tables,
    value_lists,
)
from intopy.languages.lua.emitters.fast.expressions.call_sites import CallSite
from intopy.languages.lua.emitters.fast.terms import Term, codes_of, held, joined
from intopy.languages.lua.emitters.plain import calls as plain
from intopy.languages.lua.emitters.plain.tables import field_name
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import ANY, FUNCTION, STRING, TABLE


def call(emitter: Speculating, node: ir.Call) -> Term:
    return reduce(emitter, call_sites.site_of(emitter, node))


def first(emitter: Speculating, node: ir.First) -> Term:
    if site := call_sites.call_in(emitter, node):
        if emitter.assignment is not None and emitter.assignment[0] is node:
            site.destination = emitter.assignment[1]
        return reduce(emitter, site)
    source = operands.term(emitter, node.source)
    if node.is_present:
        return Term(plain.first_of(emitter, node, source.code), source.form)
    return Term(value_lists.first_of(emitter, source.code))


def reduce(emitter: Speculating, site: CallSite) -> Term:
    if made := objects.set_metatable(emitter, site):
        return Term(made)
    if form := inline_calls.form_of(site):
        return inline_calls.reduce(emitter, site, form).term()
    parts = operands_of(emitter, site)
    statements, fast, failure = speculation.apart(
        emitter, partial(_expand, emitter, site, parts)
    )
    if not failure:
        emitter.out.statements += statements
        return Term(
            value_lists.first_of(emitter, fast) if site.use == "first" else fast
        )
    function = build.call(emitter.support("callee_in_fallback"), parts[0].code)
    slow = _slow_call(emitter, site, function, parts)
    if site.use == "nothing":
        emitter.speculate([*statements, ast.Expr(fast)], failure, ast.Expr(slow))
        return Term(ast.Constant(None), "safe", True)
    name = site.destination or emitter.temporary()
    statements.append(build.assign(name, fast))
    emitter.speculate(statements, failure, build.assign(name, slow))
    result = held(name)
    if site.use == "first":
        cut = build.assign(name, value_lists.head(result.code))
        emitter.emit(ast.If(emitter.has_class(result.code, "tuple"), [cut], []))
    return result


def operands_of(emitter: Speculating, site: CallSite) -> list[Term]:
    """The function and its arguments, of which the last may be a list of results."""
    callee, arguments = call_sites.function_of(emitter, site), site.node.arguments
    if type(callee) is ir.Method:
        parts = _method(emitter, site, callee)
    else:
        parts = [_function(emitter, site, callee)]
    results = value_lists.open_end(arguments)
    if results is None:
        return operands.without_effects(emitter, arguments, False, parts)
    operands.without_effects(emitter, arguments[:-1], False, parts)
    return emitter.out.extend(
        parts, [results], lambda x: emitter.named(emitter.reduce(x))
    )


def _is_self(node: ir.Expression) -> bool:
    return type(node) is ir.Read and node.local.variable.name == "self"


def _function(emitter: Speculating, site: CallSite, callee: ir.Expression) -> Term:
    function = operands.operand(emitter, callee)
    # A dispatch table or a base class often has an `__index` function, which a
    # speculation would have to give up on.
    is_dispatched = type(callee) is ir.Index and field_name(emitter, callee.key) is None
    is_inherited = any(map(_is_self, site.node.arguments[:1])) and not site.member
    if is_dispatched or (is_inherited and function.form == "pure"):
        return emitter.save(function)
    if not callee.type.may_be(FUNCTION) or _is_library_tail_call(site):
        return emitter.named(function)
    return function


def _method(emitter: Speculating, site: CallSite, method: ir.Method) -> list[Term]:
    """The function and its receiver. A lookup may run `__index` in its own `try`."""
    receiver = emitter.reduce(method.receiver)
    if not receiver.is_stable:
        receiver = emitter.save(receiver)
    name = field_name(emitter, method.name)
    if name is None or site.member:
        found = Term(call_sites.string_method(emitter, method, receiver))
    elif receiver.type.kinds != TABLE and (
        receiver.predicted == STRING
        or (not _is_self(method.receiver) and may_be_foreign_method(name))
    ):
        # A string or a file would cost an exception.
        receiver = emitter.named(receiver)
        own = emitter.mark(build.attribute(receiver.code, name), method.site)
        other = call_sites.found_method(emitter, method, receiver)
        found = Term(ast.IfExp(emitter.is_table(receiver.code), own, other))
    else:
        read = ir.Index(
            ANY, ir.EFFECTFUL, method.receiver, method.name, method.site, False
        )
        found = tables.field(emitter, read, receiver, name)
    return [emitter.save(found), receiver]


def _expand(emitter: Speculating, site: CallSite, parts: list[Term]) -> ast.expr:
    is_open = value_lists.open_end(site.node.arguments) is not None
    if is_open:
        function, *arguments = codes_of(speculation.expanded_atoms(emitter, parts))
    else:
        function, *arguments = speculation.expanded_codes(emitter, parts)
    if not site.is_direct:
        emitter.may_fail()
    if type(function) is ast.Attribute:
        # CPython 3.11 specialises a method's load only for what a class holds.
        function, _ = emitter.share(function)
    one = _called(emitter, site, function, arguments)
    if not is_open:
        return one
    # Most calls give one result, and passing it by itself is far quicker.
    several = [*arguments[:-1], build.starred(arguments[-1])]
    is_one = emitter.has_class(arguments[-1], "tuple", False)
    return ast.IfExp(is_one, one, _called(emitter, site, function, several))


def _called(
    emitter: Speculating, site: CallSite, function: ast.expr, arguments: list[ast.expr]
) -> ast.expr:
    if arguments[1:] and type(arguments[-1]) is ast.Starred:
        arguments = [build.starred(joined(arguments))]
    return plain.mark(emitter, ast.Call(function, arguments, []), site.node)


def _slow_call(
    emitter: Speculating, site: CallSite, function: ast.expr, parts: list[Term]
) -> ast.expr:
    arguments = codes_of(parts[1:])
    if value_lists.open_end(site.node.arguments) is not None:
        arguments[-1] = build.starred(emitter.helper("spread", arguments[-1]))
    return plain.mark(emitter, ast.Call(function, arguments, []), site.node)


def give_back(emitter: Speculating, site: CallSite) -> None:
    """Returns a call's results. Each call has its own `return`, as tail calls need."""
    if made := objects.set_metatable(emitter, site):
        emitter.out.statements += _returning(emitter, made)
    elif form := inline_calls.form_of(site):
        inline_calls.reduce(emitter, site, form).give_back()
    else:
        _give_back_results(emitter, site, operands_of(emitter, site))


def _returning(emitter: Speculating, code: ast.expr) -> list[ast.stmt]:
    statements: list[ast.stmt] = []
    if type(code) is ast.IfExp:
        statements.append(ast.If(code.test, [ast.Return(code.body)], []))
        code = code.orelse
    statements.append(ast.Return(code))
    return [emitter.sites.mark(statement, emitter.line) for statement in statements]


def _give_back_results(emitter: Speculating, site: CallSite, parts: list[Term]) -> None:
    """The slow call follows the speculation, as a handler can't make a tail call."""
    statements, fast, failure = speculation.apart(
        emitter, partial(_expand, emitter, site, parts)
    )
    statements += _returning(emitter, fast)
    function = parts[0].code
    if site.node.is_unbounded:
        # Now and then a tail call takes the slow way, and looks at the stack.
        schedule = emitter.of_state("direct_tail_callees", "tail_call_schedule")
        is_direct = is_not_none(
            build.call(emitter.python("builtins", "next"), schedule)
        )
        if _is_library_tail_call(site) and type(function) is ast.Name:
            is_direct = any_of(is_same(function, emitter.member(site.name)), is_direct)
        statements = [ast.If(is_direct, statements, [])]
        function = build.call(emitter.support("tail_callee"), function)
    elif not failure:
        emitter.out.statements += statements
        return
    elif not site.is_direct:
        function = emitter.helper("callee", function)
    emitter.speculate(statements, SPECULATIVE, speculation.begin_fallback(emitter))
    emitter.emit(ast.Return(_slow_call(emitter, site, function, parts)))


def _is_library_tail_call(site: CallSite) -> bool:
    """Whether it is a tail call of what is likely a much-used library function.

    Those need no trampoline. A test for others would load their library too.
    """
    name = site.name
    is_much_used = name == "setmetatable" or name.startswith(("string.", "table."))
    return is_much_used and site.node.is_unbounded
