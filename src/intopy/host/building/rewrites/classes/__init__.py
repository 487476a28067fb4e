"""Classes behave as Python's do.

mypyc makes a class *native*, with its fields in a C struct and its methods called
directly. A family of classes that needs more than that offers stays *plain*: ordinary
classes, whose methods are compiled all the same.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Final, TypeGuard

from mypy import nodes

from intopy.emit.idioms.trees import names_in
from intopy.host.building.dynamic_parts import (
    class_receivers,
    meets_lua,
    patched_classes,
)
from intopy.host.building.package import Package
from intopy.host.building.rewrites.classes.defaults import (
    attributes_in,
    has_other_type,
    settle_defaults,
    shared_names,
)
from intopy.host.building.rewrites.classes.families import Class, Family, find_families
from intopy.host.building.rewrites.classes.methods import (
    bind_functions,
    copy_aliases,
    define_stubs,
    keep_abstract,
)
from intopy.host.building.rewrites.classes.operators import (
    leave_comparisons_to_python,
    spell_out_truth,
)
from intopy.host.building.rewrites.early_binding import fix_members
from intopy.host.building.rewrites.editing import add_to_top, cast, expression, for_mypy
from intopy.host.building.rewrites.floats.shapes import has_float

# mypyc makes a plain class of one with a decorator that it does not know.
PLAIN: Final = "_intopy_plain"
_PLAIN_DEFINITION: Final = f"""
from builtins import type as _intopy_type
def {PLAIN}(cls: _intopy_type) -> _intopy_type: return cls
"""
# mypyc reads these decorators itself, so a build does not need their package.
_MARKS: Final = for_mypy("import mypy_extensions as _intopy_marks")
# Subclasses, copies and weak references cost about a tenth of a class's speed.
_CLASS: Final = ("mypyc_attr(allow_interpreted_subclasses=True, weakrefs=True)",)
_TRAIT: Final = ("trait", "mypyc_attr(allow_interpreted_subclasses=True)")
_NATIVE_BASES: Final = ("builtins.object", "typing.Generic", "abc.ABC")
_SETTINGS: Final = ("__lua_", "__slots__", "__match_args__")
_UNSUPPORTED: Final = {
    *("__getattr__", "__setattr__", "__getattribute__", "__delattr__"),
    *("__index__", "__set_name__"),
    *("__get__", "__set__", "__delete__", "__missing__", "__class_getitem__"),
}


def keep_classes(package: Package) -> None:
    has_lua = meets_lua(package)
    is_open = has_lua or package.is_library
    plain: set[nodes.TypeInfo] = set()
    for family in find_families(package):
        if any(_is_special(it.info) for it in family.classes):
            for module, cls, info in family.classes:
                if cls in module.tree.body and not (module.reason or _is_special(info)):
                    fix_members(package, module, info, ())
            continue
        interpreted = {it.info for it in family.classes if it.module.reason}
        extended = {base for info in interpreted for base in info.mro}
        family.classes = [it for it in family.classes if not it.module.reason]
        for each in family.classes:
            copy_aliases(each)
            bind_functions(package.types, each)
        shared = shared_names(family, is_open or bool(interpreted))
        traits = _traits(family)
        is_native = not any(_needs_plain(family, shared, traits, has_lua))
        is_native &= not any(map(_adds_metaclass, interpreted))
        family.classes = [it for it in family.classes if it.node in it.module.tree.body]
        define_stubs(family, is_native)
        for each in family.classes:
            spell_out_truth(each, is_native)
        if not is_native:
            plain.update(it.info for it in family.classes)
            _make_plain(family, extended)
            continue
        settle_defaults(package, family, shared, has_lua)
        for module, cls, info in family.classes:
            add_to_top(module, _MARKS)
            marks = _TRAIT if info in traits else _CLASS
            cls.decorator_list += (expression(f"_intopy_marks.{it}") for it in marks)
            keep_abstract(package, Class(module, cls, info))
            fix_members(package, module, info, shared)
    leave_comparisons_to_python(package, plain)


def _make_plain(family: Family, extended: set[nodes.TypeInfo]) -> None:
    for module, cls, info in family.classes:
        add_to_top(module, _PLAIN_DEFINITION)
        cls.decorator_list.append(expression(PLAIN))
        if info in extended:
            # mypyc would check for just the subclasses that it has compiled.
            module.reason = f"an interpreted module extends its class {cls.name}"
    # mypyc refuses these even for a plain class.
    for store, module in family.stores_in_class.items():
        store.value = cast(module, store.value)


def _is_special(info: nodes.TypeInfo) -> bool:
    """mypyc has a form of its own for each of these."""
    return bool(
        info.is_protocol or info.is_enum or info.is_named_tuple or info.typeddict_type
    )


def _adds_metaclass(info: nodes.TypeInfo) -> bool:
    """It would conflict with the one that `fix_members` gives a native base."""
    return any(base.type.metaclass_type != info.metaclass_type for base in info.bases)


def _traits(family: Family) -> set[nodes.TypeInfo]:
    """A native class has one base with fields. Its others can have no instances."""
    later = [base.type for it in family.classes for base in it.info.bases[1:]]
    own = {it.info for it in family.classes}
    return {ancestor for base in later for ancestor in base.mro if ancestor in own}


def _needs_plain(
    family: Family,
    shared: set[str],
    traits: set[nodes.TypeInfo],
    has_lua: bool,
) -> Iterator[object]:
    """Gives something true for each thing that a native class would get wrong."""
    own = {it.info for it in family.classes}
    yield family.has_dict
    for module, cls, _ in family.classes:
        # `open_classes.py` lets Lua replace methods only in the simplest case.
        yield cls in patched_classes(module) and (len(own) > 1 or class_receivers(cls))
    yield shared & family.stored
    yield traits & family.made
    for default in attributes_in(family):
        # mypyc crashes on this.
        kind = default.owner.info.names[default.name].type
        yield default.owner.info in traits and default.value and kind and has_float(
            kind
        )
        # Lua can tell an instance's own field from its class's.
        yield has_lua and not default.is_none and default.name in family.stored
    yield from map(has_other_type, attributes_in(family))
    for _, cls, info in family.classes:
        yield any(it not in own and it.fullname not in _NATIVE_BASES for it in info.mro)
        yield cls.keywords or any(_is_unknown(it) for it in cls.decorator_list)
        yield _UNSUPPORTED & info.names.keys()
        # A native class can't be iterated by its indexes.
        yield "__getitem__" in info.names and not (has_lua or info.get("__iter__"))
        yield any(map(_sets_special_method, cls.body))
        yield family.deleted & info.names.keys()
        methods = {it.name for it in cls.body if _is_plain_method(it)}
        yield methods & (family.surely_stored if has_lua else family.stored)
        bases = [base.type for base in info.bases if base.type in own]
        yield info in traits and ("dataclass" in info.metadata or _calls_super(cls))
        yield len(bases) > 1 and any(
            # mypyc binds `super()` by its own class's bases, not by those of `self`.
            _calls_super(it.node) and _next(it.info, info) != _next(it.info, it.info)
            for it in family.classes
            if it.info in info.mro
        )


def _sets_special_method(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign([ast.Name(name)]) if name.startswith("__"):
            return name.endswith("__") and not name.startswith(_SETTINGS)
    return False


def _is_unknown(decorator: ast.expr) -> bool:
    named = decorator.func if isinstance(decorator, ast.Call) else decorator
    return ast.unparse(named).rpartition(".")[2] not in ("dataclass", "final")


def _is_plain_method(statement: ast.stmt) -> TypeGuard[ast.FunctionDef]:
    return isinstance(statement, ast.FunctionDef) and not statement.decorator_list


def _calls_super(cls: ast.ClassDef) -> bool:
    return "super" in names_in(cls)


def _next(info: nodes.TypeInfo, heir: nodes.TypeInfo) -> list[nodes.TypeInfo]:
    return heir.mro[heir.mro.index(info) + 1 :]
