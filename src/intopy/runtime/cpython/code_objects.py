"""What a code object tells of its function, without the cost of `inspect`."""

from types import CodeType
from typing import Final

_VARARGS: Final = 0x04
_NESTED: Final = 0x10


def takes_any_count(code: CodeType) -> bool:
    """Whether it has a `*` parameter."""
    return bool(code.co_flags & _VARARGS)


def code_within(code: CodeType) -> CodeType:
    """The code of the one function inside. From 3.14 annotations have code too."""
    inner = (each for each in code.co_consts if type(each) is CodeType)
    (function,) = (each for each in inner if each.co_name != "__annotate__")
    return function


def as_nested(code: CodeType) -> CodeType:
    """A copy. Without a GIL, Python counts the references only to nested functions."""
    return code.replace(co_flags=code.co_flags | _NESTED)


def with_inner_code(code: CodeType) -> list[CodeType]:
    """The code, and all that is defined inside it at any depth."""
    found = [code]
    for each in found:
        found += (inner for inner in each.co_consts if type(inner) is CodeType)
    return found
