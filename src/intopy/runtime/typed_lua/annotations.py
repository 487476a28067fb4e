"""Annotations for what Python's own types can't say of a Lua value."""

from typing import Annotated, TypeAlias

# `float` admits an integer, as it does for mypy. This doesn't.
StrictFloat: TypeAlias = Annotated[float, "never an integer"]
