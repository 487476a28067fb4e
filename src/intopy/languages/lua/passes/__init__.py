"""The passes from IR to IR. Each changes a chunk in place, and keeps its behaviour."""

from __future__ import annotations

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import rewrite
from intopy.languages.lua.passes.bulk_loops import try_in_bulk
from intopy.languages.lua.passes.direct_iterators import call_directly
from intopy.languages.lua.passes.metering import add_metering
from intopy.languages.lua.passes.needless_else import drop_else
from intopy.runtime.limits import Limits


def run_passes(chunk: ir.Chunk, is_optimised: bool, limits: Limits | None) -> None:
    if is_optimised:
        replacements = [drop_else, call_directly]
        # Under limits, each iteration of a loop must be counted.
        replacements += [try_in_bulk] if limits is None else []
        rewrite(chunk.main.body, replacements)
    if limits is not None:
        add_metering(chunk, limits)
