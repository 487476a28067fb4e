"""A Python tree as dataclasses, so that `syntax.dump` can list it at any depth."""

import ast
from dataclasses import make_dataclass
from functools import cache

from intopy.emit.comments import is_comment


def as_dataclasses(module: ast.Module) -> object:
    """Leaves out comments, contexts and empty fields."""
    made: dict[int, object] = {}

    def convert(value: object) -> object:
        if isinstance(value, list):
            return [convert(item) for item in value if not is_comment(item)]
        return made[id(value)] if isinstance(value, ast.AST) else value

    for node in reversed(list(ast.walk(module))):
        fields = {
            name: convert(value)
            for name, value in ast.iter_fields(node)
            if (name != "ctx" and value is not None and value != [])
            or (name == "value" and isinstance(node, ast.Constant))
        }
        made[id(node)] = _record(type(node).__name__, tuple(fields))(**fields)
    return made[id(module)]


@cache
def _record(name: str, fields: tuple[str, ...]) -> type[object]:
    return make_dataclass(name, fields)
