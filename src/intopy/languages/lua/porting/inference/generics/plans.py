"""Which functions to try as generic ones, and what each of their parameters is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final, Literal, TypeAlias

from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import CLASS, INSTANCE, Type
from intopy.languages.lua.inferred.typing import Typing
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import Node, all_nodes, key_of, table_of
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.inference import functions
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FLOAT,
    FUNCTION,
    INTEGER,
    STRING,
    TABLE,
)

Role: TypeAlias = Literal["value", "list", "dict", "callback"]
# Where a variable may stand: a parameter's position, and which part of its type.
# "later" is for the parameters of a function that it returns.
Part: TypeAlias = Literal["value", "key", "item", "result", "later"]
Site: TypeAlias = tuple[int, Part]

_PARTS: Final[dict[Role, tuple[Part, ...]]] = {
    "value": ("value",),
    "list": ("item",),
    "dict": ("key", "item"),
    "callback": ("result",),
}
_FAMILIES: Final = (BOOLEAN, INTEGER, FLOAT, STRING, TABLE, FUNCTION, INSTANCE, CLASS)


@dataclass(slots=True, eq=False)
class Plan:
    function: ir.Function
    module: linked.Module
    # By position. Any other parameter is inferred as usual.
    roles: dict[int, Role]
    # Sites that have one type for all callers, and those that share another's variable.
    fixed: set[Site] = field(default_factory=set)
    same_as: dict[Site, Site] = field(default_factory=dict)

    @property
    def may_vary(self) -> bool:
        sites = ((at, part) for at, role in self.roles.items() for part in _PARTS[role])
        return any(self.leader(site) not in self.fixed for site in sites)

    def leader(self, site: Site) -> Site:
        while site in self.same_as:
            site = self.same_as[site]
        return site


def find_plans(walker: Walker) -> list[Plan]:
    """From the result of plain inference."""
    calls: dict[Signature, list[ir.Call]] = defaultdict(list)
    for node, callee in walker.typing.callees.items():
        # A coroutine's handle has no function.
        if type(node) is ir.Call and callee.find().functions:
            calls[callee.find()].append(node)
    plans = []
    for signature, callers in calls.items():
        if len(callers) < 2 or not is_eligible(signature):
            continue
        function = signature.functions[0]
        is_plain = functions.receiver_of(walker, function) is None
        if is_plain and walker.inspected.isdisjoint(function.parameters):
            roles = _roles_of(walker.typing, signature, callers)
            plans += (
                [Plan(function, walker.modules_of[function], roles)] if roles else []
            )
    _pass_on_roles(walker.typing, plans)
    return plans


def _roles_of(
    typing: Typing, signature: Signature, calls: list[ir.Call]
) -> dict[int, Role]:
    """None at all unless unlike values met in a parameter that could vary."""
    function = signature.functions[0]
    mixed = {
        at
        for at, parameter in enumerate(signature.parameters)
        if is_mixed(parameter.declared.type)
        and any(
            not typing[it].is_dynamic
            for call in calls
            for it in call.arguments[at : at + 1]
        )
    }
    nodes = all_nodes(function.body) if mixed else []
    found = _roles(typing, nodes)
    examined = {
        each.local
        for node in nodes
        for each in _examined_by(node)
        if type(each) is ir.Read
    }
    roles: dict[int, Role] = {
        at: found.get(local, "value")
        for at, local in enumerate(function.parameters)
        if local in found or at in mixed and local not in examined
    }
    numeric = {local for node in nodes for local in _tables_of_numbers(node)}
    may_vary = (at in mixed and function.parameters[at] not in numeric for at in roles)
    return roles if any(may_vary) else {}


def _tables_of_numbers(node: Node) -> list[ir.Local]:
    """The variables whose items a node computes with, or computes."""
    tables = []
    if type(node) is ir.Arithmetic:
        tables = [*map(table_of, node.operands)]
    elif type(node) is ir.Store and type(node.value) in (ir.Arithmetic, ir.Wrap):
        tables = [node.table]
    return [each.local for each in tables if type(each) is ir.Read]


def _examined_by(node: Node) -> Sequence[ir.Expression | None]:
    """Operands whose type plainly matters. This only saves tries that would fail."""
    if isinstance(node, (ir.Arithmetic, ir.Concat, ir.Order, ir.Range)):
        return [*operands(node)]
    if type(node) is ir.Call and type(node.callee) is ir.Library:
        return [] if node.callee.member.name == "table.insert" else node.arguments
    return [table_of(node)]


def _pass_on_roles(typing: Typing, plans: list[Plan]) -> None:
    """A parameter that is handed to another generic function has its role there."""
    by_signature = {typing.signature_of(each.function): each for each in plans}
    for plan in plans:
        own = {local: at for at, local in enumerate(plan.function.parameters)}
        for node in all_nodes(plan.function.body):
            if type(node) is not ir.Call or node not in typing.callees:
                continue
            callee = by_signature.get(typing.callees[node].find())
            for at, argument in enumerate(node.arguments):
                position = (
                    own.get(argument.local) if type(argument) is ir.Read else None
                )
                if (
                    callee
                    and position is not None
                    and plan.roles.get(position) == "value"
                ):
                    plan.roles[position] = callee.roles.get(at, "value")


def is_eligible(signature: Signature) -> bool:
    """Whether every call of it is known, and names it."""
    return len(signature.functions) == 1 and not (
        signature.is_value
        or signature.is_escaped
        or signature.is_dynamic
        or signature.rest
    )


def is_mixed(value: Type, depth: int = 3) -> bool:
    """Whether unlike values may have met in it."""
    if value.is_dynamic or len(value.instances) > 1:
        return True
    if sum(map(value.may_be, _FAMILIES)) > 1:
        return True
    shape, signature = value.shape, value.signature
    if signature and len(signature.functions) > 1 and depth:
        slots = [*(each.declared for each in signature.parameters), *signature.results]
        return any(is_mixed(slot.type, depth - 1) for slot in slots)
    if shape is None or not depth:
        return False
    if shape.form == "record":
        return len({frozenset(each.shape or ()) for each in shape.constructors}) > 1
    return any(is_mixed(slot.type, depth - 1) for slot in (shape.key, shape.item))


def _roles(typing: Typing, nodes: list[Node]) -> dict[ir.Local, Role]:
    """What the variables are used as. A table that is only indexed counts as a list."""
    roles: dict[ir.Local, Role] = {}
    indexed: dict[ir.Local, Role] = {}
    for node in nodes:
        match node:
            case ir.Call(callee=callee, arguments=[ir.Read() as first, *others]) if (
                member := typing.member_of(callee)
            ) and member.name.startswith("table."):
                roles[first.local] = "list"
                if (
                    member.name == "table.sort"
                    and others
                    and type(others[0]) is ir.Read
                ):
                    roles[others[0].local] = "callback"
            case ir.Call(callee=ir.Read(local=local)):
                roles[local] = "callback"
            case ir.Entries(argument=ir.Read(local=local), walks=walks):
                roles[local] = "list" if walks == "items" else roles.get(local, "dict")
            case ir.Length(operand=ir.Read(local=local)) | ir.Append(
                table=ir.Read(local=local)
            ):
                roles[local] = "list"
            case ir.Index() | ir.Store() if key_of(node) is None:
                if type(table := table_of(node)) is ir.Read:
                    is_counted = typing[node.key].is_only(INTEGER)
                    indexed[table.local] = "list" if is_counted else "dict"
    return indexed | roles
