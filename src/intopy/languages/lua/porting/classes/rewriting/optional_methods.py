"""Makes a plain call of `if self.hook then self:hook() end`, by an empty method."""

from __future__ import annotations

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_bodies, key_of
from intopy.languages.lua.ir.walking import without_comments
from intopy.languages.lua.porting.classes.rewriting.context import (
    Rewriter,
    forwarder,
    has_attribute,
    names_of,
)
from intopy.languages.lua.porting.classes.rewriting.survey import Survey
from intopy.languages.lua.porting.cleanup.effects import is_inert
from intopy.languages.lua.porting.cleanup.variables import local_read_by


def fill_optional_methods(rewriter: Rewriter, survey: Survey) -> None:
    tests = {
        it: test
        for it in survey.nodes
        if type(it) is ir.If and (test := _presence_test(it))
    }
    for statement, test in tests.items():
        name, receiver = key_of(test) or "", rewriter.receiver(test.table)
        if receiver is None or receiver.is_class:
            continue
        owner = receiver.owner
        cls, heirs = rewriter.classes[owner], [
            rewriter.classes[it] for it in owner.descendants()
        ]
        given = [it.methods[name] for it in heirs if name in it.methods]
        reads = survey.from_instances(owner.family, name)
        if (
            not given
            or any(it.kind != "instance" for it in given)
            or any(len(it.bases) > 1 or has_attribute(it, name) for it in heirs)
            # No instance may have a field of that name, nor other code ask for it.
            or name in survey.stored
            or any(type(it) is ir.Index and it not in tests.values() for it in reads)
        ):
            continue
        if cls.find_method(name) is None:
            like = max((it.function for it in given), key=lambda it: len(it.parameters))
            function = forwarder(
                cls.module, like, names_of(like), lambda _: building.pack([])
            )
            rewriter.define(owner, linked.Method(name, "instance", function))
        for body in all_bodies(receiver.function.body):
            if statement in body:
                at = body.index(statement)
                body[at : at + 1] = statement.branches[0].body


def _presence_test(statement: ir.If) -> ir.Index | None:
    """The test's field, if the statement only calls that method where it is present."""
    match statement.branches, statement.otherwise:
        case [ir.Branch(test=ir.Truth(operand=ir.Index() as test), body=body)], []:
            match without_comments(body):
                case [ir.Evaluate(value=ir.Call(callee=ir.Method() as method) as call)]:
                    is_same = local_read_by(method.receiver) is local_read_by(
                        test.table
                    )
                    if is_same and key_of(method) == key_of(test):
                        return test if all(map(is_inert, call.arguments)) else None
    return None
