"""Which functions and classes to make generic, and where their variables stand.

A variable is a term that callers supply, that the body only passes on, and in which
plain inference mixed unlike values.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final, TypeAlias

from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import (
    CLASS,
    DYNAMIC,
    INSTANCE,
    NEVER,
    Type,
    Values,
)
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import Node, all_nodes, key_of, table_of
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.inference import causes, propagation
from intopy.languages.lua.porting.inference.generics.flows import Flows
from intopy.languages.lua.porting.inference.generics.terms import Term, reached_from
from intopy.languages.lua.porting.inference.generics.units import Unit, may_be_generic
from intopy.languages.lua.porting.inference.rules import objects
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.setbacks import Site
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FALSE,
    FLOAT,
    FUNCTION,
    INTEGER,
    STRING,
    TABLE,
)

Owner: TypeAlias = ir.Function | linked.Class

_FAMILIES: Final = (BOOLEAN, INTEGER, FLOAT, STRING, TABLE, FUNCTION, INSTANCE, CLASS)
# The most steps in a site. It ends the walk of a term that holds itself.
_LONGEST_SITE: Final = 8


@dataclass(slots=True, eq=False)
class Plan:
    site: Site
    unit: Unit
    # The functions that code outside the unit calls.
    entries: set[ir.Function] = field(default_factory=set)
    variables: dict[Site, Term] = field(default_factory=dict)
    # The variables that an instance keeps. Each call binds the others afresh.
    parameters: list[linked.Class] = field(default_factory=list)


class Planner:
    """It works from the result of plain inference, and avoids what has failed."""

    def __init__(self, walker: Walker, failed: Set[Site]) -> None:
        self.walker, self.typing, self.failed = walker, walker.typing, failed
        self.plans: dict[Owner, Plan | None] = {}
        self.calls: dict[Signature, list[ir.Call]] = defaultdict(list)
        for node, callee in walker.typing.callees.items():
            if type(node) is ir.Call:
                self.calls[callee.find()].append(node)

    def find_plans(self) -> list[Plan]:
        self.plans.clear()
        helpers: set[ir.Function] = set()
        for cls in self.walker.program.classes:
            if plan := self._plan(cls):
                helpers.update(plan.unit.functions)
        for function in self.walker.modules_of:
            if function not in helpers:
                self._plan(function)
        plans = self.plans.items()
        return [plan for owner, plan in plans if plan and owner not in helpers]

    def _unit_of(self, function: ir.Function) -> Unit | None:
        cls, _ = self.walker.methods.get(function, (None, None))
        plan = cls and self._plan(cls) or self._plan(function)
        return plan.unit if plan else None

    def _plan(self, owner: Owner) -> Plan | None:
        if owner not in self.plans:
            # A call that leads back here takes it for a plain one.
            self.plans[owner] = None
            if (unit := self._unit(owner)) and self.site_of(owner) not in self.failed:
                plan = Plan(self.site_of(owner), unit)
                _Interface(self, plan).find_variables()
                self.plans[owner] = plan if plan.variables else None
        return self.plans[owner]

    def site_of(self, owner: Owner) -> Site:
        if isinstance(owner, ir.Function):
            return Site(causes.of_function(self.walker, owner))
        return Site(objects.cause_of(owner))

    def _unit(self, owner: Owner) -> Unit | None:
        if isinstance(owner, ir.Function):
            is_escaped = self.typing.signature_of(owner).is_escaped
            unit, members = Unit(None), [] if is_escaped else [owner]
        elif self._may_vary(owner):
            unit = Unit(owner, Term(form="object"))
            members = [each.function for each in propagation.methods_of(owner)]
        else:
            return None
        if not any(map(self._takes_unlike_values, members)):
            return None
        flows = Flows(self.walker, unit, self._unit_of)
        for function in members:
            flows.add(function)
        return unit

    def _takes_unlike_values(self, function: ir.Function) -> bool:
        signature = self.typing.signature_of(function)
        calls = self.calls.get(signature, ())
        if len(calls) < 2 or not may_be_generic(self.walker, function):
            return False
        arguments = [each for call in calls for each in call.arguments]
        # A library function is a dynamic callback, which no scheme can take.
        if any(
            self.typing.member_of(it) and self.typing[it].is_dynamic for it in arguments
        ):
            return False
        is_typed = (not self.typing[it].is_dynamic for it in arguments)
        taken = (each.declared.type for each in signature.parameters)
        return any(map(is_mixed, taken)) and any(is_typed)

    def _may_vary(self, cls: linked.Class) -> bool:
        layout = self.typing.layouts[cls]
        if len(layout.family) > 1 or cls.find_method("__eq") or cls in self._exposed:
            return False
        methods = (self.typing.signature_of(it.function) for it in cls.methods.values())
        return not any(each.is_value for each in methods) and self._makings[cls] > 1

    @cached_property
    def _exposed(self) -> set[linked.Class]:
        """Dynamic code takes these itself. Others may escape only by what was mixed."""
        types = (
            self.typing[it] for node in self.typing.dynamic for it in operands(node)
        )
        return {cls for each in types for cls in each.instances | each.classes}

    @cached_property
    def _makings(self) -> Counter[linked.Class]:
        """How many places call each class or its functions for an instance."""
        found: Counter[linked.Class] = Counter()
        for node, value in self.typing.types.items():
            if type(node) is ir.Call or type(node) is linked.NewObject:
                found.update(value.instances)
        return found

    @cached_property
    def _accesses(self) -> dict[str, list[tuple[Node, ir.Expression]]]:
        """For each name, all that reads or stores it, with the table."""
        found: dict[str, list[tuple[Node, ir.Expression]]] = defaultdict(list)
        for module in self.walker.program.modules.values():
            for node in all_nodes(module.chunk.main.body):
                for each in node.stores if type(node) is ir.StoreMany else [node]:
                    if (name := key_of(each)) and (table := table_of(each)):
                        found[name].append((each, table))
                if type(node) is linked.NewObject:
                    for name in node.names:
                        found[name].append((node, node))
        return found

    def outside_accesses(self, unit: Unit, name: str) -> list[Node]:
        return [
            node
            for node, table in self._accesses[name]
            if table not in unit.terms and unit.cls in self.typing[table].instances
        ]

    def is_internal(self, unit: Unit, function: ir.Function) -> bool:
        calls = self.calls.get(self.typing.signature_of(function), ())
        return bool(unit.cls and calls) and all(each in unit.terms for each in calls)


class _Interface:
    """Walks what a unit takes and gives, and fixes all that a call could not bind."""

    def __init__(self, planner: Planner, plan: Plan) -> None:
        self.planner, self.plan, self.unit = planner, plan, plan.unit
        self.mixed: dict[Term, Site] = {}

    def find_variables(self) -> None:
        unit, plan = self.unit, self.plan
        for function, term in unit.functions.items():
            if not self.planner.is_internal(unit, function):
                plan.entries.add(function)
                site = self.planner.site_of(function)
                signature = self.planner.typing.signature_of(function)
                self._function(site, term.find(), signature, True)
        if unit.cls is not None:
            self._fields(unit.cls)
        terms = reached_from(
            [unit.instance, *unit.functions.values(), *unit.terms.values()]
        )
        kept = set(reached_from([unit.instance]))
        for term in sorted(self.mixed, key=lambda each: each not in kept):
            if "fixed" not in term.marks:
                term.variable = self._variable(self.mixed[term], term)
                plan.parameters += [term.variable] * (term in kept)
        for term in terms if plan.variables else ():
            term.is_open = any(each.variable for each in reached_from([term]))
        if unit.cls and not plan.parameters:
            plan.variables.clear()

    def _fields(self, cls: linked.Class) -> None:
        """Other code may read those that vary, but not store them."""
        for name, term in [*self.unit.instance.find().parts.items()]:
            outside = self.planner.outside_accesses(self.unit, str(name))
            if (
                self.planner.typing.layouts.owner(cls, str(name)) is not cls
                or name in cls.attributes
                or not all(type(each) is ir.Index for each in outside)
            ):
                term.mark("fixed")
            elif outside:
                self._part(self.plan.site.then(name), term, NEVER, False, False)

    def _variable(self, site: Site, term: Term) -> linked.Class:
        variables, is_key = self.plan.variables, "hashed" in term.marks
        count = sum(("hashed" in it.marks) == is_key for it in variables.values())
        letters = "K" if is_key else "TUV"
        name = letters[count] if count < len(letters) else f"{letters[0]}{count}"
        module = self.planner.walker.program.modules[site.owner.file]
        cls = linked.Class(name, module, 0, ir.Span("", len(variables), 0))
        cls.ancestry.append(cls)
        variables[site] = term
        return cls

    def _function(
        self, site: Site, term: Term, plain: Signature | None, is_own: bool
    ) -> None:
        """Callers supply the parameters of the unit's own, or a callback's result."""
        passed = [each.declared.type for each in plain.parameters] if plain else []
        results = plain.returns if plain else Values((), 0, DYNAMIC)
        is_entry = not site.path
        for name, part in [*term.parts.items()]:
            if isinstance(name, int):
                given = passed[name] if name < len(passed) else DYNAMIC
                self._part(site.then(name), part, given, is_own, is_entry)
        for name, part in [*term.at("results").parts.items()]:
            if not (is_own or name == 0):
                part.mark("fixed")
            given = results.at(int(name))
            inner = site.then("results", name)
            self._part(inner, part, given, not is_own, is_entry)

    def _part(
        self, site: Site, term: Term, plain: Type, is_input: bool, is_outer: bool
    ) -> None:
        term = term.find()
        if site in self.planner.failed or len(site.path) > _LONGEST_SITE:
            term.mark("fixed")
        elif term.form is None:
            may_be_false = plain.may_be(FALSE) and not plain.is_dynamic
            if "tested" in term.marks and may_be_false:
                term.mark("fixed")
            elif is_input and is_mixed(plain):
                self.mixed.setdefault(term, site)
        elif term.form == "collection":
            shape = plain.shape
            for name in ("key", "item"):
                held = NEVER if plain.present().is_never else DYNAMIC
                if shape and shape.form in ("list", "dict", "set"):
                    held = (shape.key if name == "key" else shape.item).type
                part = term.part("collection", name)
                self._part(site.then(name), part, held, is_input, False)
        elif term.form == "iterator" and is_outer and not is_input:
            for position, part in term.parts.items():
                self._part(site.then(position), part, NEVER, False, False)
        elif term.form == "function" and is_outer:
            if ("defined" in term.marks) == is_input:
                term.mark("fixed")
            self._function(site, term, plain.signature, not is_input)
        elif term is not self.unit.instance.find():
            term.mark("fixed")


def is_mixed(value: Type, depth: int = 3) -> bool:
    """Whether unlike values may have met in it."""
    if value.is_dynamic or len(value.instances) > 1:
        return True
    if sum(map(value.may_be, _FAMILIES)) > 1:
        return True
    shape, signature = value.shape, value.signature
    if signature and len(signature.functions) > 1 and depth:
        slots = [*(each.declared for each in signature.parameters), *signature.results]
        return any(is_mixed(slot.type, depth - 1) for slot in slots)
    if shape is None or not depth:
        return False
    if shape.form == "record":
        return len({frozenset(each.shape or ()) for each in shape.constructors}) > 1
    return any(is_mixed(slot.type, depth - 1) for slot in (shape.key, shape.item))
