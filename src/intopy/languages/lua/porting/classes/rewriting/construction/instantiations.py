"""Rewrites the calls of constructors."""

from __future__ import annotations

from collections.abc import Set

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import in_place_of, key_of, table_of
from intopy.languages.lua.porting.classes.evaluation.values import Closure
from intopy.languages.lua.porting.classes.recognition.model import (
    CALL,
    Candidate,
    Constructor,
)
from intopy.languages.lua.porting.classes.rewriting.context import (
    Rewriter,
    instantiation,
    method_of,
    new_object,
)
from intopy.languages.lua.porting.cleanup.effects import is_inert


def rewrite_reference(rewriter: Rewriter, node: ir.Expression) -> ir.Expression:
    """A constructor that is passed on, as to `pcall`, is its class."""
    if type(node) is not ir.Index or type(node.table) is not linked.ClassValue:
        return node
    owner = rewriter.candidates[node.table.cls]
    constructor = rewriter.constructor(owner, key_of(node))
    if constructor is None or constructor.takes_class or constructor.kind == "adopts":
        return node
    made = in_place_of(node, rewriter.class_value(_target(rewriter, constructor)))
    made.cls.is_callable = True
    made.cls.constructors.append("()")
    rewriter.called_classes.add(made)
    return made


def _target(rewriter: Rewriter, constructor: Constructor) -> Candidate:
    """The class of what it makes. Refuses one whose `__init__` would be another."""
    target = rewriter.discovery.owners[constructor.metatable]
    found = rewriter.classes[target].find_initialiser()
    if constructor.creation is not None:
        is_right = found is rewriter.initialisers[constructor.creation]
    elif found is None or constructor.kind == "adopts":
        is_right = True
    else:
        is_built = found in rewriter.initialisers.values()
        is_right = found.name == constructor.initialiser and not is_built
    if not is_right:
        rewriter.refuse(target, "it is made by constructors that differ")
    return target


def rewrite_instantiation(
    rewriter: Rewriter, call: ir.Call, escaped: Set[Candidate] = frozenset()
) -> ir.Expression | None:
    """`escaped` has the classes that an unknown value may be."""
    callee, arguments = call.callee, call.arguments
    holder, name = table_of(callee), key_of(callee)
    if classes := rewriter.classes_in(callee):
        holder, name = callee, CALL
    elif made := _outside_constructor(rewriter, call):
        return made
    elif holder is None or name is None:
        return None
    else:
        classes = rewriter.classes_in(holder) or _only_owners(
            rewriter, holder, name, escaped
        )
    found = [it for each in classes if (it := rewriter.constructor(each, name))]
    if not found or len(found) < len(classes):
        return _class_call(rewriter, call)
    first = found[0]
    if (
        len({(it.kind == "adopts", it.takes_class, not it.finisher) for it in found})
        > 1
    ):
        return None
    if all(map(_ignores_arguments, found)) and all(map(is_inert, arguments)):
        # A dot and a colon then do the same.
        arguments = []
    elif first.takes_class and type(callee) is ir.Index:
        # `Base.new(Derived, ...)`
        given = rewriter.classes_in(arguments[0]) if arguments else []
        if type(holder) is not linked.ClassValue or not given:
            return None
        is_fixed = first.creation is not None and first.creation.metatable is not None
        if not is_fixed and call not in rewriter.base_calls:
            if not all(it.metatables == [it.table] for it in (*given, *classes)):
                return None
            holder, classes = arguments[0], given
            found = [first._replace(metatable=it.table) for it in given]
        arguments = arguments[1:]
    elif first.takes_class != (type(callee) is ir.Method):
        return None
    targets = [_target(rewriter, each) for each in found]
    if targets != classes or type(holder) is linked.ClassValue:
        if len(set(targets)) > 1 or not rewriter.classes_in(holder):
            return None
        holder = rewriter.class_value(targets[0])
    if first.kind == "adopts":
        adopted = arguments[:1] if first.finisher else arguments
        made_object = _adoption(rewriter, call, holder, adopted, found)
        if made_object is None or first.finisher is None:
            return made_object
        finish = method_of(made_object, rewriter.finisher_name(name), call.site.line)
        call.callee, call.arguments, call.comments = finish, arguments[1:], None
        return call
    if not any(rewriter.classes[it].find_initialiser() for it in targets):
        if not all(map(is_inert, arguments)):
            return None
        arguments = []
    if len(arguments) != len(call.arguments):
        call.comments = None
    call.arguments = arguments
    return instantiation(holder, call)


def _ignores_arguments(constructor: Constructor) -> bool:
    if constructor.creation is None or constructor.creation.metatable is None:
        return False
    function = constructor.creation.function
    return not function.parameters[1:] and not function.scope.function.is_vararg


def _only_owners(
    rewriter: Rewriter, holder: ir.Expression, name: str, escaped: Set[Candidate]
) -> list[Candidate]:
    """The classes that an unknown value must be, if nothing else has this name."""
    references = rewriter.discovery.references
    classes = [it for it in rewriter.classes if rewriter.constructor(it, name)]
    functions = (references.world.look_up(it.table, name) for it in classes)
    defined = {it.function for it in functions if isinstance(it, Closure)}
    if len(defined) != references.definitions[name] or rewriter.receiver(holder):
        return []
    return [each for each in classes if each in escaped]


def _class_call(rewriter: Rewriter, call: ir.Call) -> ir.Call | None:
    """Calling a class may only call one of its methods."""
    if type(call.callee) is not linked.ClassValue:
        return None
    name = rewriter.candidates[call.callee.cls].called_method
    if name is None:
        return None
    call.callee = method_of(call.callee, name, call.site.line)
    return call


def _adoption(
    rewriter: Rewriter,
    call: ir.Call,
    cls: ir.Expression,
    arguments: list[ir.Expression],
    constructors: list[Constructor],
) -> linked.NewObject | None:
    match arguments:
        case [] | [ir.Constant(value=None)] if all(
            each.has_default for each in constructors
        ):
            made = linked.NewObject(
                building.A_TABLE, ir.EFFECTFUL, cls, [], [], call.site
            )
            return in_place_of(call, made)
        case [ir.NewTable(shape=tuple()) as table]:
            return new_object(cls, table)
        case [ir.NewTable() as table]:
            named = [each for each in table.fields if not each.is_item]
            names = [
                key
                for it in named
                if it.key and isinstance(key := it.key.constant, str)
            ]
            if len(set(names)) == len(named) < len(table.fields):
                table.fields = [each for each in table.fields if each.is_item]
                table.comments = None
                values = [*(each.value for each in named), table]
                names.append(rewriter.items_name())
                return linked.NewObject(
                    table.type, ir.EFFECTFUL, cls, names, values, table.site
                )
    return None


def _outside_constructor(rewriter: Rewriter, call: ir.Call) -> ir.Call | None:
    """A call of a function outside its class, which has become the initialiser."""
    value = rewriter.discovery.references.value_of(call.callee)
    if not isinstance(value, Closure) or type(call.callee) is ir.Method:
        return None
    creation = rewriter.discovery.builders.get(value.function)
    if (
        creation is None
        or creation not in rewriter.initialisers
        or creation.takes_class
    ):
        return None
    assert creation.owner is not None
    # The initialiser has gained `self`. A surplus would become a typed parameter.
    count = len(value.function.parameters) - 1
    surplus = [] if value.function.scope.function.is_vararg else call.arguments[count:]
    if surplus and all(is_inert(it) or _is_varargs(it) for it in surplus):
        call.arguments, call.comments = call.arguments[:count], None
    return instantiation(rewriter.class_value(creation.owner), call)


def _is_varargs(node: ir.Expression) -> bool:
    return type(node) is ir.Spread and type(node.source) is ir.Varargs
