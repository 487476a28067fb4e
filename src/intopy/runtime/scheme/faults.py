"""Python's exceptions as Scheme's errors, so that native operations need no guard."""

from __future__ import annotations

from typing import Final

from intopy.runtime.scheme.values import (
    ErrorObject,
    SchemeError,
    String,
    Value,
    to_list,
)

FAULTS: Final = (
    SchemeError,
    ArithmeticError,
    AttributeError,
    IndexError,
    MemoryError,
    NameError,
    RecursionError,
    TypeError,
)
_ARITY: Final = ("positional argument", "were given", "was given")


def condition_of(fault: BaseException) -> Value:
    """Raises again what can only be a fault of the runtime or of Python code."""
    if isinstance(fault, SchemeError):
        condition = fault.payload
    else:
        message, *irritants = _explain(fault)
        condition = ErrorObject(String(str(message)), to_list(irritants))
    if type(condition) is ErrorObject and condition.traceback is None:
        condition.traceback = fault.__traceback__
    return condition


def _explain(fault: BaseException) -> tuple[Value, ...]:
    text = str(fault)
    match fault:
        case ZeroDivisionError():
            return ("division by zero",)
        case OverflowError():
            return ("number too large",)
        case IndexError():
            return ("index out of range",)
        case MemoryError():
            return ("out of memory",)
        case RecursionError():
            return ("recursion too deep",)
        case AttributeError(name="car" | "cdr"):
            culprit: Value = fault.obj  # type: ignore[assignment]
            return "expected a pair, got", culprit
        case AttributeError(name="value"):
            return ("variable used before its definition",)
        case NameError():
            name = text.split("'")[1]
            if text.startswith("name"):
                return (f"unbound variable: {name}",)
            return (f"variable used before its definition: {name}",)
        case TypeError() if text.endswith("object is not callable"):
            return ("attempt to call a value that is not a procedure",)
        case TypeError() if "not supported between" in text and "omplex" in text:
            return ("complex numbers have no order",)
        case TypeError() if any(words in text for words in _ARITY):
            name = text.partition("(")[0].removesuffix(".__init__").rpartition(".")[2]
            return (f"wrong number of arguments to {name}",)
    raise fault
