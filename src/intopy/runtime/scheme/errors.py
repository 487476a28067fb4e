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

SCHEME_ERRORS: Final = (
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


def condition_of(exception: BaseException) -> Value:
    """The object that Scheme sees. Re-raises what can only be a bug in Python code."""
    if isinstance(exception, SchemeError):
        condition = exception.payload
    else:
        message, *irritants = _explain(exception)
        condition = ErrorObject(String(str(message)), to_list(irritants))
    if type(condition) is ErrorObject and condition.traceback is None:
        condition.traceback = exception.__traceback__
    return condition


def _explain(exception: BaseException) -> tuple[Value, ...]:
    text = str(exception)
    match exception:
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
            value: Value = exception.obj  # type: ignore[assignment]
            return "expected a pair, got", value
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
    raise exception
