"""Class definitions, and the dataclasses and aliases that stand for shapes."""

from __future__ import annotations

import ast

from intopy.emit import build, conditions
from intopy.emit.comments import blank_line, docstring
from intopy.languages.lua.emitters.typed import exports, references
from intopy.languages.lua.emitters.typed.context import Scope, Spelling
from intopy.languages.lua.emitters.typed.package import BUILTINS, attribute_name
from intopy.languages.lua.emitters.typed.statements import functions, variables
from intopy.languages.lua.emitters.typed.type_names import (
    annotation,
    key_of,
    of_results,
    of_shape,
    returned_by,
    seen_by_mypy,
    with_arguments,
)
from intopy.languages.lua.emitters.typed.values import objects, tables
from intopy.languages.lua.inferred.structures import Shape, Signature
from intopy.languages.lua.inferred.types import SCALAR
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import NIL


def _class(name: str, bases: list[ast.expr], body: list[ast.stmt]) -> ast.ClassDef:
    definition = build.class_definition(name, build.name("object"), build.suite(body))
    definition.bases = bases
    return definition


def _generic(emitter: Spelling, owner: linked.Class | Shape) -> list[ast.expr]:
    """The base that declares its type variables, if it has any."""
    if owner not in emitter.types.type_parameters:
        return []
    base = emitter.imports.use("typing", "Generic")
    return [with_arguments(emitter, base, owner)]


def _field(name: str, note: ast.expr, default: ast.expr | None = None) -> ast.stmt:
    return ast.AnnAssign(build.target(attribute_name(name)), note, default, 1)


def define_shape(emitter: Spelling, shape: Shape) -> ast.stmt:
    name = emitter.package.names[shape]
    if not shape.is_class:
        # An alias that mentions itself must be a string.
        text = ast.Constant(ast.unparse(of_shape(emitter, shape)))
        emitter.quoted += [of_shape(emitter, shape)]
        return build.assign(name, text, emitter.imports.use("typing", "TypeAlias"))
    required, others = tables.record_fields(shape)
    hidden, body = emitter.hidden, []
    emitter.hidden = hidden | BUILTINS.intersection(shape.fields)
    for key in (*required, *others):
        declared = seen_by_mypy(shape.fields[key].type)
        default: ast.expr | None = None if key in required else ast.Constant(None)
        if default and not declared.may_be(NIL):
            # Reading it before it is stored raises, as `repr` would.
            default = emitter.python("dataclasses.field")
            for option in ("init", "repr"):
                default.keywords.append(ast.keyword(option, ast.Constant(False)))
        body.append(
            _field(
                tables.field_name(shape, key), annotation(emitter, declared), default
            )
        )
    emitter.hidden = hidden
    bases = [] if shape.form == "record" else [_container(emitter, shape)]
    definition = _class(name, bases + _generic(emitter, shape), body)
    dataclass = emitter.imports.use("dataclasses", "dataclass")
    options = {"slots": ast.Constant(True), "eq": ast.Constant(False)}
    definition.decorator_list.append(build.call(dataclass, **options))
    return definition


def _container(emitter: Spelling, shape: Shape) -> ast.expr:
    """Python evaluates a base at once, so the project's types stand in a string."""
    base = of_shape(emitter, shape)
    assert type(base) is ast.Subscript
    if shape.is_unique_list:
        base.value = emitter.ported("UniqueList")
    if shape.item.type.kinds & ~SCALAR:
        emitter.quoted.append(of_shape(emitter, shape))
        item = ast.Constant(ast.unparse(annotation(emitter, shape.item.type)))
        key = base.slice.elts[:1] if type(base.slice) is ast.Tuple else []
        base.slice = build.tuple_of([*key, item]) if key else item
    return base


def define_protocol(emitter: Spelling, signature: Signature) -> ast.stmt:
    assert signature.rest is not None
    listed = [
        ast.arg(f"argument_{number}", annotation(emitter, each.declared.type))
        for number, each in enumerate(signature.parameters, 1)
    ]
    rest = ast.arg("args", annotation(emitter, signature.rest.type))
    parameters = build.parameters([], None, rest)
    parameters.posonlyargs = [ast.arg("self", None), *listed]
    body: list[ast.stmt] = [ast.Expr(ast.Constant(...))]
    call = build.function(
        "__call__", parameters, body, of_results(emitter, signature.returns)
    )
    protocol = emitter.imports.use("typing", "Protocol")
    return _class(emitter.package.names[signature], [protocol], [call])


def define_class(emitter: Spelling, node: linked.DefineClass) -> None:
    cls, layouts = node.cls, emitter.types.layouts
    bases = [references.reference(emitter, each) for each in cls.bases]
    bases += _generic(emitter, cls)
    hidden, layout = emitter.hidden, layouts[cls]
    members = (*cls.methods, *layout.fields, *layout.abstract)
    emitter.hidden, emitter.in_class = hidden | BUILTINS.intersection(members), True
    owned = [name for name in layout.fields if layouts.owner(cls, name) is cls]
    given = {each.name for each in node.body if type(each) is linked.DefineAttribute}
    implied = _implied_fields(emitter, cls, set(owned) - given - layout.defaults)
    body = exports.of_class(emitter, cls)
    generated = _generated_initialiser(emitter, cls)
    for name in owned:
        has_default = any(name in layouts[each].defaults for each in layout.family)
        is_parameter = (
            generated and not has_default and _is_always_given(emitter, cls, name)
        )
        if name not in given and name not in implied and not is_parameter:
            note = annotation(emitter, layouts.slot(cls, name).type)
            body.append(_field(name, note, ast.Constant(None) if has_default else None))
    # mypy takes a field's type from the first method that assigns it.
    ordered = _initialiser_first(node.body) if implied else node.body
    # In a class's body, linters take a mutable value for a mistake.
    attributes = (it for it in node.body if type(it) is linked.DefineAttribute)
    shared = [each for each in attributes if _is_container(emitter, each.value)]
    for each in shared:
        note = annotation(emitter, layouts.slot(cls, each.name).type)
        body.append(_field(each.name, note))
    with emitter.capturing() as members_code:
        for member in ordered:
            if member not in shared:
                _member(emitter, cls, member, implied)
    methods = (at for at, it in enumerate(members_code) if type(it) is ast.FunctionDef)
    start = next(methods, len(members_code))
    members_code[start:start] = generated
    body += members_code
    if cls.hides_tostring and "__tostring" not in cls.methods:
        body.append(_refusing_str(emitter))
    unseen: list[ast.stmt] = []
    for name, signature in layout.abstract.items():
        if not any(name in layouts[each].abstract for each in cls.ancestry[1:]):
            declaration = _abstract(emitter, name, signature.find())
            if any(len(each.bases) > 1 for each in layout.family):
                # At run time it would hide the method of a later base.
                unseen.append(declaration)
            else:
                body.append(declaration)
    if unseen:
        body.append(ast.If(emitter.imports.use("typing", "TYPE_CHECKING"), unseen, []))
    if cls.docstring and (text := docstring(cls.docstring)):
        body[:0] = [text, blank_line()]
    emitter.hidden, emitter.in_class, emitter.line = hidden, False, node.line
    emitter.emit(_class(emitter.package.names[cls], bases, body))
    for each in shared:
        owner = references.reference(emitter, cls)
        target = ast.Attribute(owner, attribute_name(each.name), build.STORE)
        variables.assign_to(
            emitter, target, each.value, layouts.slot(cls, each.name).type
        )


def _is_always_given(emitter: Spelling, cls: linked.Class, name: str) -> bool:
    """Whether a generated initialiser's parameter tells mypy a field's type."""
    layouts = emitter.types.layouts
    return (
        all(name in keys for keys in layouts[cls].literals)
        and not any(name in each.attributes for each in cls.ancestry)
        and not any(layouts[each].is_escaped for each in layouts[cls].family)
    )


def _is_container(emitter: Spelling, value: ir.Expression) -> bool:
    shape = emitter.types[value].shape
    is_mutable = shape is not None and shape.form in ("dict", "list", "set")
    return is_mutable and type(value) is ir.NewTable and not emitter.runs_code(value)


def _refusing_str(emitter: Spelling) -> ast.stmt:
    reason = ast.Constant("this class does not inherit __tostring")
    body: list[ast.stmt] = [ast.Raise(emitter.support("PortError", reason), None)]
    parameters = build.parameters([])
    parameters.args = [ast.arg("self", None)]
    return build.function("__str__", parameters, body, emitter.builtin("str"))


def _initialiser_first(body: list[ir.Statement]) -> list[ir.Statement]:
    methods = [each for each in body if type(each) is linked.DefineMethod]
    initialiser = next(each for each in methods if each.method.kind == "initialiser")
    others = [each for each in body if each is not initialiser]
    others.insert(body.index(methods[0]), initialiser)
    return others


def _implied_fields(
    emitter: Spelling, cls: linked.Class, names: set[str]
) -> frozenset[str]:
    """Those that need no annotation in the class, since its initialiser stores them."""
    layouts = emitter.types.layouts
    if cls.initialiser is None or any(
        layouts[it].is_escaped for it in layouts[cls].family
    ):
        return frozenset()
    function = cls.initialiser.function
    stores = [
        each
        for statement in function.body
        for each in (
            statement.stores if type(statement) is ir.StoreMany else [statement]
        )
        if type(each) is ir.Store and each not in emitter.types.dynamic
    ]
    return frozenset(
        name
        for each in stores
        if type(each.table) is ir.Read and each.table.local is function.parameters[0]
        if isinstance(name := each.key.constant, str) and name in names
        if not any(name in layouts[it].defaults for it in layouts[cls].family)
    )


def _member(
    emitter: Spelling, cls: linked.Class, node: ir.Statement, implied: frozenset[str]
) -> None:
    emitter.line = node.line
    if type(node) is linked.DefineAttribute:
        declared = emitter.types.layouts.slot(cls, node.name).type
        value = emitter.typed(node.value)
        code = emitter.convert(value, declared)
        is_evident = value.is_evident and key_of(value.type) == key_of(declared)
        is_evident &= not exports.member_needs_annotation(emitter, cls, declared)
        note = None if is_evident else annotation(emitter, declared)
        emitter.emit(build.assign(attribute_name(node.name), code, note))
    elif type(node) is linked.DefineMethod:
        method, kind = node.method, node.method.kind
        is_initialiser = kind == "initialiser"
        name = "__init__" if is_initialiser else objects.method_name(method.name)
        scope = Scope(
            {}, cls, is_initialiser, implied if is_initialiser else frozenset()
        )
        definition = functions.definition_of(
            emitter, method.function, name, scope, kind != "static"
        )
        if kind in ("static", "class"):
            definition.decorator_list.append(build.name(f"{kind}method"))
        emitter.emit(definition)
        for alias in (it for it in cls.aliases if cls.aliases[it] == method.name):
            emitter.emit(build.assign(attribute_name(alias), build.name(name)))
        if method.name == "__eq":
            _complete_equality(emitter, cls, definition)
    else:
        emitter.statement(node)


def _complete_equality(
    emitter: Spelling, cls: linked.Class, definition: ast.FunctionDef
) -> None:
    """Lua calls `__eq` only for two distinct tables, and keys go by identity."""
    own, other = (*definition.args.posonlyargs, *definition.args.args)[:2]
    other.annotation, definition.args.defaults = emitter.builtin("object"), []
    is_same = conditions.is_same(build.name(other.arg), build.name(own.arg))
    is_nil = conditions.is_none(build.name(other.arg))
    kind = references.reference(emitter, cls)
    start = int(ast.get_docstring(definition) is not None)
    definition.body[start:start] = [
        ast.If(conditions.any_of(is_same, is_nil), [ast.Return(is_same)], []),
        ast.Assert(emitter.python("isinstance", build.name(other.arg), kind), None),
    ]
    identity = build.attribute(emitter.builtin("object"), "__hash__")
    emitter.emit(build.assign("__hash__", identity))


def _abstract(emitter: Spelling, name: str, signature: Signature) -> ast.stmt:
    outer = emitter.frame, emitter.scope, emitter.storage, emitter.owners
    emitter.storage, emitter.owners = dict(emitter.storage), dict(emitter.owners)
    function = max(signature.functions, key=lambda each: len(each.parameters))
    functions.enter(emitter, function, [], Scope({}))
    parameters = functions.parameters_of(emitter, signature, function, True)
    emitter.frame, emitter.scope, emitter.storage, emitter.owners = outer
    body: list[ast.stmt] = [ast.Raise(build.name("NotImplementedError"), None)]
    returns = returned_by(emitter, signature, signature.returns)
    return build.function(objects.method_name(name), parameters, body, returns)


def _generated_initialiser(emitter: Spelling, cls: linked.Class) -> list[ast.stmt]:
    """For a class whose instances Lua makes from constructors."""
    layouts = emitter.types.layouts
    literals = sorted(layouts[cls].literals, key=lambda keys: (-len(keys), keys))
    if cls.find_initialiser() or not literals:
        return []
    names = [*dict.fromkeys(name for keys in literals for name in keys)]
    if not names and not any(any(layouts[each].literals) for each in cls.ancestry):
        return []
    receiver = "self_" if "self" in names else "self"
    parameters, body = build.parameters([ast.arg(receiver, None)]), []
    for name in sorted(names, key=lambda it: not all(it in keys for keys in literals)):
        declared, spelled = layouts.slot(cls, name).type, attribute_name(name)
        if not all(name in keys for keys in literals):
            declared = seen_by_mypy(declared).optional()
            parameters.defaults.append(ast.Constant(None))
        parameters.args.append(ast.arg(spelled, annotation(emitter, declared)))
        target = ast.Attribute(build.name(receiver), spelled, build.STORE)
        store = build.assign(target, build.name(spelled))
        if seen_by_mypy(declared).may_be(NIL) and any(
            name in it.attributes for it in cls.ancestry
        ):
            # Lua finds the class's value behind a nil.
            test = build.compare(build.name(spelled), ast.IsNot(), ast.Constant(None))
            store = ast.If(test, [store], [])
        body.append(store)
    return [
        build.function("__init__", parameters, build.suite(body), ast.Constant(None))
    ]
