"""The functions and classes that may be generic, each with its own type variables."""

from __future__ import annotations

from dataclasses import dataclass, field

from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.typing import Typing
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.generics.terms import Term, fixed
from intopy.languages.lua.porting.inference.walker import Walker


@dataclass(slots=True, eq=False)
class Unit:
    """A function, or a class with the functions that it passes its instances to."""

    cls: linked.Class | None
    instance: Term = field(default_factory=fixed)
    # A method's term leaves out its receiver.
    functions: dict[ir.Function, Term] = field(default_factory=dict)
    terms: dict[ir.Expression, Term] = field(default_factory=dict)


def returns_plainly(typing: Typing, signature: Signature) -> bool:
    """Whether it gives a fixed list of results, and is no generator or coroutine."""
    control, results = typing.control, signature.find().returns
    is_fixed = results.is_never or results.rest is None
    return is_fixed and not (
        control.channel_of(signature) or control.handles_of(signature)
    )


def is_named(signature: Signature) -> bool:
    """Whether every call names it. A method may escape only by what was mixed."""
    is_escaped = signature.is_escaped and not signature.is_method
    return len(signature.functions) == 1 and not (
        signature.is_value or is_escaped or signature.is_dynamic
    )


def may_be_generic(walker: Walker, function: ir.Function) -> bool:
    signature = walker.typing.signature_of(function)
    _, method = walker.methods.get(function, (None, None))
    is_plain = (
        signature.is_escaped
        or (method is not None and method.kind == "initialiser")
        or returns_plainly(walker.typing, signature)
    )
    return is_plain and signature.rest is None and is_named(signature)
