"""What follows for shapes, signatures and classes from all that a walk has found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Final

from intopy.languages.lua.inferred.structures import (
    Reason,
    Shape,
    Signature,
    Structure,
    Use,
    is_recursive,
    names_in,
    structures_in,
)
from intopy.languages.lua.inferred.types import A_NIL, CLASS, DYNAMIC, Slot, Type
from intopy.languages.lua.ir import linked
from intopy.languages.lua.porting.inference import causes
from intopy.languages.lua.porting.inference.inputs import (
    external_values,
    hints,
    unknown_callers,
)
from intopy.languages.lua.porting.inference.rules import (
    fallbacks,
    functions,
    objects,
    tables,
    value_lists,
)
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FLOAT,
    FUNCTION,
    INTEGER,
    NIL,
    NUMBER,
)

_DEMOTED: Final = Reason("its plain form failed verification")
_MIXED: Final = Reason(
    "it is used both as a list and as a map", "keep the list in a field of its own"
)
_GAPS: Final = Reason(
    "its length is used, but it has gaps or a key below 1",
    "fill it in order from 1, or count its items yourself",
)
UNKNOWN_KEYS: Final = Reason("its keys are unknown or unlike values")
_ODD_KEYS: Final = Reason(
    "its keys may be booleans and numbers, and Python takes True for 1"
)
_FLOAT_KEYS: Final = Reason("its keys may be floats, and dynamic code sees it")
_AS_KEY: Final = Reason("it is a key of another table, and no plain list")
UNSEEN: Final = Reason(
    "dynamic code may change it", "add a run that covers the code that receives it"
)
ONLY_DYNAMIC: Final = Reason("only dynamic code uses it")
_VARARG_VALUE: Final = Reason("it takes `...` and passes through dynamic code")
_DEEP: Final = Reason("its type nests too deeply")
_DEEPEST_TYPE: Final = 8
_RECURSIVE: Final = Reason("its type contains itself")


def shapes_of(walker: Walker) -> list[Shape]:
    return [each for each in walker.typing.shapes.values() if not each.merged_into]


def signatures_of(walker: Walker) -> list[Signature]:
    return [each for each in walker.typing.signatures.values() if not each.merged_into]


def propagate(walker: Walker) -> None:
    """The rules that can only add to what is known, so they follow every walk."""
    worklist = walker.worklist
    for shape in filter(worklist.is_due, shapes_of(walker)):
        walker.culprit = shape
        with worklist.doing(shape):
            _check_shape(walker, shape)
    for signature in filter(worklist.is_due, signatures_of(walker)):
        walker.culprit = signature
        with worklist.doing(signature):
            _check_signature(walker, signature)
    for cls in walker.program.classes:
        walker.culprit = cls
        _check_class(walker, cls)
    for module in walker.program.modules.values():
        walker.culprit = module
        _check_exports(walker, module)


def _check_shape(walker: Walker, shape: Shape) -> None:
    uses, keys = shape.uses, shape.key.type
    if walker.demoted and not walker.demoted.isdisjoint(causes.of_shape(shape)):
        walker.make_dynamic(shape, _DEMOTED)
    if Use.COLLECTION not in uses and not _has_fixed_keys(shape):
        walker.use(shape, Use.COLLECTION)
    if Use.COMMAND_LINE in uses:
        if uses & (Use.ESCAPED | Use.GENERIC | Use.NAMED_KEYS) or shape.names:
            walker.make_dynamic(shape, tables.BELOW_ARGUMENTS)
    elif uses & (Use.ESCAPED | Use.GENERIC) or not shape.constructors:
        # Neither the border nor a generic function knows of fields beside items.
        walker.use(shape, Use.NAMED_KEYS)
    fallbacks.check(walker, shape)
    if shape.is_class and len(shape.constructors) > 1:
        given = Counter(key for it in shape.constructors for key in names_in(it) or ())
        for key, count in given.items():
            if count < len(shape.constructors) and key in shape.fields:
                walker.flow(A_NIL, shape.fields[key])
    if Use.MEASURED in uses and (
        keys.kinds & ~INTEGER or uses & (Use.ESCAPED | Use.GENERIC | Use.DEFAULTED)
    ):
        walker.use(shape, Use.SEQUENCE)
    has_names = keys.kinds & ~NUMBER and not keys.is_dynamic
    if Use.SEQUENCE in uses and (has_names or hints.had_names(walker, shape)):
        walker.make_dynamic(shape, _MIXED)
    elif Use.SEQUENCE in uses and Use.SPARSE in uses:
        walker.make_dynamic(shape, _GAPS)
    elif keys.is_dynamic:
        # Lua's own values suit a dict, but nothing is gained if its items are such too.
        if Use.SEQUENCE in uses or shape.item.type.is_dynamic or shape.names:
            walker.make_dynamic(shape, UNKNOWN_KEYS)
    elif keys.may_be(BOOLEAN) and keys.may_be(NUMBER):
        walker.make_dynamic(shape, _ODD_KEYS)
    elif keys.may_be(FLOAT) and Use.ESCAPED in uses and shape.form != "list":
        walker.make_dynamic(shape, _FLOAT_KEYS)
    is_own = shape.constructors and not uses & (Use.NAMED_KEYS | Use.COMMAND_LINE)
    if (
        Use.KEY in uses
        and Use.COLLECTION in uses
        and not (is_own and shape.is_unique_list)
    ):
        walker.make_dynamic(shape, _AS_KEY)
    if Use.ESCAPED in uses or shape.reason:
        for slot in (*shape.fields.values(), shape.key, shape.item):
            external_values.expose(walker, slot)


def _has_fixed_keys(shape: Shape) -> bool:
    """Whether it can be a dataclass or a tuple."""
    if not any(isinstance(key, int) for key in shape.fields):
        return True
    return (
        not shape.uses & (Use.COMPARED | Use.KEY | Use.ESCAPED)
        and all(isinstance(key, int) for key in shape.fields)
        and all(len(each.fields) == len(shape.fields) for each in shape.constructors)
    )


def _check_signature(walker: Walker, signature: Signature) -> None:
    if walker.demoted and any(
        causes.of_function(walker, each) in walker.demoted
        for each in signature.functions
        if each in walker.modules_of
    ):
        walker.make_dynamic(signature, _DEMOTED)
    if signature.is_value and signature.rest is not None and signature.is_escaped:
        walker.make_dynamic(signature, _VARARG_VALUE)
    if signature.is_dynamic:
        functions.make_exact(walker, signature)
    functions.pad(walker, signature)
    if signature.is_escaped or signature.is_public:
        external_values.admit_arguments(walker, signature)
    for slot in signature.results if signature.is_public or signature.is_method else ():
        # Python's own code reads what it returns.
        if shape := slot.type.shape:
            walker.use(shape, Use.READ)
    if signature.is_escaped:
        for slot in signature.results:
            walker.escape(slot.type)


def methods_of(cls: linked.Class) -> Iterator[linked.Method]:
    yield from cls.methods.values()
    if cls.initialiser is not None:
        yield cls.initialiser


def _check_class(walker: Walker, cls: linked.Class) -> None:
    layouts = walker.typing.layouts
    if len(cls.bases) > 1:
        for at, each in enumerate(cls.ancestry):
            later = {
                name for base in cls.ancestry[at + 1 :] for name in base.attributes
            }
            if not later.isdisjoint(layouts[each].defaults):
                raise objects.refuse(cls, "has a field that one base would hide")
        slots: dict[str, Slot] = {}
        for each in cls.ancestry:
            for name in layouts[each].fields:
                slot = layouts.slot(each, name)
                if slots.setdefault(name, slot) is not slot:
                    objects.share(walker, slot, slots[name], name)
    is_patched = any(layouts[each].is_patched for each in cls.ancestry)
    if cls.is_cloned and (cls.has_items or is_patched):
        raise objects.refuse(cls, "has instances whose copies would share a part")
    if cls.has_items and layouts[cls].is_escaped:
        raise objects.refuse(
            cls, "has instances that are lists, and reach dynamic code"
        )
    for each in cls.ancestry if layouts[cls].is_escaped else ():
        for name in layouts[each].fields:
            external_values.expose(walker, layouts.slot(each, name))
        for method in methods_of(each):
            signature = functions.signature_of(walker, method.function)
            walker.has_changed |= not signature.is_escaped
            signature.is_escaped = True
    for name in {key for keys in layouts[cls].literals for key in keys}:
        has_default = any(name in each.attributes for each in cls.ancestry)
        if not (has_default or all(name in keys for keys in layouts[cls].literals)):
            walker.flow(A_NIL, layouts.slot(cls, name))


def _check_exports(walker: Walker, module: linked.Module) -> None:
    typing = walker.typing
    exported = [typing.slot_of(each).type for each in module.fields.values()]
    exported += [typing[module.result]] if module.result else []
    classes = walker.program.exported_classes(module)
    exported += [Type(CLASS, classes=frozenset({each})) for each in classes]
    for value in exported:
        if module.is_open or module in typing.escaped_modules:
            walker.escape(value)
        external_values.publish(walker, value)
        for cls in (base for each in value.classes for base in each.ancestry):
            for method in methods_of(cls):
                signature = typing.signature_of(method.function)
                external_values.publish(walker, Type(FUNCTION, function=signature))


def conclude(walker: Walker) -> None:
    """The rules that rest on what was not found, so they wait until nothing changes."""
    if walker.is_patient:
        walker.end_patience()
        return
    unknown_callers.seed(walker, signatures_of(walker))
    if not walker.has_changed:
        value_lists.count_calls(walker)
    if walker.has_changed:
        return
    for shape in shapes_of(walker):
        if not any(shape.fields[name].type.present().kinds for name in shape.names):
            # A name that is only ever looked for needs no class.
            walker.use(shape, Use.NAMED_KEYS if shape.names else Use(0))
        if Use.ESCAPED in shape.uses and shape.reason is None:
            if Use.READ not in shape.uses:
                walker.make_dynamic(shape, ONLY_DYNAMIC)
            elif not hints.confirms(walker, shape):
                walker.make_dynamic(shape, UNSEEN)
    for signature in signatures_of(walker):
        results = signature.returns
        # Dynamic code takes `-> None` for no result, which differs from one nil.
        if (
            (signature.is_used or (signature.is_escaped and results.items))
            and results.rest is None
            and len(results.items) < 2
            and results.at(0).kinds == NIL
        ):
            value_lists.give_dynamic_results(walker, signature)
        if signature.is_escaped and not signature.is_method:
            types = [each.declared.type for each in signature.parameters]
            types += [each for each in results.items if each.instances]
            if signature.fewest_arguments is None and all(t == DYNAMIC for t in types):
                walker.make_dynamic(signature, ONLY_DYNAMIC)
    for cls in walker.program.classes:
        if walker.typing.layouts[cls].is_escaped:
            for slot in _fields_of(walker, cls):
                if slot.type.present().is_never:
                    walker.flow(DYNAMIC, slot)
    groups: list[Shape | Signature] = [*shapes_of(walker), *signatures_of(walker)]
    for group in groups:
        is_alias = isinstance(group, Shape) and Use.ESCAPED not in group.uses
        if not is_alias and is_recursive(group):
            walker.make_dynamic(group, _RECURSIVE)
        elif _nests_deeply(group):
            walker.make_dynamic(group, _DEEP)


def _nests_deeply(group: Structure) -> bool:
    """mypy takes twice as long for each further level of a literal."""
    level, seen = {group}, {group}
    for _ in range(_DEEPEST_TYPE):
        unnamed = (it for it in level if not (isinstance(it, Shape) and it.is_class))
        slots = (slot for each in unnamed for slot in each.contents())
        level = {it for slot in slots for it in structures_in(slot.type)} - seen
        seen |= level
        if not level:
            return False
    return True


def _fields_of(walker: Walker, cls: linked.Class) -> list[Slot]:
    layouts = walker.typing.layouts
    return [
        layouts.slot(it, name) for it in cls.ancestry for name in layouts[it].fields
    ]
