"""Parameters that turn out dynamic only after unlike values have met in them.

Types only grow, so those values stay mixed wherever they went meanwhile. Inference
starts again with such parameters dynamic from the first, which keeps them apart.
"""

from __future__ import annotations

from collections.abc import Set

from intopy.languages.lua.inferred.types import DYNAMIC, SCALAR
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_statements, function_of
from intopy.languages.lua.porting.cleanup.variables import top_level
from intopy.languages.lua.porting.inference.rules import functions
from intopy.languages.lua.porting.inference.walker import Walker


def find_late(walker: Walker) -> set[ir.Span]:
    found: set[ir.Span] = set()
    for local, (signature, position) in walker.typing.parameters.items():
        last = walker.last_typed.get(signature.find().parameters[position])
        if local.span and last:
            shape, kinds = last.shape, last.present().kinds
            is_union = kinds & ~SCALAR and kinds.bit_count() > 1
            is_shared = last.signature and len(last.signature.functions) > 1
            if is_union or is_shared or shape and len(shape.constructors) > 1:
                found.add(local.span)
    return found


def start_dynamic(walker: Walker, parameters: Set[ir.Span]) -> None:
    for module in walker.program.modules.values() if parameters else ():
        for function in filter(
            None, map(function_of, all_statements(top_level(module)))
        ):
            for position, local in enumerate(function.parameters):
                if local.span in parameters:
                    signature = functions.signature_of(walker, function)
                    functions.pass_to(walker, signature.parameters[position], DYNAMIC)
