"""A generic function's own types, and what each call binds its variables to."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final

from intopy.languages.lua.inferred.layouts import Layout
from intopy.languages.lua.inferred.structures import Parameter, Shape, Signature, Use
from intopy.languages.lua.inferred.types import (
    A_NIL,
    NEVER,
    Slot,
    Type,
    Values,
    instance_of,
    values_of,
)
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import temporary
from intopy.languages.lua.ir.rewriting import all_nodes
from intopy.languages.lua.porting.inference import functions, tables
from intopy.languages.lua.porting.inference.generics.plans import Plan, Site
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import FUNCTION, NIL, TABLE

_DEEPEST: Final = 3


@dataclass(slots=True, eq=False)
class Binding:
    """What one call makes of a scheme."""

    # The emitter takes it for the callee's.
    signature: Signature
    variables: dict[linked.Class, Slot] = field(default_factory=dict)
    # Each table of the scheme that the call passes or gets, with the caller's own.
    tables: list[tuple[Shape, Shape]] = field(default_factory=list)
    callbacks: list[tuple[Signature, Signature]] = field(default_factory=list)
    # The caller's shapes for the tables that the function makes, by where they are.
    made: dict[tuple[int, ...], Shape] = field(default_factory=dict)
    # A function that it returns, with the caller's own signature for that.
    returned: dict[Signature, Signature] = field(default_factory=dict)
    # Some argument is not what its parameter must be.
    is_unsuited: bool = False


class Scheme:
    def __init__(self, walker: Walker, plan: Plan) -> None:
        self.walker, self.plan = walker, plan
        self.nodes = all_nodes(plan.function.body)
        self.variables: dict[Site, linked.Class] = {}
        self.bindings: dict[ir.Call, Binding] = {}
        walker.generic_nodes.update(self.nodes)
        walker.generics[plan.function] = self.call
        self.parameters = {at: self._parameter(at) for at in plan.roles}

    def _variable(self, site: Site) -> Type:
        """`NEVER` for a fixed site, which the callers' values then fill."""
        site, typing = self.plan.leader(site), self.walker.typing
        if site in self.plan.fixed:
            return NEVER
        if site not in self.variables:
            others = sum(
                (it[1] == "key") == (site[1] == "key") for it in self.variables
            )
            letters = "K" if site[1] == "key" else "TUV"
            name = letters[others] if others < len(letters) else f"{letters[0]}{others}"
            span = ir.Span("", len(typing.layouts), 0)
            cls = self.variables[site] = linked.Class(name, self.plan.module, 0, span)
            cls.ancestry.append(cls)
            typing.layouts[cls] = Layout([cls])
            typing.type_variables.add(cls)
        return instance_of(self.variables[site])

    def _parameter(self, position: int) -> Type:
        role = self.plan.roles[position]
        if role == "value":
            return self._variable((position, "value"))
        if role == "callback":
            results = [Slot(self._variable((position, "result")))]
            callback = Signature([], [], results=results, fewest_results=1)
            return Type(FUNCTION, function=callback)
        shape = self._new_shape(Shape({}, tables.SEQUENCE))
        shape.key.type = tables.A_POSITION
        if role == "dict":
            shape.uses = Use.COLLECTION | Use.SPARSE
            shape.key.type = self._variable((position, "key"))
        shape.item.type = self._variable((position, "item"))
        return Type(TABLE, table=shape)

    def _new_shape(self, shape: Shape) -> Shape:
        self.walker.typing.shapes[temporary("generic")] = shape
        return shape

    def variable_in(self, value: Type) -> linked.Class | None:
        return next(
            (it for it in self.variables.values() if it in value.instances), None
        )

    def call(self, node: ir.Call, arguments: Values) -> Values:
        walker, function = self.walker, self.plan.function
        if node not in self.bindings:
            self.bindings[node] = Binding(Signature([function], []))
        binding, own = self.bindings[node], functions.signature_of(walker, function)
        binding.tables.clear()
        binding.callbacks.clear()
        binding.is_unsuited = arguments.length is None
        passed = [
            self._pass(node, binding, position, value)
            for position, value in enumerate(arguments.items)
        ]
        results = functions.invoke(walker, node, own, values_of(*passed))
        seen = binding.signature
        self._stand_in(seen, own)
        seen.parameters = [
            Parameter(declared=Slot(self._declared(binding, each, arguments, position)))
            for position, each in enumerate(own.parameters)
        ]
        items = [self.bound(binding, it, (at,)) for at, it in enumerate(results.items)]
        seen.results, seen.fewest_results = [*map(Slot, items)], own.fewest_results
        own.is_used |= seen.is_used
        walker.typing.callees[node] = seen
        walker.typing.generic_calls.add(node)
        return seen.returns

    def _stand_in(self, signature: Signature, callee: Signature) -> None:
        self.walker.stand_ins.setdefault(signature, {})[callee] = None
        self.walker.call_graph.setdefault(signature, set()).add(callee)

    def _declared(
        self, binding: Binding, parameter: Parameter, arguments: Values, position: int
    ) -> Type:
        declared = parameter.declared.type
        if self.plan.roles.get(position, "value") != "value":
            return arguments.at(position)
        return self.bound(binding, declared)

    def _pass(
        self, node: ir.Call, binding: Binding, position: int, value: Type
    ) -> Type:
        """Binds the variables of a parameter, and gives what the body sees there."""
        own = self.parameters.get(position, NEVER)
        if own.is_never or value.present().is_never:
            return value
        given = value.present()
        if own.shape and given.kinds == TABLE and given.shape:
            self._match(binding, own.shape, given.shape, None)
        elif own.signature and given.kinds == FUNCTION and given.signature:
            self._call_back(node, binding, own.signature, given.signature)
        elif variable := self.variable_in(own):
            self._bind(binding, variable, given)
        else:
            binding.is_unsuited = True
        return own._replace(kinds=own.kinds | value.kinds & NIL, misses=value.misses)

    def _bind(self, binding: Binding, variable: linked.Class, value: Type) -> None:
        slot = binding.variables.setdefault(variable, Slot())
        self.walker.keep(value.present()._replace(misses=frozenset()), slot)

    def _match(
        self, binding: Binding, own: Shape, given: Shape, path: tuple[int, ...] | None
    ) -> None:
        """Python's containers are invariant, so their contents flow both ways."""
        walker = self.walker
        for earlier, other in binding.tables:
            if earlier is own and path is None:
                walker.join(Type(TABLE, table=other), Type(TABLE, table=given))
        binding.tables.append((own, given))
        is_keyed = self.variable_in(own.key.type) is not None
        walker.use(
            given.find(), own.uses | Use.GENERIC | (Use.SPARSE if is_keyed else Use(0))
        )
        walker.use(own, given.uses & Use.REMOVAL)
        pairs = (own.key, given.find().key), (own.item, given.find().item)
        for part, (ours, theirs) in enumerate(pairs):
            if variable := self.variable_in(ours.type):
                self._bind(binding, variable, theirs.type)
            elif path is None or ours.type.kinds and not ours.type.shape:
                walker.keep(theirs.type, ours)
            inner = None if path is None else (*path, part)
            walker.keep(self.bound(binding, ours.type, inner), theirs)

    def _call_back(
        self, node: ir.Expression, binding: Binding, own: Signature, given: Signature
    ) -> None:
        walker = self.walker
        binding.callbacks.append((own, given))
        self._stand_in(own, given)
        if own.fewest_arguments is None:
            # The body has yet to call it, so its parameters are unknown.
            return
        passed = [self.bound(binding, it.passed.type) for it in own.parameters]
        is_reachable, was_used = walker.state.is_reachable, given.is_used
        results = functions.invoke(walker, node, given, values_of(*passed))
        walker.state.is_reachable, given.is_used = is_reachable, was_used or own.is_used
        if results.is_never or not own.results:
            return
        result, slot = results.at(0), own.results[0]
        if variable := self.variable_in(slot.type):
            self._bind(binding, variable, result)
            if result.may_be(NIL):
                walker.flow(A_NIL, slot)
        else:
            walker.keep(result, slot)

    def bound(
        self, binding: Binding, own: Type, path: tuple[int, ...] | None = None
    ) -> Type:
        """A type of the scheme, as a caller sees it. A path leads into the results."""
        if variable := self.variable_in(own):
            value = binding.variables.setdefault(variable, Slot()).type
            return value._replace(
                kinds=value.kinds | own.kinds & NIL, misses=own.misses
            )
        if path is not None and own.signature and self._is_inner(own.signature):
            return own._replace(function=self._returned(binding, own.signature))
        shape = own.shape
        if shape is None:
            return own
        for ours, theirs in binding.tables:
            if ours.find() is shape:
                return own._replace(table=theirs)
        if path is None or len(path) > _DEEPEST or not self._is_new(shape):
            return own
        if path not in binding.made:
            binding.made[path] = self._new_shape(Shape(dict(shape.constructors)))
        self._match(binding, shape, binding.made[path].find(), path)
        return own._replace(table=binding.made[path])

    def _is_inner(self, signature: Signature) -> bool:
        scope = self.plan.function.scope
        return [each.scope.parent for each in signature.functions] == [scope]

    def _returned(self, binding: Binding, own: Signature) -> Signature:
        """For a closure, as `memoize` gives. Calls of that bind variables too."""
        walker = self.walker
        seen = binding.returned.setdefault(own, Signature([], []))
        self._stand_in(seen, own)
        walker.widen_parameters(seen, len(own.parameters))
        for position, parameter in enumerate([*own.parameters]):
            theirs, value = seen.parameters[position], self._variable(
                (position, "later")
            )
            given = theirs.passed.type
            if variable := self.variable_in(value):
                self._bind(binding, variable, given)
                given = value._replace(kinds=value.kinds | given.kinds & NIL)
            functions.pass_to(walker, parameter, given)
            walker.flow(self.bound(binding, parameter.declared.type), theirs.declared)
        own.fewest_arguments, own.is_used = (
            len(own.parameters),
            own.is_used or seen.is_used,
        )
        seen.results += [Slot() for _ in own.results[len(seen.results) :]]
        # Functions that have since joined it may return fewer.
        counts = (seen.fewest_results, own.fewest_results)
        seen.fewest_results = min((it for it in counts if it is not None), default=None)
        for ours, theirs_result in zip(own.results, seen.results, strict=False):
            walker.flow(self.bound(binding, ours.type), theirs_result)
        return seen

    def _is_new(self, shape: Shape) -> bool:
        """Whether it is a collection that this or another generic function makes."""
        is_made = not self.walker.generic_nodes.isdisjoint(shape.constructors)
        return is_made and (Use.COLLECTION in shape.uses or not shape.fields)
