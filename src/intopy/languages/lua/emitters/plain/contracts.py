"""Tells the `debug` library what the generated code assumes."""

from __future__ import annotations

from functools import lru_cache

from intopy.languages.lua.emitters.plain.context import Emitter
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.types.lattice import BOOLEAN, TABLE, Type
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


def of_upvalue(emitter: Emitter, variable: Variable) -> str:
    storage, local = emitter.storage[variable], emitter.locals[variable]
    if emitter.chunk.is_whole_program:
        return VIEW * storage.is_view + storage.name
    if storage.contract:
        return storage.contract
    proven, known = local.type, local.signature
    if storage.static == TABLE and variable.indexings and not storage.is_view:
        proven = Type(TABLE)
    is_copied = (
        local.is_fresh
        and not storage.is_cell
        and (variable.is_read_after_capture or variable.is_shared)
    )
    flags = {
        VIEW: storage.is_view,
        CALLEE: storage.is_callee,
        ASSIGNED: variable.is_assigned_after_capture and known is None,
        CONSTANT: is_copied or (known is not None and known.restarts),
    }
    contract = UpvalueContract(
        storage.name,
        "".join(flag for flag, holds in flags.items() if holds),
        _of_type(proven, local.is_unboxed),
        None if known is None else _of_function(known),
        storage.view_name or "",
    )
    storage.contract = str(contract)
    return storage.contract


def of_private_function(emitter: Emitter, signature: ir.Signature) -> str:
    """Nothing for a function that anyone may call."""
    if emitter.chunk.is_whole_program or signature.passed is None:
        return ""
    return str(_of_function(signature))


def _of_function(signature: ir.Signature) -> FunctionContract:
    fewest, most, leading, rest = signature.results
    results = tuple(_of_type(each, signature.is_unboxed) for each in (*leading, rest))
    parameters = None
    if signature.passed is not None:
        pairs = zip(signature.passed, signature.parameters, strict=True)
        parameters = tuple(
            _of_type(each, held.is_only(BOOLEAN)) for each, held in pairs
        )
    return FunctionContract(signature.packing, fewest, most, results, parameters)


@lru_cache(maxsize=256)
def _of_type(proven: Type, is_unboxed: bool) -> TypeContract:
    letters = (letter for bit, letter in enumerate(KINDS) if proven.kinds >> bit & 1)
    return TypeContract("".join(letters), proven.low, proven.high, is_unboxed)
