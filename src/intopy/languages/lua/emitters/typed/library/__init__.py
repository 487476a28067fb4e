"""The forms of library functions. `porting.inference.library` has their types."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.emitters.typed.library import (
    base,
    bits,
    coroutine,
    errors,
    iterators,
    math,
    selection,
    table,
    text,
)
from intopy.languages.lua.emitters.typed.library.calls import (
    Form,
    LoopForm,
    StatementForm,
    TestForm,
)

FORMS: Final[dict[str, Form]] = (
    base.FORMS
    | bits.FORMS
    | coroutine.FORMS
    | errors.FORMS
    | iterators.FORMS
    | selection.FORMS
    | math.FORMS
    | text.FORMS
    | table.FORMS
)
STATEMENT_FORMS: Final[dict[str, StatementForm]] = (
    base.STATEMENT_FORMS
    | errors.STATEMENT_FORMS
    | table.STATEMENT_FORMS
    | text.STATEMENT_FORMS
)
LOOP_FORMS: Final[dict[str, LoopForm]] = text.LOOP_FORMS
TEST_FORMS: Final[dict[str, TestForm]] = text.TEST_FORMS
