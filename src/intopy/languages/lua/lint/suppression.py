"""Suppresses findings in code that is dead, version-specific or meant to fail."""

from __future__ import annotations

import re
from collections import defaultdict
from enum import IntEnum
from functools import cached_property
from typing import Final

from intopy.languages.lua.lint.context import Context
from intopy.languages.lua.lint.project import Path
from intopy.languages.lua.primitives.declarations import NEVER_RETURNS
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, children
from intopy.languages.lua.types import lattice

# The names that programs and test frameworks give to functions that catch errors.
_CATCHER: Final = re.compile(
    r"pcall|err|fail|raise|throw|^try|catch|protect|assert|expect", re.IGNORECASE
)
_VERSION: Final = re.compile(r"version|lua_?5|lua_?jit|^jit$", re.IGNORECASE)
_CONSTANT_KINDS: Final = (lattice.NIL, lattice.FALSE, lattice.TRUE)
_LITERALS: Final = (nodes.Number, nodes.String)


class Certainty(IntEnum):
    CERTAIN = 0
    # It fails, but a caller may be counting on that.
    DOUBTFUL = 1
    SUPPRESSED = 2


class Suppression:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._unit = context.unit

    def certainty(self, node: AnyNode) -> Certainty:
        if node in self._suppressed:
            return Certainty.SUPPRESSED
        return Certainty.DOUBTFUL if node in self._doubtful else Certainty.CERTAIN

    @cached_property
    def _static(self) -> set[AnyNode]:
        """Expressions that mention a constant, or depend on the version of Lua."""
        unit, found = self._unit, set[AnyNode]()
        readers: dict[Variable, list[AnyNode]] = defaultdict(list)
        for name, variable in unit.scopes.locals.items():
            readers[variable].append(name)
        flags: dict[AnyNode | None, Variable] = {v.initializer: v for v in readers}
        waiting = [node for node in unit.nodes if self._is_static(node)]
        while waiting:
            node = waiting.pop()
            if node in found or not _is_operand(node):
                continue
            found.add(node)
            waiting.append(unit.parents[node])
            if node in flags and not flags[node].is_assigned:
                waiting += readers[flags[node]]
        return found

    def _is_static(self, node: AnyNode) -> bool:
        context, unit = self._context, self._unit
        if isinstance(node, nodes.Boolean | nodes.Nil):
            parent = unit.parents[node]
            if isinstance(parent, nodes.While):
                return context.kinds(node) != lattice.TRUE
            return isinstance(parent, nodes.Branch | nodes.Unary | nodes.Parenthesized)
        if isinstance(node, nodes.Binary):
            sides = node.left, node.right
            if node.operator in ("and", "or"):
                return context.kinds(node.left) in _CONSTANT_KINDS
            return context.kinds(node) == lattice.BOOLEAN and all(
                self._is_fixed(side) for side in sides
            )
        if not isinstance(node, nodes.Name | nodes.Index | nodes.Call):
            return False
        name = unit.names.get(node, "")
        if name in context.primitives.absent or _VERSION.search(_last_word(node)):
            return True
        modules = context.primitives.all_modules
        is_library = name.partition(".")[0] in modules or context.library(node)
        if is_library and unit.is_tested(node):
            return True
        return context.kinds(node) in _CONSTANT_KINDS

    def _is_fixed(self, node: nodes.Expression) -> bool:
        """Whether it is a literal, or a setting that nothing changes."""
        context = self._context
        value = context.facts.type_of(node)
        if value.kinds == lattice.INTEGER and value.low == value.high:
            return True
        if isinstance(node, nodes.Index) and context.is_plain(node.table):
            return self._unit.path(node) not in self._assigned
        return isinstance(context.origin(node), _LITERALS)

    @cached_property
    def _assigned(self) -> set[Path | None]:
        return set(map(self._unit.path, self._unit.targets))

    def _is_feature_test(self, condition: nodes.Expression) -> bool:
        return condition in self._static or condition in self._predicate_calls

    @cached_property
    def _predicate_calls(self) -> set[AnyNode]:
        """Expressions that ask a predicate about a value whose kind is known."""
        context, parents, found = self._context, self._unit.parents, set[AnyNode]()
        for node in self._unit.nodes:
            if (
                isinstance(node, nodes.Call)
                and isinstance(
                    node.arguments and node.arguments[0], nodes.Name | nodes.Index
                )
                and context.is_plain(node.arguments[0])
            ):
                outer: AnyNode = node
                while _is_operand(outer) and outer not in found:
                    found.add(outer)
                    outer = parents[outer]
        return found

    @cached_property
    def _suppressed(self) -> set[AnyNode]:
        found = set(self._protected)
        for node in self._unit.nodes:
            found.update(
                children(node) if node in found else self._skipped_children(node)
            )
        return found

    def _skipped_children(self, node: AnyNode) -> list[AnyNode]:
        """The children that may never run in this version of Lua."""
        if isinstance(node, nodes.If):
            for position, branch in enumerate(node.branches):
                if self._is_feature_test(branch.condition):
                    return [branch.body, *children(node)[position + 1 :]]
        elif isinstance(node, nodes.While):
            return [node.body] if self._is_feature_test(node.condition) else []
        elif isinstance(node, nodes.Binary) and node.operator in ("and", "or"):
            return [node.right] if self._is_feature_test(node.left) else []
        elif isinstance(node, nodes.NumericFor):
            return [node.body] if self._never_runs(node) else []
        elif isinstance(node, nodes.Block):
            skipped: list[AnyNode] = []
            is_dead = is_conditional = False
            for statement in node.statements:
                is_dead = is_dead and not isinstance(statement, nodes.Label)
                if is_dead or is_conditional:
                    skipped.append(statement)
                is_dead = is_dead or statement in self._exits
                is_conditional = is_conditional or self._may_skip_rest(statement)
            return skipped
        return []

    def _never_runs(self, loop: nodes.NumericFor) -> bool:
        type_of = self._context.facts.type_of
        first, limit = type_of(loop.first), type_of(loop.limit)
        is_integer = first.kinds | limit.kinds == lattice.INTEGER
        return is_integer and loop.step is None and first.low > limit.high

    def _may_skip_rest(self, statement: nodes.Statement) -> bool:
        if isinstance(statement, nodes.If):
            is_conditional = False
            for branch in statement.branches:
                is_conditional = is_conditional or self._is_feature_test(
                    branch.condition
                )
                if is_conditional and self._may_leave(branch.body):
                    return True
            return is_conditional and self._may_leave(statement.otherwise)
        match statement:
            case nodes.CallStatement(call=nodes.Call(arguments=[first, *_]) as call):
                callee = self._context.member(call.callee)
                return callee is not None and callee.asserts and first in self._static
        return False

    def _may_leave(self, block: nodes.Block | None) -> bool:
        """A last call to an unknown function may be one that never returns."""
        if block is None or not block.statements:
            return False
        last = block.statements[-1]
        if block in self._exits or not isinstance(last, nodes.CallStatement):
            return block in self._exits
        return not self._context.library(children(last.call)[0])

    @cached_property
    def _exits(self) -> set[AnyNode]:
        """Statements and blocks whose end is never reached."""
        found: set[AnyNode] = set()
        for node in reversed(self._unit.nodes):
            if self._is_exit(node, found):
                found.add(node)
        return found

    def _is_exit(self, node: AnyNode, inner: set[AnyNode]) -> bool:
        if isinstance(node, nodes.Block):
            for statement in reversed(node.statements):
                if statement in inner or isinstance(statement, nodes.Label):
                    return statement in inner
        elif isinstance(node, nodes.Do | nodes.Branch):
            return node.body in inner
        elif isinstance(node, nodes.If):
            return node.otherwise is not None and inner.issuperset(children(node))
        elif isinstance(node, nodes.CallStatement):
            callee = self._context.member(children(node.call)[0])
            return callee is not None and callee.results == NEVER_RETURNS
        return isinstance(node, nodes.Return | nodes.Break | nodes.Goto)

    def _is_catcher(self, call: AnyNode) -> bool:
        if isinstance(call, nodes.MethodCall):
            return bool(_CATCHER.search(call.method.value))
        if not isinstance(call, nodes.Call):
            return False
        if self._context.library(call.callee):
            callee = self._context.member(call.callee)
            return callee is not None and callee.catches == "always"
        words = (_last_word(each) for each in (call.callee, *children(call.callee)))
        return any(map(_CATCHER.search, words))

    @cached_property
    def _protected(self) -> set[AnyNode]:
        """Functions written as an argument of something that catches errors."""
        parents = self._unit.parents
        return {
            function
            for function in self._unit.scopes.functions
            if function in parents and self._is_catcher(parents[function])
        }

    def _may_catch(self, argument: AnyNode) -> bool:
        call = self._unit.parents.get(argument)
        if isinstance(call, nodes.MethodCall):
            return argument is not call.receiver
        if not isinstance(call, nodes.Call) or argument is call.callee:
            return False
        if callee := self._context.member(call.callee):
            return callee.catches is not None
        return self._context.library(call.callee) is None

    @cached_property
    def _doubtful(self) -> set[AnyNode]:
        """The insides of functions that may run under a caller that catches errors."""
        unit = self._unit
        functions: dict[Variable | str, list[AnyNode]] = defaultdict(list)
        for node in unit.nodes:
            for path, value in unit.definitions(node):
                if path and isinstance(value, nodes.Function):
                    functions[path[-1]].append(value)
        waiting: list[AnyNode] = [
            node
            for node in unit.nodes
            if isinstance(node, nodes.Function | nodes.Name | nodes.Index)
            and (self._may_catch(node) or _is_listed(unit.parents.get(node), node))
        ]
        for name, named in functions.items():
            # Test runners find these by name, and catch what they raise.
            if isinstance(name, str) and name.lower().startswith("test"):
                waiting += named
        found: set[AnyNode] = set()
        while waiting:
            node = waiting.pop()
            if node not in found:
                found.add(node)
                waiting += children(node)
                key = self._context.variable(node) or _last_word(node)
                waiting += functions.pop(key, ())
        # Being an argument makes only a function doubtful, not the name for it.
        inside: set[AnyNode] = set()
        for node in unit.nodes:
            if node in inside or (node in found and isinstance(node, nodes.Function)):
                inside.update(children(node))
        return inside


def _is_operand(node: AnyNode) -> bool:
    return isinstance(node, nodes.Expression) and not isinstance(node, nodes.Function)


def _is_listed(parent: AnyNode | None, node: AnyNode) -> bool:
    """Whether it is a function in a list, as the cases of a test often are."""
    is_item = isinstance(parent, nodes.Field) and parent.key is None
    return is_item and isinstance(node, nodes.Function)


def _last_word(node: AnyNode) -> str:
    if isinstance(node, nodes.Index) and isinstance(node.key, nodes.String):
        return node.key.value
    if isinstance(node, nodes.MethodCall):
        return node.method.value
    return node.name if isinstance(node, nodes.Name) else ""
