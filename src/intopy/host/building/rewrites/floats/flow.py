"""A graph of where numbers go, which finds the places that integers reach.

A place is an expression, a variable, a parameter and so on. It is *mixed* if an integer
may be where its type has `float`, as in any item of a `list[float]`.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Hashable
from typing import TypeAlias

from mypy.types import Type

Place: TypeAlias = Hashable


class Flow:
    def __init__(self) -> None:
        # What each parameter, function, annotated assignment or `cast` gives a type to.
        self.annotated: dict[ast.AST, Place] = {}
        # The type to cast an expression to if a place is mixed, or else mypy would
        # infer `float` for that place.
        self.casts: defaultdict[ast.AST, list[tuple[Place, str]]] = defaultdict(list)
        # Each value that goes to a place, and the types of both.
        self.moves: list[tuple[Place, Type, Place, Type]] = []
        self._mixed: set[Place] = set()
        # From a place, to one that it makes mixed if all of some others are too.
        self._edges: defaultdict[Place, list[tuple[Place, tuple[Place, ...]]]]
        self._edges = defaultdict(list)

    def is_mixed(self, place: Place) -> bool:
        return place in self._mixed

    def mix(self, *places: Place) -> None:
        pending = list(places)
        while pending:
            if (place := pending.pop()) not in self._mixed:
                self._mixed.add(place)
                for target, needs in self._edges[place]:
                    if self._mixed.issuperset(needs):
                        pending.append(target)

    def link(self, source: Place, target: Place, both_ways: bool = False) -> None:
        self.link_all((source,), target)
        if both_ways:
            self.link_all((target,), source)

    def link_all(self, sources: tuple[Place, ...], target: Place) -> None:
        """The target is mixed only if every source is, as a sum is an integer."""
        for source in sources:
            self._edges[source].append((target, sources))
        if self._mixed.issuperset(sources):
            self.mix(target)
