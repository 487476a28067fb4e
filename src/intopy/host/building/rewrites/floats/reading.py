"""Where the statements of a package put numbers, and where others may."""

from __future__ import annotations

import ast
from typing import Final

from mypy import nodes
from mypy.types import CallableType, Instance, TupleType, Type, get_proper_type

from intopy.emit.walking import CHILDREN
from intopy.host.building.dynamic_parts import meets_lua
from intopy.host.building.inference import UNKNOWN
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import Function, own_nodes, parameters
from intopy.host.building.rewrites.floats import shapes
from intopy.host.building.rewrites.floats.calls import Calls
from intopy.host.building.rewrites.floats.flow import Flow, Place
from intopy.host.building.rewrites.floats.places import (
    Member,
    Slot,
    any_parameter,
    result_of,
)
from intopy.host.building.rewrites.floats.shapes import has_float, is_number, is_shared

_PLAIN_DECORATORS: Final = {
    *("builtins.staticmethod", "builtins.classmethod"),
    *("abc.abstractmethod", "typing.final", "typing.override"),
}


def read_package(package: Package) -> Flow:
    reader = _Reader(package)
    for module in package.modules.values():
        reader.read_module(module)
    reader.open_entrances(package.is_library or meets_lua(package))
    return reader.flow


class _Reader(Calls):
    def __init__(self, package: Package) -> None:
        super().__init__(package)
        # With their slots that have floats.
        self._functions: dict[Member, list[Slot]] = {}
        # What a caller from outside the package can name.
        self._public: set[Member] = set()
        self._is_public = False
        self._module = ""

    def read_module(self, module: Module) -> None:
        self._module, self._is_public = module.name, not module.is_helper
        for statement in module.tree.body:
            self._visit(statement, None)

    def open_entrances(self, is_open: bool) -> None:
        for member in self._functions.keys() & self.passed:
            # As a value, a function has one place for all of its numbers.
            for slot in self._functions[member]:
                self.flow.link(member, slot, both_ways=True)
        unused = self._functions.keys() - self.called - self.passed
        for member in self._public:
            if is_open or member in unused:
                self.flow.mix(any_parameter(member))
                if member not in self._functions:
                    self.flow.mix(member)

    def _visit(self, node: ast.AST, owner: nodes.TypeInfo | None) -> None:
        outer = self.scope
        if isinstance(node, Function):
            self._define(node, owner)
            owner = None
        elif isinstance(node, ast.ClassDef):
            if owner := self.types.classes.get(node):
                self._define_class(owner)
        elif isinstance(node, ast.expr):
            self.read(node)
            if isinstance(node, ast.Call):
                self.read_call(node)
        self._store(node, owner)
        for child in CHILDREN[type(node)](node):
            if child is not getattr(node, "annotation", None):
                self._visit(child, owner)
        self.scope = outer

    def _define_class(self, info: nodes.TypeInfo) -> None:
        if self._is_public:
            self._public.update(self.places.of_class(info, name) for name in info.names)
        if info.is_named_tuple or info.typeddict_type:
            self.flow.mix(*(self.places.of_class(info, name) for name in info.names))
        made = info.names.get("__init__")
        if made and made.plugin_generated and isinstance(made.type, CallableType):
            function = self.places.of_class(info, "__init__")
            self._functions.setdefault(function, [])
            for at, name in enumerate(made.type.arg_names[1:]):
                if has_float(made.type.arg_types[at + 1]):
                    field = self.places.of_class(info, name or "")
                    self.flow.link(any_parameter(function), Slot(function, at))
                    self.flow.link(Slot(function, at), field, both_ways=True)

    def _define(self, function: Function, owner: nodes.TypeInfo | None) -> None:
        if owner:
            member = self.places.of_class(owner, function.name)
        elif self.scope:
            member = Member(self.scope, function.name)
        else:
            member = Member("", f"{self._module}.{function.name}")
        if self._is_public and not self.scope:
            self._public.add(member)
        self._functions.setdefault(member, [])
        self.scope = self.scope or function
        signature = self.types.signature(function)
        given, found = parameters(function), self.types.functions.get(function)
        skipped = int(bool(owner and given and found and not found.is_static))
        slots = [Slot(member, at - skipped) for at in range(len(given))]
        kinds = signature.arg_types if signature else [UNKNOWN] * len(given)
        returns = signature.ret_type if signature else UNKNOWN
        defaults = _defaults(function)
        for parameter, slot, kind in [*zip(given, slots, kinds, strict=True)][skipped:]:
            self.flow.annotated[parameter] = slot
            if has_float(kind) or not signature:
                self.flow.link(slot, Member(self.scope, parameter.arg), both_ways=True)
                self.flow.link(any_parameter(member), slot)
                self._functions[member].append(slot)
            if parameter in defaults:
                self.give(defaults[parameter], slot, kind)
        self.flow.annotated[function] = result_of(member)
        if has_float(returns):
            self._functions[member].append(result_of(member))
        self._results(function, result_of(member), returns)
        if not signature or self._is_called_unseen(function, owner):
            self.flow.mix(member, result_of(member), any_parameter(member))

    def _is_called_unseen(
        self, function: Function, owner: nodes.TypeInfo | None
    ) -> bool:
        """By an operator, a decorator, or the code of a base from elsewhere."""
        name = function.name
        if name == "__init__" and not function.decorator_list:
            return False
        bases = [it for it in (owner.mro if owner else ()) if not self.places.owns(it)]
        decorators = {self.types.full_name(it) for it in function.decorator_list}
        return (
            name.startswith("__")
            and name.endswith("__")
            or any(name in base.names for base in bases)
            or not decorators <= _PLAIN_DECORATORS
        )

    def _results(self, function: Function, result: Slot, returns: Type) -> None:
        found, proper = own_nodes(function), get_proper_type(returns)
        yields = [it for it in found if isinstance(it, ast.Yield | ast.YieldFrom)]
        if yields or isinstance(function, ast.AsyncFunctionDef):
            parts = proper.args if isinstance(proper, Instance) else ()
            if any(map(has_float, parts[1:])):
                self.flow.mix(result)
        for node in yields:
            if node.value:
                is_one = isinstance(node, ast.Yield)
                self.give(
                    node.value, result, shapes.item_type(returns) if is_one else returns
                )
        for each in found if not yields else ():
            if isinstance(each, ast.Return) and each.value:
                self.give(each.value, result, returns)

    def _store(self, node: ast.AST, owner: nodes.TypeInfo | None) -> None:
        of = self.types.of
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    self._bind(target, value, of(value), owner)
            case ast.NamedExpr(target, value):
                self._bind(target, value, of(value), owner)
                self.give(value, node, of(node))
            case ast.AnnAssign(target, _, value):
                self.flow.annotated[node] = target
                self._bind(target, value, of(value) if value else None, owner)
            case ast.AugAssign(target, _, value):
                # A float stays one, whatever number is added to it.
                if not is_number(of(target)) or not is_number(of(value)):
                    if not is_number(of(value)):
                        self.give(value, target, of(target))
                elif not has_float(of(target)):
                    self._bind(target, value, of(target), owner)
            case ast.For(target, items) | ast.comprehension(target, items):
                self._bind(target, items, shapes.item_type(of(items)), owner, items)
            case ast.withitem(value, ast.expr() as target):
                self._bind(target, value, UNKNOWN, owner, value)
            case ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
                self.flow.mix(Member(self.scope, name))
            case ast.Name(name, ast.Del()):
                # A double would still seem to be there.
                self.flow.mix(Member(self.scope, name))
            case ast.Call(ast.Name("setattr"), [_, name, _]):
                is_known = isinstance(name, ast.Constant)
                for key, found in self.places.by_name.items():
                    if not is_known or key == ast.literal_eval(name):
                        self.flow.mix(*found)

    def _bind(
        self,
        target: ast.expr,
        value: ast.expr | None,
        given: Type | None,
        owner: nodes.TypeInfo | None,
        whole: ast.expr | None = None,
    ) -> None:
        """`whole` is set if the target gets only a part of the value."""
        if isinstance(target, ast.Starred):
            self._bind(target.value, value, UNKNOWN, owner, value)
        elif isinstance(target, ast.Tuple | ast.List) and given:
            self._unpack(target.elts, value, given, owner, whole)
        elif isinstance(target, ast.Subscript) and value and given:
            held = self.types.of(target.value)
            _, item = shapes.key_and_item(held)
            is_slice = isinstance(target.slice, ast.Slice)
            self.carry(value, given, target.value, held if is_slice else item)
        else:
            wanted = self.types.declared(target)
            if isinstance(target, ast.Attribute) and not has_float(wanted):
                wanted = self.types.of(target)
            places: list[Place] = [*self.places.find(target, self.scope)]
            if owner and isinstance(target, ast.Name):
                places = [self.places.of_class(owner, target.id)]
                inherited = (it.names.get(target.id) for it in reversed(owner.mro))
                kinds = (it.type for it in inherited if it and it.type)
                wanted = get_proper_type(next(kinds, wanted))
            elif self._is_public and self.types.full_name(target):
                self._public.update(self.places.find(target, self.scope))
            is_unknown = target not in self.types.expressions or isinstance(
                wanted, type(UNKNOWN)
            )
            if has_float(wanted) or is_unknown:
                for place in places:
                    self.flow.link(target, place, both_ways=True)
            if value and given:
                self.carry(value, given, target, wanted)
                if whole and has_float(wanted) and has_float(self.types.of(whole)):
                    self.flow.link(whole, target, is_shared(wanted))
                if is_unknown and isinstance(target, ast.Attribute):
                    self.flow.mix(target)
                defined = self.types.reference(target)
                if defined and defined.is_inferred_def and has_float(wanted):
                    kind = shapes.spelled(self.types.of(whole) if whole else wanted)
                    self.flow.casts[value].append((target, kind))

    def _unpack(
        self,
        targets: list[ast.expr],
        value: ast.expr | None,
        given: Type,
        owner: nodes.TypeInfo | None,
        whole: ast.expr | None,
    ) -> None:
        proper = get_proper_type(given)
        kinds = [shapes.item_type(given)] * len(targets)
        if isinstance(proper, TupleType) and len(proper.items) == len(targets):
            kinds = proper.items
        for at, target in enumerate(targets):
            if (
                not whole
                and isinstance(value, ast.Tuple)
                and _are_plain(targets, value)
            ):
                self._bind(target, value.elts[at], self.types.of(value.elts[at]), owner)
            else:
                self._bind(target, value, kinds[at], owner, value)


def _are_plain(targets: list[ast.expr], value: ast.Tuple) -> bool:
    starred = any(isinstance(it, ast.Starred) for it in (*targets, *value.elts))
    return len(targets) == len(value.elts) and not starred


def _defaults(function: Function) -> dict[ast.arg, ast.expr]:
    given = function.args
    positional = reversed([*given.posonlyargs, *given.args])
    pairs = [
        *zip(positional, reversed(given.defaults), strict=False),
        *zip(given.kwonlyargs, given.kw_defaults, strict=True),
    ]
    return {parameter: value for parameter, value in pairs if value}
