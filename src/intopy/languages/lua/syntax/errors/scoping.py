"""Faults of scope: jumps, constants, and Lua's limits on one function."""

from bisect import bisect_left

from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.errors.reference import near
from intopy.languages.lua.syntax.lexer import scan
from intopy.syntax.diagnostics import MAXIMUM_ERRORS, Diagnostic, Label
from intopy.syntax.source import Source
from intopy.syntax.tokens import TokenCursor


class ScopeFaults:
    """Each fault is given `reached`: how far Lua has read when it finds the fault.

    That decides which comes first, and the line and token in Lua's own message.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._cursor = TokenCursor(scan(source).without("comment"))
        self._found: list[tuple[int, Diagnostic]] = []

    def in_order(self) -> list[tuple[int, Diagnostic]]:
        """The first few, each with the index of the token at which Lua finds it."""
        return sorted(self._found, key=lambda found: found[0])[:MAXIMUM_ERRORS]

    def constant_assigned(
        self, name: nodes.Name, binding: nodes.Binding, reached: int
    ) -> None:
        title = f"attempt to assign to const variable '{name.name}'"
        declared = _label(binding, f"declared <{binding.attribute}> here")
        self._add("constant-assigned", title, (_label(name), declared), "", reached)

    def repeated_label(
        self, label: nodes.Label, other: nodes.Label, reached: int
    ) -> None:
        first, second = sorted((label, other), key=lambda each: each.start)
        self._add(
            "repeated-label",
            f"label '{label.name}' is already defined on line {first.line}",
            (_label(second), _label(first, "first defined here")),
            "",
            self._past_semicolons(reached),
            f"label '{label.name}' already defined on line {other.line}",
        )

    def jump_into_scope(
        self, goto: nodes.Goto, binding: nodes.Binding, reached: int
    ) -> None:
        jumps = f"jumps into the scope of local '{binding.name}'"
        self._add(
            "jump-into-scope",
            f"'goto {goto.label}' {jumps}",
            (_label(goto), _label(binding, "the jump skips this declaration")),
            "declare it before the 'goto', or put its uses inside 'do ... end'",
            self._past_semicolons(reached),
            f"<goto {goto.label}> at line {self._source.line_of(goto.end)} {jumps}",
        )

    def missing_label(self, goto: nodes.Goto, reached: int) -> None:
        title = f"no visible label '{goto.label}'"
        self._add(
            "missing-label",
            title,
            (_label(goto),),
            "a 'goto' sees the labels of its own and outer blocks, within one function",
            reached,
            f"{title} for <goto> at line {self._source.line_of(goto.end)}",
        )

    def misplaced_break(self, statement: nodes.Break, reached: int) -> None:
        self._add(
            "misplaced-break",
            "'break' outside a loop",
            (_label(statement),),
            "use 'return' to leave a function",
            reached,
            f"break outside loop at line {statement.line}",
        )

    def too_many(
        self, what: str, limit: int, culprit: nodes.Node, function: nodes.Function
    ) -> None:
        place = (
            f"function at line {function.line}" if function.line else "main function"
        )
        title = f"too many {what} (limit is {limit}) in {place}"
        self._add(
            f"too-many-{what.split()[-1]}",
            title,
            (_label(culprit),),
            "keep related values in a table, or split the function",
            culprit.end,
            title + near(self._cursor.token(self._index(culprit.end))),
        )

    def too_many_registers(self, culprit: nodes.Node, reached: int) -> None:
        title = "function or expression needs too many registers"
        self._add(
            "too-many-registers",
            title,
            (_label(culprit),),
            "a function holds about 250 locals and values at once; use a table",
            reached,
            title + near(self._cursor.token(self._index(reached))),
        )

    def _index(self, offset: int) -> int:
        return bisect_left(self._cursor.starts, offset)

    def _past_semicolons(self, offset: int) -> int:
        while (token := self._cursor.token(self._index(offset))).kind == ";":
            offset = token.end
        return offset

    def _add(
        self,
        code: str,
        title: str,
        labels: tuple[Label, ...],
        hint: str,
        reached: int,
        message: str = "",
    ) -> None:
        index = self._index(reached)
        line = self._cursor.lines[min(index, self._cursor.last)]
        fault = Diagnostic(code, title, labels, hint, "error", message or title, line)
        self._found.append((index, fault))


def _label(node: nodes.Node, message: str = "") -> Label:
    return Label(node.start, node.end, message)
