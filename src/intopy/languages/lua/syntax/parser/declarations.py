"""`local` and `global`, with their attributes."""

from abc import ABC
from typing import Final

from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.nodes import Binding, Name, Statement
from intopy.languages.lua.syntax.parser import desugaring
from intopy.languages.lua.syntax.parser.expressions import ExpressionParser
from intopy.syntax.diagnostics import quote

_ATTRIBUTES: Final[dict[str, nodes.Attribute]] = {"const": "const", "close": "close"}


class DeclarationParser(ExpressionParser, ABC):
    def _span(self, first: int) -> tuple[int, int, int]:
        """The extent and first line of what has been read since index `first`."""
        return self.starts[first], self.ends[self.position - 1], self.lines[first]

    def _binding(self) -> Binding:
        at = self.expect_name()
        return Binding(self.starts[at], self.ends[at], self.lines[at], self.texts[at])

    def _local(self, first: int, level: int) -> Statement:
        if self.accept("function"):
            binding = self._binding()
            function = self.function(first + 1, self.position, level)
            return nodes.LocalFunction(*self._span(first), binding, function)
        bindings = []
        closes = False
        default = self._attribute() if self.version.has_global_declarations else None
        while True:
            name = self.position
            binding = self._binding()
            bindings.append(binding)
            binding.attribute = self._attribute() or default
            if binding.attribute == "close":
                if closes:
                    title = "multiple to-be-closed variables in local list"
                    hint = "give each one its own 'local' statement"
                    self.report_token("multiple-close", title, name, hint, title)
                closes = True
            if not self.accept(","):
                break
        values = self.expressions(level + 1) if self.accept("=") else []
        last = self.position - 1
        line = self.lines[last if closes else first]
        return nodes.Local(self.starts[first], self.ends[last], line, bindings, values)

    def _is_global(self, at: int) -> bool:
        """The word is free wherever it doesn't start a declaration."""
        return self.texts[at] == "global" and self.version.has_global_declarations

    def _global(self, first: int, level: int) -> list[Statement]:
        if self.accept("function"):
            binding = self._binding()
            function = self.function(first + 1, self.position, level)
            start, end, line = self._span(first)
            declaration = nodes.Global(start, start, line, [binding])
            target = Name(binding.start, binding.end, line, binding.name)
            check = desugaring.undefined_check(Name(start, start, line, binding.name))
            definition = nodes.FunctionStatement(
                start, end, line, target, function, False
            )
            return [declaration, check, definition]
        default = self._global_attribute()
        if self.accept("*"):
            every = Binding(*self._span(self.position - 1), "*", default)
            return [nodes.Global(*self._span(first), [every])]
        bindings: list[Binding] = []
        while not bindings or self.accept(","):
            bindings.append(binding := self._binding())
            binding.attribute = self._global_attribute() or default
        if not self.accept("="):
            return [nodes.Global(*self._span(first), bindings)]
        line = self.lines[self.position]
        values = self.expressions(level + len(bindings) + 1)
        declaration = nodes.Global(*self._span(first), bindings)
        return desugaring.global_definition(self.source, declaration, values, line)

    def _global_attribute(self) -> nodes.Attribute | None:
        attribute = self._attribute()
        if attribute == "close":
            title = "global variables cannot be to-be-closed"
            self.report_token("closed-global", title, self.position - 2, "", title)
        return attribute

    def _attribute(self) -> nodes.Attribute | None:
        if self.kinds[self.position] != "<" or not self.version.has_attributes:
            return None
        self.position += 1
        name = self.expect_name()
        self.expect(">")
        text = self.texts[name]
        if text not in _ATTRIBUTES:
            title = f"unknown attribute {quote(self.source, text)}"
            hint = "the attributes are <const> and <close>"
            message = f"unknown attribute '{text}'"
            self.report_token("unknown-attribute", title, name, hint, message)
        return _ATTRIBUTES.get(text)
