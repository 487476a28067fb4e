"""What running some code may lead to, through the calls of the latest walk."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import Type
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import Node
from intopy.languages.lua.porting.inference.walker import Walker


@dataclass(slots=True)
class Effects:
    callees: dict[Signature, None] = field(default_factory=dict)
    raised: list[Type] = field(default_factory=list)
    is_dynamic: bool = False


class CallGraph:
    """Resuming a coroutine counts as a call of its handle, which calls its body."""

    def __init__(self, walker: Walker) -> None:
        self.typing = typing = walker.typing
        self.nodes: dict[ir.Function, list[Node]] = walker.own_nodes
        self.direct: dict[Signature, Effects] = {}
        for function in walker.modules_of:
            self._add(self._own(typing.signature_of(function)), self.nodes[function])
        for stand_in, callees in walker.stand_ins.items():
            self._own(stand_in.find()).callees |= {it.find(): None for it in callees}
        for handle in typing.control.handles.values():
            if handle.body is not None:
                self._own(handle.signature.find()).callees[handle.body.find()] = None

    def _own(self, signature: Signature) -> Effects:
        return self.direct.setdefault(signature, Effects())

    def _add(self, effects: Effects, nodes: Sequence[Node]) -> Effects:
        """Runs after every walk, so it leaves the search of the nodes to `filter`."""
        typing, raised = self.typing, self.typing.control.raised
        effects.is_dynamic |= not typing.dynamic.isdisjoint(nodes)
        effects.is_dynamic |= not typing.patched.isdisjoint(nodes)
        for node in filter(raised.__contains__, nodes):
            if node not in typing.dynamic:
                effects.raised.append(raised[node])
        for node in filter(typing.callees.__contains__, nodes):
            assert isinstance(node, ir.Expression)
            effects.callees[typing.callees[node].find()] = None
        return effects

    def of_nodes(self, nodes: Sequence[Node]) -> Effects:
        return self._closed(self._add(Effects(), nodes))

    def of_calling(self, signatures: Iterable[Signature]) -> Effects:
        return self._closed(Effects(dict.fromkeys(signatures)))

    def of_escaped(self) -> Effects:
        """Those of all that dynamic code may run."""
        escaped = (it for it in self.direct if it.is_escaped or it.is_dynamic)
        return self.of_calling(escaped)

    def _closed(self, effects: Effects) -> Effects:
        pending = [*effects.callees]
        for signature in pending:
            own = self.direct.get(signature) or Effects()
            effects.raised += own.raised
            effects.is_dynamic |= own.is_dynamic
            pending += [each for each in own.callees if each not in effects.callees]
            effects.callees |= own.callees
        return effects
