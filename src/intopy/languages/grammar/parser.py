"""From a grammar's tokens to its tree. A definition starts in the first column."""

import ast
import re
import warnings
from dataclasses import replace
from typing import Final

from intopy.languages.grammar.lexer import FAULTY, LEXER, TokenKind
from intopy.languages.grammar.nodes import (
    Alternative,
    Code,
    Cut,
    Directive,
    Expression,
    Forced,
    Grammar,
    Group,
    Item,
    Lookahead,
    Option,
    Reference,
    Repeat,
    Rule,
    Text,
)
from intopy.syntax.parsing import Parser, error_at
from intopy.syntax.source import LINE_BREAK, Source
from intopy.syntax.tokens import Token

# Within these, the generated code nests no deeper than Python allows.
_MAXIMUM_DEPTH: Final = 20
_MAXIMUM_ITEMS: Final = 40

_NAMED_DIRECTIVES: Final = ("class", "base")
_DIRECTIVES: Final = (
    *_NAMED_DIRECTIVES,
    "header",
    "subheader",
    "trailer",
    "token",
    "skip",
)
_ITEM_STARTS: Final = frozenset({"name", "string", "(", "[", "&", "!", "~", "$"})
_CLOSERS: Final[dict[TokenKind, TokenKind]] = {"(": ")", "[": "]", "{": "}"}
# Comment lines that lead straight up to a rule.
_COMMENT: Final = re.compile(r"(?:^#.*\n)+\Z", re.MULTILINE)


def parse(source: Source) -> Grammar:
    parser = _GrammarParser(LEXER.scan(source), FAULTY, _MAXIMUM_DEPTH)
    return parser.whole(parser.grammar)


class _GrammarParser(Parser[TokenKind]):
    def grammar(self) -> Grammar:
        directives: list[Directive] = []
        rules: list[Rule] = []
        while self.kind != "eof":
            start = self.position
            found = self.attempt(self._definition)
            if isinstance(found, Rule):
                rules.append(found)
            elif found is not None:
                directives.append(found)
            else:
                self.position = min(max(self.position, start + 1), self.last)
                self._skip_to_rule()
        if not rules and not self.errors:
            self.fail("a rule")
        return Grammar(tuple(directives), tuple(rules))

    def _skip_to_rule(self) -> None:
        while self.kind != "eof" and not self._at_definition():
            self.position += 1

    def _at_definition(self) -> bool:
        start = self.starts[self.position]
        is_first = self.source.text[start - 1 : start] in "\r\n"
        return is_first and self.kind in ("name", "@")

    def _definition(self) -> Rule | Directive:
        found = self._directive() if self.kind == "@" else self._rule()
        if self.kind != "eof" and not self._at_definition():
            wanted = "an item, '|' or a new rule" if type(found) is Rule else "a rule"
            self.fail(wanted, "a rule starts in the first column of a line")
        return found

    def _directive(self) -> Directive:
        start = self.advance().start
        name = self.expect("name", "a directive's name")
        if name.text not in _DIRECTIVES:
            hint = "the directives are @" + ", @".join(_DIRECTIVES)
            raise error_at(
                name, "unknown-directive", f"no directive @{name.text}", hint
            )
        subject = ""
        if name.text == "token":
            subject = self.expect("name", "a token's name").text
        head = self.previous_end
        if name.text in _NAMED_DIRECTIVES:
            token = self.expect("name", "a class's name")
            text = token.text
        else:
            token = self.expect("string", "a string")
            text = _string_value(token)
        # A backslash may join the opening quotes to the next line.
        line = token.line + bool(re.match(r"['\"]+\\[\r\n]", token.text))
        value = Code(text, line, start=token.start, end=token.end)
        return Directive(name.text, subject, value, start=start, end=head)

    def _rule(self) -> Rule:
        gap = self.source.text[self.previous_end : self.starts[self.position]]
        above = LINE_BREAK.sub("\n", gap).partition("\n" if self.position else "\0")
        found = _COMMENT.search((above[2] if self.position else above[0])[-2000:])
        comment = re.sub(r"(?m)^#+ ?", "", found[0]).strip() if found else ""
        name = self.expect("name", "a rule")
        annotation = self._code() if self.kind == "[" else None
        is_memoised = self.accept("(")
        if is_memoised:
            if self.peek().text != "memo":
                self.fail("'memo'")
            self.advance()
            self.expect(")")
        self.expect(":")
        return Rule(
            name.text,
            annotation,
            is_memoised,
            self._alternatives(),
            comment,
            start=name.start,
            end=name.end,
        )

    def _alternatives(self) -> tuple[Alternative, ...]:
        self.accept("|")
        return tuple(self.separated(self._alternative, "|"))

    def _alternative(self) -> Alternative:
        first = self.peek()
        items: list[Item] = []
        while self.kind in _ITEM_STARTS and not self._at_definition():
            items.append(self._item())
        if not items:
            self.fail(
                "an item", "indent a line that continues a rule" * (self.kind == "name")
            )
        if len(items) > _MAXIMUM_ITEMS:
            title = f"an alternative has more than {_MAXIMUM_ITEMS} items"
            raise error_at(first, "too-long", title, "move some to a rule of their own")
        end = self.previous_end
        action = self._code() if self.kind == "{" else None
        return Alternative(tuple(items), action, start=first.start, end=end)

    def _item(self) -> Item:
        start = self.peek().start
        if self.accept("~"):
            return Item(Cut(start=start, end=self.previous_end))
        if self.kind in ("&", "!"):
            is_positive = self.advance().kind == "&"
            is_forced = is_positive and self.accept("&")
            body = self._atom()
            node = Forced(body) if is_forced else Lookahead(body, is_positive)
            return Item(replace(node, start=start, end=self.previous_end))
        if self.kind == "name" and self._is_named():
            name = self.advance().text
            annotation = self._code() if self.peek().kind == "[" else None
            self.expect("=")
            return Item(self._suffixed(), name, annotation)
        return Item(self._suffixed())

    def _is_named(self) -> bool:
        """Only the `=` tells `x[type]=e` from `x [option]`."""
        index, depth = self.position + 1, 0
        while index < self.last and (depth or index == self.position + 1):
            kind = self.kinds[index]
            depth += (kind == "[") - (kind == "]")
            if depth <= 0 and kind != "]":
                return kind == "="
            index += 1
        return self.kinds[index] == "="

    def _suffixed(self) -> Expression:
        start = self.peek().start
        node: Expression
        if self.kind == "[":
            node = Option(self._group())
        else:
            node = self._atom()
            if self.accept("?"):
                node = Option(node)
            elif self.kind in ("*", "+"):
                node = Repeat(node, self.advance().kind == "+")
            elif self.accept("."):
                node = Repeat(self._atom(), True, node)
                self.expect("+", hint="a separated list is written ','.item+")
            else:
                return node
        return replace(node, start=start, end=self.previous_end)

    def _atom(self) -> Expression:
        token = self.peek()
        if token.kind == "(":
            return self._group()
        if token.kind not in ("name", "string", "$") or self._at_definition():
            self.fail("a name, a string or '('")
        self.advance()
        if token.kind != "string":
            name = "ENDMARKER" if token.kind == "$" else token.text
            return Reference(name, start=token.start, end=token.end)
        if not (text := _string_value(token)):
            raise error_at(token, "empty-literal", "no token is empty")
        return Text(text, token.text[-1] == '"', start=token.start, end=token.end)

    def _group(self) -> Expression:
        opener = self.advance()
        alternatives = self.nested(self._alternatives)
        self.close(_CLOSERS[opener.kind], opener)
        match alternatives:
            case [Alternative([Item(Reference() | Text() as only, _, None)], None)]:
                return only
        return Group(alternatives, start=opener.start, end=self.previous_end)

    def _code(self) -> Code:
        """The Python between a pair of brackets."""
        opener = self.advance()
        pending = [opener]
        while pending:
            if self.kind in _CLOSERS:
                pending.append(self.advance())
            elif self.kind in (*_CLOSERS.values(), *FAULTY, "eof"):
                self.close(_CLOSERS[pending[-1].kind], pending.pop())
            else:
                self.advance()
        text = self.source.text[opener.end : self.previous_end - 1]
        return Code(text, opener.line, start=opener.start, end=self.previous_end)


def _string_value(token: Token[TokenKind]) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(token.text)
    except (SyntaxError, ValueError):
        value = None
    if not isinstance(value, str):
        raise error_at(token, "bad-string", "this is not a plain Python string")
    return value
