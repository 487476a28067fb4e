"""Wrappers that let `debug` hand out, replace and rebind compiled functions.

A guard lets anyone call a function that was compiled on some assumption. An adapter
lets code that was compiled to call one known function call another. A forwarder is what
a function becomes when an upvalue is rebound, since Python fixes a function's cells.
"""

from __future__ import annotations

from collections.abc import Sequence
from types import FunctionType
from typing import Any, Final

from intopy.runtime.cpython.code_objects import takes_any_count
from intopy.runtime.cpython.star_calls import limit_star_calls
from intopy.runtime.lua.core.errors import LuaError, throw
from intopy.runtime.lua.core.stack import chunk_of, where
from intopy.runtime.lua.core.values import Results, Value, boolean, type_name
from intopy.runtime.lua.operations.calls import callee, spread
from intopy.runtime.lua.upvalues.contracts import (
    FunctionContract,
    TypeContract,
    read_function,
)
from intopy.runtime.positions import NO_SOURCE
from intopy.runtime.tail_calls import forwards_tail_calls

# Attributes of a function: what it wraps, what wraps it, and what an adapter calls.
_INNER: Final = "inner_"
_OUTER: Final = "outer_"
_ADAPTED: Final = "adapted_"


def _follow(function: Any, attribute: str) -> Any:
    while type(function) is FunctionType and attribute in vars(function):
        function = vars(function)[attribute]
    return function


def innermost(function: Value) -> Value:
    """The function that has the code and the upvalues of this one."""
    found: Value = _follow(function, _INNER)
    return found


def _link(outer: Any, inner: Any) -> None:
    vars(outer)[_INNER], vars(inner)[_OUTER] = inner, outer


def _contract_of(function: Value) -> FunctionContract | None:
    inner = innermost(function)
    chunk = chunk_of(inner)
    if chunk is None or not isinstance(inner, FunctionType):
        return None
    text = chunk.sites.function(inner.__code__).contract
    return read_function(text) if text else None


def public(held: Value, has_unset_upvalues: bool = False) -> Value:
    """What Lua code gets for a function that a variable holds or a frame runs."""
    if type(held) is not FunctionType:
        return held
    if _ADAPTED in vars(held):
        adapted: Value = vars(held)[_ADAPTED]
        return adapted
    function: FunctionType = _follow(held, _OUTER)
    contract = _contract_of(function)
    if (contract is None and not has_unset_upvalues) or chunk_of(function) is None:
        return function

    def guard(*arguments: Value) -> Results:
        try:
            if contract is None:
                return function(*arguments)  # type: ignore[no-any-return]
            results = function(*_private_arguments(function, contract, arguments))
        except NameError as error:
            if not has_unset_upvalues:
                raise
            raise _unset(function, error.name) from None
        return _public_results(contract, results)

    _link(guard, function)
    return guard


def _unset(function: FunctionType, python_name: str | None) -> LuaError:
    name = f" '{python_name}'" if python_name else ""
    return _error(f"upvalue{name} of a loaded function is used before it is set")


def _error(message: str) -> LuaError:
    return throw(where(0) + message)


def _native(contract: TypeContract, value: Value, what: str) -> Any:
    value = contract.fitted(value)
    if not contract.admits(value):
        raise _error(f"{what} was compiled never to be this {type_name(value)}")
    return bool(value) if contract.is_native_bool else value


def from_native(value: Any) -> Value:
    return boolean(value) if type(value) is bool else value


def _private_arguments(
    function: FunctionType, contract: FunctionContract, arguments: Sequence[Value]
) -> list[object]:
    parameters = contract.parameters or ()
    padded = [*arguments, *[None] * (len(parameters) - len(arguments))]
    passed = [
        _native(each, padded[at], f"argument #{at + 1} of a local function")
        for at, each in enumerate(parameters)
    ]
    if takes_any_count(_follow(function, _INNER).__code__):
        passed += padded[len(parameters) :]
    return passed


def _public_results(contract: FunctionContract, results: Any) -> Results:
    if contract.shape == "nothing" or contract.most == 0:
        return ()
    if contract.shape != "single":
        return results  # type: ignore[no-any-return]
    if contract.most != 1 or (results is None and not contract.fewest):
        raise _error("a local function was compiled to give only its first result")
    return from_native(results)


def adapted(value: Value, contract: FunctionContract, name: str) -> Value:
    """What to store in a variable whose callers rely on a contract."""
    if _contract_of(value) == contract and chunk_of(value) is None:
        return vars(value)[_INNER]  # type: ignore[no-any-return]  # behind its guard

    def adapter(*arguments: Any) -> Any:
        results = spread(callee(value)(*map(from_native, arguments)))
        if contract.shape == "nothing":
            return None
        count, fewest, most = len(results), contract.fewest, contract.most
        if contract.shape == "single" and (fewest, most) != (1, 1):
            results = results[:1] or (None,)
        elif count < fewest or most is not None and count > most:
            raise _error(f"upvalue '{name}' was compiled never to give {count} results")
        last = len(contract.results) - 1
        passed = tuple(
            _native(
                contract.results[min(at, last)], each, f"result #{at + 1} of '{name}'"
            )
            for at, each in enumerate(results)
        )
        return passed[0] if len(passed) == 1 else passed

    vars(adapter)[_ADAPTED] = value
    return adapter


def forward(function: FunctionType, replacement: FunctionType) -> None:
    """Has a function, or the forwarder that wraps it, call another from now on."""
    outer: FunctionType | None = vars(function).get(_OUTER)
    if outer is not None and "replacement" in (outer.__kwdefaults__ or ()):
        function = outer
    else:
        from intopy.runtime.cpython.forwarding_code import forwarding_code

        code = forwarding_code(len(function.__closure__ or ()), NO_SOURCE)
        function.__code__ = code.replace()  # States share no code.
        limit_star_calls(function.__code__)
        forwards_tail_calls(function)
    function.__kwdefaults__ = {"replacement": replacement}
    _link(function, replacement)
