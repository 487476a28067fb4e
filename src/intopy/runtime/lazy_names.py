"""Public modules that import each of their names only when it is first used."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def export_lazily(
    namespace: dict[str, object], names_by_module: dict[str, str]
) -> Callable[[str], object]:
    """The `__getattr__` for a module. Spaces separate the names from each source."""
    sources = {
        name: module
        for module, names in names_by_module.items()
        for name in names.split()
    }

    def find(name: str) -> object:
        if name not in sources:
            raise AttributeError(
                f"module {namespace['__name__']!r} has no attribute {name!r}"
            )
        namespace[name] = getattr(__import__(sources[name], fromlist=[name]), name)
        return namespace[name]

    namespace["__dir__"] = lambda: sorted({*namespace, *sources})
    return find
