"""Faults of scope: jumps, constants, and Lua's limits on one function."""

from bisect import bisect_left

from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.dialects import version_of
from intopy.languages.lua.syntax.errors.reference import TOO_MANY, function_at, near
from intopy.languages.lua.syntax.lexer import scan
from intopy.runtime.lua.core.wording import worded
from intopy.syntax.diagnostics import MAXIMUM_ERRORS, Diagnostic, Label
from intopy.syntax.source import Source
from intopy.syntax.tokens import TokenCursor


class ScopeFaults:
    """Each fault is given `reached`: how far Lua has read when it finds the fault.

    That decides which comes first, and the line and token in Lua's own message.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._version = version_of(source)
        self._cursor = TokenCursor(scan(source).without("comment"))
        self._found: list[tuple[int, Diagnostic]] = []

    def in_order(self) -> list[tuple[int, Diagnostic]]:
        """The first few, each with the index of the token at which Lua finds it."""
        return sorted(self._found, key=lambda found: found[0])[:MAXIMUM_ERRORS]

    def constant_assigned(
        self, name: nodes.Name, binding: nodes.Binding, reached: int
    ) -> None:
        title = f"attempt to assign to const variable '{name.name}'"
        hint, note = "", f"declared <{binding.attribute}> here"
        if binding.attribute is None:
            hint = f"start the loop's body with 'local {name.name} = {name.name}'"
            note = "a loop's first variable is constant"
        labels = _label(name), _label(binding, note)
        self._add("constant-assigned", title, labels, hint, reached)

    def undeclared(self, name: nodes.Name, declaration: nodes.Binding) -> None:
        self._add(
            "undeclared-global",
            f"variable '{name.name}' not declared",
            (_label(name), _label(declaration, "from here, globals need declaring")),
            f"declare it with 'global {name.name}', or all names with 'global *'",
            name.end,
        )

    def global_environment(self, name: nodes.Name, declaration: nodes.Binding) -> None:
        title = f"_ENV is global when accessing variable '{name.name}'"
        labels = _label(name), _label(declaration, "declared here")
        self._add("global-environment", title, labels, "", name.end)

    def repeated_label(
        self, label: nodes.Label, other: nodes.Label, reached: int
    ) -> None:
        first, second = sorted((label, other), key=lambda each: each.start)
        if not self._version.has_unique_labels:
            reached = label.end - len("::")
        self._add(
            "repeated-label",
            f"label '{label.name}' is already defined on line {first.line}",
            (_label(second), _label(first, "first defined here")),
            "",
            self._past_semicolons(reached),
            self._worded(
                "label '{}' already defined on line {}", label.name, other.line
            ),
        )

    def jump_into_scope(
        self, goto: nodes.Goto, binding: nodes.Binding, reached: int
    ) -> None:
        line = self._source.line_of(goto.end)
        jumps = self._worded("jumps into the scope of local '{}'", binding.name)
        self._add(
            "jump-into-scope",
            f"'goto {goto.label}' {jumps}",
            (_label(goto), _label(binding, "the jump skips this declaration")),
            "declare it before the 'goto', or put its uses inside 'do ... end'",
            self._past_semicolons(reached),
            self._worded("<goto {}> at line {} {}", goto.label, line, jumps),
            line,
        )

    def missing_label(self, goto: nodes.Goto, reached: int) -> None:
        line = self._source.line_of(goto.end)
        self._add(
            "missing-label",
            f"no visible label '{goto.label}'",
            (_label(goto),),
            "a 'goto' sees the labels of its own and outer blocks, within one function",
            reached,
            self._worded(
                "no visible label '{}' for <goto> at line {}", goto.label, line
            ),
            line,
        )

    def misplaced_break(self, statement: nodes.Break, reached: int) -> None:
        if self._version.blames_jump == "at once":
            reached = statement.end
        elif self._version.blames_last_token:
            reached = statement.start
        line = statement.line
        self._add(
            "misplaced-break",
            "'break' outside a loop",
            (_label(statement),),
            "use 'return' to leave a function",
            reached,
            self._worded("break outside loop at line {0}", line, self._near(reached)),
            line,
        )

    def too_many(
        self, what: str, limit: int, culprit: nodes.Node, function: nodes.Function
    ) -> None:
        place = function_at(function.line)
        title = f"too many {what} (limit is {limit}) in {place}"
        self._add(
            f"too-many-{what.split()[-1]}",
            title,
            (_label(culprit),),
            "keep related values in a table, or split the function",
            culprit.end,
            self._worded(TOO_MANY, what, limit, place, self._near(culprit.end)),
        )

    def too_many_registers(
        self, culprit: nodes.Node, reached: int, function: nodes.Function
    ) -> None:
        title = "function or expression needs too many registers"
        self._add(
            "too-many-registers",
            title,
            (_label(culprit),),
            "a function holds about 250 locals and values at once; use a table",
            reached,
            self._worded(title, function_at(function.line)) + self._near(reached),
        )

    def _worded(self, template: str, *parts: object) -> str:
        return worded(self._version, template, *parts)

    def _near(self, offset: int) -> str:
        return near(self._cursor.token(self._index(offset)), self._version)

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
        line_of_jump: int = 0,
    ) -> None:
        index = self._index(reached)
        line = self._cursor.lines[min(index, self._cursor.last)]
        if self._version.blames_last_token and " near " not in message:
            line = self._cursor.lines[max(min(index, self._cursor.last) - 1, 0)]
        if line_of_jump and self._version.blames_jump == "jump":
            line = line_of_jump
        fault = Diagnostic(code, title, labels, hint, "error", message or title, line)
        self._found.append((index, fault))


def _label(node: nodes.Node, message: str = "") -> Label:
    return Label(node.start, node.end, message)
