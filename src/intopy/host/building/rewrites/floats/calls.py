"""Where the numbers in a call's arguments go, and those of its result come from."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Final

from mypy import nodes
from mypy.types import CallableType, Overloaded, TupleType, Type, has_type_vars

from intopy.emit.walking import walk
from intopy.host.building.inference import UNKNOWN, members
from intopy.host.building.package import Package
from intopy.host.building.rewrites.floats.expressions import Expressions, is_true_float
from intopy.host.building.rewrites.floats.places import (
    Member,
    Slot,
    any_parameter,
    result_of,
)
from intopy.host.building.rewrites.floats.shapes import has_float, is_number, is_shared

_FUNCTIONS: Final = (nodes.FuncBase, nodes.Decorator, nodes.TypeInfo)
# The overloaded methods that store their arguments.
_STORES: Final = ("setdefault", "update")


class Calls(Expressions):
    def __init__(self, package: Package) -> None:
        super().__init__(package)
        self.called: set[Member] = set()

    def read_call(self, call: ast.Call) -> None:
        """It must come before the call's parts."""
        function, of = call.func, self.types.of
        kind, definition = of(call), self.types.definition(function)
        if self.types.is_cast(call):
            self.give(call.args[1], call, kind)
            self.flow.annotated[call] = call
            return
        targets = self._targets(function)
        self.called.update(targets)
        is_named = isinstance(definition, _FUNCTIONS)
        if is_named:
            self.callees.add(function)
        if is_true_float(definition):
            return
        # The numbers that pass through a generic function, or through a value's.
        inner = call, "inner"
        receiver = function.value if isinstance(function, ast.Attribute) else None
        for holder in filter(None, (receiver, None if is_named else function)):
            if has_float(of(holder)):
                self.flow.link(holder, inner, is_shared(of(holder)))
        declared = _declared(definition)
        self._pass_arguments(call, targets, declared)
        if not has_float(kind):
            return
        for source in (inner, *map(result_of, targets)):
            self.flow.link(source, call, is_shared(kind))
        if declared and has_float(declared.ret_type):
            if not targets:
                self.from_outside(call)
        elif self._names_float(call):
            # As in `narrow(x, float)`, which lets an integer by.
            self.from_outside(call)
        elif is_named:
            if not self._gets_floats(call, receiver):
                self.from_outside(call)
        elif definition and not self.places.find(function, self.scope):
            self.from_outside(call)

    def _names_float(self, call: ast.Call) -> bool:
        found = walk(call.args)
        inner = walk(it for it in found if isinstance(it, ast.Call))
        return any(getattr(it, "id", "") == "float" for it in {*found} - {*inner})

    def _gets_floats(self, call: ast.Call, receiver: ast.expr | None) -> bool:
        """If not, a generic function's floats are its own, or only the context's."""
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        if not given and not receiver:
            return True
        return any(
            has_float(self.types.of(it)) for it in filter(None, [*given, receiver])
        )

    def _pass_arguments(
        self, call: ast.Call, targets: list[Member], declared: CallableType | None
    ) -> None:
        inner, signature = (call, "inner"), members(self.types.of(call.func))[0]
        is_plain = targets and not (declared and has_type_vars(declared))
        # In `Base.method(self, x)`, the first argument has no slot.
        skipped = int(self._is_unbound(call.func))
        for value, position in _positions(call, signature):
            given = self.types.of(value)
            if (
                is_plain
                and not skipped
                and self._spread(call, value, targets, signature)
            ):
                continue
            if isinstance(signature, Overloaded) and not targets:
                self._pass_to_overload(call, value)
            elif position is None or not isinstance(signature, CallableType):
                self.flow.mix(*map(any_parameter, targets), *targets)
                self.give(value, inner, UNKNOWN)
                if isinstance(signature, CallableType) and has_float(signature):
                    self.flow.mix(inner)
            else:
                wanted = signature.arg_types[position]
                for target in targets if position >= skipped else ():
                    self.give(value, Slot(target, position - skipped), wanted)
                if not is_plain:
                    self.join(value, inner, wanted)
            is_class = isinstance(given, CallableType) and given.is_type_obj()
            if is_class and self.types.full_name(call.func) != "builtins.isinstance":
                self.flow.mix(*map(any_parameter, self._targets(value)))

    def _spread(
        self, call: ast.Call, value: ast.expr, targets: list[Member], signature: Type
    ) -> bool:
        """Passes the items of a last `*pair`, and gives whether the value is one."""
        given = self.types.of(value.value) if isinstance(value, ast.Starred) else None
        if not (isinstance(given, TupleType) and isinstance(signature, CallableType)):
            return False
        starred = [it for it in call.args if isinstance(it, ast.Starred)]
        if starred != call.args[-1:] or signature.is_var_arg:
            return False
        for at, item in enumerate(given.items, len(call.args) - 1):
            for target in targets if at < len(signature.arg_types) else ():
                wanted = signature.arg_types[at]
                self.carry(starred[0].value, item, Slot(target, at), wanted)
        return True

    def _pass_to_overload(self, call: ast.Call, value: ast.expr) -> None:
        """mypy does not tell which one it chose, as for `max` or `dict.get`."""
        inner, given = (call, "inner"), self.types.of(value)
        if getattr(call.func, "attr", "") in _STORES and not has_float(given):
            self.flow.mix(inner)
        if any(map(is_number, members(given))):
            self.join(value, call, self.types.of(call))
        if has_float(given):
            self.flow.link(value, inner, is_shared(given))
        if isinstance(given, CallableType | Overloaded) and has_float(given):
            self.flow.mix(value)

    def _is_unbound(self, function: ast.expr) -> bool:
        if not isinstance(function, ast.Attribute):
            return False
        owner, found = self.types.of(function.value), self.types.definition(function)
        is_class = isinstance(owner, CallableType) and owner.is_type_obj()
        return is_class and isinstance(found, nodes.FuncDef)

    def _targets(self, function: ast.expr) -> list[Member]:
        """The package's functions and methods that a call names."""
        found = []
        for kind in members(self.types.of(function)):
            if isinstance(kind, CallableType) and kind.is_type_obj():
                owners = filter(self.places.owns, kind.type_object().mro)
                found += [self.places.of_class(it, "__init__") for it in owners]
        if found or isinstance(self.types.definition(function), nodes.Var):
            return list(set(found))
        return self.places.find(function, self.scope)


def _declared(definition: nodes.Node | None) -> CallableType | None:
    """A function's type, with its variables. Of overloads, one with a float result."""
    if isinstance(definition, nodes.TypeInfo):
        definition = definition.get_method("__init__")
    if isinstance(definition, nodes.Decorator):
        definition = definition.func
    kind = definition.type if isinstance(definition, nodes.FuncBase) else None
    if isinstance(kind, Overloaded):
        return max(kind.items, key=lambda it: has_float(it.ret_type))
    return kind if isinstance(kind, CallableType) else None


def _positions(
    call: ast.Call, signature: Type
) -> Iterator[tuple[ast.expr, int | None]]:
    """Each argument, with the position of its parameter if that is known."""
    kinds = signature.arg_kinds if isinstance(signature, CallableType) else []
    names = signature.arg_names if isinstance(signature, CallableType) else []
    rest = kinds.index(nodes.ARG_STAR) if nodes.ARG_STAR in kinds else None
    is_placed = True
    for at, value in enumerate(call.args):
        is_placed = is_placed and not isinstance(value, ast.Starred)
        if rest is not None and at >= rest:
            yield value, rest
        else:
            yield value, at if is_placed and at < len(kinds) else None
    for keyword in call.keywords:
        name = keyword.arg
        yield keyword.value, names.index(name) if name and name in names else None
