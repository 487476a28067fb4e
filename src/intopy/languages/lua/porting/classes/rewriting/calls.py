"""Rewrites the calls of bases' methods, and those that ask for an instance's class."""

from __future__ import annotations

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import key_of, library_call, own_nodes
from intopy.languages.lua.porting.classes.recognition.model import Candidate
from intopy.languages.lua.porting.classes.recognition.probes import function_reached
from intopy.languages.lua.porting.classes.rewriting.construction.instantiations import (
    rewrite_instantiation,
)
from intopy.languages.lua.porting.classes.rewriting.context import (
    BaseCall,
    Rewriter,
    class_of,
    new_object,
)
from intopy.languages.lua.porting.cleanup.effects import is_inert
from intopy.languages.lua.porting.cleanup.variables import read
from intopy.languages.lua.types.lattice import ANY, ANY_RESULTS


class Calls:
    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        # Calls of an initialiser that no class has.
        self.needless: set[ir.Expression] = set()

    def rewrite(self, call: ir.Call) -> ir.Expression:
        is_given_class = any(type(it) is linked.ClassOf for it in call.arguments[:1])
        passes_class = is_given_class and type(call.callee) is ir.Index
        new = (
            rewrite_instantiation(self._rewriter, call)
            or self._base_call(call)
            or self._instance_test(call)
            or self._metatable_call(call)
            or call
        )
        if (instance := self._rewriter.base_calls.get(call)) is not None:
            self._initialise_base(new, instance, passes_class)
        return new

    def _initialise_base(
        self, made: ir.Expression, instance: ir.Local, passes_class: bool
    ) -> None:
        rewriter = self._rewriter
        owner = rewriter.receivers[instance].owner
        match made:
            case ir.Call(
                callee=linked.Constructor(operand=linked.ClassValue(cls=base))
            ) if (base in rewriter.classes[owner].ancestry[1:]):
                if (method := base.find_initialiser()) is None:
                    self.needless.add(made)
                    return
                made.callee = self._base_method(
                    owner, base, method, read(instance), True
                )
                made.packing, made.results, made.type = "results", ANY_RESULTS, ANY
                chained = BaseCall(
                    owner, rewriter.candidates[base], method, passes_class
                )
                rewriter.chained.append(chained)
            case linked.NewObject(operand=linked.ClassValue(), values=[]):
                self.needless.add(made)
            case _:
                rewriter.refuse(owner, "its constructor starts from no base's instance")

    def _base_call(self, call: ir.Call) -> ir.Expression | None:
        """`Base.method(self, ...)`."""
        rewriter, callee, name = self._rewriter, call.callee, key_of(call.callee)
        if type(callee) is not ir.Index or type(callee.table) is not linked.ClassValue:
            return None
        base, known = callee.table.cls, rewriter.receiver(
            next(iter(call.arguments), None)
        )
        if name is None or known is None or known.is_class:
            return None
        owner, candidate = known.owner, rewriter.candidates[base]
        if candidate not in owner.ancestry:
            return None
        method, member = base.find_method(name), candidate.find(name)
        if any(it.initialiser == name for it in owner.constructors.values()):
            method = base.find_initialiser()
            if method is None and all(map(is_inert, call.arguments)):
                self.needless.add(call)
        if member is None or method is None or method.kind in ("class", "static"):
            return None
        world = rewriter.discovery.world
        found = world.look_up(rewriter.tables[callee.table], name)
        if (
            function_reached(world, found, candidate.table, {member.value})
            is not member.value
        ):
            return None
        is_direct = call in own_nodes(known.function.body)
        call.callee = self._base_method(
            owner, base, method, call.arguments[0], is_direct
        )
        call.arguments, call.comments = call.arguments[1:], None
        return call

    def _base_method(
        self,
        owner: Candidate,
        base: linked.Class,
        method: linked.Method,
        receiver: ir.Expression,
        is_direct: bool,
    ) -> linked.BaseMethod:
        def found_by_super(candidate: Candidate) -> linked.Method | None:
            later = candidate.ancestry[candidate.ancestry.index(owner) + 1 :]
            for cls in map(self._rewriter.classes.__getitem__, later):
                if method.kind == "initialiser":
                    if cls.initialiser is not None:
                        return cls.initialiser
                elif method.name in cls.methods or method.name in cls.attributes:
                    return cls.methods.get(method.name)
            return None

        is_super = is_direct and all(
            found_by_super(it) is method for it in owner.descendants()
        )
        return linked.BaseMethod(
            building.A_FUNCTION, ir.STABLE, base, method, receiver, is_super
        )

    def _instance_test(self, call: ir.Call) -> ir.Expression | None:
        """`value:is(Class)`, where no other method has that name."""
        rewriter, name = self._rewriter, key_of(call.callee)
        if type(call.callee) is not ir.Method or len(call.arguments) != 1:
            return None
        value, cls = call.callee.receiver, call.arguments[0]
        is_only = rewriter.discovery.references.definitions[name] == 1
        if not (is_only and any(name in it.instance_tests for it in rewriter.classes)):
            return None
        possible = rewriter.classes_in(cls) or [
            it for it in rewriter.classes if it.metatables
        ]
        is_mixin = any(it.is_mixed_in for it in possible)
        if rewriter.classes_in(value) or is_mixin or type(cls) is ir.Spread:
            return None
        test = linked.IsInstance(building.A_BOOLEAN, ir.EFFECTFUL, value, cls, False)
        return building.boxed(building.unboxed(test))

    def _metatable_call(self, call: ir.Call) -> ir.Expression | None:
        """`getmetatable(self)`, and a new table that gets that as its own."""
        rewriter = self._rewriter
        match library_call(call, "getmetatable"):
            case [value] if owner := rewriter.instance_in(value):
                if _are_own_metatables(owner.descendants()):
                    return class_of(value)
        match library_call(call, "setmetatable"):
            case [ir.NewTable(shape=tuple()) as table, linked.ClassOf() as cls]:
                if _are_own_metatables(rewriter.classes_in(cls)):
                    return new_object(cls, table)
        return None


def _are_own_metatables(classes: list[Candidate]) -> bool:
    return all(each.metatables in ([], [each.table]) for each in classes)
