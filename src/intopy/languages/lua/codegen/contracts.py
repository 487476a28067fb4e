"""Tells the `debug` library what the generated code assumes."""

from __future__ import annotations

from functools import lru_cache

from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.codegen.conventions import tail_call_of
from intopy.languages.lua.codegen.operands import NATIVE_BOOL
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import TABLE, Type
from intopy.runtime.lua.upvalues.contracts import (
    ASSIGNED,
    CALLEE,
    CONSTANT,
    KINDS,
    VIEW,
    FunctionContract,
    TypeContract,
    UpvalueContract,
)


def of_upvalue(lowering: Lowering, variable: Variable) -> str:
    storage = lowering.storage[variable]
    if lowering.facts.is_whole_program:
        return VIEW * storage.is_view + storage.name
    if storage.contract:
        return storage.contract
    proven = lowering.facts.type_of_variable(variable)
    if storage.static == TABLE and variable.indexings and not storage.is_view:
        proven = Type(TABLE)
    known = lowering.facts.functions.get(variable)
    is_copied = (
        lowering.conventions.is_fresh(variable)
        and not storage.is_cell
        and (variable.is_read_after_capture or variable.is_shared)
    )
    flags = {
        VIEW: storage.is_view,
        CALLEE: storage.is_callee,
        ASSIGNED: variable.is_assigned_after_capture and known is None,
        CONSTANT: is_copied or known is not None and _calls_itself(lowering, known),
    }
    contract = UpvalueContract(
        storage.name,
        "".join(flag for flag, holds in flags.items() if holds),
        _of_type(proven, storage.static),
        known and _of_function(lowering, known),
        storage.view_name or "",
    )
    storage.contract = str(contract)
    return storage.contract


def _calls_itself(lowering: Lowering, function: nodes.Function) -> bool:
    """Whether it does so by a loop, which never reads its variable."""
    returns = lowering.scopes.functions[function].returns
    return not lowering.conventions.loops.isdisjoint(map(tail_call_of, returns))


def of_private_function(lowering: Lowering, function: nodes.Function) -> str:
    """Nothing for a function that anyone may call."""
    facts = lowering.facts
    if facts.is_whole_program or function not in facts.private:
        return ""
    return str(_of_function(lowering, function))


def _of_function(lowering: Lowering, function: nodes.Function) -> FunctionContract:
    facts, conventions = lowering.facts, lowering.conventions
    convention, returns = conventions.of(function), facts.returns_of(function)
    results = [_of_type(each, convention.static) for each in returns.leading]
    results.append(_of_type(returns.rest, convention.static))
    parameters = None
    if function in facts.private:
        parameters = tuple(
            _of_type(passed, conventions.parameter_static(function, position))
            for position, passed in enumerate(facts.parameters[function])
        )
    return FunctionContract(
        convention.shape, returns.fewest, returns.most, tuple(results), parameters
    )


@lru_cache(maxsize=256)
def _of_type(proven: Type, static: int) -> TypeContract:
    letters = (letter for bit, letter in enumerate(KINDS) if proven.kinds >> bit & 1)
    return TypeContract("".join(letters), *proven[1:], static == NATIVE_BOOL)
