"""Where the numbers in each expression come from."""

from __future__ import annotations

import ast
from typing import Final

from mypy import nodes
from mypy.types import CallableType, Instance, Type

from intopy.host.building.inference import UNKNOWN, members
from intopy.host.building.package import Package
from intopy.host.building.rewrites.editing import ANY, parameters
from intopy.host.building.rewrites.floats import shapes
from intopy.host.building.rewrites.floats.flow import Flow, Place
from intopy.host.building.rewrites.floats.places import Member, Places
from intopy.host.building.rewrites.floats.shapes import has_float, is_number, is_shared

# Where these declare a `float`, it is one.
_TRUE_FLOATS: Final = ("builtins.float.", "math.", "random.", "_random.", "time.")
_MAY_GIVE_INTEGERS: Final = ("math.prod", "math.sumprod")


class Expressions:
    def __init__(self, package: Package) -> None:
        self.types, self.places, self.flow = package.types, Places(package), Flow()
        # The outermost function around what is being read.
        self.scope: ast.AST | None = None
        # What is used as a value, and the expressions that only name what is called.
        self.passed: set[Member] = set()
        self.callees: set[ast.AST] = set()

    def carry(self, source: Place, given: Type, target: Place, wanted: Type) -> None:
        self.flow.moves.append((source, given, target, wanted))
        if shapes.promotes(given, wanted):
            self.flow.mix(target, *[source] * is_shared(given))
        if has_float(given) and has_float(wanted):
            self.flow.link(source, target, is_shared(given))

    def give(self, value: ast.expr, target: Place, wanted: Type) -> None:
        given: Type = self.types.of(value)
        if isinstance(value, ast.Starred):
            value = value.value
            given = shapes.item_type(self.types.of(value))
            if has_float(self.types.of(value)):
                self.flow.link(value, target, is_shared(given))
        self.carry(value, given, target, wanted)

    def join(self, value: ast.expr, whole: Place, wanted: Type) -> None:
        """For a part whose type mypy merges with others, as in `[1, 2.5]`."""
        self.give(value, whole, wanted)
        is_numeric = any(map(is_number, members(self.types.of(value))))
        is_unboxed = has_float(wanted) and not shapes.has_both(wanted)
        if is_numeric and is_unboxed and not isinstance(value, ast.Starred):
            self.flow.casts[value].append((whole, ANY))

    def read(self, node: ast.expr) -> None:
        kind = self.types.of(node)
        if isinstance(node, ast.Subscript):
            # A dict keeps its key, or gives it to `__missing__`.
            key, _ = shapes.key_and_item(self.types.of(node.value))
            self.give(node.slice, node.value, key)
        if shapes.is_always_mixed(kind) and has_float(kind):
            self.flow.mix(node)
        if isinstance(node, ast.Name | ast.Attribute):
            self._reference(node, kind)
        elif has_float(kind) and not isinstance(node, ast.Call):
            self._operation(node, kind)

    def _reference(self, node: ast.Name | ast.Attribute, kind: Type) -> None:
        if node in self.callees:
            return
        found, definition = self.places.find(node, self.scope), self.types.definition(
            node
        )
        self.passed.update(found)
        if not has_float(kind):
            return
        is_stored = not isinstance(node.ctx, ast.Load)
        for member in found:
            self.flow.link(member, node, is_stored or is_shared(kind))
        if isinstance(node, ast.Attribute) and has_float(self.types.of(node.value)):
            self.flow.link(node.value, node, is_stored or is_shared(kind))
        elif not found and not is_true_float(definition):
            self.from_outside(node)

    def from_outside(self, node: ast.expr) -> None:
        """Nothing can retype it, so it is reached by way of `Any`."""
        self.flow.mix(node)
        if shapes.has_both(self.types.of(node)):
            return
        if isinstance(node, ast.Attribute | ast.Subscript):
            self.flow.casts[node.value].append((node, ANY))
        elif isinstance(node, ast.Call):
            self.flow.casts[node.func].append((node, ANY))

    def _operation(self, node: ast.expr, kind: Type) -> None:
        of = self.types.of
        parts = [it.args for it in members(kind) if isinstance(it, Instance)]
        first, *rest = parts[0] if parts and parts[0] else [UNKNOWN]
        match node:
            case ast.BinOp(left, operator, right) if is_number(kind):
                if not (is_number(of(left)) and is_number(of(right))):
                    self.flow.mix(node)
                elif not isinstance(operator, ast.Div):
                    floats = tuple(it for it in (left, right) if has_float(of(it)))
                    if floats:
                        self.flow.link_all(floats, node)
            case ast.BinOp(left, _, right):
                for side in (left, right):
                    if not is_number(of(side)):
                        self.give(side, node, kind)
            case ast.Subscript(value) | ast.UnaryOp(_, value) | ast.Await(value):
                is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
                if has_float(of(value)):
                    self.flow.link(value, node, is_stored or is_shared(kind))
                else:
                    self.from_outside(node)
            case ast.IfExp(_, body, orelse):
                self.join(body, node, kind)
                self.join(orelse, node, kind)
            case ast.BoolOp(_, values):
                for value in values:
                    self.join(value, node, kind)
            case ast.Tuple(items, ast.Load()):
                for item in items:
                    if isinstance(item, ast.Starred):
                        self.give(item, node, first if parts else kind)
                    self.give(item, node, of(item))
            case ast.List(items, ast.Load()) | ast.Set(items):
                for item in items:
                    self.join(item, node, first)
            case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item):
                self.join(item, node, first)
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if key:
                        self.join(key, node, first)
                    self.join(value, node, (rest or [UNKNOWN])[0] if key else kind)
            case ast.DictComp(key, value):
                self.join(key, node, first)
                self.join(value, node, (rest or [UNKNOWN])[0])
            case ast.Lambda(_, body) if isinstance(kind, CallableType):
                self.join(body, node, kind.ret_type)
                for parameter, given in zip(
                    parameters(node), kind.arg_types, strict=False
                ):
                    if has_float(given):
                        self.flow.link(node, Member(self.scope, parameter.arg), True)
            case ast.Yield() | ast.YieldFrom():
                self.flow.mix(node)


def is_true_float(definition: nodes.SymbolNode | None) -> bool:
    name = f"{definition.fullname}." if definition else ""
    return name.startswith(_TRUE_FLOATS) and not name.startswith(_MAY_GIVE_INTEGERS)
