"""What every rule may ask about a source."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from intopy.languages.lua.annotations import terms
from intopy.languages.lua.annotations.meaning import term_of
from intopy.languages.lua.lint.inference import infer_for_checking
from intopy.languages.lua.lint.project import Project, Unit
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode
from intopy.languages.lua.types import lattice
from intopy.syntax.diagnostics import Diagnostic, Label, Severity, quote


class Finding(NamedTuple):
    # The node whose surroundings decide whether the finding is suppressed.
    node: AnyNode
    diagnostic: Diagnostic
    # Of the warnings that share a subject, only the first is reported.
    subject: str = ""


class Context:
    def __init__(self, unit: Unit, project: Project) -> None:
        self.unit = unit
        self.project = project
        self.primitives = project.primitives
        self.facts = infer_for_checking(unit, project)
        self._escaping = {
            variable
            for name, variable in unit.scopes.locals.items()
            if isinstance(variable.initializer, nodes.Table) and self._escapes(name)
        }

    def _escapes(self, name: nodes.Name) -> bool:
        parent = self.unit.parents[name]
        if isinstance(parent, nodes.Index):
            return parent.table is not name
        if isinstance(parent, nodes.Call) and parent.callee is not name:
            is_first = parent.arguments[0] is name
            callee = self.member(parent.callee)
            return not is_first or callee is None or callee.exposes == "anything"
        if isinstance(parent, nodes.Binary):
            return parent.operator in ("and", "or")
        users = nodes.Call | nodes.Unary | nodes.GenericFor | nodes.NumericFor
        return not isinstance(parent, users)

    def library(self, node: AnyNode) -> str | None:
        """The standard global or member that this is, if nothing replaces it."""
        name = self.unit.names.get(node)
        if name is None or self.project.is_replaced(name):
            return None
        return name if self.primitives.is_standard(name) else None

    def member(self, node: AnyNode) -> Member | None:
        """The same, as an entry of the table of primitives."""
        name = self.library(node)
        return None if name is None else self.primitives.find(name)

    def variable(self, node: AnyNode) -> Variable | None:
        locals_ = self.unit.scopes.locals
        return locals_.get(node) if isinstance(node, nodes.Name) else None

    def kinds(self, node: nodes.Expression) -> int:
        return self.facts.type_of(node).kinds

    def origin(self, node: nodes.Expression) -> nodes.Expression:
        """The expression behind parentheses, and behind a local that never changes."""
        variable = self.variable(node := _bare(node))
        if variable and variable.initializer and not variable.is_assigned:
            return _bare(variable.initializer)
        return node

    def text(self, node: nodes.Expression) -> str | None:
        origin = self.origin(node)
        return origin.value if isinstance(origin, nodes.String) else None

    def number(self, node: nodes.Expression) -> int | float | None:
        """The number that a literal gives, or converts to."""
        origin = self.origin(node)
        if isinstance(origin, nodes.String):
            return self.primitives.version.parse_number(origin.value)
        return origin.value if isinstance(origin, nodes.Number) else None

    def is_non_numeral(self, node: nodes.Expression) -> bool:
        """Whether it is a string that converts to no number."""
        return self.text(node) is not None and self.number(node) is None

    def is_fraction(self, node: nodes.Expression) -> bool:
        number = self.number(node)
        return isinstance(number, float) and not number.is_integer()

    def is_plain(self, node: nodes.Expression) -> bool:
        """Whether it has no metamethods but the standard ones of strings."""
        kinds = self.kinds(node)
        if kinds == lattice.TABLE:
            is_kept = self.variable(_bare(node)) not in self._escaping
            return is_kept and isinstance(self.origin(node), nodes.Table)
        return not kinds & (
            lattice.TABLE | lattice.USERDATA | self.project.kinds_with_metatables
        )

    def lacks(self, node: nodes.Expression, kinds: int) -> bool:
        """Whether it is of none of these kinds, and can't stand in for one."""
        return not self.kinds(node) & kinds and self.is_plain(node)

    def quote(self, node: nodes.Node) -> str:
        source = self.unit.source
        return quote(source, " ".join(source.text[node.start : node.end][:200].split()))

    def describe(self, node: nodes.Expression) -> str:
        kinds = self.kinds(node)
        if kinds == lattice.TABLE and self.is_plain(node):
            return "a table with no metatable"
        return describe_kinds(kinds)

    def finding(
        self,
        node: AnyNode,
        code: str,
        title: str,
        hint: str = "",
        severity: Severity = "error",
    ) -> Finding:
        label = Label(node.start, node.end)
        return Finding(node, Diagnostic(code, title, (label,), hint, severity))


def _bare(node: nodes.Expression) -> nodes.Expression:
    while isinstance(node, nodes.Parenthesized):
        node = node.inner
    return node


def describe_kinds(kinds: int) -> str:
    """Such as "nil or a number"."""
    if kinds & lattice.INTEGER:
        kinds |= lattice.FLOAT
    names = map(terms.spell, terms.alternatives(term_of(kinds)))
    return " or ".join(name if name == "nil" else f"a {name}" for name in names)


def closest(name: str, choices: Iterable[str]) -> str | None:
    by_lower_case = {choice.lower(): choice for choice in sorted(choices)}
    found = get_close_matches(name[:60].lower(), by_lower_case, n=1, cutoff=0.75)
    return by_lower_case[found[0]] if found else None


def suggestion(name: str | None) -> str:
    return f"did you mean '{name}'?" if name else ""
