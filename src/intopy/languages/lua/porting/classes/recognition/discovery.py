"""Finds the tables that have instances, and the tables that those inherit from."""

from __future__ import annotations

from collections.abc import Iterator

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    own_nodes,
)
from intopy.languages.lua.porting.classes.evaluation.library import metafield
from intopy.languages.lua.porting.classes.evaluation.top_levels import Event, TopLevels
from intopy.languages.lua.porting.classes.evaluation.values import Closure, Table, Value
from intopy.languages.lua.porting.classes.recognition.creations import (
    find_builders,
    find_creations,
)
from intopy.languages.lua.porting.classes.recognition.model import (
    CALL,
    Candidate,
    Constructor,
)
from intopy.languages.lua.porting.classes.recognition.namespaces import find_namespaces
from intopy.languages.lua.porting.classes.recognition.probes import probe_constructor
from intopy.languages.lua.porting.classes.recognition.references import References


class Discovery:
    def __init__(self, program: linked.Program, skipped: set[Node]) -> None:
        self.world = world = TopLevels(program, skipped)
        self.references = References(program, world)
        self.creations = find_creations(program, self.references)
        self.candidates: dict[Table, Candidate] = {}
        self._constructor_names: set[str] = set()
        # By each table that is a part of one.
        self.owners: dict[Table, Candidate] = {}
        # The expression that first gives each table that a top level makes.
        self._makers: dict[Table, ir.Expression] = dict(world.literals)
        self._events: dict[Table, list[Event]] = {}
        for event in world.events:
            for table in {*event.results[:1], *event.arguments[:1]}:
                if isinstance(table, Table) and event.writes:
                    self._events.setdefault(table, []).append(event)
            for table in event.results[:1]:
                if isinstance(table, Table) and world.origins[table] == event.place:
                    self._makers[table] = event.node
        self.builders = find_builders(self.creations, self.references)
        self.constructors: dict[Table, dict[str, Constructor]] = {}
        self._probe_tables()
        self._claim_creations()
        self._add_relatives()
        for table in find_namespaces(program, self.references):
            if table not in self.owners and not self.constructors[table]:
                self._candidate(table).is_namespace = True
        self.candidates = dict(
            sorted(self.candidates.items(), key=lambda it: it[1].position)
        )
        for candidate in self.candidates.values():
            self._collect_parts(candidate)

    def _candidate(self, table: Table) -> Candidate:
        if table not in self.candidates:
            place = self.world.origins[table]
            self.candidates[table] = Candidate(table, place, self._makers[table])
            self.owners[table] = self.candidates[table]
        return self.candidates[table]

    def _function_names(self, table: Table) -> set[str]:
        """Those of the functions that indexing it may give, going by its metatables."""
        found, names = [table], set()
        for each in found:
            for key, value in each.fields.items():
                if (
                    isinstance(key, str)
                    and isinstance(value, Closure)
                    and key[:2] != "__"
                ):
                    names.add(key)
            handler = metafield(each, "__index")
            if isinstance(handler, Table) and handler not in found:
                found.append(handler)
            elif isinstance(handler, Closure):
                names.update(self._constructor_names)
        return names

    def _probe_tables(self) -> None:
        origins = self.world.origins
        for table in sorted(self._makers, key=lambda it: origins[it].order):
            found = {}
            for name in (*sorted(self._function_names(table)), CALL):
                function = table if name == CALL else self.world.look_up(table, name)
                if made := probe_constructor(
                    self.world, table, function, self.builders
                ):
                    found[name] = made
            self._constructor_names.update(found.keys() - {CALL})
            own = [
                it.metatable
                for name, it in found.items()
                if it.metatable not in self.owners
                and self._is_class(table, name, it.metatable)
            ]
            if own:
                candidate = self._candidate(table)
                candidate.metatables = [*dict.fromkeys(own)]
                self.owners |= dict.fromkeys(own, candidate)
            self.constructors[table] = found

    def _is_class(self, table: Table, name: str, metatable: Table) -> bool:
        """Whether it is the class of what its constructor makes, not an instance."""
        members = metatable.fields.get("__index")
        if metatable is table and members is None:
            # With prototypes, a table is a class only once it is used as one.
            return (table, name) in self.references.method_calls or self._has_methods(
                table
            )
        if table in (metatable, members):
            return True
        return any(metatable in event.made for event in self._events.get(table, ()))

    def _has_methods(self, table: Table) -> bool:
        return any(
            isinstance(each.value, Closure)
            and (type(each.node) is ir.Store or table.metatable is None)
            for each in self.world.declarations.get(table, ())
        )

    def _claim_creations(self) -> None:
        """A metatable that functions give to tables is a class's, if it has methods."""
        for creation in self.creations:
            metatable = creation.metatable
            is_declaration = creation.body is creation.module.chunk.main.body
            if metatable is None or metatable in self.owners or is_declaration:
                continue
            members = metatable.fields.get("__index")
            table = members if isinstance(members, Table) else metatable
            owner = self.owners.get(table)
            if owner is None and table in self._makers:
                is_special = not linked.SPECIAL_METHODS.keys().isdisjoint(
                    metatable.fields
                )
                if (
                    is_special
                    or members is table is metatable
                    or self._function_names(table)
                ):
                    owner = self._candidate(table)
            if owner is not None:
                owner.metatables.append(metatable)
                self.owners[metatable] = owner

    def parents_of(self, table: Table) -> Iterator[Table]:
        """The tables that it is chained to, or that were given to what made it."""
        candidate = self.candidates.get(table)
        metatables = candidate.metatables if candidate else []
        for each in (table, *(it.fields.get("__index") for it in metatables)):
            if not isinstance(each, Table) or each.metatable is None:
                continue
            parent = each.metatable.fields.get("__index", each.metatable)
            if isinstance(parent, Table) and (
                parent in self.owners or "__index" in each.metatable.fields
            ):
                parent = self.owners[parent].table if parent in self.owners else parent
                if parent is not table and parent in self._makers:
                    yield parent
        for event in self.events_of(table):
            for each in self._given(event):
                if each is not table and self._passes_on(each, table):
                    yield each

    def _given(self, event: Event) -> Iterator[Table]:
        """The earlier tables among its arguments, or in the literals among those."""
        pending: list[Value] = [*event.arguments]
        for node in own_nodes([ir.Evaluate(0, event.node.callee)]):
            if type(node) is ir.Call:
                pending += [self.world.known.get(it) for it in node.arguments]
        for value in pending:
            if isinstance(value, Table) and value in self._makers:
                is_literal = self._makers[value] is self.world.literals.get(value)
                if (
                    self.world.origins[value] != event.place
                    or not is_literal
                    and value not in event.results
                ):
                    yield value
                elif (literal := self.world.literals.get(value)) is not None:
                    pending += [self.world.known.get(it.value) for it in literal.fields]

    def _passes_on(self, parent: Table, table: Table) -> bool:
        """Whether any of a table's own members reach another, or its instances."""
        candidate = self.candidates.get(table)
        holders = [
            table,
            *(Table({}, it) for it in (candidate.metatables if candidate else ())),
        ]
        return (
            any(
                each.name != "__index"
                and isinstance(each.value, Closure)
                and self.world.look_up(holder, each.name) is each.value
                for each in self.world.declarations.get(parent, ())
                for holder in holders
            )
            or parent in self.candidates
            and table in self.candidates
            and not self._holds(table, parent)
        )

    def _holds(self, table: Table, other: Table) -> bool:
        """Whether one is only an attribute of the other."""
        declarations = self.world.declarations.get(table, ())
        return any(it.value is other and it.name[:2] != "__" for it in declarations)

    def events_of(self, table: Table) -> list[Event]:
        """The calls that make a table, or give it functions or a metatable."""
        return [it for it in self._events.get(table, ()) if self._shapes(it, table)]

    def _shapes(self, event: Event, table: Table) -> bool:
        origins = self.world.origins
        result = event.results[0] if event.results else None
        if isinstance(result, Table) and origins[result] == event.place:
            return result is table
        return any(
            write.key is None or isinstance(write.new, Closure)
            for write in event.writes
            if write.table is table
            or origins[write.table] == origins[table]
            and write.table not in self.world.literals
        )

    def _add_relatives(self) -> None:
        while True:
            count = len(self.candidates)
            for table in [*self.candidates]:
                for parent in self.parents_of(table):
                    if parent not in self.owners:
                        self._candidate(parent)
            for table in self._makers.keys() - self.owners.keys():
                is_metatable = table.fields.get("__index") is table
                if is_metatable and any(
                    it in self.owners for it in self.parents_of(table)
                ):
                    self._candidate(table)
            if count == len(self.candidates):
                return

    def _collect_parts(self, candidate: Candidate) -> None:
        table, world = candidate.table, self.world
        candidate.constructors = self.constructors[table]
        if not candidate.metatables:
            # A prototype's constructor would make it a metatable.
            is_metatable = any(
                it.metatable is table for it in candidate.constructors.values()
            )
            if is_metatable or table.fields.get("__index") is table:
                candidate.metatables.append(table)
        if (
            table in candidate.metatables
            and "__index" not in table.fields
            and candidate.constructors
        ):
            is_generic = any(
                it.creation is None or it.creation.metatable is None
                for it in candidate.constructors.values()
            )
            if is_generic:
                table.fields["__index"] = table
        candidate.events = self.events_of(table)
        parts = {table, *candidate.metatables}
        for event in candidate.events:
            parts.update(event.made)
            parts.update(
                it
                for it in event.arguments
                if isinstance(it, Table) and world.origins[it] == event.place
            )
        if table.metatable is not None and table.metatable in world.literals:
            parts.add(table.metatable)
        for part in parts:
            if self.owners.setdefault(part, candidate) is candidate:
                candidate.parts.add(part)

    def foreign_changes(self) -> set[Node]:
        """The calls and stores that change a class, but are no part of its making."""
        found: set[Node] = set()
        making = {event for it in self.candidates.values() for event in it.events}
        origins = self.world.origins
        for event in self.world.events:
            if event not in making and any(
                it.table in self.owners and origins.get(it.table) != event.place
                for it in event.writes
            ):
                found.add(event.node)
        seen: set[tuple[Table, str]] = set()
        for table, owner in self.owners.items():
            for each in self.world.declarations.get(table, ()):
                is_repeated = (table, each.name) in seen and each.name != "__index"
                if is_repeated or each.place.module is not owner.place.module:
                    found.add(each.node)
                seen.add((table, each.name))
        return {node for node in found if type(node) is not ir.NewTable}


def discover(program: linked.Program) -> Discovery:
    """Evaluates again without what only a run should do, such as making an instance."""
    skipped: set[Node] = set()
    while True:
        discovery = Discovery(program, skipped)
        foreign = discovery.foreign_changes() - skipped
        if not foreign:
            return discovery
        skipped = skipped | foreign
