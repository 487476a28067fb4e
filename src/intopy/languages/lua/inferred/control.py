"""What inference finds of errors and coroutines."""

from __future__ import annotations

from collections.abc import Set
from copy import copy
from dataclasses import dataclass, field, fields

from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import Slot, Type
from intopy.languages.lua.ir import control
from intopy.languages.lua.ir import nodes as ir


@dataclass(slots=True, eq=False)
class Channel:
    """What passes through the yields of generators that delegate to each other."""

    yielded: list[Slot] = field(default_factory=list)
    sent: Slot = field(default_factory=Slot)
    # Some yield's result is used.
    is_received: bool = False
    # A `Coroutine` drives them, rather than a loop or `next`.
    is_stepped: bool = False


@dataclass(slots=True, eq=False)
class Handle:
    """What one call of `coroutine.create` or `coroutine.wrap` gives.

    Its type is that of a function, whose calls resume it.
    """

    signature: Signature
    is_thread: bool
    body: Signature | None = None
    # It is a `Coroutine`, rather than an iterator.
    is_stepped: bool = False
    # Only one loop ever gets it, so nothing resumes it once it is dead.
    is_used_once: bool = False
    # If it is no coroutine at all, the call of `ipairs` or `pairs` that it comes from.
    source: ir.Span | None = None


@dataclass(slots=True, eq=False)
class Control:
    # The calls of the library that must stay as in exact code.
    refused: Set[ir.Span | None] = frozenset()
    # The project names `pcall`, or another function that catches errors.
    may_catch: bool = False
    # Calls whose first result is all that is taken, and those whose count matters.
    truncated: set[ir.Expression] = field(default_factory=set)
    counted: set[ir.Expression] = field(default_factory=set)
    # Calls whose results after the first are never read, or only if they are no error.
    unread: set[ir.Expression] = field(default_factory=set)
    # Calls of `xpcall` whose handlers only add a traceback to the message.
    tracing: set[ir.Expression] = field(default_factory=set)
    # The calls of `coroutine.resume` in a `Try`, which give no status.
    resumes: set[ir.Expression] = field(default_factory=set)
    tries: list[control.Try] = field(default_factory=list)
    # For a variable that keeps a protected call's status, those that keep its results;
    # and what each of those holds if the call succeeded.
    statuses: dict[ir.Local, list[ir.Local]] = field(default_factory=dict)
    successes: dict[ir.Local, Slot] = field(default_factory=dict)
    # Functions whose `...` now has names, with the calls that it went on to.
    forwarders: dict[ir.Function, list[ir.Call]] = field(default_factory=dict)
    # Those that take an error's value for a result, since they ignore the status. If no
    # run saw one fail, its failure is fatal instead.
    unchecked: set[control.Try] = field(default_factory=set)
    fatal: set[control.Try] = field(default_factory=set)
    # What each `error` and `assert` raises, and what each handler gets.
    raised: dict[ir.Expression | ir.Statement, Type] = field(default_factory=dict)
    caught: dict[control.Caught, Slot] = field(default_factory=dict)
    # Those whose bodies may run dynamic code.
    shielded: set[ir.Expression | ir.Statement] = field(default_factory=set)
    # Where a call of `error` at level 2 is reported, if that is always the same.
    caller_places: dict[ir.Expression, str] = field(default_factory=dict)
    # By the signature of each generator.
    channels: dict[Signature, Channel] = field(default_factory=dict)
    handles: dict[ir.Expression, Handle] = field(default_factory=dict)

    def copy(self) -> Control:
        """For another inference, which fills the collections afresh."""
        return Control(*(copy(getattr(self, each.name)) for each in fields(self)))

    def channel_of(self, signature: Signature) -> Channel | None:
        return self.channels.get(signature.find())

    def handles_of(self, signature: Signature | None) -> list[Handle]:
        """Those that a value of this type may be."""
        root = signature and signature.find()
        return [it for it in self.handles.values() if it.signature.find() is root]

    def channel_behind(self, handle: Handle) -> Channel:
        return (handle.body and self.channel_of(handle.body)) or Channel()
