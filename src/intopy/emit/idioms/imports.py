"""Imports that stand among other statements."""

from __future__ import annotations

import ast

from intopy.emit.idioms.context import Usage


def drop_needless(block: list[ast.stmt], usage: Usage, done: frozenset[str]) -> None:
    """Those that nothing reads, and those of names that are imported by then."""
    for statement in [*block]:
        match statement:
            case ast.ImportFrom(names=[ast.alias(name, alias)]):
                if (alias or name) in done or (alias or name) not in usage.reads:
                    block.remove(statement)
                done |= {alias or name}
            case ast.FunctionDef():
                drop_needless(statement.body, Usage(statement), frozenset())
            case _:
                for part in (statement, *getattr(statement, "handlers", ())):
                    drop_needless(getattr(part, "body", []), usage, done)
                drop_needless(getattr(statement, "orelse", []), usage, done)
