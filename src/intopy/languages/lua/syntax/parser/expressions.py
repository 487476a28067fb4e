"""Expressions.

Lua blames a failed lookup on the line that it had reached when it emitted the lookup,
often one token later. So the `line` of a `Name` or `Index` is set by its parent.
"""

from abc import ABC, abstractmethod
from typing import Final

from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.nodes import (
    Binary,
    Call,
    Expression,
    Index,
    Name,
    String,
)
from intopy.languages.lua.syntax.parser import desugaring
from intopy.languages.lua.syntax.parser.recovery import MAXIMUM_LEVEL, RecoveringParser
from intopy.languages.lua.syntax.strings import string_value

_COMPARISON: Final = 3
_UNARY_POWER: Final = 12
_POWERS: Final[dict[int, tuple[nodes.BinaryOperator, ...]]] = {
    1: ("or",),
    2: ("and",),
    _COMPARISON: ("<", ">", "<=", ">=", "~=", "=="),
    4: ("|",),
    5: ("~",),
    6: ("&",),
    7: ("<<", ">>"),
    9: ("..",),
    10: ("+", "-"),
    11: ("*", "/", "//", "%"),
    14: ("^",),
}
# Each operator, with how tightly it binds to its left and to its right.
_BINARY: Final[dict[str, tuple[nodes.BinaryOperator, int, int]]] = {
    operator: (operator, power, power - (operator in ("..", "^")))
    for power, operators in _POWERS.items()
    for operator in operators
}
_UNARY: Final[dict[str, nodes.UnaryOperator]] = {
    operator: operator for operator in ("-", "not", "#", "~")
}
_SUFFIX_STARTS: Final = frozenset((".", "(", "[", ":", "string", "{"))


class ExpressionParser(RecoveringParser, ABC):
    allows_vararg = True
    # If `...` reads the function's table of varargs, a name for that.
    vararg_table = ""
    has_read_varargs = False

    @abstractmethod
    def function(
        self, opener: int, blamed: int, level: int, is_method: bool = False
    ) -> nodes.Function:
        """The parameters and body; `opener` is the index of the keyword."""

    def expression(self, level: int, limit: int = 0) -> Expression:
        """An expression whose operators all bind more tightly than `limit`."""
        if level > self.ceiling:
            if level <= MAXIMUM_LEVEL:
                return self.deeper(level, self.expression, level, limit)
            self.refuse_depth()
        kinds = self.kinds
        first = self.position
        left: Expression
        if kinds[first] != "name":
            left = self._operand(level)
        elif kinds[first + 1] in _SUFFIX_STARTS:
            left = self.suffixed(level)
        else:
            self.position = first + 1
            left = Name(
                self.starts[first],
                self.ends[first],
                self.lines[first],
                self.texts[first],
            )
        while kinds[self.position] in _BINARY:
            position = self.position
            operator, left_power, right_power = _BINARY[kinds[position]]
            if left_power <= limit:
                break
            line = self.lines[position]
            if left.line != line:
                set_lookup_line(left, line)
            self.position = position + 1
            right = self.expression(level + 1, right_power)
            if left_power == _COMPARISON or (
                self.version.blames_end_of_operation and left_power > _COMPARISON
            ):
                line = self.lines[self.position - 1]
            elif operator == "..":
                line = _concatenation_line(right, line)
            left = Binary(left.start, right.end, line, operator, left, right)
        return left

    def expressions(self, level: int) -> list[Expression]:
        value = self.expression(level)
        values = [value]
        while self.kinds[self.position] == ",":
            if value.line != self.lines[self.position]:
                set_lookup_line(value, self.lines[self.position])
            self.position += 1
            value = self.expression(level)
            values.append(value)
        return values

    def _operand(self, level: int) -> Expression:
        position = self.position
        kind = self.kinds[position]
        if kind == "string":
            return self._string()
        start, end = self.starts[position], self.ends[position]
        line = self.lines[position]
        literal: Expression
        if kind == "number":
            value = self.version.parse_number(self.texts[position])
            assert value is not None
            literal = nodes.Number(start, end, line, value)
        elif kind in _UNARY:
            self.position = position + 1
            operand = self.expression(level + 1, _UNARY_POWER)
            if self.version.blames_end_of_operation:
                line = self.lines[self.position - 1]
            return nodes.Unary(start, operand.end, line, _UNARY[kind], operand)
        elif kind == "{":
            return self._table(level)
        elif kind == "true" or kind == "false":
            literal = nodes.Boolean(start, end, line, kind == "true")
        elif kind == "nil":
            literal = nodes.Nil(start, end, line)
        elif kind == "function":
            self.position = position + 1
            return self.function(position, position + 1, level)
        elif kind == "...":
            literal = nodes.Vararg(start, end, line)
            self.has_read_varargs = True
            if self.vararg_table:
                literal = desugaring.varargs_from(self.vararg_table, literal)
            if not self.allows_vararg:
                title = "cannot use '...' outside a vararg function"
                hint = "add '...' to this function's parameters"
                message = f"{title} near '...'"
                self.report_token("misplaced-vararg", title, position, hint, message)
        else:
            return self.suffixed(level)
        self.position = position + 1
        return literal

    def suffixed(self, level: int) -> Expression:
        """A name or a parenthesis, and any indexes and calls that follow it."""
        kinds, ends, lines = self.kinds, self.ends, self.lines
        position = self.position
        start = self.starts[position]
        node: Expression
        if kinds[position] == "name":
            node = Name(start, ends[position], lines[position], self.texts[position])
            self.position = position + 1
        elif kinds[position] == "(":
            self.position = position + 1
            inner = self.expression(level + 1)
            self.close(")", position)
            last = self.position - 1
            set_lookup_line(inner, lines[last])
            node = nodes.Parenthesized(start, ends[last], lines[position], inner)
        else:
            self.fail("unexpected symbol")
            return nodes.Nil(start, ends[self.sentinel], lines[position])
        call_line = lines[position] if self.version.blames_start_of_call else 0
        while (kind := kinds[self.position]) in _SUFFIX_STARTS:
            position = self.position
            if kind == ".":
                self.position = position + 1
                name = self.field_name()
                node = Index(start, name.end, name.line, node, name)
            elif kind == "[":
                self.position = position + 1
                key = self.expression(level + 1)
                self.expect("]")
                last = self.position - 1
                node = Index(start, ends[last], lines[last], node, key)
            elif kind == ":":
                self.position = position + 1
                name = self.field_name()
                if node.line != name.line:
                    set_lookup_line(node, name.line)
                line = call_line or lines[self.position]
                arguments = self._arguments(level)
                end = ends[self.position - 1]
                node = nodes.MethodCall(start, end, line, node, name, arguments)
            else:
                arguments = self._arguments(level)
                end = ends[self.position - 1]
                node = Call(start, end, call_line or lines[position], node, arguments)
        return node

    def field_name(self) -> String:
        at = self.expect_name()
        return String(self.starts[at], self.ends[at], self.lines[at], self.texts[at])

    def _string(self) -> String:
        position = self.position
        self.position = position + 1
        start, text = self.starts[position], self.texts[position]
        line = self.lines[position]
        if "\n" in text or "\r" in text:
            line = self.source.line_of(start)
        return String(
            start, self.ends[position], line, string_value(text, self.version)
        )

    def _arguments(self, level: int) -> list[Expression]:
        opener = self.position
        kind = self.kinds[opener]
        if kind == "(":
            is_on_new_line = self.lines[opener] != self.lines[opener - 1]
            if is_on_new_line and not self.version.has_free_layout:
                title = "ambiguous syntax (function call x new statement)"
                hint = (
                    "move '(' to the line before for a call, or else put ';' before it"
                )
                self.report_token(
                    "ambiguous-call", title, opener, hint, title + " near '('"
                )
            if self.kinds[opener + 1] == ")":
                self.position = opener + 2
                return []
            self.position = opener + 1
            arguments = self.expressions(level + 1)
            line = self.lines[self.position]
            if arguments[-1].line != line:
                set_lookup_line(arguments[-1], line)
            self.close(")", opener)
            return arguments
        if kind == "string":
            return [self._string()]
        if kind == "{":
            return [self._table(level)]
        self.fail("function arguments expected")
        return []

    def _table(self, level: int) -> nodes.Table:
        kinds, lines = self.kinds, self.lines
        opener = self.position
        self.position = opener + 1
        fields = []
        while (kind := kinds[self.position]) != "}":
            position = self.position
            key: Expression | None = None
            if kind == "name" and kinds[position + 1] == "=":
                key = self.field_name()
                self.position = position + 2
            elif kind == "[":
                self.position = position + 1
                key = self.expression(level + 1)
                self.expect("]")
                self.expect("=")
            value = self.expression(level + 1)
            after = self.position
            line = lines[after - 1 if kind == "[" else position]
            fields.append(
                nodes.Field(self.starts[position], value.end, line, key, value)
            )
            has_separator = kinds[after] == "," or kinds[after] == ";"
            if key is None:
                is_last = has_separator and kinds[after + 1] == "}"
                set_lookup_line(value, lines[after + is_last])
            if not has_separator:
                break
            self.position = after + 1
        self.close("}", opener)
        end = self.ends[self.position - 1]
        return nodes.Table(self.starts[opener], end, lines[opener], fields)


def set_lookup_line(node: Expression, line: int) -> None:
    if type(node) is Index or type(node) is Name:
        node.line = line


def _concatenation_line(right: Expression, line: int) -> int:
    """Lua joins a whole chain in one step, on the line of its last operator."""
    while type(right) is nodes.Parenthesized:
        right = right.inner
    return right.line if type(right) is Binary and right.operator == ".." else line
