"""What the parts of the readable emitter share: the static type of each expression."""

from __future__ import annotations

import ast
from typing import Final, Literal

from intopy.emit import build
from intopy.emit.conditions import is_not_none
from intopy.languages.lua.emitters.plain import PlainEmitter, logic
from intopy.languages.lua.emitters.plain.context import BUILTINS, THIS_MODULE, Storage
from intopy.languages.lua.emitters.plain.native import present
from intopy.languages.lua.emitters.readable import statics
from intopy.languages.lua.emitters.readable.narrowing import Narrowing
from intopy.languages.lua.emitters.readable.statics import NARROWERS, NATIVE_BOOL, fits
from intopy.languages.lua.ir import native
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.forms import FORMS, Form
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    BOOLEAN,
    FALSE,
    FLOAT,
    FUNCTION,
    INTEGER,
    NIL,
    STRING,
    TABLE,
    Type,
)

_TYPE_NAMES: Final = {
    INTEGER: "int",
    FLOAT: "float",
    STRING: "str",
    TABLE: "Table",
    FUNCTION: "Function",
    BOOLEAN: "Boolean",
    NIL: "None",
}
# mypy sees the kinds that are proven of these.
_EVIDENT: Final = (ir.Constant, ir.Library, ir.Closure, ir.Method, ir.NewTable, ir.Box)


def _native_static(node: ir.Expression) -> int:
    match node:
        case native.New():
            return node.form.kind
        case native.Attribute():
            return statics.static_for(node.form.attributes[node.name])
        case native.Item():
            kinds = node.form.item.kinds | (0 if node.is_present else NIL)
            return statics.static_for(Type(kinds))
        case native.Operation():
            return statics.static_for(node.result)
    return ANY_KIND


class Annotating(PlainEmitter):
    """An emitter whose code passes `mypy --strict`."""

    def __init__(self, chunk: ir.Chunk) -> None:
        super().__init__(chunk, None)
        self.narrowing = Narrowing()
        self.temporary_statics: dict[ir.Temporary, int] = {}
        # Variables that their first assignment is to annotate.
        self.unannotated: set[ir.Local] = set()
        # Each function's storages. The module's are those of its frame.
        self.storages_of: dict[ast.AST, dict[str, Storage]] = {}
        for form in chunk.forms.values():
            if form.name:
                self.imports.use(THIS_MODULE, form.name)

    def static_of(self, node: ir.Expression) -> int:
        if node.is_unboxed:
            return NATIVE_BOOL
        if type(node) is ir.Read:
            storage = self.storage[node.local.variable]
            return ANY_KIND if storage.is_view and not node.is_view else storage.static
        if isinstance(node, _EVIDENT):
            kinds = node.type.kinds
            return BOOLEAN if kinds & BOOLEAN else kinds
        if type(node) is ir.Temporary:
            return self.temporary_statics.get(node, ANY_KIND)
        if type(node) is ir.Call:
            return self.result_static(node, 0) if node.packing == "single" else ANY_KIND
        if type(node) is ir.First:
            return self.result_static(node.source, 0) if node.is_present else ANY_KIND
        if isinstance(node, (ir.Arithmetic, ir.Length, ir.Concat)):
            return ANY_KIND if node.strategy == "general" else node.type.kinds
        if type(node) is ir.Conditional:
            return self.static_of(node.when_true) | self.static_of(node.when_false)
        if type(node) is ir.Choice:
            return self._choice_static(node)
        if type(node) is ir.Wrap:
            return node.operand.type.kinds
        return _native_static(node)

    def result_static(self, call: ir.Expression, position: int) -> int:
        if type(call) is not ir.Call:
            return ANY_KIND
        if call.signature is not None:
            return statics.of_result(call.signature, position)
        if call.member is not None and call.packing == "single":
            return call.member.results.at(0).kinds or ANY_KIND
        return ANY_KIND

    def form_of(self, node: ir.Choice) -> Literal["python", "helper", "conditional"]:
        """How `and` or `or` is written: as Python's own, as a call, or with `if`."""
        left, right = node.left, node.right
        if statics.has_python_truth(left.type) and self.static_of(left) != FUNCTION:
            return "python"
        is_empty_table = type(right) is ir.NewTable and not right.fields
        # A helper evaluates the right operand in any case.
        is_free = right.is_stable or (is_empty_table and not self.is_name(left))
        return "helper" if is_free and left.type.may_be(FALSE) else "conditional"

    def is_name(self, node: ir.Expression) -> bool:
        if type(node) is ir.Read:
            storage = self.storage[node.local.variable]
            return not (storage.is_cell or storage.is_view)
        return type(node) is ir.Temporary

    def _choice_static(self, node: ir.Choice) -> int:
        form, kept = self.form_of(node), self.static_of(node.left)
        if form == "helper":
            return ANY_KIND
        rules_out_nil = form == "python" or not node.left.type.may_be(FALSE)
        if rules_out_nil and not node.is_and and kept != ANY_KIND:
            kept &= ~NIL
        return kept | self.static_of(node.right)

    def test(self, node: ir.Expression, code: ast.expr) -> ast.expr:
        """Whether Lua takes a value as true."""
        proven = node.type
        is_flag = proven.is_only(NIL | BOOLEAN) and proven.may_be(FALSE)
        if is_flag and self.static_of(node) & BOOLEAN:
            return build.compare(code, ast.Is(), self.runtime("true"))
        if not proven.may_be(FALSE) and statics.is_optional(self.static_of(node)):
            return is_not_none(code)
        return logic.test_of(self, node, code)

    def coerce(self, node: ir.Expression, code: ast.expr, static: int) -> ast.expr:
        if static == ANY_KIND or fits(self.static_of(node), static):
            return code
        if static == BOOLEAN:
            return self.helper("boolean", self.test(node, code))
        if form := self.chunk.forms.get(static):
            return self._check(present(self, form, code), node, code, static)
        if static in NARROWERS:
            return self.narrowed(NARROWERS[static], node, code, static)
        return code

    def held_as(self, node: ir.Expression, code: ast.expr, place: Type) -> ast.expr:
        return self.coerce(node, code, statics.static_for(place))

    def narrowed(
        self, helper: str, node: ir.Expression, code: ast.expr, static: int
    ) -> ast.expr:
        """A call that gives a proven value a static type."""
        return self._check(self.helper(helper, code), node, code, static)

    def _check(
        self, call: ast.Call, node: ir.Expression, code: ast.expr, static: int
    ) -> ast.expr:
        if type(code) is ast.Name and fits(self.static_of(node), static | NIL):
            self.narrowing.checks.add(call)
        return call

    def annotation(self, static: int) -> ast.expr:
        if static == NATIVE_BOOL:
            return build.name("bool")
        if form := self.chunk.forms.get(static & FORMS):
            nil = [ast.Constant(None)] if static & NIL else []
            return build.union([self._class_of(form), *nil])
        if not statics.is_shown(static):
            return self.runtime("Value")
        if static & FLOAT:
            static &= ~INTEGER
        names = [name for kind, name in _TYPE_NAMES.items() if static & kind]
        return build.union([*map(self._type_named, names)])

    def _class_of(self, form: Form) -> ast.expr:
        if form.container == "record":
            return build.name(form.name)
        item = self.annotation(statics.static_for(form.item))
        if form.container == "dict":
            item = build.tuple_of([build.name("str"), item])
        return build.subscript(self.builtin(form.container), item)

    def _type_named(self, name: str) -> ast.expr:
        if name == "None":
            return ast.Constant(None)
        return build.name(name) if name in BUILTINS else self.runtime(name)

    def annotation_of(self, storage: Storage) -> ast.expr:
        annotation = self.annotation(storage.static)
        if storage.is_cell:
            return build.subscript(self.runtime("Cell"), annotation)
        return annotation

    def is_callable(self, node: ir.Expression) -> bool:
        return self.static_of(node) == FUNCTION

    def is_indexable(self, node: ir.Expression) -> bool:
        return not node.type.kinds & self.static_of(node) & NIL

    def parameter_static(self, signature: ir.Signature, position: int) -> int:
        return statics.of_parameter(signature, position)

    def name_temporary(self, temporary: ir.Temporary, static: int) -> str:
        name = self.name_of(temporary)
        self.temporary_statics.setdefault(temporary, static)
        self.frame.storages.setdefault(name, Storage(name, static))
        return name

    def may_run_often(self) -> bool:
        """Whether the present code is in a function or a loop."""
        return bool(self.frame.function.scope.parent or self.frame.loops)
