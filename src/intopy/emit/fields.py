"""What the field of an f-string can hold."""

from __future__ import annotations

import ast
import re
from typing import Final

from intopy.emit.comments import attached_comments
from intopy.emit.walking import walk

_LARGEST_FIELD: Final = 12
# Printable, with no quote, backslash, `#` or brace.
_SIMPLE_TEXT: Final = re.compile(r"[ !$-&(-\[\]-z|~]*")


def fits_a_field(code: ast.expr) -> bool:
    """black can't fold an f-string's field, and Python 3.11 allows only simple text."""
    parts = walk([code])
    return len(parts) <= _LARGEST_FIELD and not any(
        isinstance(part, (ast.JoinedStr, ast.NamedExpr, ast.Lambda, ast.Yield))
        or attached_comments(part)
        or type(part) is ast.Constant
        and isinstance(part.value, str)
        and not _SIMPLE_TEXT.fullmatch(part.value)
        for part in parts
    )
