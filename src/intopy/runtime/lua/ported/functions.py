"""Typed functions and iterators as Lua's functions, and Lua's as typed ones."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, repeat
from types import FunctionType, MethodType
from typing import Any, Final

from intopy.runtime.cpython.weak_containers import WeakValues
from intopy.runtime.lua.core.stack import (
    CALL_WRAPPER_KEY,
    CHUNK_KEY,
    PORT_KEY,
    makes_builtin,
)
from intopy.runtime.lua.core.values import Function, Results, Value, false
from intopy.runtime.lua.operations.calls import first, spread, take
from intopy.runtime.lua.operations.deoptimisation import (
    SPECULATION_ERRORS,
    hide_failed_speculation,
)
from intopy.runtime.lua.operations.loops import iterate, iterate_rows
from intopy.runtime.lua.ported.compiled import front_of, member_of, with_frame
from intopy.runtime.lua.ported.declared import (
    ANY_NUMBER,
    NIL,
    OBJECT,
    RESULTS,
    UNDECLARED,
    VALUE,
    Converter,
    Declared,
)
from intopy.runtime.lua.ported.registry import PORTS, note_raiser
from intopy.runtime.lua.ported.signatures import (
    Signature,
    completed,
    defaults_of,
    fewest_results,
    is_dynamic,
    signature_of,
)
from intopy.runtime.typed_lua.public_errors import LuaError, PortError

# What `pass_on` must see.
PASSED_ON: Final = (LuaError, *SPECULATION_ERRORS)
# By the `id` of the Lua function and of the border, and the type.
_adapters: Final[WeakValues[tuple[int, int, Declared], object]] = WeakValues()


def _as_it_stands(function: Any) -> Function | None:
    """The Lua function that a callable already is, or is a wrapper of."""
    if type(function) is not FunctionType:
        return None
    names = function.__globals__
    if CALL_WRAPPER_KEY in names:
        from intopy.runtime.lua.interop.call_wrappers import lua_function_of
        from intopy.runtime.lua.interop.modules import IMPORTS

        return lua_function_of(IMPORTS, function)
    is_luas = PORT_KEY not in names and (
        CHUNK_KEY in names
        or names.get("__name__", "").startswith("intopy.runtime.lua.")
    )
    if is_luas or is_dynamic(function):
        found: Function = vars(function).get("adapts_", function)
        return found
    return None


def lua_function(
    border: Converter,
    function: Any,
    declared: Declared,
    receiver: Declared | None = None,
) -> Function:
    """The one Lua function for a callable. `receiver` is the type of `self`."""
    if (own := getattr(function, "for_the_port_", None)) is not None:
        is_bound = type(function) is MethodType
        function = MethodType(own, function.__self__) if is_bound else own
    if (
        known := PORTS.stand_ins.get(id(function)) or _as_it_stands(function)
    ) is not None:
        return known
    front = with_frame(front_of(function), function)
    signature = completed(signature_of(front), declared)
    if receiver is not None and signature.parameters:
        signature = signature._replace(parameters=(receiver, *signature.parameters[1:]))
    made = _wrapper(border, front, signature, defaults_of(front))
    vars(made).update(stands_for_=function, signature_=signature, front_=front)
    PORTS.stand_ins[id(function)] = made
    is_plain = type(front) is FunctionType and not hasattr(front, "__wrapped__")
    if is_plain and "<" not in front.__qualname__:
        # It is no closure or lambda, so it may as well keep what takes long to make.
        vars(front)["wrapper_"] = made
    return made


def constructor(border: Converter, cls: type, takes_class: bool) -> Function:
    """`Class.new(...)`, or with `takes_class`, `Class:new(...)` and `Class(...)`."""
    initialiser = member_of(cls, "__init__")
    parameters, rest, _ = signature_of(initialiser)
    signature = Signature(
        parameters[1:], None if initialiser is object.__init__ else rest, UNDECLARED
    )
    make = _wrapper(border, with_frame(cls, cls), signature, defaults_of(initialiser))
    if not takes_class:
        return make

    def construct(receiver: Value = None, *arguments: Value) -> Results:
        wanted = border.inward(receiver, Declared(type, (Declared(cls),)))
        chosen = make if wanted is cls else constructor(border, wanted, False)
        return chosen(*arguments)

    return construct


@makes_builtin
def _wrapper(
    border: Converter, function: Any, signature: Signature, defaults: tuple[object, ...]
) -> Function:
    parameters, rest, result = signature
    fewest = fewest_results(function)
    nils, inward, outward = (None,) * len(parameters), border.inward, border.outward
    is_plain = rest is None and defaults.count(None) == len(defaults)

    def call_typed(*values: Value) -> Results:
        arguments: list[object] = []
        try:
            if is_plain:
                arguments += map(inward, values + nils, parameters)
            else:
                arguments += _arguments(border, signature, defaults, values)
        except PortError as error:
            named = getattr(function, "__wrapped__", function)
            name = getattr(named, "__qualname__", "a function")
            raise PortError(
                f"argument {len(arguments) + 1} of {name}: {error}"
            ) from None
        try:
            results = function(*arguments)
        except PASSED_ON as error:
            pass_on(border, error)
            raise
        if results is NotImplemented and function.__name__ == "__eq__":
            return false
        if fewest is not None:
            return unpadded(border, results, result, fewest)
        if type(results) is tuple or result is NIL or result is RESULTS:
            return to_results(border, results, result)
        return outward(results, result)

    if is_plain and fewest is None and getattr(function, "__name__", "") != "__eq__":
        # It only converts each argument and result, which built code may do itself.
        vars(call_typed)["plain_border_"] = border
    return call_typed


def _arguments(
    border: Converter,
    signature: Signature,
    defaults: tuple[object, ...],
    values: tuple[Value, ...],
) -> Iterator[object]:
    """Nil or nothing stands for a default, and surplus values are dropped."""
    parameters, rest, _ = signature
    count = len(parameters)
    for position, declared in enumerate(parameters):
        value = values[position] if position < len(values) else None
        if value is None and count - position <= len(defaults):
            yield defaults[position - count]
        else:
            yield border.inward(value, declared)
    if rest is not None:
        yield from (border.inward(value, rest) for value in values[count:])


def pass_on(border: Converter, error: Exception) -> None:
    """Readies typed code's exception to pass through Lua code, or raises another."""
    if isinstance(error, LuaError):
        return note_raiser(error, border)
    hide_failed_speculation(error)
    # Optimised code would take it for its own, and try again.
    raise PortError(f"{type(error).__name__}: {error}") from error


def to_results(border: Converter, results: Any, declared: Declared) -> Results:
    """A tuple is several results."""
    if declared is RESULTS or declared is VALUE:
        same: Results = results
        return same
    if type(results) is not tuple:
        return () if declared is NIL else border.outward(results, declared)
    shapes = [it for it in declared.members if it.origin is tuple]
    shape = next(
        (it for it in shapes if len(it.arguments) == len(results)),
        shapes[0] if shapes else declared,
    )
    values = tuple(
        border.outward(result, shape.item(index))
        for index, result in enumerate(results)
    )
    return values[0] if len(values) == 1 else values


def unpadded(
    border: Converter, results: object, declared: Declared, fewest: int
) -> Results:
    values = [*spread(to_results(border, results, declared))]
    while len(values) > fewest and values[-1] is None:
        values.pop()
    return values[0] if len(values) == 1 else tuple(values)


def _from_results(border: Converter, results: Results, declared: Declared) -> object:
    if declared is RESULTS or declared is NIL:
        return None if declared is NIL else results
    if type(results) is not tuple and tuple not in declared.origins:
        return border.inward(first(results), declared)
    values = spread(results)
    if declared.origin is Iterator and len(values) > 1:
        return python_iterator(border, results, declared)
    if declared in (OBJECT, UNDECLARED) and len(values) > 1:
        return tuple(border.inward(it, declared) for it in values)
    shape = declared.member(tuple)
    if shape is None or (shape is not declared and len(values) < 2):
        return border.inward(first(results), declared)
    if ANY_NUMBER not in shape.arguments:
        values = take(len(shape.arguments), results) if shape.arguments else ()
    return tuple(
        border.inward(value, shape.item(index)) for index, value in enumerate(values)
    )


def python_function(
    border: Converter, function: Function, declared: Declared
) -> object:
    """A Lua function as a typed one: the same each time, so that `is` and `==` hold."""
    if _serves_as(function, declared):
        return vars(function)["stands_for_"]
    key = id(function), id(border), declared
    if (known := _adapters.get(key)) is not None:
        return known
    *parameters, result = declared.arguments or (ANY_NUMBER, OBJECT)
    types = [OBJECT if it is ANY_NUMBER else it for it in parameters]

    def call_lua(*arguments: object) -> object:
        values = map(border.outward, arguments, chain(types, repeat(OBJECT)))
        return _from_results(border, function(*values), result)

    vars(call_lua)["adapts_"] = function
    _adapters[key] = call_lua
    return call_lua


def _serves_as(function: Function, declared: Declared) -> bool:
    """Whether it wraps a typed function that can be called as declared."""
    signature: Signature | None = getattr(function, "signature_", None)
    if signature is None:
        return False
    if not declared.arguments or ANY_NUMBER in declared.arguments:
        return True
    own = (*signature.parameters, signature.result)
    return len(own) == len(declared.arguments) and all(
        UNDECLARED in pair or pair[0] == pair[1]
        for pair in zip(own, declared.arguments, strict=True)
    )


@makes_builtin
def lua_iterator(border: Converter, rows: Iterator[object], row: Declared) -> Function:
    """A function that gives the next row at each call, and then nil."""
    advance = with_frame(next, type(rows))

    def next_row(*_: Value) -> Results:
        try:
            results = advance(rows, None)
        except PASSED_ON as error:
            pass_on(border, error)
            raise
        return to_results(border, results, row)

    vars(next_row).update(stands_for_=rows, row_=row)
    PORTS.stand_ins[id(rows)] = next_row
    return next_row


def python_iterator(border: Converter, loop: Results, declared: Declared) -> object:
    """The rows of a generic `for` over these values."""
    row = declared.argument(0)
    if getattr(loop, "row_", None) == row and type(loop) is FunctionType:
        return vars(loop)["stands_for_"]
    count = len(row.arguments) if row.origin is tuple else 1
    rows = iterate_rows(count, loop) if count > 1 else iterate(loop)
    return (_from_results(border, values, row) for values in rows)
