"""The code generator's state for one whole grammar."""

import ast
from collections.abc import Sequence
from typing import Final, NamedTuple

from intopy.emit import build
from intopy.emit.names import Imports
from intopy.emit.positions import SiteTable
from intopy.languages.grammar import types
from intopy.languages.grammar.analysis import Analysis
from intopy.languages.grammar.nodes import Alternative, Rule
from intopy.languages.grammar.results import Results
from intopy.languages.grammar.types import Type
from intopy.languages.grammar.vocabulary import Kinds
from intopy.syntax.source import Source

RUNTIME: Final = "intopy.runtime.grammar"
FROM_TYPING: Final = ("Any", "ClassVar", "Literal", "Optional", "TypeAlias", "overload")
# A tuple this short is searched as quickly as a set.
_LONGEST_TUPLE: Final = 3


class Helper(NamedTuple):
    """A method still to be written, for a part of a rule."""

    name: str
    rule: Rule
    alternatives: Sequence[Alternative]
    result: Type


class Unit:
    def __init__(
        self, source: Source, analysis: Analysis, header_names: set[str]
    ) -> None:
        self.source = source
        self.analysis = analysis
        self.sites = SiteTable()
        self.imports = Imports(header_names, "grammar")
        self.results = Results(analysis, self.imported_type, header_names)
        self.helpers: list[Helper] = []
        self.kind_sets: dict[Kinds, str] = {}
        self._members: set[str] = set()

    def imported(self, name: str) -> str:
        return self.imports.use("typing" if name in FROM_TYPING else RUNTIME, name).id

    def imported_type(self, name: str, *arguments: Type) -> Type:
        return types.named(self.imported(name), *arguments)

    def failed(self) -> ast.expr:
        return build.name(self.imported("FAILED"))

    def or_failed(self, result: Type) -> Type:
        return types.union(result, self.imported_type("Failed"))

    def member(self, stem: str) -> str:
        """A new name in the class."""
        name, count = stem, 1
        while name in self._members:
            count += 1
            name = f"{stem}_{count}"
        self._members.add(name)
        return name

    def helper(
        self, rule: Rule, alternatives: Sequence[Alternative], result: Type
    ) -> str:
        for each in self.helpers:
            if each[1:] == (rule, alternatives, result):
                return each.name
        name = self.member(f"part_{rule.name}")
        self.helpers.append(Helper(name, rule, alternatives, result))
        return name

    def kind_test(
        self, kind: ast.expr, kinds: Kinds, is_wanted: bool, rule: Rule
    ) -> ast.expr:
        """A test of whether a kind is one of these, or is not."""
        if len(kinds) == 1:
            equality = ast.Eq() if is_wanted else ast.NotEq()
            return build.compare(kind, equality, build.constant(min(kinds)))
        members: ast.expr = build.tuple_of(map(build.constant, sorted(kinds)))
        if len(kinds) > _LONGEST_TUPLE:
            if kinds not in self.kind_sets:
                firsts = self.analysis.first_pass.rules.items()
                owners = [name for name, first in firsts if first.kinds == kinds]
                owner = rule.name if rule.name in owners else (*owners, rule.name)[0]
                self.kind_sets[kinds] = self.member(f"STARTS_{owner.upper()}")
            members = self_member(self.kind_sets[kinds])
        return build.compare(kind, ast.In() if is_wanted else ast.NotIn(), members)

    def method(
        self, name: str, rule: Rule, start: str, result: Type, body: list[ast.stmt]
    ) -> ast.FunctionDef:
        signature = [ast.arg("self"), ast.arg(start, build.name("int"))]
        returns = types.to_tree(self.or_failed(result))
        definition = build.function(name, build.parameters(signature), body, returns)
        return self.sites.mark(definition, self.source.line_of(rule.start))


def self_member(member: str) -> ast.Attribute:
    return build.attribute(build.name("self"), member)


def stored(target: ast.Attribute | ast.Subscript) -> ast.Attribute | ast.Subscript:
    target.ctx = build.STORE
    return target
