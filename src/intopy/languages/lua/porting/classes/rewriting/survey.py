"""How the program uses its classes and names, once the known uses are rewritten."""

from __future__ import annotations

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import Node, all_nodes, key_of, table_of
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.classes.evaluation.values import Table
from intopy.languages.lua.porting.classes.recognition.model import Candidate
from intopy.languages.lua.porting.classes.recognition.references import (
    names_defined_by,
    nodes_of,
)
from intopy.languages.lua.porting.classes.rewriting.context import Rewriter

Lookup = ir.Index | ir.Method


class Survey:
    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        modules = rewriter.program.modules.values()
        self.nodes = [
            it
            for module in modules
            for it in nodes_of(module)
            if type(it) is not ir.StoreMany
        ]
        # By name, the reads from values that are not known to be classes.
        self.reads: dict[str, list[Lookup]] = {}
        self.class_reads: list[tuple[Lookup, list[Candidate]]] = []
        # Those among the latter that have been dealt with.
        self.accepted: set[Node] = set()
        # The classes that are used as values, and so may be any unknown one.
        self.escaped: set[Candidate] = set()
        # Those that are operands of `==`, and those that a metatable is compared with.
        self.compared: set[Candidate] = set()
        self.tested: set[Candidate] = set()
        self.defined = {name for node in self.nodes for name in names_defined_by(node)}
        # The same, outside the definitions of classes.
        self.stored = {
            name
            for node in self.nodes
            if type(node) is not linked.DefineMethod
            for name in names_defined_by(node)
        }
        self.callees = {it.callee for it in self.nodes if type(it) is ir.Call}
        # The methods whose results some call through a base takes.
        self.used_results: set[linked.Method] = set()
        self._passed = {module for module in modules if module.is_open}
        environments = {module.chunk.environment for module in modules}
        library = self._library_nodes()
        for node in self.nodes:
            self._note_operands(node)
            if (
                isinstance(node, Lookup)
                and node not in library
                and (name := key_of(node))
            ):
                table = table_of(node)
                if classes := rewriter.classes_in(table):
                    self.class_reads.append((node, classes))
                elif self._stays_table(table, name):
                    continue
                elif not (type(table) is ir.Read and table.local in environments):
                    self.reads.setdefault(name, []).append(node)
        for module in self._passed:
            self.escaped.update(rewriter.classes_in(module.result))
        for candidate, cls in rewriter.classes.items():
            if cls.is_exported and cls.module in self._passed:
                self.escaped.add(candidate)

    def _stays_table(self, node: ir.Expression | None, name: str) -> bool:
        """Whether it is a refused class, which has the name as a member of its own."""
        discovery = self._rewriter.discovery
        table = node and discovery.references.value_of(node)
        return (
            isinstance(table, Table)
            and table in discovery.candidates
            and name in table.fields
            and discovery.references.is_settled(table, name)
        )

    def _library_nodes(self) -> set[Node]:
        """Those of a class factory that is still in use, for tables that stay so."""
        classes = self._rewriter.classes
        homes = {cls.module.chunk.main.scope for cls in classes.values()}
        functions = {
            it for each in classes for event in each.events for it in event.functions
        }
        apart = (it for it in functions if it.scope.parent not in homes)
        return {node for function in apart for node in all_nodes(function.body)}

    def _note_operands(self, node: Node) -> None:
        rewriter = self._rewriter
        for operand in operands(node):
            match operand:
                case linked.ModuleValue():
                    self._passed.add(operand.module)
                case ir.Call(callee=linked.BaseMethod(method=method)):
                    self.used_results.update([method] * (type(node) is not ir.Evaluate))
            if not rewriter.classes_in(operand):
                continue
            if type(node) is ir.Equal:
                self.compared.update(rewriter.classes_in(operand))
            elif type(node) is linked.IsInstance and node.is_exact:
                self.tested.update(rewriter.classes_in(operand))
            is_known = (
                isinstance(node, (linked.Constructor, linked.IsInstance, ir.Equal))
                or table_of(node) is operand
                and key_of(node) is not None
                or type(node) is linked.NewObject
                and operand is node.operand
            )
            if not is_known and operand not in rewriter.called_classes:
                self.escaped.update(rewriter.classes_in(operand))

    def _self_of(self, node: Lookup) -> Candidate | None:
        return self._rewriter.instance_in(table_of(node))

    def from_instances(self, family: list[Candidate], name: str) -> list[Lookup]:
        """The reads that may be from an instance of a family."""
        return [
            it
            for it in self.reads.get(name, ())
            if self._self_of(it) in (None, *family)
        ]

    def _is_read_from(self, classes: list[Candidate], name: str) -> bool:
        return any(
            key_of(node) == name and not set(classes).isdisjoint(possible)
            for node, possible in self.class_reads
        )

    def may_read(self, family: list[Candidate], name: str) -> bool:
        """Whether any code may read a name from one of these classes or an instance."""
        return bool(self.from_instances(family, name)) or self._is_read_from(
            family, name
        )

    def may_index(self, family: list[Candidate], name: str) -> bool:
        """The same, for more than to call a method of an unknown value."""
        kinds = map(type, self.from_instances(family, name))
        return ir.Index in kinds or self._is_read_from(family, name)

    def may_read_from_unknown_class(self, candidate: Candidate, name: str) -> bool:
        return candidate in self.escaped and None in map(
            self._self_of, self.reads.get(name, ())
        )

    def may_read_from_class(self, candidate: Candidate, name: str) -> bool:
        """Whether any code may read a name from a class, a subclass, or `self`."""
        classes = candidate.descendants()
        indexings = (it for it in self.reads.get(name, ()) if type(it) is ir.Index)
        return (
            any(self.may_read_from_unknown_class(it, name) for it in classes)
            or self._is_read_from(classes, name)
            or any(self._self_of(it) in candidate.family for it in indexings)
        )
