"""Whether a generic function's one body is right for all that its callers bind."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, Literal, TypeAlias

from intopy.languages.lua.inferred.structures import Shape, Signature, Use
from intopy.languages.lua.inferred.types import INSTANCE, SCALAR, Type
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import Node, function_of, key_of
from intopy.languages.lua.ir.walking import assigned_by, operands
from intopy.languages.lua.porting.inference.generics.plans import is_eligible
from intopy.languages.lua.porting.inference.generics.schemes import Binding, Scheme
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FALSE,
    FLOAT,
    INTEGER,
    NIL,
    TABLE,
)

# "revised" means that the plan has changed, and is worth another try.
Verdict: TypeAlias = Literal["sound", "revised", "refused"]
# What the body does with a value, beyond passing it on. "inspected" suits no variable.
_Need: TypeAlias = Literal["tested", "compared", "hashed", "inspected"]

_PASSING_ON: Final = (
    *(ir.Append, ir.Assign, ir.AssignMany, ir.Declare, ir.Evaluate, ir.First, ir.Pack),
    *(ir.Return, ir.Save, ir.Spread, ir.Unpack, ir.For, ir.NewTable),
)
_LIBRARY: Final = frozenset(
    {"table.insert", "table.move", "table.remove", "table.sort"}
)


def judge_body(scheme: Scheme) -> Verdict:
    """Joins the variables that meet, and fixes those whose values the body inspects."""
    plan, typing = scheme.plan, scheme.walker.typing
    signature = typing.signature_of(plan.function)
    sites = {cls: site for site, cls in scheme.variables.items()}
    inspected = {cls for cls, needs in _needs(scheme).items() if "inspected" in needs}
    inspected |= {cls for cls in sites if typing.layouts[cls].is_escaped}
    meetings = [(each.instances, each.kinds) for each in _types_in(scheme, signature)]
    meetings += [
        (typing[each.left].instances | typing[each.right].instances, INSTANCE)
        for each in scheme.nodes
        if type(each) is ir.Equal
    ]
    count = len(plan.same_as)
    for classes, kinds in meetings:
        found = sorted({plan.leader(sites[it]) for it in classes if it in sites})
        plan.same_as.update(zip(found[1:], found, strict=False))
        if kinds & ~(INSTANCE | NIL) or not classes <= sites.keys():
            inspected |= classes & sites.keys()
    plan.fixed |= {plan.leader(sites[cls]) for cls in inspected}
    if inspected or len(plan.same_as) > count:
        return "revised"
    is_sound = (
        is_eligible(signature)
        and _returns_plainly(scheme, signature)
        and _has_planned_types(scheme, signature)
        and all(
            _is_returned(scheme, each) for each in scheme.nodes if function_of(each)
        )
        and all(_keeps_variables(scheme, node) for node in scheme.nodes)
    )
    return "sound" if is_sound else "refused"


def judge_calls(scheme: Scheme) -> Verdict:
    """Fixes the variables that needn't vary, or that can't take what a call binds."""
    needs, bindings = _needs(scheme), scheme.bindings.values()
    verdict: Verdict = "sound"
    for site, cls in scheme.variables.items():
        bound = [it.variables[cls].type for it in bindings if cls in it.variables]
        bound = [each for each in bound if each.kinds]
        suits = all(_suits(scheme, it, need) for it in bound for need in needs[cls])
        if not suits or len({*map(_spelling, bound)}) < 2:
            scheme.plan.fixed.add(site)
            verdict = "revised"
    if verdict == "sound" and not all(_is_met(scheme, each) for each in bindings):
        return "refused"
    return verdict


def _types_in(scheme: Scheme, signature: Signature) -> Iterator[Type]:
    typing = scheme.walker.typing
    slots = [*signature.results, *(each.declared for each in signature.parameters)]
    for node in scheme.nodes:
        if isinstance(node, ir.Expression):
            yield from _parts(typing[node])
        else:
            slots += map(typing.slot_of, assigned_by(node))
    for slot in slots:
        yield from _parts(slot.type)


def _needs(scheme: Scheme) -> dict[linked.Class, set[_Need]]:
    needs: dict[linked.Class, set[_Need]] = {
        cls: {"hashed"} if part == "key" else set()
        for (_, part), cls in scheme.variables.items()
    }
    for node in scheme.nodes:
        for operand in operands(node):
            cls = scheme.variable_in(scheme.walker.typing[operand])
            if cls and (need := _need(scheme, node, operand)):
                needs[cls].add(need)
    return needs


def _need(scheme: Scheme, node: Node, operand: ir.Expression) -> _Need | None:
    typing = scheme.walker.typing
    match node:
        case ir.NewTable() if any(each.key is operand for each in node.fields):
            return "hashed"
        case ir.Index() | ir.Store() if operand is not node.table:
            is_list = (shape := typing[node.table].shape) and shape.form == "list"
            return (
                None
                if operand is not node.key
                else "inspected" if is_list else "hashed"
            )
        case ir.Append() if operand is node.table:
            return "inspected"
        case ir.Truth() | ir.If() | ir.While() | ir.Not() | ir.Chain() | ir.Box():
            return "tested"
        case ir.Conditional():
            return "tested" if operand is node.test else None
        case ir.Choice():
            return None if operand is node.right else "tested"
        case ir.Equal():
            left, right = typing[node.left], typing[node.right]
            if NIL in (left.kinds, right.kinds):
                return None
            return (
                "compared"
                if left.may_be(INSTANCE) == right.may_be(INSTANCE)
                else "inspected"
            )
        case ir.Call() if operand is not node.callee:
            found = typing.library_calls.get(node)
            if found is None:
                return None
            is_item = (
                found.member.name == "table.insert" and operand is node.arguments[-1]
            )
            return None if is_item else "inspected"
    return None if isinstance(node, _PASSING_ON) else "inspected"


def _suits(scheme: Scheme, value: Type, need: _Need) -> bool:
    """Whether Python's `is not None`, `==` or `hash` treats a binding as Lua does."""
    typing = scheme.walker.typing
    if not typing.type_variables.isdisjoint(value.instances):
        return False
    if need == "tested":
        return not value.may_be(FALSE)
    shape = value.shape
    family = (it for cls in value.instances for it in typing.layouts[cls].family)
    return not (
        value.may_be(BOOLEAN)
        and value.may_be(INTEGER | FLOAT)
        or need == "hashed"
        and value.may_be(FLOAT)
        or value.kinds & ~(SCALAR | INSTANCE | TABLE)
        or shape
        and shape.form != "record"
        or any(each.find_method("__eq") for each in family)
    )


def _spelling(value: Type) -> object:
    """The same for two types that have the same annotation."""
    kinds = value.kinds | (BOOLEAN if value.may_be(BOOLEAN) else 0)
    return kinds, value.shape, value.signature, value.instances, value.classes


def _parts(value: Type) -> Iterator[Type]:
    pending, seen = [value], set[Shape | Signature]()
    for each in pending:
        yield each
        if (shape := each.shape) and shape not in seen:
            seen.add(shape)
            pending += (
                it.type for it in (shape.key, shape.item, *shape.fields.values())
            )
        if (signature := each.signature) and signature not in seen:
            seen.add(signature)
            pending += (it.declared.type for it in signature.parameters)
            pending += (it.type for it in signature.results)


def _is_open(scheme: Scheme, value: Type) -> bool:
    return any(map(scheme.variable_in, _parts(value)))


def _has_planned_types(scheme: Scheme, signature: Signature) -> bool:
    for position, parameter in enumerate(signature.parameters):
        declared, own = parameter.declared.type, scheme.parameters.get(position)
        if own is None or own.is_never:
            if _is_open(scheme, declared):
                return False
        elif _spelling(declared.present()) != _spelling(own):
            return False
    # Each caller must get its own types for all that varies.
    results = (
        it.type for each in scheme.bindings.values() for it in each.signature.results
    )
    return not any(_is_open(scheme, each) for each in results)


def _is_returned(scheme: Scheme, definition: Node) -> bool:
    """Whether each call gets an inner function, which is otherwise not checked."""
    function = function_of(definition)
    own = function and scheme.walker.typing.signature_of(function)
    return all(own in each.returned for each in scheme.bindings.values())


def _keeps_variables(scheme: Scheme, node: Node) -> bool:
    """Whether a variable's values stay in the function's names and collections."""
    typing, scope = scheme.walker.typing, scheme.plan.function.scope
    parts = [*operands(node), *([node] if isinstance(node, ir.Expression) else [])]
    if type(node) is ir.Call:
        parts = [each for each in parts if each is not node.callee]
    values = [
        part
        for it in parts
        if _is_open(scheme, typing[it])
        for part in _parts(typing[it])
    ]
    if not values:
        return True
    if node in typing.dynamic or key_of(node) is not None:
        return False
    if any(
        it.shape
        and it.shape.form not in ("list", "dict", "set")
        and _is_open(scheme, it)
        for it in values
    ):
        return False
    match node:
        case ir.Read(local=local) if local.is_definition:
            return typing[node].signature is typing.signature_of(scheme.plan.function)
        case ir.Read(local=local) | ir.Assign(local=local):
            return scope in (local.variable.owner, local.variable.owner.parent)
        case ir.AssignMany() | ir.Unpack():
            assigned = (it for it in assigned_by(node) if isinstance(it, ir.Local))
            return all(
                scope in (it.variable.owner, it.variable.owner.parent)
                for it in assigned
            )
        case ir.Call() if node in typing.library_calls:
            return typing.library_calls[node].member.name in _LIBRARY
        case ir.Call():
            callee = typing.callees.get(node)
            callees = [each.signature for each in scheme.parameters.values()]
            callees.append(typing.signature_of(scheme.plan.function))
            return callee is not None and (
                callee.find() in callees or node in typing.generic_calls
            )
    return not isinstance(
        node, (linked.ModuleAssign, linked.ModuleRead, linked.NewObject)
    )


def _is_met(scheme: Scheme, binding: Binding) -> bool:
    """Whether one caller holds its values just as the body takes and gives them."""
    if binding.is_unsuited or not _returns_plainly(scheme, binding.signature):
        return False
    if any(slot.type.is_dynamic for slot in binding.variables.values()):
        return False
    for own, given in binding.tables:
        own, given = own.find(), given.find()
        if own.form != given.form or own.form not in ("list", "dict", "set"):
            return False
        if Use.ESCAPED in own.uses or not all(
            _spelling(scheme.bound(binding, ours.type)) == _spelling(theirs.type)
            for ours, theirs in ((own.key, given.key), (own.item, given.item))
        ):
            return False
    return all(_is_called_alike(scheme, *pair) for pair in binding.callbacks) and all(
        len(own.find().functions) == 1
        and not own.is_escaped
        and _is_called_alike(scheme, seen, own)
        for own, seen in binding.returned.items()
    )


def _returns_plainly(scheme: Scheme, signature: Signature) -> bool:
    """Whether it gives a fixed list of results, and is no generator or coroutine."""
    control, results = scheme.walker.typing.control, signature.find().returns
    is_fixed = results.is_never or results.rest is None
    return is_fixed and not (
        control.channel_of(signature) or control.handles_of(signature)
    )


def _is_called_alike(scheme: Scheme, own: Signature, given: Signature) -> bool:
    given = given.find()
    if own.merged_into or own.functions or own.is_escaped or own.is_dynamic:
        return False
    if given.is_dynamic or given.rest:
        return False
    if not (_returns_plainly(scheme, own) and _returns_plainly(scheme, given)):
        return False
    if len(given.parameters) != len(own.parameters) or len(given.results) > 1:
        return False
    if own.is_used and given.returns.length != 1:
        return False
    ours = [*(each.declared for each in own.parameters), *own.results]
    theirs = [*(each.declared for each in given.parameters), *given.results]
    pairs = zip(ours, theirs, strict=False)
    return all(one.type.is_dynamic == other.type.is_dynamic for one, other in pairs)
