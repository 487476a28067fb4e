"""Running a macro's body, which happens during translation and so has limits."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Sequence
from typing import Final, TypeAlias, assert_never

from intopy.languages.monkey import nodes, printing
from intopy.runtime.monkey import operators
from intopy.runtime.monkey.values import (
    BUILTINS,
    Function,
    MonkeyError,
    Quote,
    Value,
    inspect,
    shown_as,
    type_name,
)
from intopy.syntax.depth import Descent

MAXIMUM_STEPS: Final = 1_000_000
MAXIMUM_DEPTH: Final = 5_000

_Environment: TypeAlias = ChainMap[str, Value]
_INFIX: Final[dict[nodes.InfixOperator, Function]] = {
    "+": operators.add,
    "-": operators.subtract,
    "*": operators.multiply,
    "/": operators.divide,
    "<": operators.less,
    ">": operators.greater,
    "==": operators.equal,
    "!=": lambda left, right: not operators.equal(left, right),
}


class Code(Quote):
    """A quote that still has its tree."""

    def __init__(self, tree: nodes.Expression) -> None:
        super().__init__()
        self.tree = tree

    @property
    def text(self) -> str:
        return printing.code_text([self.tree])


class _Returned(Exception):
    def __init__(self, value: Value) -> None:
        self.value = value


class Evaluator:
    """Raises `MonkeyError`, and then `blamed` is the node that failed."""

    def __init__(self) -> None:
        self.blamed: nodes.Node | None = None
        # What `puts` was given, which the program prints when it starts.
        self.printed: list[str] = []
        self._descent = Descent()
        self._steps = 0

    def expand(self, macro: nodes.Function, call: nodes.Call) -> Value:
        builtins: _Environment = ChainMap({**BUILTINS})
        return self._apply(macro, builtins, [Code(each) for each in call.arguments])

    def _apply(
        self, function: nodes.Function, outer: _Environment, arguments: Sequence[Value]
    ) -> Value:
        if len(arguments) < len(function.parameters):
            raise operators.wrong_count(len(arguments), len(function.parameters))
        own = dict(zip(function.parameters, arguments, strict=False))
        try:
            return self._block(function.body, outer.new_child(own))
        except _Returned as returned:
            return returned.value

    def _block(self, block: list[nodes.Statement], names: _Environment) -> Value:
        value = None
        for statement in block:
            value = self._value(statement, names)
        return value

    def _value(self, node: nodes.Statement, names: _Environment) -> Value:
        self._steps += 1
        try:
            if self._steps > MAXIMUM_STEPS:
                raise MonkeyError(f"macros took more than {MAXIMUM_STEPS} steps")
            if self._descent.depth > MAXIMUM_DEPTH:
                raise MonkeyError("stack overflow")
            return self._descent.into(self._evaluate, node, names)
        except MonkeyError:
            self.blamed = self.blamed or node
            raise

    def _evaluate(self, node: nodes.Statement, names: _Environment) -> Value:
        def value(child: nodes.Statement) -> Value:
            return self._value(child, names)

        match node:
            case nodes.Integer() | nodes.Boolean() | nodes.String():
                return node.value
            case nodes.Name():
                found = [names[node.name]] if node.name in names else []
                return operators.bound(node.name, *found)
            case nodes.Prefix():
                if node.operator == "-":
                    return operators.negate(value(node.operand))
                return not operators.truthy(value(node.operand))
            case nodes.Infix():
                return _INFIX[node.operator](value(node.left), value(node.right))
            case nodes.If():
                if operators.truthy(value(node.condition)):
                    return self._block(node.consequence, names)
                return self._block(node.alternative or [], names)
            case nodes.Function():
                show = shown_as(printing.function_text(node))
                return show(lambda *given: self._apply(node, names, given))
            case nodes.Call():
                callee, *arguments = map(value, [node.callee, *node.arguments])
                if callee is BUILTINS["puts"]:
                    self.printed += map(inspect, arguments)
                    return None
                return operators.callee(callee, len(arguments))(*arguments)
            case nodes.Array():
                return [value(element) for element in node.elements]
            case nodes.Hash():
                pairs = node.pairs
                return {operators.key(value(p.key)): value(p.value) for p in pairs}
            case nodes.Index():
                return operators.index(value(node.container), value(node.key))
            case nodes.Quote():
                return Code(self._fill(node.template, names))
            case nodes.Unquote():
                return Code(_as_code(value(node.value), node))
            case nodes.Let():
                names[node.name] = value(node.value)
                return None
            case nodes.Return():
                raise _Returned(value(node.value))
            case _:
                assert_never(node)

    def _fill(
        self, template: nodes.Expression, names: _Environment
    ) -> nodes.Expression:
        def fill(node: nodes.Node) -> nodes.Node:
            self._steps += 1
            if isinstance(node, nodes.Unquote):
                code = self._value(node, names)
                assert isinstance(code, Code)
                return code.tree
            return self._descent.into(nodes.rebuilt, node, fill)

        filled = fill(template)
        assert isinstance(filled, nodes.Expression)
        return filled


def _as_code(value: Value, place: nodes.Node) -> nodes.Expression:
    if isinstance(value, Code):
        return value.tree
    if isinstance(value, bool):
        return nodes.Boolean(place.start, place.end, value)
    if isinstance(value, int):
        return nodes.Integer(place.start, place.end, value, str(value))
    if isinstance(value, str):
        return nodes.String(place.start, place.end, value)
    raise MonkeyError(f"cannot unquote {type_name(value)}")
