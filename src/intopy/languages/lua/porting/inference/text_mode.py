"""Whether a port's strings can be Python's text, rather than bytes."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.outcome import Cause
from intopy.languages.lua.types.lattice import INTEGER

TEXT: Final = Cause("", "text")
_BYTEWISE: Final = (
    "string.byte",
    "string.char",
    "string.pack",
    "string.reverse",
    "string.unpack",
    "utf8.",
)
# Each string that passes to or from dynamic code is converted, so that must be rare.
_TYPED_PER_DYNAMIC: Final = 20


def suits(walker: Walker) -> bool:
    typing = walker.typing
    if TEXT in walker.demoted or typing.needs_bytes:
        return False
    for node, (member, arguments, _) in typing.library_calls.items():
        if (
            member.name == "string.char"
            and all(
                typing[it].kinds == INTEGER and typing[it].high < 128
                for it in arguments
            )
            and node not in typing.dynamic
        ):
            continue
        # The runtime's positions count bytes, and would not agree with `len`.
        is_exact = node in typing.dynamic and member.name.startswith("string.")
        if (
            member.name.startswith(_BYTEWISE)
            or is_exact
            and member.name != "string.format"
        ):
            return False
    constants = (each.value for each in typing.types if type(each) is ir.Constant)
    if not all(_is_text(each) for each in constants if isinstance(each, str)):
        return False
    return len(typing.dynamic) * _TYPED_PER_DYNAMIC <= len(typing.types)


def _is_text(literal: str) -> bool:
    try:
        literal.encode("latin-1").decode()
    except UnicodeDecodeError:
        return False
    return True
