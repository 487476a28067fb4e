"""Calls of library functions, by the inline forms in the table of primitives."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import partial

from intopy.emit import build
from intopy.emit.conditions import all_of, is_same, opposite, usually, when
from intopy.languages.lua.emitters.fast import operands, speculation
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.expressions import call_sites
from intopy.languages.lua.emitters.fast.expressions.call_sites import CallSite
from intopy.languages.lua.emitters.fast.terms import Form, Operation, Term, codes_of
from intopy.languages.lua.emitters.plain import calls as plain
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.inlining import Guarded, InlineForm


def form_of(call: CallSite) -> InlineForm | None:
    """The inline form that serves this call, if any does."""
    form = None if call.member is None else call.member.inline
    if form is None:
        return None
    callee, arguments = call.node.callee, call.node.arguments
    if type(callee) is ir.Method:
        arguments = [callee.receiver, *arguments]
    if len(arguments) not in form.counts:
        return None
    has_tuple = any(type(each) is ir.Spread and each.is_tuple for each in arguments)
    if has_tuple != form.takes_varargs or not form.suits(arguments):
        return None
    is_partial = form.gives_first_only is not None and form.gives_first_only(arguments)
    return None if is_partial and call.use == "all" else form


@dataclass(slots=True)
class InlineCall:
    emitter: Speculating
    call: CallSite
    form: InlineForm
    # What it calls, unless that is the method of its first argument.
    function: Term | None
    # The last may be a list of results.
    arguments: list[Term]

    def written(self) -> ast.expr:
        emitter, node, codes = self.emitter, self.call.node, codes_of(self.arguments)
        if node.arguments and type(last := node.arguments[-1]) is ir.Spread:
            codes[-1] = plain.spread(emitter, last, codes[-1:])
        if self.function is not None:
            codes.insert(0, self.function.code)
        else:
            assert type(method := node.callee) is ir.Method
            codes[0] = plain.method(
                emitter, method, [codes[0], emitter.value(method.name)]
            )
        return call_sites.written(emitter, self.call, codes)

    def term(self) -> Term:
        parts = [self.function, *self.arguments] if self.function else self.arguments
        operation = Operation(
            parts, self._expand, kinds=self.form.kinds, on_its_own=self._on_its_own
        )
        form: Form = "last" if self.form.ends_speculation else "pure"
        return operands.waiting(self.written(), operation, form)

    def _guarded(self) -> tuple[list[ast.expr], Guarded, list[Term]]:
        """Tests that the form applies, the form itself, and the arguments as atoms."""
        emitter, call, sources = self.emitter, self.call, self.arguments
        member, applies = emitter.member(call.name), []
        if self.function is None:
            intact = emitter.string_method(call.name.removeprefix("string."))
            applies.append(is_same(intact, member))
        elif not call.is_proven:
            function = speculation.expanded(emitter, self.function)
            applies.append(is_same(function.code, member))
        # Only a speculation, where nothing has effects, may read the function late.
        if any(
            each is not None and each.operation for each in (self.function, *sources)
        ):
            emitter.may_fail()
        is_repeated = len(sources) == 3 and _are_alike(sources[1].code, sources[2].code)
        arguments = speculation.expanded_atoms(
            emitter, sources[: 2 if is_repeated else None]
        )
        arguments += arguments[1:] if is_repeated else []
        # A call that still waits is an inline one too, which gives one value.
        is_open = plain.has_spread(call.node) and not self.form.takes_varargs
        if is_open and sources[-1].operation is None:
            applies.append(emitter.has_class(arguments[-1].code, "tuple", False))
        return applies, self.form.expand(emitter, arguments), arguments

    def _expand(self, is_last: bool) -> ast.expr:
        """Inside a speculation that goes on."""
        emitter, call = self.emitter, self.call
        applies, (guards, result), arguments = self._guarded()
        if applies:
            leave = ast.Expr(emitter.deoptimising("deoptimise"))
            emitter.emit(ast.If(opposite(all_of(applies)), [leave], []))
        if not guards:
            return result
        assert call.member is not None
        gives_one = call.use != "all" or call.member.results.exact_count == 1
        if not (self.form.fallback and gives_one):
            return usually(guards, result, emitter.deoptimising("deoptimise"))
        given = [emitter.member(call.name), *codes_of(arguments)]
        return usually(guards, result, emitter.deoptimising(self.form.fallback, *given))

    def _on_its_own(self) -> ast.expr:
        """In a speculation of its own, where a failed guard costs no exception."""
        emitter = self.emitter
        statements, (applies, (guards, result), _), failure = speculation.apart(
            emitter, self._guarded
        )
        if not failure:
            emitter.out.statements += statements
            return when(applies + guards, result, self.written())
        name, poison = emitter.temporary(), emitter.support("POISON")
        statements.append(build.assign(name, usually(applies + guards, result, poison)))
        emitter.speculate(statements, failure, build.assign(name, poison))
        is_unsure = is_same(build.name(name), poison)
        emitter.emit(ast.If(is_unsure, [build.assign(name, self.written())], []))
        return build.name(name)

    def give_back(self) -> None:
        """As a tail call."""
        emitter = self.emitter
        statements, (applies, (guards, result), _), failure = speculation.apart(
            emitter, self._guarded
        )
        statements.append(ast.If(all_of(applies + guards), [ast.Return(result)], []))
        if failure:
            emitter.speculate(statements, failure, ast.Pass())
        else:
            emitter.out.statements += statements
        emitter.emit(ast.Return(self.written()))


def _are_alike(left: ast.expr, right: ast.expr) -> bool:
    return type(left) is type(right) and ast.dump(left) == ast.dump(right)


def reduce(emitter: Speculating, call: CallSite, form: InlineForm) -> InlineCall:
    callee = call_sites.function_of(emitter, call)
    sources = [x.source if type(x) is ir.Spread else x for x in call.node.arguments]
    if type(callee) is not ir.Method:
        function, *arguments = operands.without_effects(
            emitter, [callee, *sources], True
        )
        return InlineCall(emitter, call, form, function, arguments)
    (receiver,) = operands.without_effects(emitter, [callee.receiver])
    statements, arguments = emitter.out.capture(
        partial(operands.without_effects, emitter, sources, True)
    )
    if not statements:
        return InlineCall(emitter, call, form, None, [receiver, *arguments])
    # The method is looked up before these.
    receiver = emitter.save(receiver)
    function = emitter.save(Term(call_sites.string_method(emitter, callee, receiver)))
    emitter.out.statements += statements
    return InlineCall(emitter, call, form, function, [receiver, *arguments])
