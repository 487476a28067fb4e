"""Types that runs and annotations suggest, for values that come from dynamic code.

The border checks each such value, so a wrong hint can only make a port raise.
"""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

from intopy.languages.lua.inferred.structures import Shape, Signature, Use
from intopy.languages.lua.inferred.types import (
    A_NUMBER,
    A_STRING,
    ANY_TABLE,
    CLASS,
    DYNAMIC,
    INSTANCE,
    KINDS_NAMED,
    NEVER,
    SCALAR,
    Type,
    instance_of,
)
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import temporary
from intopy.languages.lua.ir.rewriting import key_of
from intopy.languages.lua.ir.walking import without_comments
from intopy.languages.lua.porting.cleanup.variables import local_read_by
from intopy.languages.lua.porting.inference.analyses.variable_uses import is_inspected
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.record.summaries import NOTHING, Contents, Seen
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FLOAT,
    FUNCTION,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
    TABLE,
)


def refined(walker: Walker, value: Type, seen: Seen, place: object) -> Type:
    """A dynamic value that is about to be kept takes the type that runs saw there."""
    if not value.is_dynamic or not seen.kinds & ~NIL or seen.kinds & ~SCALAR & ~TABLE:
        return value
    # A check for `bool` admits both, and one for `float` admits an integer.
    kinds = seen.kinds & SCALAR | (BOOLEAN if seen.kinds & BOOLEAN else 0)
    found = Type(kinds | (NUMBER if kinds & FLOAT else 0))
    tables = [_made_at(walker, span) for span in sorted(seen.tables)]
    if seen.kinds & TABLE and (not tables or DYNAMIC in tables):
        return value
    if NEVER in tables:
        return NEVER
    if not walker.module.is_script and any(map(_holds_values, tables)):
        # Python's caller may have passed it, and its items would not be Lua's values.
        return value
    for table in tables:
        found = walker.join(found, table)
    walker.escape(found)
    if found.is_dynamic or found.present().kinds.bit_count() > 2:
        return value
    return unless_tested(walker, found, place)


def _holds_values(table: Type) -> bool:
    return table.shape is not None and table.shape.item.type.is_dynamic


def _made_at(walker: Walker, span: ir.Span) -> Type:
    """That of the tables that a record knows by their constructor."""
    if shape := walker.constructed.get(span):
        return Type(TABLE, table=shape)
    found = NEVER
    for cls in walker.program.classes:
        if span in cls.made_at:
            found = walker.join(found, instance_of(_with_its_like(walker, cls)))
    # The first walk may not have come to the constructor.
    return DYNAMIC if found.is_never and not walker.is_patient else found


def _with_its_like(walker: Walker, cls: linked.Class) -> linked.Class:
    """Where runs saw one of a base's interchangeable classes, any may come."""
    for base in cls.bases[:1]:
        others = [it for it in walker.typing.layouts[base].family if base in it.bases]
        if others[1:] and all(it.methods.keys() == cls.methods.keys() for it in others):
            return base
    return cls


def unless_tested(walker: Walker, value: Type, place: object) -> Type:
    """Code that looks for a nil expects one, whether or not a run gave it one."""
    marker = walker.markers.get(place)
    if marker is None:
        marker = walker.markers[place] = temporary("hint")
        walker.found.add(marker)
    if marker in walker.typing.optional:
        return value.optional()
    return value._replace(misses=frozenset({marker}))


def for_variable(walker: Walker, local: ir.Local, value: Type) -> Type:
    """One whose type is asked for, or that only passes on entries, may be anything."""
    if not value.is_dynamic or local in walker.inspected:
        return value
    seen = walker.record.variable(local)
    if not seen and walker.record.lines and local in walker.members:
        if walker.is_patient:
            return NEVER
        guess = having(walker, walker.members[local])
        return unless_tested(walker, guess, local) if guess.instances else value
    is_entry = local.variable.is_in_loop and local.variable.initializer is None
    if local not in walker.operands and (is_entry or not is_uniform(seen)):
        return value
    found = refined(walker, value, seen, local)
    if local in walker.class_tested and found.instances:
        # Code that asks for its class expects others.
        roots = {cls.ancestry[-1] for cls in found.instances}
        found = walker.join(found, Type(INSTANCE, instances=frozenset(roots)))
    return found


def having(walker: Walker, names: Set[str]) -> Type:
    """A string, or the one family of classes whose instances have all these members.

    Any table might have a field, so one name must be a method's, or look private.
    """
    layouts = walker.typing.layouts
    if names <= walker.module.chunk.primitives.members_of("string").keys():
        return A_STRING
    fitting = [
        cls
        for cls in walker.program.classes
        if all(cls.find_method(it) or layouts.owner(cls, it) for it in names)
    ]
    match [cls for cls in fitting if set(cls.ancestry[1:]).isdisjoint(fitting)]:
        case [base] if any(it[0] == "_" or base.find_method(it) for it in names):
            return instance_of(base)
    return NEVER


def for_value(walker: Walker, node: ir.Expression, value: Type) -> Type:
    """For a result, a key or a value that is stored."""
    if not value.is_dynamic or type(node) is ir.Read or is_inspected(walker, node):
        return value
    if type(node) is ir.Index and node not in walker.typing.dynamic:
        # A typed table has a `Value` only where its stores showed no one type.
        return value
    seen = walker.record.value(node)
    return refined(walker, value, seen, node) if is_uniform(seen) else value


def for_field(
    walker: Walker, node: ir.Store, owner: Type, name: str, value: Type
) -> Type:
    """A variable may have held more than what runs stored from it."""
    stored = local_read_by(node.value)
    if not value.is_dynamic or stored in walker.inspected:
        return value
    function = walker.frame.function
    if stored in function.parameters and walker.argument_checks.listed(
        function, stored
    ):
        return value
    seen = _stored_in(walker, owner, name)
    if seen.kinds & NUMBER and not walker.record.access(node):
        # No run came to this store, whose numbers may be of the other kind.
        seen = replace(seen, kinds=seen.kinds | NUMBER)
    return refined(walker, value, seen, node) if is_uniform(seen) else value


def _stored_in(walker: Walker, owner: Type, name: str) -> Seen:
    layouts, seen = walker.typing.layouts, NOTHING
    classes = {it for cls in owner.instances for it in layouts[cls].family}
    for span in {span for cls in classes for span in cls.made_at}:
        if contents := walker.record.contents(span):
            seen |= contents.fields.get(name, NOTHING)
    return seen


def is_varied(walker: Walker, node: ir.Expression) -> bool:
    """Whether it reads a field in which runs stored unlike values, so any may come."""
    if type(node) is not ir.Index or (name := key_of(node)) is None:
        return False
    seen = _stored_in(walker, walker.typing[node.table], name)
    return (
        sum(bool(seen.kinds & kinds) for kinds in KINDS_NAMED.values())
        > 1 + seen.has_nil
    )


def parameters_at(
    signature: Signature, position: int
) -> list[tuple[ir.Function, ir.Local]]:
    return [
        (function, local)
        for function in signature.functions
        for local in function.parameters[position : position + 1]
    ]


def for_argument(
    walker: Walker, signature: Signature, position: int, value: Type
) -> Type:
    inferred = signature.parameters[position].passed.type
    if not value.is_dynamic or signature.is_dynamic or inferred.is_dynamic:
        return value
    locals_ = [local for _, local in parameters_at(signature, position)]
    seen = NOTHING
    for local in locals_:
        seen |= walker.record.variable(local)
    allowed = checked(walker, signature, position)
    if allowed.kinds and not seen.kinds & ~NIL & ~allowed.kinds:
        kinds = allowed.kinds & ~NUMBER if seen.kinds & INTEGER else allowed.kinds
        return Type(kinds | seen.kinds)
    if not signature.is_escaped and _allows_more(walker, signature, position, seen):
        return value
    # A record doesn't know the class of an instance that a class library made.
    are_objects = seen.kinds & ~SCALAR == TABLE and not any(
        _made_at(walker, each).is_only(ANY_TABLE) for each in seen.tables
    )
    are_functions = (
        seen.kinds & ~SCALAR == FUNCTION and inferred.present().kinds == FUNCTION
    )
    if are_functions and inferred.signature is not None:
        # A function that no run passed may give numbers of the other kind.
        for slot in inferred.signature.results:
            if slot.type.may_be(NUMBER):
                walker.flow(A_NUMBER, slot)
    if (
        are_functions
        or are_objects
        and inferred.may_be(INSTANCE | CLASS)
        and not inferred.shape
    ):
        return walker.join(inferred, Type(seen.kinds & SCALAR))
    is_open = not walker.inspected.isdisjoint(locals_)
    # A record has no values for a function that doesn't name the parameter.
    unnamed = (it for it in signature.functions if position >= len(it.parameters))
    is_partial = any(_has_run(walker, it) for it in unnamed)
    if is_partial and not is_uniform(seen):
        return value
    is_alike = is_uniform(seen) and not is_partial
    is_passed_on = walker.operands.isdisjoint(locals_) and not is_alike
    if is_open and not signature.is_escaped or is_passed_on and not is_open:
        return value
    return refined(walker, value, seen, locals_[0]) if locals_ else value


def _has_run(walker: Walker, function: ir.Function) -> bool:
    module = walker.modules_of.get(function)
    lines = [each.line for each in without_comments(function.body)[:1]]
    return not (module and lines) or walker.record.has_run(module.file, lines[0])


def _allows_more(
    walker: Walker, signature: Signature, position: int, seen: Seen
) -> bool:
    """Whether a function's checks name a type of value that no run passed."""
    for function, local in parameters_at(signature, position):
        kinds = walker.argument_checks.listed(function, local)
        if any(
            kinds & it and not seen.kinds & it
            for it in (BOOLEAN, NUMBER, STRING, TABLE)
        ):
            return True
    return False


def checked(walker: Walker, signature: Signature, position: int) -> Type:
    """`NEVER` unless each function raises for every argument but some scalars."""
    named, kinds = parameters_at(signature, position), 0
    for function, local in named:
        kinds |= walker.argument_checks.allowed(function, local)
    is_scalar = len(named) == len(signature.functions) and not kinds & ~SCALAR
    return Type(kinds) if is_scalar else NEVER


def in_unused_code(walker: Walker, value: Type, expected: Type) -> Type:
    """What a function with no callers passes on must suit the rest of the project."""
    frame = walker.frame
    is_unused = frame.signature.find().fewest_arguments is None
    if not (value.is_dynamic and is_unused and expected.present().kinds):
        return value
    has_run = any(map(walker.record.variable, frame.function.parameters))
    if has_run or frame.function.scope.parent is None or not frame.function.parameters:
        return value
    return expected.unbounded() if walker.record.lines else value


def is_uniform(seen: Seen) -> bool:
    """Where runs saw two kinds of value, there may well be a third."""
    return sum(bool(seen.kinds & it) for it in (BOOLEAN, NUMBER, STRING, TABLE)) == 1


def _covers(value: Type, seen: Seen) -> bool:
    kinds = value.kinds | NIL | (TABLE if value.may_be(ANY_TABLE) else 0)
    return not seen.kinds & ~kinds


def had_names(walker: Walker, shape: Shape) -> bool:
    """Whether runs stored under computed strings, which types may be slow to show."""
    if shape.reason or Use.GENERIC in shape.uses:
        return False
    return any(each.keys.kinds & STRING for each in _contents_of(walker, shape))


def _contents_of(walker: Walker, shape: Shape) -> list[Contents]:
    """For each of its constructors that ran."""
    spans = (each.span for each in shape.constructors if each.span)
    return [each for each in map(walker.record.contents, spans) if each is not None]


def for_item(walker: Walker, node: ir.Entries, table: Type) -> Type:
    """Where no run came, a dynamic list holds what runs put in it elsewhere."""
    if table.shape is None or walker.record.has_run(walker.module.file, walker.line):
        return DYNAMIC
    seen = NOTHING
    for contents in _contents_of(walker, table.shape):
        seen |= contents.values
    seen = replace(seen, kinds=seen.kinds & ~NIL)
    found = refined(walker, DYNAMIC, seen, node) if is_uniform(seen) else DYNAMIC
    return found._replace(misses=frozenset())


def confirms(walker: Walker, shape: Shape) -> bool:
    """Whether runs put nothing in its tables that their types don't allow."""
    is_collection = Use.COLLECTION in shape.uses
    # What runs saw in a generic function is mixed with what its other callers pass.
    recorded = [] if Use.GENERIC in shape.uses else _contents_of(walker, shape)
    if not (recorded or Use.GENERIC in shape.uses or not shape.constructors):
        return False
    for contents in recorded:
        for name, seen in contents.fields.items():
            slot = shape.item if is_collection else shape.fields.get(name)
            if slot is None or shape.form == "list" or not _covers(slot.type, seen):
                return False
        if not _covers(shape.key.type, contents.keys):
            return False
        if not _covers(shape.item.type, contents.values):
            return False
    slots = [shape.item] if is_collection else shape.fields.values()
    return all(slot.type.present().kinds for slot in slots)
