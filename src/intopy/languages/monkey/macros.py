"""Expanding macros, and telling `quote` and `unquote` from other calls."""

from __future__ import annotations

from typing import Final, NoReturn

from intopy.languages.monkey import nodes
from intopy.languages.monkey.evaluator import Code, Evaluator
from intopy.runtime.monkey.values import MonkeyError, type_name
from intopy.syntax.depth import Descent
from intopy.syntax.diagnostics import Diagnostic, Label, SourceError
from intopy.syntax.source import Source

# A chain of operators makes a tree deep with no nesting in its text.
MAXIMUM_HEIGHT: Final = 5_000
MAXIMUM_GROWTH: Final = 100_000


def expand(
    program: nodes.Program, source: Source, macros: dict[str, nodes.Function]
) -> list[nodes.Statement]:
    """The program's statements, no node of which is shared. Raises `SourceError`.

    `macros` holds those of earlier sources, and gains this one's.
    """
    expansion = _Expansion(source, macros)
    for macro in program.macros:
        macros[macro.name] = expansion.finished(macro.function)
        expansion.local.add(macro.name)
    main = nodes.Function(0, 0, [], program.body)
    if macros:
        main = expansion.expanded(main)
    return expansion.finished(main).body


class _Expansion:
    def __init__(self, source: Source, macros: dict[str, nodes.Function]) -> None:
        self.local: set[str] = set()
        self._source = source
        self._macros = macros
        self._descent = Descent()
        self._evaluator = Evaluator()
        # A source has fewer nodes than twice its length, until macros add to them.
        self._nodes_left = 2 * len(source.text) + MAXIMUM_GROWTH

    def expanded(self, main: nodes.Function) -> nodes.Function:
        main = nodes.rebuilt(main, self._expand)
        if self._evaluator.printed:
            lines: list[nodes.Expression] = [
                nodes.String(0, 0, line) for line in self._evaluator.printed
            ]
            main.body.insert(0, nodes.Call(0, 0, nodes.Name(0, 0, "puts"), lines))
        return main

    def finished(self, function: nodes.Function) -> nodes.Function:
        return nodes.rebuilt(function, self._as_code)

    def _expand(self, node: nodes.Node) -> nodes.Node:
        self._check_height(node)
        node = self._descent.into(nodes.rebuilt, node, self._expand)
        name = _called_name(node)
        if not isinstance(node, nodes.Call) or name not in self._macros:
            return node
        macro = self._macros[name]
        if name not in self.local:
            macro = self._moved(macro, node)
        try:
            result = self._evaluator.expand(macro, node)
        except MonkeyError as error:
            title = f"macro '{name}' failed: {error}"
            self._fail("macro-failed", title, node, self._evaluator.blamed)
        if not isinstance(result, Code):
            title = f"macro '{name}' gave {type_name(result)}, but must give a quote"
            self._fail("macro-result", title, node)
        return result.tree

    def _moved(self, node: nodes.Same, place: nodes.Node) -> nodes.Same:
        """Code from an earlier source takes the position of the macro call."""
        copy = nodes.rebuilt(node, lambda c: self._descent.into(self._moved, c, place))
        copy.start, copy.end = place.start, place.end
        return copy

    def _as_code(self, node: nodes.Node) -> nodes.Node:
        self._count(node)
        if isinstance(node, nodes.Call) and _called_name(node) == "quote":
            if not node.arguments:
                self._fail("empty-quote", "'quote' needs an argument", node)
            node = nodes.Quote(node.start, node.end, node.arguments[0])
            return self._descent.into(nodes.rebuilt, node, self._as_template)
        return self._descent.into(nodes.rebuilt, node, self._as_code)

    def _as_template(self, node: nodes.Node) -> nodes.Node:
        self._count(node)
        is_hole = _called_name(node) == "unquote"
        if is_hole and isinstance(node, nodes.Call) and len(node.arguments) == 1:
            node = nodes.Unquote(node.start, node.end, node.arguments[0])
            return self._descent.into(nodes.rebuilt, node, self._as_code)
        return self._descent.into(nodes.rebuilt, node, self._as_template)

    def _count(self, node: nodes.Node) -> None:
        self._check_height(node)
        self._nodes_left -= 1
        if self._nodes_left < 0:
            title = f"macros add more than {MAXIMUM_GROWTH} nodes to the program"
            self._fail("too-large", title, node)

    def _check_height(self, node: nodes.Node) -> None:
        if self._descent.depth >= MAXIMUM_HEIGHT:
            title = f"more than {MAXIMUM_HEIGHT} operations wait on this one"
            self._fail("too-deep", title, node)

    def _fail(
        self, code: str, title: str, node: nodes.Node, cause: nodes.Node | None = None
    ) -> NoReturn:
        labels = [Label(node.start, node.end)]
        if cause is not None and cause.start != node.start:
            labels.append(Label(cause.start, cause.end, "it failed here"))
        raise SourceError(self._source, [Diagnostic(code, title, tuple(labels))])


def _called_name(node: nodes.Node) -> str:
    if isinstance(node, nodes.Call) and isinstance(node.callee, nodes.Name):
        return node.callee.name
    return ""
