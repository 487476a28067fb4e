"""Arguments that name one of a few choices."""

from collections.abc import Container

from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.operations.arguments import argument_error
from intopy.runtime.lua.streams.system import check_c_string


def check_option(value: Value, position: int, options: Container[str]) -> str:
    option = check_c_string(value, position)
    if option not in options:
        raise argument_error(position, f"invalid option '{option}'")
    return option
