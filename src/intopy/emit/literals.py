"""String literals that come out the same on every version of Python.

`repr` and `ast.unparse` consult the interpreter's Unicode tables, which differ.
"""

import re
from keyword import iskeyword
from typing import Final
from unicodedata import lookup

LINE_LENGTH: Final = 88
# Controls, format characters, odd spaces, surrogates and the private use areas.
_INVISIBLE: Final = re.compile(
    r"[\0-\x1f\x7f-\xa0\xad\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u1680"
    r"\u180e\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000\ud800-\uf8ff\ufdd0-\ufdef"
    r"\ufeff\ufff0-\ufffb\ufffe\uffff\U000110bd\U000110cd\U00013430-\U0001343f"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U00040000-\U0010ffff]"
)


def visible(text: str) -> str:
    """`text` with an escape for each character that a reader could not see."""
    return _INVISIBLE.sub(lambda found: ascii(found[0])[1:-1], text)


def best_quote(text: str) -> str:
    """The quote that needs the fewest escapes, as black chooses it."""
    return "'" if text.count('"') > text.count("'") else '"'


def escaped(text: str, quote: str) -> str:
    return visible(text.replace("\\", "\\\\").replace(quote, "\\" + quote))


def string_literal(text: str) -> str:
    quote = best_quote(text)
    return quote + escaped(text, quote) + quote


def raw_literal(text: str) -> str:
    """A raw string, if that saves escapes and can hold the text."""
    quote = best_quote(text)
    if "\\" not in text or text[-1] == "\\" or quote in text or visible(text) != text:
        return string_literal(text)
    return f"r{quote}{text}{quote}"


def docstring_literal(text: str) -> str:
    body = "\n".join(map(visible, text.replace("\\", "\\\\").split("\n")))
    # A quote needs an escape only where it could end the literal.
    return '"""' + re.sub(r'"(?=""|"?\Z)', r'\\"', body) + '"""'


def escape_keyword(name: str) -> str:
    """Makes a keyword usable as an attribute, by writing its first letter in bold.

    Python normalises the letter to a plain one only after it has looked for keywords.
    """
    if not iskeyword(name):
        return name
    return lookup(f"MATHEMATICAL BOLD SMALL {name[0].upper()}") + name[1:]
