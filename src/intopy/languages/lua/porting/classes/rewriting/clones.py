"""Rewrites a method's copy of its own instance, which needs no walk in Python.

    local copy = {}
    for k, v in pairs(self) do copy[k] = v end
    return setmetatable(copy, getmetatable(self))       return Clone(self)

The table may as well get its metatable first, since no class has a `__newindex`.
"""

from __future__ import annotations

from itertools import pairwise

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    all_statements,
    library_call,
    without_adjustment,
)
from intopy.languages.lua.ir.walking import Body, bodies, without_comments
from intopy.languages.lua.porting.classes.recognition.model import Candidate
from intopy.languages.lua.porting.classes.rewriting.context import Rewriter
from intopy.languages.lua.porting.cleanup.aliases import remove_statements
from intopy.languages.lua.porting.cleanup.variables import local_read_by, read


def rewrite_clones(rewriter: Rewriter) -> None:
    for instance, (owner, is_class, function) in rewriter.receivers.items():
        inner = (it for each in all_statements(function.body) for it in bodies(each))
        for body in () if is_class else (function.body, *inner):
            for first, second in pairwise(without_comments(body)):
                if type(first) is ir.Declare and _copies(second, instance, first.local):
                    _rewrite(rewriter, owner, instance, body, first)


def _copies(loop: ir.Statement, source: ir.Local, target: ir.Local) -> bool:
    match loop:
        case ir.For(
            targets=[key, value],
            source=ir.Entries(walks="pairs", is_proven=True, argument=walked),
        ) if (
            local_read_by(walked) is source and not target.variable.is_assigned
        ):
            match without_comments(loop.body):
                case [ir.Store() as store]:
                    parts = store.table, store.key, store.value
                    return [*map(local_read_by, parts)] == [target, key, value]
    return False


def _rewrite(
    rewriter: Rewriter,
    owner: Candidate,
    instance: ir.Local,
    body: Body,
    declaration: ir.Declare,
) -> None:
    _, loop, *rest = without_comments(body[body.index(declaration) :])
    table = declaration.value
    attaching = rest[0] if rest and type(table) is ir.NewTable else declaration
    is_alone = attaching is declaration or type(attaching) in (ir.Evaluate, ir.Return)
    value = getattr(attaching, "value", None) if is_alone else None
    call = value and without_adjustment(value)
    match call and library_call(call, "setmetatable"):
        case [given, metatable] if _is_own_class(rewriter, owner, instance, metatable):
            if attaching is declaration:
                table = given
            elif local_read_by(given) is not declaration.local:
                return
        case _:
            return
    if type(table) is not ir.NewTable or table.fields:
        return
    clone = linked.Clone(building.A_TABLE, ir.EFFECTFUL, read(instance))
    if type(attaching) is ir.Return:
        attaching.value = clone
        remove_statements(body, {declaration, loop})
    else:
        declaration.value = clone
        remove_statements(body, {loop, attaching} - {declaration})
    creations = rewriter.discovery.creations
    creations[:] = [it for it in creations if it.call is not call]
    for each in owner.descendants():
        rewriter.classes[each].is_cloned = True
        rewriter.classes[each].made_at += filter(None, [table.span])


def _is_own_class(
    rewriter: Rewriter, owner: Candidate, instance: ir.Local, metatable: ir.Expression
) -> bool:
    """Naming the class would make a subclass's instance one of its base."""
    value = metatable.source if type(metatable) is ir.Spread else metatable
    if asked := library_call(without_adjustment(value), "getmetatable"):
        return local_read_by(asked[0]) is instance
    named = rewriter.discovery.references.value_of(metatable)
    return owner.metatables == [named] and owner.descendants() == [owner]
