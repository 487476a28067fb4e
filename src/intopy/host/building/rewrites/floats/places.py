"""Which place a name, an attribute, a parameter or a result is."""

from __future__ import annotations

import ast
from collections import defaultdict
from typing import NamedTuple

from mypy import nodes

from intopy.host.building.inference import families
from intopy.host.building.package import Package


class Member(NamedTuple):
    """A variable, attribute, function or method. Overrides of one are all the same."""

    # The outermost function of a local, the family of a class, or else "".
    owner: object
    name: str


class Slot(NamedTuple):
    """A parameter, by its position after any `self`."""

    function: Member
    position: int


def result_of(function: Member) -> Slot:
    return Slot(function, -1)


def any_parameter(function: Member) -> Slot:
    """If it is mixed, so is each parameter."""
    return Slot(function, -2)


class Places:
    def __init__(self, package: Package) -> None:
        self.types = package.types
        own = list(self.types.classes.values())
        self._families = families(own)
        # Any class may have these, with no base to show it.
        self._structural = {name for it in own if it.is_protocol for name in it.names}
        self.by_name: defaultdict[str, set[Member]] = defaultdict(set)
        for info in own:
            for name in info.names:
                self.by_name[name].add(self.of_class(info, name))
        self._modules = package.modules

    def of_class(self, info: nodes.TypeInfo, name: str) -> Member:
        is_shared = name in self._structural
        return Member("" if is_shared else self._families[info], name)

    def is_own(self, full_name: str) -> bool:
        return full_name.rpartition(".")[0] in self._modules

    def owns(self, info: nodes.TypeInfo | None) -> bool:
        return info in self._families

    def find(self, node: ast.expr, scope: ast.AST | None) -> list[Member]:
        """Those of the package that a name or an attribute may mean."""
        if name := self.types.full_name(node):
            return [Member("", name)] if self.is_own(name) else []
        if isinstance(node, ast.Name):
            return [Member(scope, node.id)]
        if not isinstance(node, ast.Attribute):
            return []
        if not (owners := self.types.owners(node)):
            return list(self.by_name[node.attr])
        definers = (it.get_containing_type_info(node.attr) for it in owners)
        return [self.of_class(it, node.attr) for it in definers if it and self.owns(it)]
