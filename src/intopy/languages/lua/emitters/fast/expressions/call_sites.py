"""A call, with what becomes of its results and what it probably calls."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import Literal

from intopy.emit import build
from intopy.emit.conditions import all_of, any_of
from intopy.languages.lua.emitters.fast.attributes import STRING_METHODS
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.terms import Term
from intopy.languages.lua.emitters.plain import calls as plain
from intopy.languages.lua.emitters.plain.tables import field_name
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types.lattice import STRING


@dataclass(slots=True)
class CallSite:
    node: ir.Call
    use: Literal["first", "all", "nothing"]
    # The library function that it is, or probably is.
    member: Member | None
    # Whether Python can surely call it.
    is_direct: bool
    # The variable that its first result is for, which can hold them all meanwhile.
    destination: str = ""

    @property
    def name(self) -> str:
        return "" if self.member is None else self.member.name

    @property
    def is_proven(self) -> bool:
        """Whether it surely calls its member."""
        return self.node.member is not None

    def is_pair_for(self, name: str) -> bool:
        """Whether it gives just two arguments to what is likely this function."""
        node = self.node
        return (
            self.name == name
            and len(node.arguments) == 2
            and not plain.has_spread(node)
        )


def site_of(emitter: Speculating, node: ir.Call) -> CallSite:
    callee = node.callee
    if type(callee) is not ir.Method:
        member = node.member or node.likely
        return CallSite(node, "all", member, plain.is_direct(emitter, node))
    name = callee.name.value
    if name in STRING_METHODS and callee.receiver.type.may_be(STRING):
        return CallSite(
            node, "all", emitter.chunk.primitives.find(f"string.{name}"), False
        )
    return CallSite(node, "all", None, False)


def call_in(emitter: Speculating, node: ir.Expression) -> CallSite | None:
    """The call that a node is, or whose first result it picks out."""
    if type(node) is ir.First and type(node.source) is ir.Call and not node.is_present:
        found = site_of(emitter, node.source)
        found.use = "first"
        return found
    return site_of(emitter, node) if type(node) is ir.Call else None


def written(emitter: Speculating, call: CallSite, codes: list[ast.expr]) -> ast.expr:
    """Its plain form, on a function and arguments."""
    if call.use == "first":
        return plain.mark(emitter, emitter.helper("call", *codes), call.node)
    return plain.all_results(emitter, call.node, codes, call.is_direct)


def function_of(emitter: Speculating, call: CallSite) -> ir.Expression:
    """The callee. A proven one is read from the library, not from a variable."""
    callee, member = call.node.callee, call.node.member
    return callee if member is None else ir.Library(callee.type, ir.STABLE, member)


def found_method(emitter: Speculating, method: ir.Method, receiver: Term) -> ast.expr:
    """Any method, as a function that takes its receiver."""
    name = emitter.value(method.name)
    found = build.call(emitter.support("find_method"), receiver.code, name)
    return emitter.mark(found, method.site)


def string_method(emitter: Speculating, method: ir.Method, receiver: Term) -> ast.expr:
    """The same, but quickest if it is one that strings have."""
    found, name = found_method(emitter, method, receiver), field_name(
        emitter, method.name
    )
    if name is None:
        return found
    intact = emitter.string_method(name)
    return any_of(all_of([*emitter.guards(STRING, receiver), intact]), found)
