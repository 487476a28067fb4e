"""From the type that mypy sees in some code to the type that its place wants.

present(x)          only None is to be ruled out
narrow(x, int)      one member of a union
to_lua(x)           into dynamic code
expect(x, int)      and back
"""

from __future__ import annotations

import ast
from functools import partial

from intopy.emit import build, conditions
from intopy.languages.lua.emitters.typed import type_names
from intopy.languages.lua.emitters.typed.context import Spelling, Typed, copy_of
from intopy.languages.lua.emitters.typed.narrowing import Check
from intopy.languages.lua.emitters.typed.type_names import seen_by_mypy
from intopy.languages.lua.inferred.files import keep_typed
from intopy.languages.lua.inferred.types import DYNAMIC, SCALAR, Type
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FALSY,
    FUNCTION,
    INTEGER,
    MAX_INTEGER,
    NIL,
    NUMBER,
    STRING,
    TABLE,
)


def is_exact(emitter: Spelling, value: Type) -> bool:
    """Whether exact code holds values of this type just as typed code does."""
    if value.is_dynamic:
        return True
    if value.may_be(INTEGER) and value.high > MAX_INTEGER:
        return False
    shape, signature = value.shape, value.signature
    kinds = NIL | NUMBER | (0 if emitter.types.has_text else STRING)
    kinds |= TABLE if shape and shape.form == "table" else 0
    kinds |= FUNCTION if signature and signature.is_dynamic else 0
    return not value.kinds & ~kinds


def fits(static: Type, wanted: Type) -> bool:
    """Whether mypy takes one type for another, where neither is dynamic."""
    return (
        not static.kinds & ~wanted.kinds
        and static.shape in (None, wanted.shape)
        and static.signature in (None, wanted.signature)
        and static.classes <= wanted.classes
        and all(not wanted.instances.isdisjoint(it.ancestry) for it in static.instances)
    )


def needs_no_conversion(emitter: Spelling, static: Type, wanted: Type) -> bool:
    static, wanted = seen_by_mypy(static), seen_by_mypy(wanted)
    if wanted.is_dynamic:
        return is_exact(emitter, static)
    return not static.is_dynamic and fits(static, wanted)


def convert(emitter: Spelling, value: Typed, wanted: Type) -> ast.expr:
    code, static, wanted = value.code, value.type, seen_by_mypy(wanted)
    if static.is_never:
        # It raises, as mypy knows.
        return code
    if wanted.is_dynamic:
        return _to_lua(emitter, value)
    if static.is_dynamic:
        return _from_lua(emitter, code, wanted)
    if fits(static, wanted):
        return code
    kept = static.only(wanted.kinds)
    excluded, is_union = static.kinds & ~wanted.kinds, kept.kinds and fits(kept, wanted)
    if is_union and not excluded & ~FALSY:
        call = emitter.support("present" if excluded == NIL else "true_value", code)
        if not (excluded != NIL and kept.may_be(FALSY)):
            emitter.checks.calls[call] = Check(excluded, excluded == NIL)
            return call
    target = kept if is_union else wanted
    classes = type_names.classes_of(emitter, target.present())
    keep_typed(target)
    shape = target.shape
    is_generic = shape is not None and not (shape.is_class or shape.form == "table")
    if is_generic and is_union and target.kinds == TABLE and not excluded & ~SCALAR:
        assert classes is not None
        call = emitter.support("non_scalar", code)
        test = partial(_is_member, emitter, static, target, classes)
        emitter.checks.calls[call] = Check(excluded, True, test)
        return call
    if target.kinds == NIL or classes is None or is_generic:
        call = _from_lua(emitter, _to_lua(emitter, value), wanted)
        if is_union:
            # Should the check be dropped, the conversion must go with it.
            emitter.checks.operands[call] = code
            emitter.checks.calls[call] = Check(excluded, False)
        return call
    if is_union and excluded == BOOLEAN and target.kinds != INTEGER:
        call = emitter.support("non_boolean", code)
    else:
        call = emitter.support("narrow", code, type_names.at_run_time(emitter, target))
    if is_union:
        test = partial(_is_member, emitter, static, target, classes)
        emitter.checks.calls[call] = Check(excluded, not target.may_be(NIL), test)
    return call


def _is_member(
    emitter: Spelling, union: Type, member: Type, classes: ast.expr, code: ast.expr
) -> ast.expr:
    """Python takes a `bool` for an `int`."""
    test = emitter.python("isinstance", code, classes)
    if not (union.may_be(BOOLEAN) and member.may_be(NUMBER)):
        return test
    if member.kinds == INTEGER:
        return conditions.is_same(emitter.python("type", code), classes)
    is_other = build.negation(is_boolean(emitter, copy_of(code)))
    is_enough = union.kinds & ~BOOLEAN == member.kinds
    return is_other if is_enough else conditions.all_of([test, is_other])


def is_boolean(emitter: Spelling, code: ast.expr) -> ast.expr:
    test = emitter.python("isinstance", code, emitter.builtin("bool"))
    emitter.checks.tests[test] = BOOLEAN
    return test


def _to_lua(emitter: Spelling, value: Typed) -> ast.expr:
    code, static, _ = value
    keep_typed(static)
    if is_exact(emitter, static):
        return code
    if type(code) is ast.Constant and isinstance(code.value, bool):
        return emitter.runtime("true" if code.value else "false")
    if type(code) is ast.Constant and str(code.value).isascii():
        return code
    if static.is_only(BOOLEAN):
        return emitter.helper("boolean", code)
    shape = static.shape
    if shape is None or shape.form in ("record", "table"):
        return emitter.support("to_lua", code)
    return emitter.support("to_lua", code, type_names.at_run_time(emitter, static))


def _from_lua(emitter: Spelling, code: ast.expr, wanted: Type) -> ast.Call:
    keep_typed(wanted)
    if wanted.kinds == INTEGER:
        # It raises for any other value, and runs no Python code.
        call = emitter.helper("as_integer", code)
    else:
        call = emitter.support("expect", code, type_names.at_run_time(emitter, wanted))
    if wanted.is_only(NIL | NUMBER | STRING) and is_exact(emitter, wanted):
        emitter.checks.calls[call] = Check(DYNAMIC.kinds & ~wanted.kinds, False)
    return call


def as_seen(code: ast.expr, declared: Type) -> Typed:
    """Code whose type comes from an annotation."""
    return Typed(code, seen_by_mypy(declared))
