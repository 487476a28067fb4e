"""Blocks, statements and function bodies."""

import re
from collections.abc import Callable
from typing import Final

from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.nodes import Binding, Block, Index, Name, Statement
from intopy.languages.lua.syntax.parser import desugaring
from intopy.languages.lua.syntax.parser.declarations import DeclarationParser
from intopy.languages.lua.syntax.parser.expressions import (
    set_lookup_line,
)
from intopy.languages.lua.syntax.parser.recovery import MAXIMUM_LEVEL
from intopy.languages.lua.syntax.tokens import BLOCK_ENDS, TokenKind

_ARG: Final = re.compile(r"\barg\b")
_AFTER_GLOBAL: Final = frozenset(("name", "function", "<", "*"))


class StatementParser(DeclarationParser):
    """Each statement's step is given the index of its first token, already taken."""

    def main_function(self) -> nodes.Function:
        body = self._block(1)
        while self.kinds[self.position] != "eof":
            self.fail_at_leftover()
            # The rest is read for its faults alone.
            self._block(1)
        body.start = 0
        return nodes.Function(0, len(self.source.text), 0, [], True, body)

    def _block(self, level: int, keyword: TokenKind | None = None) -> Block:
        """`keyword` is the token that should have ended the block's header."""
        if level > self.ceiling:
            if level <= MAXIMUM_LEVEL:
                return self.deeper(level, self._block, level, keyword)
            self._check_innermost_block()
        kinds = self.kinds
        start = self.ends[self.position - 1]
        outer_statement = self.statement_start
        statements: list[Statement] = []
        is_free = self.version.has_free_layout
        while True:
            first = self.position
            kind = kinds[first]
            if kind in BLOCK_ENDS:
                if first != self.sentinel or not self.resume(keyword):
                    break
                keyword = None
                continue
            keyword = None
            self.statement_start = first
            if kind in _STEPS:
                self.position = first + 1
                statements.append(_STEPS[kind](self, first, level))
                if kind == "return" and self.position != self.sentinel:
                    break
            elif kind == ";" and self.version.has_empty_statements:
                self.position = first + 1
            elif kind == "::":
                statements += self._labels(level)
            elif kinds[first + 1] == "name" and self._is_goto(first):
                self.position = first + 1
                statements.append(self._goto(first, level))
            elif kinds[first + 1] in _AFTER_GLOBAL and self._is_global(first):
                self.position = first + 1
                statements += self._global(first, level)
            else:
                statements.append(self._assignment_or_call(level))
            if not is_free:
                self.accept(";")
                self._skip_separators()
                if kind == "break":
                    break
        self.statement_start = outer_statement
        closer = self.position
        return Block(start, self.starts[closer], self.lines[closer], statements)

    def _skip_separators(self) -> None:
        while self.version.has_empty_statements and self.accept(";"):
            pass

    def _is_goto(self, at: int) -> bool:
        """For a version that has the statement, but leaves the word free."""
        return self.texts[at] == "goto" and self.version.has_goto

    def _check_innermost_block(self) -> None:
        """Past the last level there is room for no statement but `then break`."""
        first = self.position
        if self.kinds[first - 1] == "then" and self.accept("break"):
            while self.accept(";"):
                pass
        if self.kinds[self.position] in BLOCK_ENDS:
            self.position = first
        else:
            self.refuse_depth()

    def _body(self, keyword: TokenKind, opener: int, level: int) -> Block:
        self.expect(keyword)
        body = self._block(level + 1, keyword)
        self.close("end", opener)
        return body

    def function(
        self, opener: int, blamed: int, level: int, is_method: bool = False
    ) -> nodes.Function:
        kinds = self.kinds
        parameters = []
        if is_method:
            at = self.starts[self.position]
            parameters.append(Binding(at, at, self.lines[self.position], "self"))
        self.expect("(")
        is_vararg, table = False, None
        while kinds[self.position] != ")" or kinds[self.position - 1] == ",":
            if kinds[self.position] == "name":
                parameters.append(self._binding())
                if self.accept(","):
                    continue
            elif self.accept("..."):
                is_vararg = True
                if self.version.has_named_varargs and kinds[self.position] == "name":
                    table = self._binding()
                    table.attribute = "const"
            else:
                self.fail("<name> or '...' expected")
            break
        self.expect(")")
        outer = self.allows_vararg, self.function_line
        self.function_line = self.lines[blamed]
        self.allows_vararg = is_vararg or self.position == self.sentinel
        body = self._function_body(level, table, is_vararg)
        self.allows_vararg, self.function_line = outer
        self.close("end", opener, blamed)
        start, end = self.starts[opener], self.ends[self.position - 1]
        line = self.lines[blamed]
        return nodes.Function(start, end, line, parameters, is_vararg, body)

    def _function_body(
        self, level: int, table: Binding | None, is_vararg: bool
    ) -> Block:
        """`table` is the name that follows `...`."""
        outer = self.vararg_table, self.has_read_varargs
        name = desugaring.unused_name(self.source, "varargs") if table else ""
        self.vararg_table, self.has_read_varargs = name, False
        body = self._block(level + 1, ")")
        if table is not None:
            aliases = [desugaring.alias(table, name)] * self.has_read_varargs
            body.statements[:0] = desugaring.vararg_table(table), *aliases
        elif is_vararg and self.version.has_implicit_arg:
            binding = Binding(body.start, body.start, self.function_line, "arg")
            local = desugaring.vararg_table(binding)
            if self.has_read_varargs:
                local.values.clear()
            # Lua makes the table in any case, but only this name can show that.
            if _ARG.search(self.source.text, body.start, body.end):
                body.statements.insert(0, local)
        self.vararg_table, self.has_read_varargs = outer
        return body

    def _assignment_or_call(self, level: int) -> Statement:
        kinds = self.kinds
        first = self.position
        node = self.suffixed(level)
        # Older versions tell the statement by its first expression alone.
        is_assignment = kinds[self.position] == "=" or kinds[self.position] == ","
        is_free = self.version.has_free_layout
        if type(node) is nodes.Call or type(node) is nodes.MethodCall:
            if not (is_assignment and is_free):
                return nodes.CallStatement(
                    node.start, node.end, self.lines[first], node
                )
        elif is_free and not is_assignment:
            self.fail("syntax error")
            return nodes.Assign(*self._span(first), [], [node])
        targets: list[Name | Index] = []
        while type(node) is Name or type(node) is Index:
            targets.append(node)
            if not self.accept(","):
                self.expect("=")
                values = self.expressions(level + 1)
                line = self.lines[self.position - 1]
                start, end = self.starts[first], values[-1].end
                return nodes.Assign(start, end, line, targets, values)
            node = self.suffixed(level)
            level += 1
            if level > MAXIMUM_LEVEL:
                self.refuse_depth()
                break
        self.fail("syntax error")
        return nodes.Assign(*self._span(first), targets, [node])

    def _function_statement(self, first: int, level: int) -> Statement:
        name = self.field_name()
        target: Name | Index = Name(name.start, name.end, name.line, name.value)
        is_method = False
        while not is_method and (self.accept(".") or (is_method := self.accept(":"))):
            name = self.field_name()
            target = Index(target.start, name.end, name.line, target, name)
        function = self.function(first, first, level, is_method)
        return nodes.FunctionStatement(*self._span(first), target, function, is_method)

    def _if(self, first: int, level: int) -> Statement:
        branches = []
        keyword = first
        while True:
            condition = self.expression(level + 1)
            set_lookup_line(condition, self.lines[self.position])
            self.expect("then")
            body = self._block(level + 1, "then")
            start, line = self.starts[keyword], self.lines[keyword]
            branches.append(nodes.Branch(start, body.end, line, condition, body))
            keyword = self.position
            if not self.accept("elseif"):
                break
            self.statement_start = keyword
        otherwise = self._block(level + 1) if self.accept("else") else None
        self.close("end", first)
        return nodes.If(*self._span(first), branches, otherwise)

    def _while(self, first: int, level: int) -> Statement:
        condition = self.expression(level + 1)
        body = self._body("do", first, level)
        return nodes.While(*self._span(first), condition, body)

    def _do(self, first: int, level: int) -> Statement:
        body = self._block(level + 1)
        self.close("end", first)
        return nodes.Do(*self._span(first), body)

    def _repeat(self, first: int, level: int) -> Statement:
        body = self._block(level + 1)
        self.close("until", first)
        condition = self.expression(level + 1)
        return nodes.Repeat(*self._span(first), body, condition)

    def _for(self, first: int, level: int) -> Statement:
        bindings = [self._binding()]
        if self.accept("="):
            return self._numeric_for(first, level, bindings[0])
        if self.kinds[self.position] not in (",", "in"):
            self.fail("'=' or 'in' expected")
        while self.accept(","):
            bindings.append(self._binding())
        self.expect("in")
        line = self.lines[self.position]
        values = self.expressions(level + 1)
        body = self._body("do", first, level)
        start, end, _ = self._span(first)
        return nodes.GenericFor(start, end, line, bindings, values, body)

    def _numeric_for(self, first: int, level: int, binding: Binding) -> Statement:
        initial = self.expression(level + 1)
        self.expect(",")
        limit = self.expression(level + 1)
        step = self.expression(level + 1) if self.accept(",") else None
        line = self.lines[self.position]
        body = self._body("do", first, level)
        start, end, _ = self._span(first)
        return nodes.NumericFor(start, end, line, binding, initial, limit, step, body)

    def _return(self, first: int, level: int) -> Statement:
        kind = self.kinds[self.position]
        is_bare = kind in BLOCK_ENDS or kind == ";"
        values = [] if is_bare else self.expressions(level + 1)
        statement = nodes.Return(*self._span(first), values)
        self.accept(";")
        if not self.version.has_free_layout:
            self._skip_separators()
        return statement

    def _break(self, first: int, level: int) -> Statement:
        return nodes.Break(*self._span(first))

    def _goto(self, first: int, level: int) -> Statement:
        label = self.texts[self.expect_name()]
        return nodes.Goto(*self._span(first), label)

    def _labels(self, level: int) -> list[Statement]:
        """A run of labels and semicolons, each of which Lua nests in the last label."""
        labels: list[Statement] = []
        while self.kinds[first := self.position] in ("::", ";"):
            if level + len(labels) > MAXIMUM_LEVEL:
                self.refuse_depth()
            elif not self.accept(";"):
                self.position = first + 1
                name = self.texts[self.expect_name()]
                self.expect("::")
                labels.append(nodes.Label(*self._span(first), name))
        return labels


_STEPS: Final[dict[TokenKind, Callable[[StatementParser, int, int], Statement]]] = {
    "local": StatementParser._local,
    "function": StatementParser._function_statement,
    "if": StatementParser._if,
    "while": StatementParser._while,
    "do": StatementParser._do,
    "repeat": StatementParser._repeat,
    "for": StatementParser._for,
    "return": StatementParser._return,
    "break": StatementParser._break,
    "goto": StatementParser._goto,
}
