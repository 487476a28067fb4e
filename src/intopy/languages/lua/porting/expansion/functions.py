"""Copies a closure's text, with what it captured worked out as far as that goes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import chain, count, repeat
from typing import NamedTuple, TypeAlias

from intopy.languages.lua.porting.classes.evaluation.values import (
    Closure,
    Table,
    Undecided,
    Unknown,
    Value,
    Values,
    is_true,
)
from intopy.languages.lua.porting.expansion import knowledge
from intopy.languages.lua.porting.expansion.knowledge import Known, Meanings
from intopy.languages.lua.porting.expansion.writer import Writer, is_name
from intopy.languages.lua.porting.splicing import Code, Slice, bindings_of
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, children


class Unsettled(NamedTuple):
    """An expression that only a run can evaluate."""

    code: Code
    is_true: bool = False


Result: TypeAlias = Known | Unsettled


def write_function(writer: Writer, closure: Closure, receiver: Table | None) -> Code:
    function = closure.function.scope.function
    copier = _Copier(writer, knowledge.captured_by(closure), set())
    names = [copier.declare(it) for it in function.parameters]
    if receiver is not None and names:
        copier.know(function.parameters[0], Known(receiver))
    listed = ", ".join(names + ["..."] * function.is_vararg)
    return [f"({listed})", *copier.block(function.body), "end"]


def write_iteration(writer: Writer, loop: nodes.GenericFor, row: Values) -> Code:
    copier = _Copier(writer, {}, set())
    for binding, value in zip(loop.bindings, chain(row, repeat(None)), strict=False):
        if not copier.know(binding, Known(value)):
            raise Undecided
    return ["do ", *copier.block(loop.body), " end\n"]


@dataclass(slots=True)
class _Copier:
    writer: Writer
    meanings: Meanings
    # The names of the new code's variables that are in scope.
    taken: set[str]

    def declare(self, binding: nodes.Binding) -> str:
        """No variable hides another, so code can move from function to function."""
        if binding.attribute == "close":
            raise Undecided
        names = chain([binding.name], (f"{binding.name}_{it}" for it in count(2)))
        used = (self.taken - {"_"}) | self.writer.reserved
        name = next(it for it in names if it not in used)
        self.taken.add(name)
        self.meanings[self.writer.names.scopes.declared[binding]] = name
        return name

    def know(self, binding: nodes.Binding, meaning: Known | str) -> bool:
        variable = self.writer.names.scopes.declared[binding]
        if not variable.is_assigned:
            self.meanings[variable] = meaning
        return not variable.is_assigned

    def inner(self) -> _Copier:
        return replace(self, taken=set(self.taken))

    def block(self, block: nodes.Block) -> Code:
        return self.inner()._copy(block)

    def _copy(self, node: AnyNode) -> Code:
        if isinstance(node, (nodes.Goto, nodes.Label, nodes.FunctionStatement)):
            raise Undecided
        texts: dict[nodes.Node, Code] = {}
        owner = node
        if type(node) is nodes.LocalFunction:
            owner, texts[node.binding] = node.function, [self.declare(node.binding)]
        copier = self if isinstance(node, (nodes.Local, nodes.Block)) else self.inner()
        texts |= {it: [copier.declare(it)] for it in bindings_of(owner)}
        for child in children(owner):
            if type(child) is nodes.Block:
                texts[child] = copier.block(child)
            elif isinstance(child, nodes.Expression):
                texts[child] = copier._operand(child, node)
            elif isinstance(child, nodes.Statement):
                texts[child] = copier._statement(child)
            else:
                texts[child] = copier._copy(child)
        code: Code = []
        at = node.start
        for part in sorted(texts, key=lambda it: it.start):
            code += [Slice(at, part.start), *texts[part]]
            at = part.end
        return [*code, Slice(at, node.end)]

    def _operand(self, node: nodes.Expression, parent: AnyNode) -> Code:
        if isinstance(node, (nodes.String, nodes.Number)):
            return [Slice(node.start, node.end)]
        is_target = type(parent) is nodes.Assign and node in parent.targets
        if is_target and type(node) is nodes.Index:
            return self._copy(node)
        result = self.expression(node, None)
        if isinstance(result, Unsettled):
            return result.code
        value, writer = result.value, self.writer
        if isinstance(value, Table) and knowledge.may_copy(writer, value, node, parent):
            return [writer.write_copy(value, set())]
        text = writer.write(value, node.name if type(node) is nodes.Name else "")
        is_prefix = isinstance(parent, (nodes.Index, nodes.Call, nodes.MethodCall))
        is_literal = value is None or isinstance(value, (str, int, float))
        is_first = is_prefix and node is children(parent)[0]
        return [f"({text})" if is_literal and is_first else text]

    def _code(self, result: Result) -> Code:
        if isinstance(result, Unsettled):
            return result.code
        return [self.writer.write(result.value)]

    def expression(self, node: nodes.Expression, before: Code | None) -> Result:
        """With `before`, it is evaluated first in its statement, for one value."""
        writer = self.writer
        if known := knowledge.value_of(writer, self.meanings, node):
            return known
        match node:
            case nodes.Name():
                meaning = self.meanings.get(writer.names.scopes.locals.get(node))
                name = str(meaning or writer.mention(node))
                is_same = name == node.name
                return Unsettled([Slice(node.start, node.end) if is_same else name])
            case nodes.Unary(operator="not"):
                operand = self.expression(node.operand, before)
                if isinstance(operand, Known):
                    return Known(not is_true(operand.value))
                return Unsettled(["not ", *operand.code])
            case nodes.Binary(operator="and" | "or"):
                return self._choice(node, before)
            case nodes.Call():
                if made := knowledge.table_made_by(writer, self.meanings, node):
                    return Unsettled([made], True)
                if before is not None and (result := self._inline(node, before)):
                    return result
                return Unsettled(self._call(node))
        return Unsettled(self._copy(node), type(node) is nodes.Table)

    def _choice(self, node: nodes.Binary, before: Code | None) -> Result:
        left = self.expression(node.left, before)
        if isinstance(left, Unsettled) and not left.is_true:
            right = self.expression(node.right, None)
            is_neutral = isinstance(right, Known) and right.value is (
                node.operator == "and"
            )
            if is_neutral and knowledge.is_order(node.left):
                return left
            return Unsettled([*left.code, f" {node.operator} ", *self._code(right)])
        holds = isinstance(left, Unsettled) or is_true(left.value)
        if holds == (node.operator == "or"):
            return left
        if isinstance(left, Unsettled):
            raise Undecided
        return _single(self.expression(node.right, before), node.right)

    def _inline(self, call: nodes.Call, before: Code) -> Result | None:
        """A function that only this class was given needs no name."""
        writer = self.writer
        callee = knowledge.value_of(writer, self.meanings, call.callee)
        closure = callee.value if callee else None
        if not isinstance(closure, Closure):
            return None
        scope = closure.function.scope
        if not knowledge.may_inline(writer, closure, call):
            if any(it.values for it in scope.returns):
                return None
            before += [*self._copy(call), "\n"]
            return Known(None)
        writer.copied.add(closure)
        inner = replace(self, meanings=knowledge.captured_by(closure))
        arguments = [self.expression(it, None) for it in call.arguments]
        arguments += [Known(None)] * len(scope.function.parameters)
        for at, binding in enumerate(scope.function.parameters):
            given = arguments[at]
            meaning: Known | str | None = given if isinstance(given, Known) else None
            if isinstance(given, Unsettled):
                meaning = self._fixed_name(call.arguments[at])
            if meaning is None or not inner.know(binding, meaning):
                name = inner.declare(binding)
                before += [f"local {name} = ", *self._code(given), ";\n"]
        for statement in scope.function.body.statements:
            if type(statement) is nodes.Return and statement.values:
                value = statement.values[0]
                return _single(inner.expression(value, before), value)
            if type(statement) is not nodes.Return:
                before += [*inner._statement(statement), ";\n"]
        return Known(None)

    def _fixed_name(self, node: nodes.Expression) -> str | None:
        """That of one of the new code's variables that is never assigned."""
        locals_ = self.writer.names.scopes.locals
        variable = locals_.get(node) if type(node) is nodes.Name else None
        meaning = self.meanings.get(variable)
        is_fixed = variable is not None and not variable.is_assigned
        return meaning if is_fixed and isinstance(meaning, str) else None

    def _call(self, call: nodes.Call) -> Code:
        """`self[name](self)` is a method's call, once the name is known."""
        match call.callee, call.arguments:
            case nodes.Index(table=table, key=key), [first, *rest] if (
                (receiver := self._fixed_name(table))
                and receiver == self._fixed_name(first)
                and (name := knowledge.value_of(self.writer, self.meanings, key))
                and is_name(name.value)
            ):
                listed = [
                    it for each in rest for it in (", ", *self._operand(each, call))
                ]
                end = Slice(call.end - 1, call.end)
                return [f"{receiver}:{name.value}(", *listed[1:], end]
        return self._copy(call)

    def _statement(self, node: nodes.Statement) -> Code:
        before: Code = []
        match node:
            case nodes.If():
                code = self._branches(node, before)
            case nodes.GenericFor() if (
                items := knowledge.items_of(self.writer, self.meanings, node)
            ) is not None:
                code = self._unrolled(node, items, 0)
            case nodes.Local(bindings=[binding], values=[value]):
                result = self.expression(value, before)
                if isinstance(result, Known) and self.know(binding, result):
                    return before
                code = [f"local {self.declare(binding)} = ", *self._code(result)]
            case nodes.CallStatement(call=nodes.Call() as call):
                result = self._inline(call, before) or Unsettled([])
                if isinstance(result, Known):
                    return before
                code = ["local _ = ", *result.code] if result.code else self._call(call)
            case _:
                code = self._copy(node)
        return [*before, *code]

    def _branches(self, node: nodes.If, before: Code) -> Code:
        code: Code = []
        last = node.otherwise
        for branch in node.branches:
            test = self.expression(branch.condition, None if code else before)
            if isinstance(test, Unsettled):
                body = self.block(branch.body)
                code += ["elseif " if code else "if ", *test.code, " then ", *body]
            elif is_true(test.value):
                last = branch.body
                break
        if last is not None:
            code += ["else " if code else "do ", *self.block(last)]
        return [*code, " end"] if code else []

    def _unrolled(self, loop: nodes.GenericFor, items: list[Value], at: int) -> Code:
        """The iterations from one on. Only the first statement may leave the loop."""
        if at == len(items):
            return []
        row = at + 1, items[at], *[None] * len(loop.bindings)
        for binding, value in zip(loop.bindings, row, strict=False):
            if isinstance(value, Unknown) or not self.know(binding, Known(value)):
                raise Undecided
        exit_test, body = knowledge.split_exit(loop.body)
        if exit_test and knowledge.must_hold(self.writer, self.meanings, exit_test):
            return []
        stops = self.expression(exit_test, None) if exit_test else Known(False)
        code = [
            "do ",
            *self.block(body),
            " end\n",
            *self._unrolled(loop, items, at + 1),
        ]
        if isinstance(stops, Known):
            return [] if is_true(stops.value) else code
        return ["if not (", *stops.code, ") then ", *code, " end\n"]


def _single(result: Result, node: nodes.Expression) -> Result:
    """For a place that took one value, and that may bind more tightly."""
    if isinstance(result, Known) or result.is_true or type(node) is nodes.Name:
        return result
    return Unsettled(["(", *result.code, ")"])
