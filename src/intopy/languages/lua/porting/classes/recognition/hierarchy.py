"""Gives each candidate its members and bases, and checks that Python would agree."""

from __future__ import annotations

from collections.abc import Iterable, Set
from itertools import islice, permutations
from operator import attrgetter
from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.classes.evaluation.library import metafield
from intopy.languages.lua.porting.classes.evaluation.values import (
    Closure,
    Table,
    Unknown,
    Value,
    is_same,
)
from intopy.languages.lua.porting.classes.recognition import probes
from intopy.languages.lua.porting.classes.recognition.discovery import Discovery
from intopy.languages.lua.porting.classes.recognition.model import (
    CALL,
    Candidate,
    Refusal,
)

_UNSUPPORTED: Final = (
    "__newindex",
    "__gc",
    "__close",
    "__mode",
    "__metatable",
    "__pairs",
)
_ORDERS_TRIED: Final = 24


def group_into_families(discovery: Discovery) -> list[list[Candidate]]:
    candidates = discovery.candidates
    for candidate in candidates.values():
        parents = dict.fromkeys(discovery.parents_of(candidate.table))
        candidate.bases = [candidates[it] for it in parents if it in candidates]
        candidate.family = [candidate]
    for candidate in candidates.values():
        for base in candidate.bases:
            if base.family is not candidate.family:
                joined, added = base.family, candidate.family
                joined += added
                for each in added:
                    each.family = joined
    families = {id(it.family): it.family for it in candidates.values()}
    for family in families.values():
        family.sort(key=lambda each: each.position)
    return [*families.values()]


def check_family(discovery: Discovery, family: list[Candidate]) -> None:
    """Raises `Refusal`. It puts each class after its bases."""
    ordered: list[Candidate] = []
    while waiting := [it for it in family if it not in ordered]:
        ready = next((it for it in waiting if set(it.bases) <= set(ordered)), None)
        if ready is None:
            raise Refusal(waiting[0], "it inherits from itself")
        ordered.append(ready)
    family[:] = ordered
    machinery = _machinery(discovery, family)
    for candidate in family:
        _check_making(discovery, candidate)
        _collect_members(discovery, candidate, machinery)
    names = {name for each in family for name in each.members}
    for candidate in family:
        _choose_order(discovery, candidate, names)
    _find_instance_tests(discovery, family)
    for candidate in family:
        _find_called_method(discovery, candidate)
        candidate.is_copied = not all(
            probes.follows_changes(discovery.world, candidate, each)
            for each in candidate.descendants()
        )


def _find_called_method(discovery: Discovery, candidate: Candidate) -> None:
    members = (each for it in candidate.ancestry[::-1] for each in it.members.values())
    names = {it.value: it.name for it in members if isinstance(it.value, Closure)}
    if function := metafield(candidate.table, CALL):
        reached = probes.function_reached(
            discovery.world, function, candidate.table, names.keys()
        )
        if isinstance(reached, Closure) and names[reached] != CALL:
            candidate.called_method = names[reached]


def _machinery(discovery: Discovery, family: list[Candidate]) -> set[Value]:
    """The functions that only make classes, or instances on the program's behalf."""
    world, found = discovery.world, set[Value]()
    for candidate in family:
        found.update(event.callee for event in candidate.events)
        for name, constructor in candidate.constructors.items():
            if name == CALL:
                found.add(metafield(candidate.table, CALL))
            elif constructor.kind != "builds":
                found.add(world.look_up(candidate.table, name))
    for candidate in family:
        # A base's `__call` serves its subclasses, even while it has none.
        trial = Table({"__index": candidate.table}, candidate.table)
        made = probes.probe_constructor(world, trial, trial, {})
        if made is not None and made.metatable is trial:
            found.add(candidate.table.fields.get(CALL))
        for each in world.declarations.get(candidate.table, ()) if family[1:] else ():
            if probes.is_mixer(world, candidate.table, each.value):
                found.add(each.value)
    finishers = {
        world.look_up(each.table, name)
        for each in family
        for name, it in each.constructors.items()
        if it.finisher
    }
    return found - finishers - {None}


def _check_version(candidate: Candidate) -> None:
    """Python's special methods follow the latest rules for metamethods."""
    version = candidate.place.module.chunk.primitives.version
    for name in ("__len", "__ipairs"):
        is_heeded = name in version.table_events
        if is_heeded == (name == "__ipairs") and any(
            name in metatable.fields for metatable in candidate.metatables
        ):
            raise Refusal(candidate, f"its instances have `{name}`")
    for name in version.shared_events.split():
        handlers = [
            metatable.fields.get(name)
            for relative in candidate.family
            for metatable in relative.metatables
        ]
        if any(handler is not handlers[0] for handler in handlers):
            raise Refusal(candidate, f"its relatives don't all have the same `{name}`")


def _check_making(discovery: Discovery, candidate: Candidate) -> None:
    world, owners = discovery.world, discovery.owners
    for event in candidate.events:
        if event.place.module is not candidate.place.module:
            raise Refusal(
                candidate, f"{event.place.module.file} changes what it inherits"
            )
        for write in event.writes:
            owner = owners.get(write.table)
            if owner is None or owner.family is not candidate.family:
                raise Refusal(candidate, "what makes it also changes another table")
    for part in candidate.parts & world.literals.keys():
        if world.origins[part].module is not candidate.place.module:
            raise Refusal(candidate, "its metatable is in another module")
        if world.literals[part].shape is None:
            raise Refusal(candidate, "it has keys that are not names")
    for table, declarations in world.declarations.items():
        if table not in owners and metafield(table, "__index") is candidate.table:
            stores = (it for it in declarations if type(it.node) is ir.Store)
            if any(isinstance(it.value, Closure) for it in stores):
                raise Refusal(candidate, "a table that is no class extends it")
    _check_version(candidate)
    for metatable in candidate.metatables:
        members = metatable.fields.get("__index")
        for name in _UNSUPPORTED:
            if name in metatable.fields:
                raise Refusal(candidate, f"its instances have `{name}`")
        if members is not None and not isinstance(members, Table):
            raise Refusal(
                candidate, "its instances have an `__index` function", "use methods"
            )


def _collect_members(
    discovery: Discovery, candidate: Candidate, machinery: Set[Value]
) -> None:
    world = discovery.world
    holders = [candidate.table, *(Table({}, it) for it in candidate.metatables)]
    declared = [
        it
        for table, declarations in world.declarations.items()
        if table in candidate.parts
        for it in declarations
    ]
    for each in sorted(declared, key=lambda it: it.place.order):
        name, value = each.name, each.value
        if name in linked.SPECIAL_METHODS:
            tables = candidate.metatables or [candidate.table]
            is_visible = (
                any(it.fields.get(name) is value for it in tables)
                or each.table is candidate.table
            )
        else:
            is_visible = (
                name[:2] != "__"
                and value is not None
                and (
                    each.table is candidate.table
                    or any(is_same(world.look_up(it, name), value) for it in holders)
                )
            )
            is_visible |= (
                name[:2] == "__"
                and each.table is candidate.table
                and name in discovery.references.read
                and name not in ("__index", "__name")
            )
        if not is_visible or value in machinery:
            candidate.plumbing.append(each)
        elif name in candidate.members:
            raise Refusal(candidate, f"it defines '{name}' twice")
        else:
            candidate.members[name] = each


def _choose_order(discovery: Discovery, candidate: Candidate, names: Set[str]) -> None:
    """Tries the bases in the order in which they were given, and then in others."""
    implied = {it for base in candidate.bases for it in base.ancestry[1:]}
    bases = [base for base in candidate.bases if base not in implied]
    refusal = Refusal(candidate, "Python has no order for its bases")
    for order in islice(permutations(bases), _ORDERS_TRIED):
        ancestry = _linearise([*(base.ancestry for base in order), [*order]])
        if ancestry is not None:
            candidate.bases, candidate.ancestry = [*order], [candidate, *ancestry]
            try:
                _compare_lookups(discovery, candidate, names)
            except Refusal as problem:
                refusal = problem
            else:
                return _drop_repeated(candidate)
    raise refusal


def _linearise(orders: list[list[Candidate]]) -> list[Candidate] | None:
    """Python's C3 merge."""
    merged: list[Candidate] = []
    while orders := [order for order in orders if order]:
        heads = (
            it[0] for it in orders if not any(it[0] in other[1:] for other in orders)
        )
        if (head := next(heads, None)) is None:
            return None
        merged.append(head)
        orders = [[it for it in order if it is not head] for order in orders]
    return merged


def _drop_repeated(candidate: Candidate) -> None:
    """Lua doesn't inherit metamethods, so classes copy them."""
    for name, each in [*candidate.members.items()]:
        inherited = (
            it.members[name] for it in candidate.ancestry[1:] if name in it.members
        )
        if isinstance(each.value, Closure) and each.value is getattr(
            next(inherited, None), "value", None
        ):
            candidate.plumbing.append(candidate.members.pop(name))


def _reachable_names(discovery: Discovery, instance: Table) -> Iterable[str]:
    """Every name under which an instance may find something."""
    found = [instance]
    for table in found:
        yield from (key for key in table.fields if isinstance(key, str))
        handler = metafield(table, "__index")
        if isinstance(handler, Table) and handler not in found:
            found.append(handler)
        elif handler is not None:
            yield from discovery.references.read


def _compare_lookups(
    discovery: Discovery, candidate: Candidate, names: Set[str]
) -> None:
    world = discovery.world
    candidate.generated, candidate.hidden = {}, set()
    initialisers = {it.initialiser for it in candidate.constructors.values()}
    for constructor in filter(attrgetter("captured"), candidate.constructors.values()):
        member = candidate.find(str(constructor.initialiser))
        if member is None or member.value is not constructor.captured:
            raise Refusal(candidate, "Python would run another initialiser than Lua")
    for metatable in candidate.metatables:
        instance = probes.sample_instance(candidate, metatable)
        if world.look_up(instance, Table()) is not None:
            raise Refusal(candidate, "its instances have a value for any key")
        reachable = _reachable_names(discovery, instance)
        for name in sorted({*names, *reachable, *linked.SPECIAL_METHODS}):
            is_special = name in linked.SPECIAL_METHODS
            found = (
                metatable.fields.get(name)
                if is_special
                else world.look_up(instance, name)
            )
            member = candidate.find(name)
            expected = None if member is None else member.value
            if name in initialisers and found is not None and found is not expected:
                targets = {
                    it.members[name].value
                    for it in candidate.family
                    if name in it.members
                }
                found = probes.function_reached(world, found, instance, targets)
            if is_same(found, expected):
                continue
            if expected is None and not isinstance(found, Unknown):
                candidate.generated[name] = found
            elif found is None and (not is_special or name == "__tostring"):
                candidate.hidden.add(name)
            elif found is None:
                raise Refusal(
                    candidate,
                    f"Python would inherit `{name}`, and Lua doesn't",
                    "copy it to the subclass",
                )
            else:
                raise Refusal(
                    candidate, f"Python would find another '{name}' than Lua does"
                )


def _find_instance_tests(discovery: Discovery, family: list[Candidate]) -> None:
    others = [it for it in discovery.candidates.values() if it.family is not family]
    mixed_in = {
        it for each in family for base in each.bases[1:] for it in base.ancestry
    }
    mixed_in -= {
        it for each in family if each.bases[1:] for it in each.bases[0].ancestry
    }
    for each in family:
        each.is_mixed_in = each in mixed_in or not each.metatables
    classes = [*(it for it in family if not it.is_mixed_in), *others[:1]]
    root = next((it for it in family if it.metatables), family[0])
    offered = {name: it.value for name, it in root.members.items()} | root.generated
    for name, function in offered.items():
        is_pair = (
            isinstance(function, Closure) and len(function.function.parameters) == 2
        )
        if (
            is_pair
            and len(classes) > 1
            and probes.is_instance_test(discovery.world, name, classes, family)
        ):
            for each in family:
                each.instance_tests.add(name)
                each.generated.pop(name, None)
                if name in each.members:
                    each.plumbing.append(each.members.pop(name))
