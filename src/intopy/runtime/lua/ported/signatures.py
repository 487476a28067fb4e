"""What a port's function takes and gives, by its annotations."""

from __future__ import annotations

import re
from types import CodeType, FunctionType, MethodType, UnionType
from typing import Any, Final, NamedTuple, get_args

from intopy.runtime.cpython.weak_containers import ByIdentity
from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.ported.declared import (
    ANY_NUMBER,
    RESULTS,
    UNDECLARED,
    VALUE,
    Declared,
    annotations_of,
    declared_by,
)

_HAS_VARARGS: Final = 4


class Signature(NamedTuple):
    parameters: tuple[Declared, ...]
    # The type of each further argument, if it takes any.
    rest: Declared | None
    result: Declared


_UNKNOWN: Final = Signature((), UNDECLARED, UNDECLARED)
_signatures: Final[ByIdentity[CodeType, Signature]] = ByIdentity()


def _innermost(function: Any) -> Any:
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    return function


def signature_of(function: Any) -> Signature:
    if type(function) is MethodType:
        whole = signature_of(function.__func__)
        return whole._replace(parameters=whole.parameters[1:])
    if type(function := _innermost(function)) is not FunctionType:
        return _UNKNOWN
    code = function.__code__
    if (known := _signatures.get(code)) is None:
        owner = function.__qualname__.rpartition(".")[0]
        annotations = {"self": owner} if owner.isidentifier() else {}
        annotations |= annotations_of(function)
        count = code.co_argcount

        def type_of(name: str) -> Declared:
            if name not in annotations:
                return UNDECLARED
            return declared_by(annotations[name], function.__module__)

        known = _signatures[code] = Signature(
            tuple(map(type_of, code.co_varnames[:count])),
            None if (rest := _rest_of(code)) is None else type_of(rest),
            type_of("return"),
        )
    return known


def _rest_of(code: CodeType) -> str | None:
    if code.co_flags & _HAS_VARARGS:
        return code.co_varnames[code.co_argcount + code.co_kwonlyargcount]
    return None


def completed(signature: Signature, declared: Declared) -> Signature:
    """Fills in what a lambda can't say of itself."""
    if not declared.arguments:
        return signature
    *given, result = (
        it if it != ANY_NUMBER else UNDECLARED for it in declared.arguments
    )
    given += [UNDECLARED] * len(signature.parameters)
    if signature is _UNKNOWN and ANY_NUMBER not in declared.arguments:
        return Signature(tuple(given), None, result)
    pairs = zip(signature.parameters, given, strict=False)
    return Signature(
        tuple(other if own is UNDECLARED else own for own, other in pairs),
        signature.rest,
        result if signature.result is UNDECLARED else signature.result,
    )


def fewest_results(function: Any) -> int | None:
    """For one that returns such as `Annotated[int | None, "0 or more results"]`."""
    function = _innermost(getattr(function, "__func__", function))
    notes = annotations_of(function) if type(function) is FunctionType else {}
    note = str(notes.get("return"))
    found = " or more " in note and re.search(r"(\d+) or more results", note)
    return int(found[1]) if found else None


def defaults_of(function: Any) -> tuple[object, ...]:
    return getattr(_innermost(function), "__defaults__", None) or ()


def is_dynamic(function: FunctionType) -> bool:
    """Whether a port's function takes any of Lua's values, and gives only such."""
    parameters, rest, result = signature_of(function)
    if rest is not VALUE or len(defaults_of(function)) < len(parameters):
        return False
    # Typed code's `str` or `None` looks the same, but it has no use for `*_`.
    may_be_exact = _rest_of(function.__code__) == "_"
    return all(it is VALUE for it in parameters) and (
        result in (VALUE, RESULTS) or (may_be_exact and _is_luas_own(result))
    )


def _is_luas_own(result: Declared) -> bool:
    if result.origin in (tuple, UnionType):
        return all(map(_is_luas_own, result.arguments))
    return result in (VALUE, ANY_NUMBER) or result.origin in get_args(Value)
