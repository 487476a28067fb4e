"""Whether inference kept to the plans, and one body suits all that calls bind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from intopy.languages.lua.inferred.structures import (
    Shape,
    Signature,
    Structure,
    Use,
    is_recursive,
    structures_in,
)
from intopy.languages.lua.inferred.types import INSTANCE, SCALAR, Type, instance_of
from intopy.languages.lua.inferred.typing import Typing
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.generics.schemes import Binding, Scheme
from intopy.languages.lua.porting.inference.generics.terms import Term
from intopy.languages.lua.porting.inference.generics.units import (
    may_be_generic,
    returns_plainly,
)
from intopy.languages.lua.porting.setbacks import Site
from intopy.languages.lua.types.lattice import BOOLEAN, FALSE, FLOAT, NUMBER, TABLE


class Judge:
    def __init__(self, typing: Typing, schemes: Sequence[Scheme]) -> None:
        self.typing, self.schemes = typing, schemes
        self.homes = {
            term.variable: (scheme, site)
            for scheme in schemes
            for site, term in scheme.plan.variables.items()
            if term.variable
        }
        self.held = _find_holders(typing) if schemes else {}

    def faults(self) -> set[Site]:
        if not self.schemes:
            return set()
        found = {*self._strays(), *self._unspellable()}
        found.update(it.plan.site for it in self.schemes if not self._is_as_planned(it))
        # The calls of a body that is not yet right show nothing.
        sound = (
            it
            for it in self.schemes
            if found.isdisjoint([it.plan.site, *it.plan.variables])
        )
        return found | {fault for it in sound for fault in self._of_calls(it)}

    def give_records_parameters(self) -> None:
        for group, variables in self.held.items():
            if isinstance(group, Shape) and group.form == "record":
                listed = sorted(variables, key=lambda each: each.span)
                self.typing.type_parameters[group] = listed

    def _strays(self) -> Iterator[Site]:
        """Variables that met other types, or left their terms."""
        typing = self.typing
        named = {
            typing.signature_of(it)
            for scheme in self.schemes
            for it in scheme.unit.functions
        }
        classes = {it.unit.cls: it for it in self.schemes if it.unit.cls}
        for node, value in typing.types.items():
            if value.kinds <= SCALAR or value.signature in named:
                continue
            for variable in value.instances & typing.type_variables:
                scheme, site = self.homes[variable]
                term = scheme.unit.terms.get(node)
                # In `test and a or b`, the first part may be false.
                given = value.truthy() if type(node) is ir.Choice else value.present()
                is_alone = _spelling(given) == _spelling(instance_of(variable))
                if not (is_alone and term and term.find().variable is variable):
                    yield site
            for variable in (
                it for g in structures_in(value) for it in self.held.get(g, ())
            ):
                scheme, site = self.homes[variable]
                if not ((term := scheme.unit.terms.get(node)) and term.find().is_open):
                    yield site
            if value.arguments is None:
                yield from (
                    classes[it].plan.site for it in classes.keys() & value.instances
                )
            # mypy has no `type[Queue]` for a generic class.
            for cls in classes.keys() & value.classes:
                if not (
                    type(node) is linked.ClassValue or node in classes[cls].unit.terms
                ):
                    yield classes[cls].plan.site
        for variable, (_, site) in self.homes.items():
            if typing.layouts[variable].is_escaped:
                yield site

    def _unspellable(self) -> Iterator[Site]:
        for group, variables in self.held.items():
            is_protocol = isinstance(group, Signature) and group.rest is not None
            if is_protocol or isinstance(group, Shape) and is_recursive(group):
                yield from (self.homes[each][1] for each in variables)
        for scheme in self.schemes:
            if any(is_recursive(each.find()) for each in scheme.made.values()):
                yield scheme.plan.site

    def _is_as_planned(self, scheme: Scheme) -> bool:
        typing, cls = self.typing, scheme.unit.cls
        for variable, slot in scheme.arguments.find().slots.items():
            if slot.type != instance_of(variable):
                return False
        for function, term in scheme.unit.functions.items():
            signature = typing.signature_of(function)
            is_fit = (
                may_be_generic(scheme.walker, function) and not signature.is_escaped
            )
            if term.find().is_open and not is_fit:
                return False
            for position, parameter in enumerate(signature.parameters):
                own = scheme.seed(term.at(position))
                declared = parameter.declared.type.present()
                if (
                    function in scheme.plan.entries
                    and own.kinds
                    and _spelling(declared) != _spelling(own)
                ):
                    return False
        return cls is None or not typing.layouts[cls].is_escaped

    def _of_calls(self, scheme: Scheme) -> Iterator[Site]:
        bindings = scheme.bindings.values()
        unsuited = [
            site
            for site, term in scheme.plan.variables.items()
            for each in bindings
            if term.variable
            and not self._suits(scheme.slot_of(each, term.variable).type, term)
        ]
        for site, term in scheme.plan.variables.items():
            # Every annotation of the class would have to repeat its one argument.
            if term.variable in scheme.plan.parameters:
                slots = (scheme.slot_of(each, term.variable) for each in bindings)
                if len({_spelling(it.type) for it in slots if it.type.kinds}) < 2:
                    unsuited.append(site)
        yield from unsuited
        if not (unsuited or all(self._is_met(scheme, each) for each in bindings)):
            yield scheme.plan.site

    def _suits(self, value: Type, term: Term) -> bool:
        """Whether Python's `is not None`, `==` or `hash` treats it as Lua does."""
        if value.is_dynamic:
            return not term.marks
        if "tested" in term.marks and value.may_be(FALSE):
            return False
        if term.marks.isdisjoint(("compared", "hashed")):
            return True
        layouts, shape = self.typing.layouts, value.shape
        family = (it for cls in value.instances for it in layouts[cls].family)
        return not (
            (value.may_be(BOOLEAN) and value.may_be(NUMBER))
            or ("hashed" in term.marks and value.may_be(FLOAT))
            or value.kinds & ~(SCALAR | INSTANCE | TABLE)
            or (shape and shape.form != "record")
            or any(each.find_method("__eq") for each in family)
        )

    def _is_met(self, scheme: Scheme, binding: Binding) -> bool:
        """Whether one caller holds its values just as the body takes and gives them."""
        return (
            not binding.is_unsuited
            and returns_plainly(self.typing, binding.signature)
            and all(_is_held_alike(scheme, binding, it) for it in [*binding.tables])
            and all(self._matches(scheme, binding, it) for it in [*binding.functions])
        )

    def _matches(self, scheme: Scheme, binding: Binding, term: Term) -> bool:
        own, given = (each.find() for each in binding.functions[term])
        if "defined" in term.marks:
            is_alone = len(own.functions) == 1 and not own.is_escaped
            is_alike = is_alone and self._is_called_alike(given, own)
        else:
            is_alike = self._is_called_alike(own, given)
        parts = [*map(term.at, range(len(own.parameters))), term.at("results", 0)]
        slots = zip(parts, own.contents(), given.contents(), strict=False)
        return is_alike and all(
            scheme.bound(binding, part, ours.type).is_dynamic == theirs.type.is_dynamic
            for part, ours, theirs in slots
        )

    def _is_called_alike(self, own: Signature, given: Signature) -> bool:
        """Whether a function can stand for one that the scheme or a caller expects."""
        if own.merged_into or own.functions or own.is_escaped or own.is_dynamic:
            return False
        if given.is_dynamic or given.rest:
            return False
        if not all(returns_plainly(self.typing, each) for each in (own, given)):
            return False
        if len(given.parameters) != len(own.parameters) or len(given.results) > 1:
            return False
        return not own.is_used or given.returns.length == 1


def _is_held_alike(scheme: Scheme, binding: Binding, term: Term) -> bool:
    own, given = (each.find() for each in binding.tables[term])
    if own.form != given.form or own.form not in ("list", "dict", "set"):
        return False
    pairs = ("key", own.key, given.key), ("item", own.item, given.item)
    return Use.ESCAPED not in own.uses and all(
        _spelling(scheme.bound(binding, term.at(name), ours.type))
        == _spelling(theirs.type)
        for name, ours, theirs in pairs
    )


def _spelling(value: Type) -> object:
    """The same for two types that have the same annotation."""
    kinds = value.kinds | (BOOLEAN if value.may_be(BOOLEAN) else 0)
    return kinds, *structures_in(value), value.instances, value.classes


def _find_holders(typing: Typing) -> dict[Structure, set[linked.Class]]:
    """The variables that each group holds, however deeply."""
    groups = [
        *dict.fromkeys(it for t in typing.types.values() for it in structures_in(t))
    ]
    holders: dict[Structure, list[Structure]] = {each: [] for each in groups}
    pending: list[tuple[Structure, linked.Class]] = []
    for group in groups:
        for slot in group.contents():
            pending += (
                (group, it) for it in slot.type.instances & typing.type_variables
            )
            for inner in structures_in(slot.type):
                if inner not in holders:
                    groups.append(inner)
                holders.setdefault(inner, []).append(group)
    held: dict[Structure, set[linked.Class]] = defaultdict(set)
    for group, variable in pending:
        if variable not in held[group]:
            held[group].add(variable)
            pending += ((each, variable) for each in holders[group])
    return held
