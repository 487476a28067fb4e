"""The forms of `string`, `io` and `os`."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.emitters.typed.library.text import (
    files,
    formats,
    packing,
    replacing,
    searching,
    strings,
    system,
)

FORMS: Final = (
    files.FORMS
    | formats.FORMS
    | packing.FORMS
    | replacing.FORMS
    | searching.FORMS
    | strings.FORMS
    | system.FORMS
)
STATEMENT_FORMS: Final = files.STATEMENT_FORMS | system.STATEMENT_FORMS
LOOP_FORMS: Final = files.LOOP_FORMS | searching.LOOP_FORMS
TEST_FORMS: Final = searching.TEST_FORMS
