"""The cycles of a graph."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

Vertex = TypeVar("Vertex")


def cycles(graph: Mapping[Vertex, Sequence[Vertex]]) -> list[list[Vertex]]:
    """The strongly connected components, by Kosaraju's method, with no recursion."""
    finished: list[Vertex] = []
    sources: dict[Vertex, list[Vertex]] = {vertex: [] for vertex in graph}
    seen: set[Vertex] = set()
    pending = [(vertex, True) for vertex in graph]
    while pending:
        vertex, is_entering = pending.pop()
        if not is_entering:
            finished.append(vertex)
        elif vertex not in seen:
            seen.add(vertex)
            pending.append((vertex, False))
            for target in graph[vertex]:
                sources[target].append(vertex)
                pending.append((target, True))
    components = []
    for start in reversed(finished):
        if start in seen:
            seen.remove(start)
            component = [start]
            for vertex in component:
                for source in sources[vertex]:
                    if source in seen:
                        seen.remove(source)
                        component.append(source)
            components.append(component)
    return components
