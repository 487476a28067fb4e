"""Finding the chains of operators that Lua would group differently."""

from collections.abc import Iterator
from typing import Final

from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import descendants
from intopy.syntax.diagnostics import Diagnostic, Label
from intopy.syntax.source import Source

_LUA_PRECEDENCE: Final = {
    operator: level
    for level, operators in enumerate(("or", "and", "< > == ~=", "+ -", "* /"))
    for operator in operators.split()
}


def grouping_warnings(chunk: nodes.Chunk, source: Source) -> Iterator[Diagnostic]:
    """One for each place where an operator follows one that Lua binds more loosely."""
    for node in descendants(chunk.main):
        if type(node) is nodes.Binary and type(left := node.left) is nodes.Binary:
            earlier, later = left.operator, node.operator
            if _LUA_PRECEDENCE[later] > _LUA_PRECEDENCE[earlier]:
                start = source.text.index(later, left.end)
                yield Diagnostic(
                    "grouping",
                    f"Klua applies '{earlier}' before '{later}', but Lua would not",
                    (Label(start, start + len(later)),),
                    "add parentheses to say which you mean",
                    "warning",
                )
