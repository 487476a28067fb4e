"""An indented listing of any tree of dataclasses."""

from collections.abc import Collection, Iterator
from dataclasses import fields, is_dataclass
from typing import Final

# Deeper levels are numbered instead, or a long chain's listing would be quadratic.
_DEEPEST_INDENT: Final = 60


def dump(tree: object, *, omit: Collection[str] = ("start", "end")) -> str:
    """One line for each node, with its plain fields; its children go beneath it."""
    return "\n".join(_lines(tree, omit))


def _lines(tree: object, omit: Collection[str]) -> Iterator[str]:
    pending: list[tuple[int, str, object]] = [(0, "", tree)]
    while pending:
        depth, prefix, value = pending.pop()
        children: list[tuple[str, object]] = []
        if is_dataclass(value):
            text = type(value).__name__
            for field in fields(value):
                if field.name in omit:
                    continue
                member: object = getattr(value, field.name)
                if is_dataclass(member) or _items(member):
                    children.append((f"{field.name}: ", member))
                else:
                    text += f" {field.name}={member!r}"
        else:
            children = [("", item) for item in _items(value)]
            text = "" if children else repr(value)
        indent = "  " * min(depth, _DEEPEST_INDENT)
        if depth > _DEEPEST_INDENT:
            indent += f"[{depth}] "
        yield f"{indent}{prefix}{text}".rstrip()
        pending.extend((depth + 1, *child) for child in reversed(children))


def _items(value: object) -> Collection[object]:
    return value if isinstance(value, list | tuple) else ()
