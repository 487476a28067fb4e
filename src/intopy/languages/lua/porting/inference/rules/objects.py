"""Classes and their instances: fields, methods and special methods."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from intopy.languages.lua.inferred.structures import Reason, Signature
from intopy.languages.lua.inferred.types import (
    A_BOOLEAN,
    A_LENGTH,
    A_NIL,
    A_STRING,
    CLASS,
    INSTANCE,
    NEVER,
    NO_RETURN,
    Slot,
    Type,
    Values,
    instance_of,
    values_of,
)
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.inputs import hints
from intopy.languages.lua.porting.inference.rules import functions
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.outcome import Cause, Unportable
from intopy.languages.lua.types.lattice import FUNCTION, NIL, STRING

HAS_METHODS: Final = Reason("it has methods but is no class", "give it a metatable")


_RESULTS: Final = {
    "__tostring": A_STRING,
    "__len": A_LENGTH,
    **dict.fromkeys(("__eq", "__lt", "__le"), A_BOOLEAN),
}


def cause_of(cls: linked.Class) -> Cause:
    return Cause(cls.module.file, "class", cls.span.start, cls.line, cls.line, cls.name)


def refuse(cls: linked.Class, reason: str) -> Unportable:
    return Unportable(cause_of(cls), f"class '{cls.name}' {reason}")


def _classes(value: Type) -> list[linked.Class]:
    return sorted(value.instances | value.classes, key=lambda each: each.span)


def _methods(
    walker: Walker, classes: Iterable[linked.Class], name: str
) -> list[linked.Method]:
    """Those of this name that an instance of one of the classes may have."""
    layouts = walker.typing.layouts
    found = (each.find_method(name) for cls in classes for each in layouts[cls].family)
    return [method for method in found if method is not None]


def is_being_made(walker: Walker, node: ir.Expression) -> bool:
    """Whether it is the receiver of the present function, which is an initialiser."""
    function = walker.frame.function
    if (
        function not in walker.methods
        or walker.methods[function][1].kind != "initialiser"
    ):
        return False
    return type(node) is ir.Read and node.local is function.parameters[0]


def may_have(walker: Walker, value: Type, name: str) -> bool:
    return bool(_methods(walker, value.instances, name))


def is_patched(walker: Walker, value: Type) -> bool:
    layouts = walker.typing.layouts
    return any(
        layouts[it].is_patched for c in value.instances for it in layouts[c].family
    )


def _was_patched(walker: Walker, cls: linked.Class) -> bool:
    for contents in filter(None, map(walker.record.contents, cls.made_at)):
        if contents.keys.kinds & STRING and contents.values.kinds & FUNCTION:
            return True
        if any(map(cls.find_method, contents.fields)):
            return True
    return False


def _merged(walker: Walker, methods: list[linked.Method]) -> Signature:
    signature = functions.signature_of(walker, methods[0].function)
    for method in methods[1:]:
        other = functions.signature_of(walker, method.function)
        signature = walker.merge_signatures(signature, other)
    return signature


def prepare(walker: Walker, cls: linked.Class) -> None:
    """An override must have the signature of the method that it overrides."""
    names = {name: None for each in cls.ancestry for name in each.methods}
    for name in names:
        methods = [each.methods[name] for each in cls.ancestry if name in each.methods]
        if len({method.kind for method in methods}) > 1 or any(
            name in each.attributes for each in cls.ancestry
        ):
            raise refuse(cls, f"has members of different kinds named '{name}'")
        signature = _merged(walker, methods)
        signature.is_method = methods[0].kind != "static"
        signature.required_result = _RESULTS.get(name)
        if name == "__eq":
            if len(cls.ancestry) > 1 and cls.bases[0].find_method(name):
                # Python would ask the subclass first, on either side.
                raise refuse(cls, "inherits `__eq`")
            walker.widen_parameters(signature, 2)
            functions.pass_to(walker, signature.parameters[1], instance_of(cls))
    if cls.initialiser:
        functions.signature_of(walker, cls.initialiser.function).is_method = True
    for name in cls.attributes:
        walker.typing.layouts.slot(cls, name)
    walker.typing.layouts[cls].is_patched = _was_patched(walker, cls)


def method_of(walker: Walker, receiver: Type, name: str) -> Signature | None:
    """What `receiver:name()` calls, if that is a method with a typed form."""
    classes, layouts = _classes(receiver), walker.typing.layouts
    methods = _methods(walker, classes, name)
    wanted = ("instance", "class") if receiver.kinds == INSTANCE else ("class",)
    if not methods or any(each.kind not in wanted for each in methods):
        return None
    if len({each.kind for each in methods}) > 1:
        return None
    if receiver.kinds == INSTANCE and methods[0].kind == "class":
        return None
    signature = _merged(walker, methods)
    for cls in classes:
        if cls.find_method(name) is None:
            if methods[0].kind == "class":
                return None
            layouts[cls].abstract[name] = signature
    return signature


def field_of(walker: Walker, owner: Type, name: str) -> Slot:
    """One slot for all of the classes, so that the field has one type."""
    layouts = walker.typing.layouts
    first, *others = _classes(owner)
    slot = layouts.slot(first, name)
    for cls in others:
        if layouts.slot(cls, name) is not slot:
            share(walker, layouts.slot(cls, name), slot, name)
    return slot


def share(walker: Walker, old: Slot, new: Slot, name: str) -> None:
    walker.has_changed = True
    for layout in walker.typing.layouts.values():
        if layout.fields.get(name) is old:
            layout.fields[name] = new


def read(walker: Walker, node: ir.Index, owner: Type, name: str) -> Type:
    classes = _classes(owner)
    if methods := _methods(walker, classes, name):
        if is_patched(walker, owner):
            return walker.dynamic(node, owner)
        is_everywhere = all(cls.find_method(name) for cls in classes)
        if (
            not is_everywhere
            and owner.kinds == INSTANCE
            and node not in walker.typing.optional
            and (signature := method_of(walker, owner, name))
        ):
            # Only subclasses have it. Unless it is tested, its call may be what fails.
            return Type(FUNCTION, function=signature, misses=frozenset({node}))
        if not is_everywhere or any(each.kind == "class" for each in methods):
            return walker.dynamic(node, owner)
        if owner.kinds not in (INSTANCE, CLASS):
            return walker.dynamic(node, owner)
        return Type(FUNCTION, function=_merged(walker, methods))
    if name.startswith("__") or not (name.isascii() and name.isidentifier()):
        return walker.dynamic(node, owner)
    found = _read_field(walker, node, owner, name)
    generic = walker.generics.get(classes[0])
    return generic.read(node, owner, name, found) if generic else found


def _read_field(walker: Walker, node: ir.Index, owner: Type, name: str) -> Type:
    classes, layouts = _classes(owner), walker.typing.layouts
    slot = field_of(walker, owner, name)
    if all(_always_has(walker, cls, name, owner) for cls in classes):
        return slot.type
    if node in walker.typing.optional or slot.type.may_be(NIL):
        walker.flow(A_NIL, slot)
        for cls in classes:
            layouts[layouts.owner(cls, name) or cls].defaults.add(name)
        return slot.type
    return slot.type._replace(misses=slot.type.misses | {node})


def _always_has(walker: Walker, cls: linked.Class, name: str, owner: Type) -> bool:
    """A mistake here could only make a read raise."""
    layouts = walker.typing.layouts
    for each in layouts[cls].family:
        if any(name in base.attributes for base in each.ancestry):
            continue
        if owner.may_be(CLASS):
            return False
        layout = layouts[each]
        if layout.literals:
            if not all(name in keys for keys in layout.literals):
                return False
        elif layout.is_instantiated or len(layout.family) == 1:
            initialiser = each.find_initialiser()
            if not initialiser or not _initialises(initialiser.function, name):
                return False
    return True


def _initialises(function: ir.Function, name: str) -> bool:
    for statement in function.body:
        for each in (
            statement.stores if type(statement) is ir.StoreMany else [statement]
        ):
            match each:
                case ir.Store(table=ir.Read(local=local), key=key, value=value) if (
                    local is function.parameters[0] and key.constant == name
                ):
                    # `self.x = self.x or 0` reads it first.
                    return (
                        type(value) is not ir.Choice or type(value.left) is not ir.Index
                    )
                case ir.Evaluate(
                    value=ir.Call(callee=linked.BaseMethod() as base)
                ) if base.method.kind == "initialiser" and _initialises(
                    base.method.function, name
                ):
                    return True
    return False


def store(walker: Walker, node: ir.Store, owner: Type, name: str, value: Type) -> None:
    classes = _classes(owner)
    if _methods(walker, classes, name):
        raise refuse(classes[0], f"has a field and a method named '{name}'")
    if name.startswith("__") or not (name.isascii() and name.isidentifier()):
        raise refuse(classes[0], f"has a field that Python can't name: '{name}'")
    if owner.may_be(CLASS):
        _check_attribute(walker, classes[0], node.value, value)
        for cls in owner.classes:
            _check_override(cls, name, value)
    slot = field_of(walker, owner, name)
    value = hints.for_field(walker, node, owner, name, value)
    walker.keep(hints.in_unused_code(walker, value, slot.type), slot)


def _check_attribute(
    walker: Walker, cls: linked.Class, node: ir.Expression, value: Type
) -> None:
    """Python would bind a function that it finds in a class."""
    seen = walker.record.value(node)
    if value.may_be(FUNCTION) and not (seen and not seen.kinds & FUNCTION):
        raise refuse(cls, "has an attribute that may be a function")


def _check_override(cls: linked.Class, name: str, value: Type) -> None:
    """Lua finds a base's value behind a nil, and Python's None would hide it."""
    if value.may_be(NIL) and any(name in it.attributes for it in cls.ancestry[1:]):
        raise refuse(cls, f"may have nil for '{name}', which a base also has")


def define_class(walker: Walker, node: linked.DefineClass) -> None:
    for each in node.body:
        if type(each) is linked.DefineAttribute:
            value = walker.type_of(each.value)
            _check_attribute(walker, node.cls, each.value, value)
            _check_override(node.cls, each.name, value)
            walker.keep(value, walker.typing.layouts.slot(node.cls, each.name))
        elif type(each) is linked.DefineMethod:
            outer = walker.frame, walker.state
            functions.walk_function(walker, each.method.function)
            walker.frame, walker.state = outer


def class_value(walker: Walker, node: linked.ClassValue) -> Type:
    return Type(CLASS, classes=frozenset({node.cls}))


def clone(walker: Walker, node: linked.Clone) -> Type:
    return walker.type_of(node.operand)


def class_of(walker: Walker, node: linked.ClassOf) -> Type:
    value, layouts = walker.type_of(node.operand).truthy(), walker.typing.layouts
    if value.is_never or not value.is_only(INSTANCE):
        return NEVER if value.is_never else walker.dynamic(node, value)
    family = [each for cls in value.instances for each in layouts[cls].family]
    return Type(CLASS, classes=frozenset(family))


def _instances(
    walker: Walker, node: ir.Expression, classes: list[linked.Class]
) -> Type:
    made = NEVER
    for cls in classes:
        layout = walker.typing.layouts[cls]
        walker.has_changed |= not layout.is_instantiated
        layout.is_instantiated = True
        made = walker.join(made, walker.instance_of(cls, node))
    return made


def _refuse_escaped(walker: Walker) -> None:
    """Only a class that is known can be instantiated."""
    for cls, layout in walker.typing.layouts.items():
        if layout.is_escaped:
            raise refuse(cls, "may be instantiated through a dynamic value")


def instantiate(walker: Walker, node: ir.Call, cls: Type, arguments: Values) -> Values:
    cls = cls.truthy()
    if cls.is_never:
        return NO_RETURN
    if not cls.is_only(CLASS):
        walker.escape_all(arguments)
        _refuse_escaped(walker)
        return values_of(walker.dynamic(node, cls))
    classes = _classes(cls)
    made, found = _instances(walker, node, classes), [
        c.find_initialiser() for c in classes
    ]
    initialisers = [each for each in found if each is not None]
    if initialisers and len(initialisers) < len(found):
        raise refuse(classes[found.index(None)], "has no initialiser, unlike others")
    if initialisers:
        passed = Values((made, *arguments.items), arguments.fewest + 1, arguments.rest)
        last = node.arguments[-1] if node.arguments else None
        is_reachable = walker.state.is_reachable
        functions.invoke(walker, node, _merged(walker, initialisers), passed, last)
        walker.state.is_reachable = is_reachable
    return values_of(made)


def new_object(walker: Walker, node: linked.NewObject) -> Type:
    cls = walker.type_of(node.operand).truthy()
    values = [*map(walker.type_of, node.values)]
    if not cls.is_only(CLASS):
        if not cls.is_never:
            _refuse_escaped(walker)
        return NEVER if cls.is_never else walker.dynamic(node, cls, *values)
    classes = _classes(cls)
    for each in classes:
        literals = walker.typing.layouts[each].literals
        walker.has_changed |= tuple(node.names) not in literals
        literals.add(tuple(node.names))
    for name, value in zip(node.names, values, strict=True):
        if _methods(walker, classes, name):
            raise refuse(classes[0], f"has a field and a method named '{name}'")
        walker.keep(value, field_of(walker, cls, name))
    return _instances(walker, node, classes)


def operate(
    walker: Walker, node: ir.Expression, event: str, operands: list[Type]
) -> Type:
    """An operator whose first operand is an instance."""
    walker.typing.callees.pop(node, None)
    if all(cls.find_method(event) for cls in operands[0].instances):
        signature = method_of(walker, operands[0], event)
        if signature is not None:
            return functions.invoke(walker, node, signature, values_of(*operands)).at(0)
    return walker.dynamic(node, *operands)


def order(walker: Walker, node: ir.Order, left: Type, right: Type) -> None:
    """Python also takes `a > b` as `b < a`."""
    operands = [right, left] if node.operator.symbol[0] == ">" else [left, right]
    operate(walker, node, node.operator.event, operands)


def compare(walker: Walker, node: ir.Equal, left: Type, right: Type) -> None:
    classes = left.instances | right.instances
    if not _methods(walker, classes, "__eq"):
        return
    walker.typing.callees.pop(node, None)
    if len(classes) == 1 and left.present().kinds == right.present().kinds == INSTANCE:
        operate(walker, node, "__eq", [left.present(), right.present()])
    else:
        walker.dynamic(node, left, right)
