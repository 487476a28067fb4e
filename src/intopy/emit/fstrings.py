"""What the field of an f-string can hold."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from typing import Final

from intopy.emit.comments import attached_comments
from intopy.emit.walking import walk

_AWKWARD: Final = (ast.JoinedStr, ast.NamedExpr, ast.Lambda, ast.Starred, ast.Yield)
_LARGEST_FIELD: Final = 12
# Printable, with no quote, backslash, `#` or brace.
_SIMPLE_TEXT: Final = re.compile(r"[ !$-&(-\[\]-z|~]*")


def fits_a_field(code: ast.expr, beside: Iterable[ast.expr] = ()) -> bool:
    """black can't fold a field, and Python 3.11 allows only simple text in one.

    `beside` are the f-string's other parts. Their quotes would then need escapes.
    """
    parts = walk([code])
    texts = [it.value for it in parts if type(it) is ast.Constant]
    texts = [it for it in texts if isinstance(it, str)]
    has_quotes = any('"' in str(it.value) for it in beside if type(it) is ast.Constant)
    return (
        len(parts) <= _LARGEST_FIELD
        and not (texts and (has_quotes or type(code) is ast.BinOp))
        and all(_SIMPLE_TEXT.fullmatch(str(each)) for each in texts)
        and not any(isinstance(it, _AWKWARD) or attached_comments(it) for it in parts)
    )
