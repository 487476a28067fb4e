"""From Klua's tokens to Lua's syntax tree."""

from typing import Final, get_args

from intopy.languages.klua.lexer import FAULTY, LEXER, Operator, TokenKind
from intopy.languages.lua.syntax import nodes
from intopy.runtime.typed_lua.numerals import parse_number
from intopy.syntax.parsing import Parser
from intopy.syntax.source import Source

# Within what Lua allows, so that the later passes meet no deeper a tree than Lua's.
MAXIMUM_DEPTH: Final = 190

_OPERATORS: Final[dict[TokenKind, Operator]] = {
    operator: operator for operator in get_args(Operator)
}
_BLOCK_ENDS: Final = ("else", "end", "eof")
_NO_FUNCTIONS: Final = "Klua has no functions of its own, and no loops"
_FOREIGN_WORDS: Final = {
    **dict.fromkeys(("function", "return", "while", "for", "repeat"), _NO_FUNCTIONS),
    "elseif": "write 'else if', and give that its own 'end;'",
}


def parse(source: Source) -> nodes.Chunk:
    parser = _KluaParser(source)
    return _chunk(parser.whole(parser.program), source)


def parse_input(source: Source) -> nodes.Chunk:
    """What is typed at a prompt may also be one expression, whose value is returned."""
    parser = _KluaParser(source)
    is_statement = parser.kind in ("local", "if", "eof") or parser.peek(1).kind == "="
    if is_statement or ";" in parser.kinds:
        return _chunk(parser.whole(parser.program), source)
    value = parser.whole(parser.expression)
    place = value.start, value.end, value.line
    return _chunk(nodes.Block(*place, [nodes.Return(*place, [value])]), source)


def _chunk(body: nodes.Block, source: Source) -> nodes.Chunk:
    return nodes.Chunk(nodes.Function(0, len(source.text), 0, [], True, body), [])


class _KluaParser(Parser[TokenKind]):
    """Each node gets the line that Lua would blame for it."""

    def __init__(self, source: Source) -> None:
        super().__init__(LEXER.scan(source), FAULTY, MAXIMUM_DEPTH)

    def program(self) -> nodes.Block:
        body = self._block()
        while self.kind != "eof":
            self.attempt(lambda: self.fail("a statement"))
            self.advance()
            self.accept(";")
            self._block()
        return body

    def _block(self) -> nodes.Block:
        start = self.previous_end
        statements: list[nodes.Statement] = []
        while self.kind not in _BLOCK_ENDS:
            first = self.position
            statement = self.attempt(self._statement)
            if statement is None:
                self._resume(first)
            else:
                statements.append(statement)
        closer = self.peek()
        return nodes.Block(start, closer.start, closer.line, statements)

    def _resume(self, first: int) -> None:
        """Skips what is left of a faulty statement, with any `if` that it left open."""
        passed = self.kinds[first : self.position]
        depth = passed.count("if") - passed.count("end")
        while self.kind != "eof":
            if depth <= 0 and self.position > first:
                if self.kind in ("local", "if", *_BLOCK_ENDS):
                    return
                if self.accept(";") or self.starts_line(self.position):
                    return
            depth += {"if": 1, "end": -1}.get(self.advance().kind, 0)

    def _statement(self) -> nodes.Statement:
        statement: nodes.Statement
        if self.kind == "local":
            statement = self._local()
        elif self.kind == "if":
            statement = self.nested(self._if)
        else:
            statement = self._assignment_or_call()
        self.expect(";", hint="every statement ends in ';'")
        return statement

    def _local(self) -> nodes.Local:
        keyword = self.advance()
        name = self.expect("name", "a name")
        binding = nodes.Binding(name.start, name.end, name.line, name.text)
        values = [self.expression()] if self.accept("=") else []
        end = self.previous_end
        return nodes.Local(keyword.start, end, keyword.line, [binding], values)

    def _if(self) -> nodes.If:
        keyword = self.advance()
        condition = self.expression()
        self.expect("then")
        body = self._block()
        branch = nodes.Branch(keyword.start, body.end, keyword.line, condition, body)
        otherwise = self._block() if self.accept("else") else None
        end = self.close("end", keyword).end
        return nodes.If(keyword.start, end, keyword.line, [branch], otherwise)

    def _assignment_or_call(self) -> nodes.Statement:
        head = self._call("a statement")
        if type(head) is nodes.Call:
            return nodes.CallStatement(head.start, head.end, head.line, head)
        if type(head) is not nodes.Name:
            self.fail("'('", "only a call can stand as a statement")
        self.expect("=", "'=' or '('", _FOREIGN_WORDS.get(head.name, ""))
        value = self.expression()
        line = self.lines[self.position - 1]
        return nodes.Assign(head.start, value.end, line, [head], [value])

    def expression(self) -> nodes.Expression:
        left = self._unary()
        while operator := _OPERATORS.get(self.kind):
            line = self.advance().line
            right = self._unary()
            if operator in ("<", ">", "==", "~="):
                line = self.lines[self.position - 1]
            left = nodes.Binary(left.start, right.end, line, operator, left, right)
        return left

    def _unary(self) -> nodes.Expression:
        if self.kind not in ("-", "not"):
            return self._call("an expression")
        sign = self.advance()
        operand = self.nested(self._unary)
        operator: nodes.UnaryOperator = "-" if sign.kind == "-" else "not"
        return nodes.Unary(sign.start, operand.end, sign.line, operator, operand)

    def _call(self, wanted: str) -> nodes.Expression:
        callee = self._primary(wanted)
        if self.kind != "(":
            return callee
        opener = self.advance()
        arguments = [] if self.peek().kind == ")" else [self.nested(self.expression)]
        if self.peek().kind == ",":
            self.fail("')'", "a call takes at most one argument")
        end = self.close(")", opener).end
        if not isinstance(callee, nodes.Name | nodes.Parenthesized):
            callee = nodes.Parenthesized(callee.start, callee.end, callee.line, callee)
        return nodes.Call(callee.start, end, opener.line, callee, arguments)

    def _primary(self, wanted: str) -> nodes.Expression:
        token = self.peek()
        place = token.start, token.end, token.line
        if self.accept("name"):
            return nodes.Name(*place, token.text)
        if self.accept("nil"):
            return nodes.Nil(*place)
        if self.accept("true") or self.accept("false"):
            return nodes.Boolean(*place, token.kind == "true")
        if self.accept("string"):
            return nodes.String(*place, token.text[1:-1])
        if self.accept("number"):
            number = parse_number(token.text)
            assert number is not None
            return nodes.Number(*place, number)
        self.expect("(", wanted)
        inner = self.nested(self.expression)
        end = self.close(")", token).end
        return nodes.Parenthesized(token.start, end, token.line, inner)
