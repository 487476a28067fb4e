"""Predicts which library function a callee is, where that can't be proven."""

from __future__ import annotations

from intopy.languages.lua.analysis.state import Analysis
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes


def predict_library(analysis: Analysis) -> dict[nodes.Expression, Member]:
    predictor = _Predictor(analysis)
    return {
        node.callee: member
        for node in analysis.compounds
        if type(node) is nodes.Call
        and node.callee not in analysis.library
        and (member := predictor.function_of(node.callee))
    }


class _Predictor:
    """Assumes that the library is unchanged, and follows locals that copy from it."""

    def __init__(self, analysis: Analysis) -> None:
        self._locals = analysis.scopes.locals
        self._primitives = analysis.primitives
        self._modules = analysis.primitives.modules
        self._names: dict[Variable, str] = {}
        for target, value in analysis.definitions:
            variable = (
                self._locals.get(target) if type(target) is nodes.Name else target
            )
            if isinstance(variable, Variable) and variable not in self._names:
                name = self._first_name(value)
                if name is not None:
                    self._names[variable] = name

    def _first_name(self, node: nodes.Expression) -> str | None:
        """Sees through `math and math.floor` and `table.unpack or unpack`."""
        name = None
        while type(node) is nodes.Binary:
            if node.operator not in ("and", "or"):
                return None
            name = self.name_of(node.right) or name
            if node.operator == "and":
                return name
            node = node.left
        return self.name_of(node) or name

    def name_of(self, node: nodes.Expression) -> str | None:
        """A member's name such as "math.floor", or a module's, or "_G"."""
        if type(node) is nodes.Name:
            variable = self._locals.get(node)
            return (
                self._global(node.name)
                if variable is None
                else self._names.get(variable)
            )
        if type(node) is nodes.Index:
            key = node.key
            if type(node.table) is nodes.Name and type(key) is nodes.String:
                module = self.name_of(node.table)
                if module == "_G":
                    return self._global(key.value)
                if (
                    module in self._modules
                    and key.value in self._primitives.members_of(module)
                ):
                    return f"{module}.{key.value}"
        elif type(node) is nodes.Call and type(node.callee) is nodes.Name:
            match node.arguments:
                case [nodes.String(value=module)] if module in self._modules:
                    return module if node.callee.name == "require" else None
        return None

    def function_of(self, callee: nodes.Expression) -> Member | None:
        name = self.name_of(callee)
        member = None if name is None else self._primitives.find(name)
        return member if member is not None and member.is_function else None

    def _global(self, name: str) -> str | None:
        is_table = name in self._modules or name == "_G"
        return name if is_table or name in self._primitives.members_of("") else None
