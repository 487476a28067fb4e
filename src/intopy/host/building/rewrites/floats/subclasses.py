"""Where `True`, a named tuple or another subclass's instance is given as its base.

Compiled code would take it for a plain value, or refuse it, so both ends stay
interpreted. The graph that follows integers has every such move.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from mypy import nodes
from mypy.types import Instance, ProperType, TupleType, Type

from intopy.emit.walking import walk
from intopy.host.building.inference import classes_of, holds_anything, members
from intopy.host.building.native.corrections.subclasses import SKIPPED_METHODS
from intopy.host.building.package import Package
from intopy.host.building.rewrites.floats.flow import Flow, Place
from intopy.host.building.rewrites.floats.places import Slot
from intopy.host.building.rewrites.floats.shapes import DEPTH, inner_moves


def keep_subclasses(package: Package, flow: Flow) -> None:
    for source, given, target, wanted in flow.moves:
        home = _home(package, target)
        lost = None if home is None else next(_lost(given, wanted), None)
        if lost and isinstance(source, ast.expr):
            modules = package.modules.values()
            giver = next(it for it in modules if source in walk([it.tree]))
            reason = f"{giver.path}:{source.lineno} gives a {lost}"
            for module in (it for it in modules if it is giver or it.name == home):
                if not module.is_helper:
                    module.reason = module.reason or reason


def _home(package: Package, place: Place) -> str | None:
    """The module that declares it, "" for a local, or None if it has no own type."""
    match place:
        case Slot((nodes.TypeInfo() as owner, _)):
            return owner.module_name
        case Slot((_, name)):
            return str(name).rpartition(".")[0]
        case ast.Name(_, ast.Store()) | ast.Attribute(_, _, ast.Store()):
            found = package.types.definition(place)
            if isinstance(found, nodes.Var) and found.info:
                return found.info.module_name
            return package.types.full_name(place).rpartition(".")[0]
    return None


def _lost(given: Type, wanted: Type, depth: int = DEPTH) -> Iterator[str]:
    """Each class that would be lost, as "bool as int"."""
    places = members(wanted)
    if not depth or any(map(holds_anything, places)):
        return
    named = set(classes_of(wanted))
    for one in members(given):
        for other in places:
            heir, base = (next(classes_of(it), None) for it in (one, other))
            if heir and base and heir not in named and _is_lost(one, heir, other, base):
                yield f"{heir.name} as {base.name}"
            for pair in inner_moves(one, other):
                yield from _lost(*pair, depth - 1)


def _is_lost(
    given: ProperType, heir: nodes.TypeInfo, wanted: ProperType, base: nodes.TypeInfo
) -> bool:
    if not all(isinstance(it, Instance | TupleType) for it in (given, wanted)):
        return False
    if base.module_name != "builtins" or base not in heir.mro:
        return False
    own = [it for it in heir.mro if it not in base.mro and not it.is_newtype]
    if base.name == "int" or isinstance(wanted, TupleType):
        return bool(own)
    # Its stub has `Enum`'s ways to format, but it uses those of `str`.
    if heir.has_base("enum.StrEnum"):
        return False
    skipped = SKIPPED_METHODS.get(base.name, set())
    return any(skipped & it.names.keys() for it in own)
