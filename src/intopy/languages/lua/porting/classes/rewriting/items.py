"""Moves the items of instances that are also lists into an attribute.

Only uses of `self` are rewritten. Inference refuses such a class if an instance may
reach any other code that would take it for a list.
"""

from __future__ import annotations

from functools import partial
from typing import Final

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    library_name,
    table_of,
    transform_operands,
)
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.classes.recognition.model import Candidate
from intopy.languages.lua.porting.classes.rewriting.context import Rewriter
from intopy.languages.lua.porting.classes.rewriting.survey import Survey
from intopy.languages.lua.porting.cleanup.variables import read

_POSITIONS: Final = (ir.Arithmetic, ir.Length)


def move_items(rewriter: Rewriter, survey: Survey) -> None:
    name = rewriter.items_name()
    counters = {
        node.targets[0]
        for node in survey.nodes
        if type(node) is ir.For and type(node.source) is ir.Range
    }
    counters.update(
        node.local
        for node in survey.nodes
        if type(node) is ir.Declare and not node.local.variable.is_assigned
        if isinstance(node.value, _POSITIONS)
    )
    uses: list[tuple[Node, ir.Expression]] = []
    listed: set[Candidate] = set()
    computed: set[Candidate] = set()
    made = [node for node in survey.nodes if type(node) is linked.NewObject]
    for node in survey.nodes:
        for operand in operands(node):
            if (owner := rewriter.instance_in(operand)) is None:
                continue
            key = (
                node.key
                if isinstance(node, (ir.Index, ir.Store)) and node.table is operand
                else None
            )
            is_counted = type(key) is ir.Read and key.local in counters
            if is_counted or _is_list_use(rewriter.classes[owner], node, operand):
                uses.append((node, operand))
                listed.update(owner.family)
            elif key is not None and key.constant is None:
                computed.add(owner)
    for new in made:
        for candidate in rewriter.classes_in(new.operand) or survey.escaped:
            listed.update(candidate.family * (name in new.names))
    for candidate in (it for it in rewriter.classes if it in listed):
        cls = rewriter.classes[candidate]
        cls.has_items = True
        is_blank = any(candidate in rewriter.classes_in(it.operand) for it in made)
        if (
            candidate in computed
            or candidate in survey.escaped
            or cls.find_initialiser()
            and (is_blank or not _makes_instances(rewriter, cls.find_initialiser()))
        ):
            rewriter.refuse(
                candidate, "its instances are also lists", "keep the items in a field"
            )
        elif cls.initialiser:
            _start_empty(rewriter, cls, cls.initialiser.function, name)
    for node, operand in uses:
        transform_operands(node, partial(_items_of, operand, name))
    for new in made:
        if name not in new.names and listed.intersection(
            rewriter.classes_in(new.operand)
        ):
            new.names.append(name)
            new.values.append(ir.NewTable(building.A_TABLE, ir.PURE, [], new.site, ()))
            new.values[-1].span = new.span


def _makes_instances(rewriter: Rewriter, initialiser: linked.Method | None) -> bool:
    """Whether it was a constructor. An `init` may run again, and keeps the items."""
    return initialiser in rewriter.initialisers.values()


def _start_empty(
    rewriter: Rewriter, cls: linked.Class, initialiser: ir.Function, name: str
) -> None:
    """Unless a base's initialiser does."""
    instance, site = initialiser.parameters[0], ir.Site(cls.line, ("local 'self'",))
    if instance not in rewriter.base_calls.values():
        items = ir.NewTable(building.A_TABLE, ir.PURE, [], site, ())
        items.span = next(iter(cls.made_at), None)
        key = building.string(name)
        store = ir.Store(cls.line, read(instance), key, items, site, False)
        initialiser.body.insert(0, store)


def _is_list_use(cls: linked.Class, node: Node, operand: ir.Expression) -> bool:
    match node:
        case ir.Call() | ir.Entries():
            function = library_name(node)
            takes_list = function.startswith("table.") or function in (
                "ipairs",
                "rawlen",
            )
            return takes_list and operand in operands(node)[1:2]
        case ir.Length():
            return cls.find_method("__len") is None
        case ir.Index() | ir.Store() if operand is node.table:
            return isinstance(node.key.constant, int) or isinstance(
                node.key, _POSITIONS
            )
    return type(node) is ir.Append and operand is table_of(node)


def _items_of(instance: ir.Expression, name: str, node: ir.Expression) -> ir.Expression:
    if node is not instance:
        return node
    # Nothing else stores under this name, so it reads the same throughout a statement.
    key, site = building.string(name), ir.Site(0, ("local 'self'",))
    return ir.Index(building.A_TABLE, ir.STABLE, node, key, site, False)
