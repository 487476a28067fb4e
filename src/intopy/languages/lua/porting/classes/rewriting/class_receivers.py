"""Lets a class stand in for an instance, as in `Class:method()`, where that is safe.

Python treats a class's attributes as Lua does, but would not bind its methods.
"""

from __future__ import annotations

from collections.abc import Sequence

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_nodes,
    key_of,
    stores_in,
    table_of,
)
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.classes.recognition.model import Candidate
from intopy.languages.lua.porting.classes.rewriting.context import (
    Rewriter,
    has_attribute,
)
from intopy.languages.lua.porting.classes.rewriting.survey import Survey
from intopy.languages.lua.porting.cleanup.variables import local_read_by


def allow_class_receivers(rewriter: Rewriter, survey: Survey) -> None:
    """For the methods that are called on a variable to which a class is assigned."""
    held = {
        node.local: rewriter.candidates[node.value.cls]
        for node in survey.nodes
        if type(node) is ir.Assign and type(node.value) is linked.ClassValue
    }
    for node in survey.nodes:
        if type(node) is ir.Method and (local := local_read_by(node.receiver)) in held:
            _allow(rewriter, held[local], str(key_of(node)))


def _allow(rewriter: Rewriter, candidate: Candidate, name: str) -> None:
    cls = rewriter.classes[candidate]
    method = cls.methods.get(name)
    if method is None or method.kind != "instance" or candidate.family[1:]:
        return
    stored = _fields_stored(cls, method.function)
    if stored is None or name in cls.class_receivers:
        return
    cls.class_receivers.append(name)
    for key in (it for it in stored if not has_attribute(cls, it)):
        cls.attributes.append(key)
        attribute = linked.DefineAttribute(cls.line, key, building.nil())
        rewriter.definitions[candidate].body.insert(0, attribute)


def _fields_stored(cls: linked.Class, function: ir.Function) -> list[str] | None:
    """None if it does more with `self` than to use its fields, and to return it."""
    receiver, stored = function.parameters[0], []
    for whole in all_nodes(function.body):
        parts: Sequence[Node] = stores_in(whole) or (whole,)
        for node in parts:
            uses = [it for it in operands(node) if local_read_by(it) is receiver]
            if not uses or type(node) is ir.Return:
                continue
            key = key_of(node)
            is_field = type(node) is not ir.Method and uses == [table_of(node)]
            if key is None or not is_field or cls.find_method(key):
                return None
            stored += [key] * (type(node) is ir.Store)
    return None if receiver.variable.is_assigned else [*dict.fromkeys(stored)]
