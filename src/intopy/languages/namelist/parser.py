"""From tokens to a tree, with one method for each rule.

list    = "[" [element ("," element)*] "]"
element = NAME | list
"""

from typing import Final

from intopy.languages.namelist import nodes
from intopy.languages.namelist.lexer import FAULTY, LEXER, TokenKind
from intopy.syntax.parsing import Parser
from intopy.syntax.source import Source

MAXIMUM_DEPTH: Final = 200


def parse(source: Source) -> nodes.List:
    parser = _ListParser(LEXER.scan(source), FAULTY, MAXIMUM_DEPTH)
    return parser.whole(lambda: parser.nested(parser.list))


class _ListParser(Parser[TokenKind]):
    def list(self) -> nodes.List:
        opener = self.expect("[")
        elements = [] if self.kind == "]" else self.separated(self.element, ",")
        self.close("]", opener, "',' or ']'")
        return nodes.List(elements)

    def element(self) -> nodes.Element:
        if self.kind == "[":
            return self.nested(self.list)
        return nodes.Name(self.expect("name", "a name or '['").text)
