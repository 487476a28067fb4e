"""Replaces the operations on tables that have a form, and the types that name them."""

from __future__ import annotations

from typing import Final, Literal

from intopy.languages.lua.ir import building, native
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import A_BOOLEAN, effect_of
from intopy.languages.lua.ir.forms import FORMS, Form
from intopy.languages.lua.ir.rewriting import all_statements, transform_operands
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.passes.native_tables import library
from intopy.languages.lua.passes.native_tables.forms import (
    Forms,
    attribute_for,
    is_append,
    retyped,
)
from intopy.languages.lua.passes.native_tables.library import (
    appending,
    operation,
    putting,
)
from intopy.languages.lua.passes.native_tables.survey import Survey
from intopy.languages.lua.passes.native_tables.uses import shape_of
from intopy.languages.lua.types.lattice import (
    LENGTH,
    NIL,
    Results,
    Type,
)
from intopy.languages.lua.types.operations import join

_NIL: Final = Type(NIL)


class Rewriter:
    def __init__(self, survey: Survey, forms: Forms) -> None:
        self._survey = survey
        self._forms = forms
        self._by_kind = {form.kind: form for form in forms.values()}
        # These are decided while all the operands are as the survey saw them.
        self._appends: set[ir.Store] = set()
        self._undisturbed: set[ir.Statement] = set()
        for shape, form in forms.items():
            uses = survey.uses[shape]
            if form.container == "list":
                growing = (
                    it for it in uses.stores if it.position in ("next", "filling")
                )
                self._appends.update(it for it in growing if is_append(it, uses))

    def run(self) -> None:
        survey = self._survey
        self._undisturbed.update(filter(self._is_undisturbed, survey.statements))
        for holder in survey.holders:
            holder.type = retyped(holder.type, self._forms)
        for function in survey.functions:
            signature = function.signature
            signature.parameters = [
                retyped(each, self._forms) for each in signature.parameters
            ]
            signature.results = self._results(signature.results)
        for body in survey.bodies:
            rewritten: Body = []
            for statement in body:
                if statement in survey.statements:
                    transform_operands(statement, self._expression)
                    rewritten += self._statement(statement)
                else:
                    rewritten.append(statement)
            body[:] = rewritten

    def _is_undisturbed(self, loop: ir.Statement) -> bool:
        """The main function alone can't be running twice at once."""
        if type(loop) is not ir.For or type(loop.source) is not ir.Entries:
            return False
        shape = shape_of(loop.source.argument.type)
        if shape not in self._forms or self._forms[shape].container != "dict":
            return False
        uses = self._survey.uses[shape]
        if not (uses.changes_in_main and loop in self._survey.loops_in_main):
            return not uses.stores
        return not any(
            each in uses.stores or type(each) is ir.StoreMany
            for each in all_statements(loop.body)
        )

    def _results(self, results: Results) -> Results:
        leading = tuple(retyped(each, self._forms) for each in results.leading)
        return results._replace(leading=leading)

    def _form_of(self, node: ir.Expression) -> Form | None:
        return self._by_kind.get(node.type.kinds & FORMS)

    # Expressions, each after its operands.

    def _expression(self, node: ir.Expression) -> ir.Expression:
        if type(node.type) is not Type:
            node.type = retyped(node.type, self._forms)
        match node:
            case ir.Read(local=local) if local.type.kinds & FORMS:
                # Inference may know that it is nil here, or that it is never read.
                node.type = node.type if node.type.kinds & FORMS else local.type
            case ir.NewTable() if form := self._form_of(node):
                names = [*(node.shape or ())]
                if form.container == "record":
                    names = [*map(attribute_for, names)]
                values = [each.value for each in node.fields]
                return native.New(
                    node.type, node.effect, form, names, values, node.comments
                )
            case ir.Index() if form := self._form_of(node.table):
                return self._read(node, form)
            case ir.Length(operand=table) if self._form_of(table):
                if table.type.may_be(NIL):
                    found = operation("helper", "count_items", node.site, LENGTH, table)
                else:
                    found = operation("builtin", "len", node.site, LENGTH, table)
                    found.effect = effect_of(table)
                found.type = node.type
                return found
            case ir.Truth(operand=table) if self._form_of(table):
                return _is_not_nil(table)
            case ir.Equal() if self._form_of(node.left) or self._form_of(node.right):
                node.site = None
            case ir.Choice():
                return self._choice(node)
            case ir.Call():
                node.results = self._results(node.results)
                subject = self._form_of(node.arguments[0]) if node.arguments else None
                if node.member and subject:
                    return library.in_native_form(node, node.member.name, subject)
        return node

    def _read(self, node: ir.Index, form: Form) -> ir.Expression:
        found = _place(form, node.table, node.key, node.site)
        found.type = node.type
        if not node.table.type.may_be(NIL):
            found.effect = effect_of(node.table, node.key)
        if type(found) is native.Item:
            found.is_present = not node.type.may_be(NIL)
        return found

    def _choice(self, node: ir.Choice) -> ir.Expression:
        left, form = node.left, self._form_of(node.left)
        if node.is_and and (form or self._form_of(node)):
            test = _is_not_nil(left) if form else building.truth(left)
            nil = building.nil()
            return ir.Conditional(node.type, node.effect, test, node.right, nil)
        if form:
            # A value that can't be nil would be tested as one of Lua's.
            node.holder.type = left.type = join(left.type, _NIL)
        return node

    # Statements, after their operands.

    def _statement(self, node: ir.Statement) -> Body:
        match node:
            case ir.Store() if self._form_of(node.table):
                return self._store(node)
            case ir.StoreMany() if any(self._form_of(it.table) for it in node.stores):
                return self._store_many(node)
            case ir.Append() if form := self._form_of(node.table):
                call = appending(node.site, form, node.table, node.value)
                return [ir.Evaluate(node.line, call)]
            case ir.Unpack():
                node.results = self._results(node.results)
            case ir.For(source=ir.Entries() as source):
                if form := self._form_of(source.argument):
                    self._walk(node, source, form)
        return [node]

    def _target(self, store: ir.Store) -> native.Attribute | native.Item | None:
        """What Python's own assignment can store in."""
        form = self._form_of(store.table)
        if (
            form is None
            or (form.container == "list" and store.position != "within")
            or (form.container == "dict" and store.value.type.may_be(NIL))
        ):
            return None
        return _place(form, store.table, store.key, store.site)

    def _store(self, node: ir.Store) -> Body:
        before: Body = []
        line, site, form = node.line, node.site, self._form_of(node.table)
        assert form is not None
        if node in self._appends:
            call = appending(site, form, node.table, node.value)
        elif node.position == "last":
            call = operation("helper", "remove_last", site, _NIL, node.table)
        elif self._target(node) is None:
            if node.order == "value_first":
                node.value = _saved(line, node.value, "value", before)
            helper = "put_item" if form.container == "list" else "put_entry"
            parts = node.table, node.key, node.value
            call = putting("helper", helper, site, form, *parts)
        else:
            if node.order == "value_last":
                node.table = _saved(line, node.table, "table", before)
                node.key = _saved(line, node.key, "key", before)
            target = _place(form, node.table, node.key, site)
            return [*before, native.Assign(line, [target], [node.value])]
        return [*before, ir.Evaluate(line, call)]

    def _store_many(self, node: ir.StoreMany) -> Body:
        targets = [target for each in node.stores if (target := self._target(each))]
        if len(targets) == len(node.stores):
            return [native.Assign(node.line, targets, [it.value for it in node.stores])]
        body: Body = []
        for store in node.stores:
            store.value = _saved(node.line, store.value, "value", body)
        return body + [new for store in node.stores for new in self._statement(store)]

    def _walk(self, loop: ir.For, source: ir.Entries, form: Form) -> None:
        key, is_undisturbed = loop.targets[0], loop in self._undisturbed
        gives: Literal["keys", "values", "both"] = "both"
        is_unread = isinstance(key, ir.Local) and not key.variable.reads
        if len(loop.targets) == 1:
            gives = "keys" if is_undisturbed else gives
        elif is_unread and (form.container == "list" or is_undisturbed):
            gives = "values"
            del loop.targets[0]
            for release in loop.cleanup:
                if type(release) is ir.Release:
                    release.locals = [it for it in release.locals if it is not key]
        table, site = source.argument, source.site
        loop.source = ir.Walk(
            source.type, ir.EFFECTFUL, form, table, gives, is_undisturbed, site
        )


def _place(
    form: Form, table: ir.Expression, key: ir.Expression, site: ir.Site
) -> native.Attribute | native.Item:
    if form.container != "record":
        return native.Item(form.item, ir.EFFECTFUL, form, table, key, site)
    name = attribute_for(str(key.constant))
    return native.Attribute(
        form.attributes[name], ir.EFFECTFUL, form, table, name, site
    )


def _saved(line: int, value: ir.Expression, hint: str, body: Body) -> ir.Expression:
    if value.is_stable:
        return value
    temporary = building.temporary(hint, value.type)
    body.append(ir.Save(line, temporary, value))
    return temporary


def _is_not_nil(value: ir.Expression) -> ir.Expression:
    test = ir.Equal(A_BOOLEAN, effect_of(value), value, building.nil(), True, None)
    return building.unboxed(test)
