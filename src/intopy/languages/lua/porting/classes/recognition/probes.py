"""Tells what a function does by running it on unknown arguments.

Code can't look at an unknown value, so what it does with those it does with any.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Final

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    all_nodes,
    key_of,
    library_call,
    own_nodes,
    stores_in,
)
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.porting.classes.evaluation.library import metafield
from intopy.languages.lua.porting.classes.evaluation.operations import first
from intopy.languages.lua.porting.classes.evaluation.top_levels import TopLevels
from intopy.languages.lua.porting.classes.evaluation.values import (
    Closure,
    Native,
    Table,
    Undecided,
    Unknown,
    Value,
    Values,
    is_same,
)
from intopy.languages.lua.porting.classes.recognition.creations import sets_own_index
from intopy.languages.lua.porting.classes.recognition.model import (
    Candidate,
    Constructor,
    Creation,
    Finisher,
)
from intopy.languages.lua.porting.cleanup.variables import (
    local_read_by,
    locals_assigned_by,
    read,
)

# More than any list of parameters, so that only `...` can pass them all on.
_MARKERS: Final[Values] = tuple(Unknown() for _ in range(201))
_STEPS: Final = 2_000
# How many statements may come before a table has its metatable.
_LONGEST_START: Final = 8


@contextmanager
def trial(world: TopLevels) -> Iterator[None]:
    """Ends early if the code can't be evaluated. Nothing that it did remains."""
    world.start(_STEPS)
    try:
        with world.heap.trial(), suppress(Undecided):
            yield
    finally:
        world.on_call = world.on_miss = None


def _sets_only_index(world: TopLevels, count: int, allowed: Set[Table]) -> bool:
    """Whether the latest writes only set up these tables, or did `T.__index = T`."""
    return all(
        write.table in allowed or write.key == "__index" and write.new is write.table
        for write in world.heap.writes[count:]
    )


def probe_constructor(
    world: TopLevels,
    table: Table,
    function: Value,
    creations: Mapping[ir.Function, Creation],
) -> Constructor | None:
    """`function` is a member of the table, or the table itself, to be called."""
    styles = [False] if function is table else [True, False]
    for takes_class in styles:
        leading: Values = (table,) * takes_class
        for probe in (_forwards, _calls_captured):
            found = probe(world, table, function, leading, _MARKERS)
            if found and found == probe(world, table, function, leading, ()):
                return found
    for takes_class in styles:
        if found := _adopts(world, function, (table,) * takes_class):
            return found
    for takes_class in styles:
        found = _finishes(world, function, (table,) * takes_class)
        # With a dot, a function may as well give an instance another class.
        if found and (takes_class or found.metatable.fields["__index"] is table):
            return found
    for takes_class in reversed(styles):
        if found := _builds(world, table, function, (table,) * takes_class, creations):
            return found
    return None


def _forwards(
    world: TopLevels, table: Table, function: Value, leading: Values, markers: Values
) -> Constructor | None:
    """Whether it only makes an empty object, and hands one of its methods the rest."""
    heap, asked, calls = world.heap, set(), []
    made, count = len(heap.made), len(heap.writes)

    def receive(arguments: Values) -> Values:
        calls.append(arguments)
        return (Unknown(),)

    def on_miss(holder: Table, key: Value) -> Value:
        if holder.metatable is None or holder not in heap.made[made:]:
            return None
        asked.add(key)
        return Native(receive)

    with trial(world):
        world.on_miss = on_miss
        match world.call(function, leading + markers), [*asked]:
            case (Table(metatable=Table() as metatable) as instance,), [str(name)] if (
                calls == [(instance, *markers)]
                and instance in heap.made[made:]
                and "__index" in metatable.fields
                and all(value is table for value in instance.fields.values())
                and _sets_only_index(world, count, {*heap.made[made:]})
            ):
                fields = tuple(map(str, instance.fields))
                if metatable in heap.made[made:]:
                    metatable = _literal_metatable(world, metatable)
                return Constructor(
                    "forwards", bool(leading), metatable, name, None, fields
                )
    return None


def _calls_captured(
    world: TopLevels, table: Table, function: Value, leading: Values, markers: Values
) -> Constructor | None:
    """The same, for a factory's closure that knows which initialiser to call."""
    closure = metafield(table, "__call") if function is table else function
    if not (isinstance(closure, Closure) and closure.upvalues):
        return None
    declared = (it for each in world.declarations.values() for it in each)
    names = {it.value: it.name for it in declared if isinstance(it.value, Closure)}
    heap, calls = world.heap, []
    made, count = len(heap.made), len(heap.writes)

    def on_call(called: Closure, arguments: Values) -> Values | None:
        if called not in names:
            return None
        # The initialiser must get an empty table that is an instance already.
        given = first(arguments)
        is_ready = isinstance(given, Table) and given.metatable is table
        calls.append((called, arguments if is_ready else ()))
        return (Unknown(),)

    with trial(world):
        world.on_call = on_call
        match world.call(function, leading + markers), calls:
            case (Table() as instance,), [(called, arguments)] if (
                arguments == (instance, *markers)
                and instance in heap.made[made:]
                and instance.metatable is table
                and "__index" in table.fields
                and not instance.fields
                and _sets_only_index(world, count, {*heap.made[made:]})
            ):
                found = Constructor("forwards", bool(leading), table, names[called])
                return found._replace(captured=called)
    return None


def _literal_metatable(world: TopLevels, metatable: Table) -> Table:
    """What stands for a metatable that is made anew for each instance."""
    match [*metatable.fields.items()]:
        case [("__index", Table() as parent)]:
            return world.index_only(parent)
    raise Undecided


def _adopts(world: TopLevels, function: Value, leading: Values) -> Constructor | None:
    """Whether it only gives its argument a metatable."""
    heap, found = world.heap, None
    with trial(world):
        given, count, made = Table(), len(heap.writes), len(heap.made)
        reads = len(heap.reads)
        results = world.call(function, (*leading, given, *_MARKERS))
        metatable = given.metatable
        if (
            results == (given,)
            and metatable is not None
            and "__index" in metatable.fields
            and not given.fields
            and all(table is not given for table, _ in heap.reads[reads:])
            and _sets_only_index(world, count, {given, *heap.made[made:]})
        ):
            if metatable in heap.made[made:]:
                metatable = _literal_metatable(world, metatable)
            found = Constructor("adopts", bool(leading), metatable)
    if found is None:
        return None
    made = len(heap.made)
    with trial(world):
        match world.call(function, leading):
            case (Table(metatable=Table()) as new,) if new in heap.made[made:]:
                return found._replace(has_default=not new.fields)
    return found


def _finishes(world: TopLevels, value: Value, leading: Values) -> Constructor | None:
    """Whether it soon gives its argument a metatable, and does more than that."""
    if not isinstance(value, Closure) or value.upvalues:
        return None
    function = value.function
    own = function.parameters[: len(leading) + 1]
    if len(own) <= len(leading) or function.scope.function.is_vararg:
        return None
    instance = given = own[-1]
    if given.variable.name == "self":
        return None
    start: Body = []
    early: Body = []
    for count, last in enumerate(function.body[:_LONGEST_START], 1):
        if _fills(last, given):
            early.append(last)
            continue
        if not _may_start(last, instance is given) or early and _assigns(last, own):
            break
        instance = last.local if type(last) is ir.Declare else instance
        start.append(last)
        part = replace(function, body=[*start, ir.Return(last.line, read(instance))])
        if found := _adopts(world, Closure(part, {}), leading):
            rest = [*early, *function.body[count:]]
            if any(_assigns(it, [instance, *own]) for it in rest) or (
                given is not instance and given in map(local_read_by, all_nodes(rest))
            ):
                break
            return found._replace(finisher=Finisher(function, start, instance, early))
    return None


def _fills(statement: ir.Statement, table: ir.Local) -> bool:
    """Whether it stores in named fields, and calls nothing on the way."""
    stores = stores_in(statement)
    return (
        bool(stores)
        and all(local_read_by(it.table) is table and key_of(it) for it in stores)
        and ir.Call not in map(type, all_nodes([statement]))
    )


def _may_start(statement: ir.Statement, may_declare: bool) -> bool:
    if type(statement) is ir.Return:
        return bool(statement.value and library_call(statement.value, "setmetatable"))
    if type(statement) is ir.Declare:
        return may_declare
    kinds = ir.Assign, ir.Evaluate, ir.Store, ir.Comment, ir.If
    returns = (it for it in own_nodes([statement]) if type(it) is ir.Return)
    return isinstance(statement, kinds) and not any(returns)


def _assigns(statement: ir.Statement, variables: Sequence[ir.Local]) -> bool:
    nodes = all_nodes([statement])
    return any(it in variables for node in nodes for it in locals_assigned_by(node))


def _builds(
    world: TopLevels,
    table: Table,
    function: Value,
    leading: Values,
    creations: Mapping[ir.Function, Creation],
) -> Constructor | None:
    """Whether it is, or only calls, a function that builds an instance."""
    reached: list[tuple[Creation, Values]] = []
    instance, count = Unknown(), len(world.heap.writes)

    def on_call(closure: Closure, arguments: Values) -> Values | None:
        if closure.upvalues or closure.function not in creations:
            return None
        reached.append((creations[closure.function], arguments))
        return (instance,)

    with trial(world):
        world.on_call = on_call
        results = world.call(function, leading + _MARKERS)
        if results != (instance,) or len(reached) != 1 or world.heap.writes[count:]:
            return None
        creation, arguments = reached[0]
        built = creation.function
        given = first(arguments) if creation.takes_class else table
        metatable = creation.metatable or given
        wanted = len(built.parameters) - creation.takes_class
        passed = arguments[creation.takes_class :]
        end = None if built.scope.function.is_vararg else wanted
        if isinstance(given, Table) and isinstance(metatable, Table):
            is_ready = "__index" in metatable.fields or creation.metatable is not None
            is_ready |= any(sets_own_index(built, each) for each in built.body)
            if passed[:end] == _MARKERS[:end] and (is_ready or creation.is_delegated):
                return Constructor("builds", bool(leading), metatable, None, creation)
    return None


def function_reached(
    world: TopLevels, function: Value, instance: Table, targets: Set[Value]
) -> Value:
    """The one of the targets that a method only calls, or None if it does nothing."""
    reached: list[tuple[Closure, Values]] = []
    count = len(world.heap.writes)

    def on_call(closure: Closure, arguments: Values) -> Values | None:
        if closure not in targets:
            return None
        reached.append((closure, arguments))
        return ()

    with trial(world):
        world.on_call = on_call
        world.call(function, (instance, *_MARKERS))
        is_faithful = all(
            arguments == (instance, *_MARKERS) for _, arguments in reached
        )
        if is_faithful and len(reached) <= 1 and not world.heap.writes[count:]:
            return reached[0][0] if reached else None
    return Unknown()


def is_mixer(world: TopLevels, table: Table, function: Value) -> bool:
    """Whether `table:function(mixin)` only copies the mixin's functions."""
    name, method = "a name that no program has", Native(lambda _: ())
    count = len(world.heap.writes)
    with trial(world):
        made = len(world.heap.made)
        world.call(function, (table, Table({name: method})))
        writes = [
            it
            for it in world.heap.writes[count:]
            if it.table not in world.heap.made[made:]
        ]
        return [(it.table, it.new) for it in writes] == [(table, method)]
    return False


def result_of(world: TopLevels, function: Value, arguments: Values) -> Value:
    count = len(world.heap.writes)
    with trial(world):
        results = world.call(function, arguments)
        if len(results) == 1 and not world.heap.writes[count:]:
            return results[0]
    return Unknown()


def sample_instance(candidate: Candidate, metatable: Table) -> Table:
    names = [name for it in candidate.constructors.values() for name in it.class_fields]
    return Table(dict.fromkeys(names, candidate.table), metatable)


def is_instance_test(
    world: TopLevels,
    name: str,
    classes: Sequence[Candidate],
    family: Sequence[Candidate],
) -> bool:
    """Whether `instance:name(class)` agrees with `isinstance`, mixins aside."""
    for candidate in family:
        for metatable in candidate.metatables[:1]:
            instance = sample_instance(candidate, metatable)
            function = world.look_up(instance, name)
            for other in classes:
                result = result_of(world, function, (instance, other.table))
                if not is_same(result, other in candidate.ancestry):
                    return False
    return any(each.metatables for each in family)


def follows_changes(world: TopLevels, base: Candidate, candidate: Candidate) -> bool:
    """Whether an instance sees each later store in a class."""
    name = "a name that no program has"
    for metatable in candidate.metatables[:1]:
        with trial(world):
            for value in (1, 2):
                world.store(base.table, name, value)
                holders = Table({}, metatable), candidate.table
                if any(world.index(holder, name) != value for holder in holders):
                    return False
            return True
        return False
    return True
