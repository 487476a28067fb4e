"""Calls of the project's functions, methods and classes, and of the library."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from intopy.emit import build
from intopy.emit.comments import attach_to_parts
from intopy.emit.walking import is_same_code
from intopy.languages.lua.emitters.typed import references
from intopy.languages.lua.emitters.typed.context import Packed, Spelling, Typed, is_path
from intopy.languages.lua.emitters.typed.conversions import as_seen
from intopy.languages.lua.emitters.typed.library import (
    FORMS,
    TEST_FORMS,
    coroutine,
    errors,
)
from intopy.languages.lua.emitters.typed.library.calls import Call
from intopy.languages.lua.emitters.typed.package import attribute_name
from intopy.languages.lua.emitters.typed.type_names import of_results
from intopy.languages.lua.emitters.typed.values import dynamic, lists, objects
from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import (
    CLASS,
    DYNAMIC,
    DYNAMIC_VALUES,
    INSTANCE,
    values_of,
)
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import FUNCTION, TABLE


def library_call(emitter: Spelling, node: ir.Call) -> Call | None:
    """A call of the library that inference has typed."""
    found, types = emitter.types.library_calls.get(node), emitter.types
    if found is None or node in types.dynamic:
        return None
    is_reached = all(
        types[each].kinds or type(each) is ir.Spread for each in found.arguments
    )
    return (
        Call(emitter, node, found.member.name, found.arguments) if is_reached else None
    )


def first_result(emitter: Spelling, node: ir.Expression) -> Call | None:
    """The typed call of the library whose first result an expression is."""
    source = node.source if type(node) is ir.First else node
    return library_call(emitter, source) if type(source) is ir.Call else None


def is_found(emitter: Spelling, node: ir.Expression) -> ast.expr | None:
    """For a call of the library that is only tested, if that has a shorter form."""
    typed = first_result(emitter, node)
    return TEST_FORMS[typed.name](typed) if typed and typed.name in TEST_FORMS else None


def call(emitter: Spelling, node: ir.Call, wants_all: bool) -> Packed:
    types, callee = emitter.types, node.callee
    if found := types.library_calls.get(node):
        typed = library_call(emitter, node)
        if typed is None and found.member.name.startswith("file."):
            # No value reaches it, and the runtime has no function of that name.
            return lists.one(objects.unknown(emitter))
        form = FORMS.get(typed.name) if typed else None
        count = types.unpacked.get(node) if wants_all else 1
        made = form(typed._replace(wanted=count)) if form and typed else None
        if isinstance(made, Typed):
            return lists.one(made)
        made = made or errors.computed_require(emitter, node)
        return made or errors.guarded(
            emitter, node, dynamic.library_call(emitter, found)
        )
    operand = callee.operand if type(callee) is linked.Constructor else callee
    if node not in types.dynamic and types[operand].truthy().is_only(CLASS):
        return _instantiate(emitter, node, operand)
    if node in types.dynamic or node not in types.callees:
        if type(callee) is linked.Constructor:
            return lists.one(objects.unknown(emitter))
        return dynamic.call(emitter, node, wants_all)
    signature = types.callees[node].find()
    if types.control.handles_of(signature):
        return coroutine.resumed(emitter, callee, node.arguments)
    arguments: list[ast.expr] = []
    if type(callee) is ir.Method and (shape := types[callee.receiver].shape):
        # A record's function is not bound to it.
        name = str(callee.name.value)
        owner, again = emitter.twice(emitter.used(callee.receiver, TABLE), "owner")
        field = as_seen(
            build.attribute(owner, attribute_name(name)), shape.fields[name].type
        )
        function = emitter.convert(field, field.type.only(FUNCTION))
        wanted = (
            signature.parameters[0].declared.type if signature.parameters else DYNAMIC
        )
        if signature.rest and not signature.parameters:
            wanted = signature.rest.type
        receiver = Typed(again, types[callee.receiver].only(TABLE))
        arguments, skipped, is_direct = [emitter.convert(receiver, wanted)], 1, False
    else:
        function, skipped, is_direct = _callee(emitter, callee)
    if type(callee) is linked.BaseMethod and not skipped:
        arguments, skipped = [emitter.used(callee.receiver, INSTANCE | CLASS)], 1
    arguments += _arguments(emitter, node.arguments, signature, skipped, is_direct)
    code = _bound(emitter, ast.Call(function, arguments, []))
    if node.comments and len(node.comments) == len(code.args) + 1:
        attach_to_parts(code, code.args, node.comments)
    if type(callee) is linked.BaseMethod and callee.method.kind == "initialiser":
        return Packed(code, values_of(), "none")
    called = coroutine.delegated(emitter, signature, code)
    if node in types.unpadded and signature.is_padded:
        declared = of_results(emitter, signature.returns, references.reference)
        fewest = ast.Constant(signature.returns.fewest)
        whole = emitter.support("unpadded", called, declared, fewest)
        return Packed(whole, DYNAMIC_VALUES, "results")
    results = lists.results(called, signature.returns)
    # mypy may bind a variable to less than all that the caller keeps there.
    return results._replace(is_evident=node not in types.generic_calls)


def _bound(emitter: Spelling, call: ast.Call) -> ast.Call:
    """`type(x).method(x)`, which is what `pcall(x.method, x)` runs, as `x.method()`."""
    match call:
        case ast.Call(
            ast.Attribute(ast.Call(ast.Name() as function, [owner]), name),
            [first, *rest],
        ) if (
            function.id == "type" and "type" not in emitter.hidden
        ):
            paths = [
                (
                    it.args[0]
                    if type(it) is ast.Call and it in emitter.checks.calls
                    else it
                )
                for it in (owner, first)
            ]
            if is_path(paths[0]) and is_same_code(paths[0], paths[1]):
                return ast.Call(build.attribute(owner, name), rest, [])
    return call


def _callee(emitter: Spelling, node: ir.Expression) -> tuple[ast.expr, int, bool]:
    """Its code; how many parameters that binds; whether mypy sees their defaults."""
    if type(node) is ir.Method:
        receiver = emitter.used(node.receiver, INSTANCE | CLASS)
        return (
            build.attribute(receiver, objects.method_name(str(node.name.value))),
            1,
            True,
        )
    if type(node) is linked.BaseMethod:
        is_initialiser = node.method.kind == "initialiser"
        name = "__init__" if is_initialiser else objects.method_name(node.method.name)
        if not (node.is_super and emitter.scope.cls):
            base = references.reference(emitter, node.cls)
            return build.attribute(base, name), 0, True
        return build.attribute(emitter.python("super"), name), 1, True
    if emitter.types[node].truthy().is_only(INSTANCE):
        return emitter.used(node, INSTANCE), 1, True
    is_direct = type(node) is ir.Closure and not node.function.captured
    if type(node) is ir.Read or type(node) is linked.ModuleRead:
        is_direct = node.local.is_definition and node.local not in emitter.made_afresh
    elif type(node) is ir.Index:
        key = node.key.constant
        classes = emitter.types[node.table].classes
        is_direct = isinstance(key, str) and any(it.find_method(key) for it in classes)
    return emitter.used(node, FUNCTION), 0, is_direct


def _arguments(
    emitter: Spelling,
    nodes: Sequence[ir.Expression],
    signature: Signature,
    skipped: int,
    is_direct: bool,
) -> list[ast.expr]:
    wanted = [each.declared.type for each in signature.parameters[skipped:]]
    if signature.is_dynamic:
        own = wanted[:1] if signature.is_method and not skipped else []
        return lists.fitted(emitter, nodes, own, DYNAMIC)
    rest = signature.rest.type if signature.rest else None
    return lists.fitted(emitter, nodes, wanted, rest, 0 if is_direct else len(wanted))


def _instantiate(emitter: Spelling, node: ir.Call, operand: ir.Expression) -> Packed:
    types = emitter.types
    code = ast.Call(emitter.used(operand, CLASS), [], [])
    if node in types.callees:
        code.args = _arguments(
            emitter, node.arguments, types.callees[node].find(), 1, True
        )
    is_evident = len(types[operand].classes) == 1 and not types[node].arguments
    return lists.one(Typed(code, types[node], is_evident))
