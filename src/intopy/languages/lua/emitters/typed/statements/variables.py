"""Declaring, reading and assigning variables, with the annotations that mypy needs."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from intopy.emit import build
from intopy.emit.walking import is_same_code
from intopy.languages.lua.emitters.plain.context import Storage
from intopy.languages.lua.emitters.plain.variables import place_of
from intopy.languages.lua.emitters.typed import exports, references
from intopy.languages.lua.emitters.typed.context import Packed, Spelling, Typed, is_path
from intopy.languages.lua.emitters.typed.conversions import as_seen, needs_no_conversion
from intopy.languages.lua.emitters.typed.package import BUILTINS
from intopy.languages.lua.emitters.typed.type_names import (
    annotation,
    key_of,
    seen_by_mypy,
)
from intopy.languages.lua.emitters.typed.values import lists, text
from intopy.languages.lua.inferred.types import CLASS, DYNAMIC, Type
from intopy.languages.lua.inferred.typing import Holder
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import locals_read_in
from intopy.languages.lua.ir.walking import subexpressions
from intopy.languages.lua.types.lattice import (
    FALSY,
    FLOAT,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
)

# mypy gives a variable named `_` no type, and ruff takes these for digits.
_UNWANTED = BUILTINS | {"_", "l", "I", "O"}


def _declared_type(emitter: Spelling, holder: Holder) -> Type:
    return seen_by_mypy(emitter.types.slot_of(holder).type)


def _is_placeholder(local: ir.Local) -> bool:
    variable = local.variable
    return variable.name == "_" and not variable.reads and not variable.is_assigned


def discard(emitter: Spelling) -> ast.Name:
    """A target for a value that nothing reads. Only in a function may its type vary."""
    frame = emitter.frame
    is_typed = (
        frame is emitter.module_frame or frame.function in emitter.frames_with_surplus
    )
    return build.target(emitter.frame.names.fresh("_unused") if is_typed else "_")


def _unused_name(emitter: Spelling, local: ir.Local) -> str:
    """It is the same at the same position, as mypy wants of an override."""
    parameters = emitter.frame.function.parameters
    return f"_unused{parameters.index(local)}" if local in parameters else "_unused"


def _receiver_name(emitter: Spelling, local: ir.Local) -> str:
    """Python's usual one, which linters don't expect to be assigned."""
    variable, names = local.variable, emitter.frame.names
    usual = "cls" if _declared_type(emitter, local).is_only(CLASS) else "self"
    if variable.is_assigned:
        return f"{usual}_" if variable.name in ("self", "cls") else variable.name
    return usual if variable.name == usual or names.is_free(usual) else variable.name


def claim(emitter: Spelling, local: ir.Local, is_receiver: bool = False) -> bool:
    """Gives a variable its name, and tells whether that is new to its function."""
    variable, names = local.variable, emitter.frame.names
    if local in emitter.owners and emitter.owners[local] is None:
        return True
    name = _receiver_name(emitter, local) if is_receiver else variable.name
    if _is_placeholder(local) and local not in emitter.frame.function.parameters:
        name, is_new = discard(emitter).id, False
        emitter.storage[variable] = Storage(name)
    else:
        name = (
            ("_value" if variable.reads else _unused_name(emitter, local))
            if name == "_"
            else f"{name}_" if name in _UNWANTED else name
        )
        name = name[1:] if name.startswith("__") and emitter.in_class else name
        key = (
            None
            if local.is_definition
            else (local.is_cell, key_of(_declared_type(emitter, local)))
        )
        name, is_new = names.claim(name, key)
        emitter.storage[variable] = Storage(name, is_cell=local.is_cell)
        if key is not None and (local.is_fresh or not variable.captured_by):
            emitter.reusable[local] = key
    emitter.owners[local] = emitter.frame
    return is_new


def release(emitter: Spelling, node: ir.Release) -> None:
    for local in node.locals:
        key = emitter.reusable.pop(local, None)
        if key is not None and local not in emitter.undeclared:
            emitter.frame.names.release(emitter.storage[local.variable].name, key)


def annotation_of(emitter: Spelling, holder: Holder) -> ast.expr:
    code = annotation(emitter, _declared_type(emitter, holder))
    is_cell = isinstance(holder, ir.Local) and holder.is_cell
    return build.subscript(emitter.ported("Cell"), code) if is_cell else code


def read(emitter: Spelling, node: ir.Read) -> Typed:
    local = node.local
    if member := emitter.types.aliases.get(local):
        return Typed(emitter.library(member), DYNAMIC, False)
    code = place_of(emitter.storage[local.variable])
    if local is emitter.chunk.environment:
        emitter.uses_globals = True
        return Typed(code, DYNAMIC, False)
    declared = _declared_type(emitter, local)
    # mypy may have narrowed a union, and it sees more in a `def` than a `Callable`.
    is_union = declared.only(~NUMBER).kinds.bit_count() + declared.may_be(NUMBER) > 1
    return Typed(code, declared, not (is_union or local.is_definition))


def module_read(emitter: Spelling, node: linked.ModuleRead) -> Typed:
    if member := emitter.types.aliases.get(node.local):
        return Typed(emitter.library(member), DYNAMIC, False)
    code = references.reference(emitter, node.local)
    return Typed(
        code, _declared_type(emitter, node.local), not node.local.is_definition
    )


def temporary(emitter: Spelling, node: ir.Temporary) -> Typed:
    if node in emitter.held_lists:
        return lists.first(emitter, node)
    return Typed(build.name(emitter.name_of(node)), _declared_type(emitter, node))


def _target(emitter: Spelling, holder: Holder) -> ast.expr:
    if isinstance(holder, ir.Temporary):
        return build.target(emitter.name_of(holder))
    if holder is emitter.chunk.environment:
        emitter.uses_globals = True
    owner = emitter.owners.get(holder) or emitter.module_frame
    if owner is not emitter.frame and not holder.is_cell:
        emitter.scope.assigned[holder] = None
    return place_of(emitter.storage[holder.variable], build.STORE)


def _emit_assignment(
    emitter: Spelling,
    target: ast.expr,
    value: Typed,
    declared: Type,
    note: ast.expr | None,
) -> None:
    code, declared = emitter.convert(value, declared), seen_by_mypy(declared)
    statement: ast.stmt = build.assign(target, code)
    if note is not None:
        assert isinstance(target, (ast.Name, ast.Attribute))
        statement = ast.AnnAssign(target, note, code, 1)
    elif type(code) is ast.BinOp and _is_same_place(code.left, target):
        assert isinstance(target, (ast.Name, ast.Attribute, ast.Subscript))
        statement = ast.AugAssign(target, code.op, code.right)
    if code is value.code and note is None:
        _narrow(emitter, target, value.type, declared)
    emitter.emit(statement)


def _narrow(emitter: Spelling, target: ast.expr, static: Type, declared: Type) -> None:
    """mypy narrows a variable to the type of what it is given."""
    is_plain = static.kinds in (INTEGER, STRING) and type(target) is ast.Name
    if not static.is_dynamic and (is_plain or not declared.is_dynamic):
        kinds = seen_by_mypy(static).kinds
        kinds |= NUMBER if kinds & NUMBER and declared.may_be(FLOAT) else 0
        emitter.checks.assignments[target] = ~kinds


def _is_same_place(read: ast.expr, target: ast.expr) -> bool:
    if type(read) is not type(target):
        return False
    has_effects = any(
        isinstance(it, (ast.Call, ast.NamedExpr)) for it in ast.walk(target)
    )
    return not has_effects and is_same_code(read, target)


def assign_to(
    emitter: Spelling, target: ast.expr, node: ir.Expression, declared: Type
) -> None:
    _emit_assignment(emitter, target, emitter.typed(node), declared, None)


def _may_be_narrowed(emitter: Spelling, code: ast.expr) -> bool:
    is_temporary = type(code) is ast.Name and code not in emitter.code_types
    return is_path(code) and not is_temporary


def _shows_type(emitter: Spelling, holder: Holder, value: Typed) -> bool:
    """Whether a variable needs no annotation if this is its first value."""
    declared = _declared_type(emitter, holder)
    # Its check names the type, unless mypy's narrowing makes the check needless.
    is_checked = (
        value.type.is_dynamic
        and not declared.is_dynamic
        and not _may_be_narrowed(emitter, value.code)
    )
    return (
        is_checked or value.is_evident and key_of(value.type) == key_of(declared)
    ) and not exports.global_needs_annotation(emitter, holder, declared)


def bind(emitter: Spelling, holder: Holder, value: Typed, is_new: bool) -> None:
    declared = _declared_type(emitter, holder)
    needs_note = is_new and not _shows_type(emitter, holder, value)
    note = annotation_of(emitter, holder) if needs_note else None
    if (
        isinstance(holder, ir.Local)
        and declared.is_dynamic
        and not value.type.is_dynamic
    ):
        emitter.narrowed_values.add(holder)
    _emit_assignment(emitter, _target(emitter, holder), value, declared, note)


def save(emitter: Spelling, node: ir.Save) -> None:
    held = node.temporary
    if held not in emitter.types.lists or node.is_merged:
        value = emitter.typed(node.value)
        return bind(emitter, held, value, held not in emitter.temporaries)
    packed, name = emitter.packed(node.value), emitter.name_of(held)
    emitter.held_lists[held] = packed._replace(code=build.name(name))
    # mypy can't tell the arguments of a new instance of a generic class.
    is_generic = packed.form == "one" and packed.values.at(0).arguments
    note = annotation(emitter, packed.values.at(0)) if is_generic else None
    return emitter.emit(build.assign(name, packed.code, note))


def declare(emitter: Spelling, node: ir.Declare) -> None:
    local = node.local
    if local in emitter.types.aliases and local not in emitter.package.names:
        return
    value = None if node.value is None else emitter.typed(node.value)
    is_new, name = claim(emitter, local), emitter.storage[local.variable].name
    if local.is_cell:
        declared = _declared_type(emitter, local)
        code = emitter.convert(value, declared) if value else None
        cell = emitter.support("Cell", *[code] if code else [])
        emitter.emit(
            build.assign(name, cell, annotation_of(emitter, local) if is_new else None)
        )
    elif value is not None:
        bind(emitter, local, value, is_new)
    elif is_new and not local.is_definition:
        if local.variable.captured_by or local in emitter.package.names:
            _annotate(emitter, name, local)
        else:
            emitter.undeclared.add(local)


def _annotate(emitter: Spelling, name: str, holder: Holder) -> None:
    note = annotation_of(emitter, holder)
    emitter.emit(ast.AnnAssign(build.target(name), note, None, 1))


def assign(emitter: Spelling, node: ir.Assign) -> None:
    local, value = node.local, node.value
    if _is_default(local, value):
        assert type(value) is ir.Choice
        if (held := emitter.types[value.left]).kinds and not held.may_be(FALSY):
            return
        test = build.negation(emitter.condition(value.left))
        body, _ = emitter.out.capture(
            lambda: bind(emitter, local, emitter.typed(value.right), False)
        )
        emitter.emit(ast.If(test, body, []))
    else:
        code = text.extended(emitter, local, value) or emitter.typed(value)
        bind(emitter, local, code, _awaits_declaration(emitter, local))


def _awaits_declaration(emitter: Spelling, local: ir.Local) -> bool:
    """True once, of a variable that was declared with no value."""
    is_first = local in emitter.undeclared
    emitter.undeclared.discard(local)
    return is_first


def _is_default(local: ir.Local, value: ir.Expression) -> bool:
    """Whether it is `x = x or default`."""
    match value:
        case ir.Choice(is_and=False, left=ir.Read(local=left)):
            return left is local
    return False


def module_assign(emitter: Spelling, node: linked.ModuleAssign) -> None:
    module = references.module_object(emitter, node.module)
    target = ast.Attribute(module, emitter.package.names[node.local], build.STORE)
    assign_to(emitter, target, node.value, _declared_type(emitter, node.local))


def assign_many(emitter: Spelling, node: ir.AssignMany) -> None:
    codes: list[ast.expr] = []
    targets: list[ast.expr] = []
    pairs = sorted(
        zip(node.locals, node.values, strict=True),
        key=lambda pair: not _is_narrowed_target(emitter, node, pair[1]),
    )
    assigned: list[ir.Local] = []
    for local, each in pairs:
        value, declared = emitter.typed(each), _declared_type(emitter, local)
        codes.append(emitter.convert(value, declared))
        targets.append(_target(emitter, local))
        # mypy takes the pairs one by one, so a later value may not be what it seems.
        reads = set(locals_read_in(subexpressions([each])))
        if codes[-1] is value.code and reads.isdisjoint(assigned):
            _narrow(emitter, targets[-1], value.type, declared)
        assigned.append(local)
        if _awaits_declaration(emitter, local) and not _shows_type(
            emitter, local, value
        ):
            _annotate(emitter, emitter.storage[local.variable].name, local)
    emitter.emit(build.assign(build.targets(targets), build.tuple_of(codes)))


def _is_narrowed_target(
    emitter: Spelling, node: ir.AssignMany, value: ir.Expression
) -> bool:
    """Whether it must come first, before mypy forgets what a test showed of it."""
    return (
        type(value) is ir.Read
        and value.local in node.locals
        and len(set(node.locals)) == len(node.locals)
        and not value.local.variable.is_assigned_by_closure
        and _declared_type(emitter, value.local).may_be(NIL)
        and not emitter.types[value].may_be(NIL)
    )


def _is_new(emitter: Spelling, local: ir.Local, declares: bool) -> bool:
    return claim(emitter, local) if declares else _awaits_declaration(emitter, local)


def targets_for(
    emitter: Spelling,
    holders: Sequence[Holder],
    given: Sequence[Type],
    declares: bool,
    are_evident: bool = True,
) -> tuple[list[ast.expr], list[ast.stmt]]:
    """Targets for values of these types, and statements that must follow them."""
    targets: list[ast.expr] = []
    pending: list[tuple[Holder, Typed, bool]] = []
    for holder, static in zip(holders, given, strict=False):
        is_new = holder not in emitter.temporaries
        if isinstance(holder, ir.Local):
            is_new = _is_new(emitter, holder, declares)
            if declares and _is_placeholder(holder):
                targets.append(discard(emitter))
                continue
        declared = _declared_type(emitter, holder)
        if not needs_no_conversion(emitter, static, declared):
            hint = holder.variable.name if isinstance(holder, ir.Local) else holder.hint
            name = emitter.frame.names.fresh(f"{hint.strip('_')}_value")
            targets.append(build.target(name))
            pending.append((holder, as_seen(build.name(name), static), is_new))
            continue
        targets.append(target := _target(emitter, holder))
        if are_evident:
            _narrow(emitter, target, static, declared)
        if is_new and not (are_evident and key_of(static) == key_of(declared)):
            assert type(target) is ast.Name
            _annotate(emitter, target.id, holder)
    targets += [discard(emitter) for _ in given[len(holders) :]]
    for holder in holders[len(given) :]:
        is_new = holder not in emitter.temporaries
        if isinstance(holder, ir.Local):
            is_new = _is_new(emitter, holder, declares)
        pending.append((holder, lists.nil(), is_new))
    with emitter.capturing() as after:
        for each in pending:
            bind(emitter, *each)
    return targets, after


def unpack(emitter: Spelling, node: ir.Unpack) -> None:
    unpack_into(emitter, node.targets, emitter.packed(node.source), node.is_declaration)


def unpack_into(
    emitter: Spelling, holders: Sequence[Holder], packed: Packed, declares: bool
) -> None:
    code, given = packed.code, packed.values.items
    each = packed.values.rest
    if packed.form == "rest" and each and each.is_only(NUMBER | STRING) and holders[1:]:
        code = emitter.support("padded", ast.Constant(len(holders)), code)
        given = (each.optional(),) * len(holders)
    elif packed.form in ("rest", "results") or given[0].is_never:
        code = lists.as_results(emitter, packed)
        if len(holders) == 1:
            code = emitter.helper("first", code)
        else:
            code = emitter.helper("take", ast.Constant(len(holders)), code)
        given = (DYNAMIC,) * len(holders)
    is_evident = packed.is_evident
    if not is_evident and all(each.kinds == INTEGER for each in given):
        # This tells mypy their type more briefly than a declaration for each.
        is_evident = declares or not emitter.undeclared.isdisjoint(holders)
        code = (
            emitter.python("map", emitter.builtin("int"), code) if is_evident else code
        )
    targets, after = targets_for(emitter, holders, given, declares, is_evident)
    emitter.emit(build.assign(build.targets(targets), code))
    emitter.out.statements += after
