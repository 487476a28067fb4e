"""The forms of `bit32` and `bit`, which are Python's operators for integers."""

from __future__ import annotations

import ast
from functools import partial
from typing import Final

from intopy.languages.lua.emitters.typed.context import Spelling, Typed
from intopy.languages.lua.emitters.typed.library.calls import Call, Form
from intopy.languages.lua.emitters.typed.values import operators
from intopy.languages.lua.inferred.types import AN_INTEGER
from intopy.languages.lua.primitives.library import bits
from intopy.languages.lua.primitives.library.bits import Bits, Operation
from intopy.languages.lua.types.lattice import INTEGER, Type


def _fitted(emitter: Spelling, word: Type, value: Bits) -> ast.expr:
    if word is bits.SIGNED and not value.is_within(word):
        return emitter.support("signed_word", value.code)
    return bits.fitted(word, value)


def _form(word: Type, operation: Operation, call: Call) -> Typed | None:
    emitter = call.emitter
    types = [emitter.types[each].truthy().scalar() for each in call.nodes]
    if len(types) not in operation.counts or any(it.kinds != INTEGER for it in types):
        return None
    counts = bits.SHIFT_COUNTS
    if operation.shifts and (types[1].low < counts.low or types[1].high > counts.high):
        return None
    codes = [operators.integer(emitter, each) for each in call.nodes]
    fit = partial(_fitted, emitter)
    return Typed(fit(word, operation.spell(fit, *map(Bits, codes, types))), AN_INTEGER)


FORMS: Final[dict[str, Form]] = {
    f"{table}.{name}": partial(_form, word, operation)
    for table, word in bits.WORDS.items()
    for name, operation in bits.OPERATIONS.items()
}
