"""From Monkey's tokens to its tree, by Pratt's method."""

from typing import Final

from intopy.languages.monkey import nodes
from intopy.languages.monkey.lexer import FAULTY, LEXER, TokenKind
from intopy.languages.monkey.nodes import Expression, InfixOperator, Statement
from intopy.runtime.integers import MAX_INTEGER
from intopy.syntax.diagnostics import quote
from intopy.syntax.parsing import Parser, error_at
from intopy.syntax.source import Source
from intopy.syntax.tokens import Token

MAXIMUM_DEPTH: Final = 500

_LEVELS: Final[tuple[tuple[InfixOperator, InfixOperator], ...]] = (
    ("==", "!="),
    ("<", ">"),
    ("+", "-"),
    ("*", "/"),
)
_INFIX: Final[dict[TokenKind, tuple[InfixOperator, int]]] = {
    operator: (operator, level)
    for level, operators in enumerate(_LEVELS, 1)
    for operator in operators
}
_PREFIX: Final = len(_LEVELS) + 1
_MOST_DIGITS: Final = len(f"{MAX_INTEGER:o}")


def parse(source: Source) -> nodes.Program:
    """Raises `SourceError`, with a diagnostic for each bad statement."""
    parser = _MonkeyParser(source)
    return parser.whole(parser.program)


class _MonkeyParser(Parser[TokenKind]):
    def __init__(self, source: Source) -> None:
        super().__init__(LEXER.scan(source), FAULTY, MAXIMUM_DEPTH)
        self._macros: list[nodes.Macro] = []

    def program(self) -> nodes.Program:
        return nodes.Program(self._macros, self._statements("eof"))

    def _statements(self, closer: TokenKind) -> list[Statement]:
        statements: list[Statement] = []
        while self.kind not in (closer, "eof"):
            first = self.position
            is_macro = closer == "eof" and self._is_at_macro()
            statement = self.attempt(self._macro if is_macro else self._statement)
            if statement is None:
                self._resume(first)
            elif isinstance(statement, nodes.Macro):
                self._macros.append(statement)
            else:
                statements.append(statement)
            self.accept(";")
        return statements

    def _is_at_macro(self) -> bool:
        return self.kind == "let" and self.peek(3).kind == "macro"

    def _resume(self, first: int) -> None:
        """Skips what is left of a statement with an error."""
        if self.kind == "eof":
            return
        count = self.kinds[first : self.position].count
        # Blocks recover by themselves, so any brace still open is that of a hash.
        hashes = count("{") - count("}")
        brackets = count("(") + count("[") - count(")") - count("]")
        skipped_braces = 0
        while (kind := self.peek().kind) != "eof":
            if kind == "}" and skipped_braces:
                skipped_braces -= 1
            elif kind == "}" and hashes:
                hashes -= 1
            elif self.position == first and kind == ";":
                return
            elif self.position > first and not skipped_braces:
                if kind in (";", "}", "let", "return"):
                    return
                if hashes + brackets <= 0 and self.starts_line(self.position):
                    return
            skipped_braces += kind == "{"
            brackets += (kind in ("(", "[")) - (kind in (")", "]"))
            self.advance()

    def _statement(self) -> Statement | nodes.Macro:
        if self.kind == "let":
            name = self._let_name()
            return nodes.Let(name.start, name.end, name.text, self._expression())
        if self.kind == "return":
            keyword = self.advance()
            return nodes.Return(keyword.start, keyword.end, self._expression())
        return self._expression()

    def _macro(self) -> Statement | nodes.Macro:
        name = self._let_name()
        function = self._function(self.advance())
        return nodes.Macro(name.start, name.end, name.text, function)

    def _let_name(self) -> Token[TokenKind]:
        self.advance()
        name = self.expect("name", "a name")
        self._reject_digits(name)
        self.expect("=")
        return name

    def _reject_digits(self, name: Token[TokenKind]) -> None:
        if self.kind == "number" and self.peek().start == name.end:
            self.fail("the end of the name", "a name holds only letters and '_'")

    def _expression(self, floor: int = 0) -> Expression:
        return self.nested(self._operation, floor)

    def _operation(self, floor: int) -> Expression:
        """Takes each operator that binds more tightly than `floor`."""
        left = self._operand()
        while True:
            token = self.peek()
            if token.kind in _INFIX and _INFIX[token.kind][1] > floor:
                operator, level = _INFIX[self.advance().kind]
                right = self._expression(level)
                left = nodes.Infix(token.start, token.end, operator, left, right)
            elif self.accept("("):
                blamed = left if isinstance(left, nodes.Name) else token
                arguments = self._items(")", token)
                left = nodes.Call(blamed.start, blamed.end, left, arguments)
            elif self.accept("["):
                left = nodes.Index(token.start, token.end, left, self._expression())
                self.close("]", token)
            else:
                return left

    def _operand(self) -> Expression:
        token = self.peek()
        place = token.start, token.end
        if self.accept("name"):
            return nodes.Name(*place, token.text)
        if self.accept("number"):
            return nodes.Integer(*place, self._integer(token), token.text)
        if self.accept("string"):
            # How a file was checked out must not change its strings.
            return nodes.String(*place, token.text[1:-1].replace("\r\n", "\n"))
        if self.accept("true") or self.accept("false"):
            return nodes.Boolean(*place, token.kind == "true")
        if self.accept("-"):
            return nodes.Prefix(*place, "-", self._expression(_PREFIX))
        if self.accept("!"):
            return nodes.Prefix(*place, "!", self._expression(_PREFIX))
        if self.accept("if"):
            condition = self._parenthesized(self.expect("("))
            consequence = self._block()
            alternative = self._block() if self.accept("else") else None
            return nodes.If(*place, condition, consequence, alternative)
        if self.accept("fn"):
            return self._function(token)
        if self.accept("["):
            return nodes.Array(*place, self._items("]", token))
        if self.accept("{"):
            return self._hash(token)
        if token.kind == "macro":
            title = "a macro can only be the value of a 'let' at the top level"
            raise error_at(token, "misplaced-macro", title)
        return self._parenthesized(self.expect("(", "an expression", self._advice()))

    def _advice(self) -> str:
        if self.kind == "=":
            return "Monkey has no assignment, '<=' or '>='; 'let' binds a name again"
        if self.kind == "/" and self.peek(1).kind in ("/", "*"):
            return "Monkey has no comments"
        return ""

    def _integer(self, token: Token[TokenKind]) -> int:
        shown = quote(self.source, token.text)
        digits = token.text.lstrip("0") or "0"
        base = 8 if token.text[0] == "0" else 10
        if base == 8 and max(digits) > "7":
            hint = "a leading 0 makes an integer octal"
            raise error_at(token, "bad-integer", f"{shown} is not an integer", hint)
        if len(digits) > _MOST_DIGITS or int(digits, base) > MAX_INTEGER:
            hint = f"the largest is {MAX_INTEGER}"
            raise error_at(token, "huge-integer", f"{shown} needs over 64 bits", hint)
        return int(digits, base)

    def _parenthesized(self, opener: Token[TokenKind]) -> Expression:
        inner = self._expression()
        self.close(")", opener)
        return inner

    def _block(self) -> list[Statement]:
        hint = "write 'else { if ... }'" if self.kind == "if" else ""
        opener = self.expect("{", hint=hint)
        statements = self._statements("}")
        self.close("}", opener)
        return statements

    def _function(self, keyword: Token[TokenKind]) -> nodes.Function:
        opener = self.expect("(")
        parameters = [] if self.kind == ")" else self.separated(self._parameter, ",")
        self.close(")", opener, "',' or ')'")
        return nodes.Function(keyword.start, keyword.end, parameters, self._block())

    def _parameter(self) -> str:
        name = self.expect("name", "a parameter's name")
        self._reject_digits(name)
        return name.text

    def _items(self, closer: TokenKind, opener: Token[TokenKind]) -> list[Expression]:
        items = [] if self.kind == closer else self.separated(self._expression, ",")
        self.close(closer, opener, f"',' or '{closer}'")
        return items

    def _hash(self, opener: Token[TokenKind]) -> nodes.Hash:
        pairs = []
        while self.kind != "}":
            first = self.peek()
            key = self._expression()
            self.expect(":")
            pairs.append(nodes.Pair(first.start, first.end, key, self._expression()))
            if not self.accept(","):
                break
        self.close("}", opener, "',' or '}'")
        return nodes.Hash(opener.start, opener.end, pairs)
