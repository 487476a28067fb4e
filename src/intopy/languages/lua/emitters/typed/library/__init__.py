"""The forms of library functions. `porting.inference.library` has their types."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.emitters.typed.library import base, math, string, table
from intopy.languages.lua.emitters.typed.library.calls import (
    Form,
    LoopForm,
    StatementForm,
)

FORMS: Final[dict[str, Form]] = base.FORMS | math.FORMS | string.FORMS | table.FORMS
STATEMENT_FORMS: Final[dict[str, StatementForm]] = (
    base.STATEMENT_FORMS | table.STATEMENT_FORMS
)
LOOP_FORMS: Final[dict[str, LoopForm]] = {}
