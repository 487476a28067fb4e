"""Speeds up black by hiding the statements that are already in its style.

Black's time goes by the token, and most of `unparse`'s lines are short and need no
change. Each is replaced by a placeholder around which black puts the same blank lines,
and is restored afterwards. So are the headers and docstrings of functions, which are
simple to lay out here. This saves a quarter to a half of the time to transpile.

    def f(a: Items) -> None:        def ǂ():
        x = g(a)                        ǂ
        if x:                           if ǂ:
            return                          y = a[x + 1:]
        for x in a:
            y = a[x + 1:]
"""

import re
from textwrap import dedent, indent
from typing import Final

from intopy.emit.literals import LINE_LENGTH

# One column wide, so that no placeholder is longer than what it replaces.
_MARK: Final = "ǂ"
_PLACEHOLDERS: Final = {
    "run": _MARK,
    "head": f"if {_MARK}:",
    "clause": f"elif {_MARK}:",
    "import": f"import {_MARK}",
    "definition": f"def {_MARK}():",
}
_PLACEHOLDER: Final = re.compile(rf"^[ a-z]*+{_MARK}.*", re.MULTILINE)

# Whatever black might respell is left out: slices, powers, exponents, most escapes,
# trailing commas, brackets that could be redundant, and characters that could be wide.
_CODE: Final = r"""(?:
      f?" (?: [ !\#-\[\]-~] | \\[\\nrt] )*+ "
    | [A-Za-z_] \w*+ (?!")
    | [ )\[\]=<>!+\-/%&|^~]
    | (?<= [\w)\]"] ) \(
    | ,(?=\ ) (?! \ = | \ in\ ) | (?<!\ ) \.(?=\w) | \*(?!\*) | := | \(\)
    | (?: 0x[0-9A-F]++ | \d++ (?:\.\d++)? ) (?! \w | \ ?\. )
    | (?: (?<= [-+*/%&|^]\ ) | (?<= \ and\ | \ not\ ) | (?<= \ or\ ) ) \(
)++"""
_SIMPLE: Final = rf"""
    (?=[A-Za-z_]) (?! from\ | import\ ) (?: \w++ :\ )? {_CODE} (?<= [\w)\]"] )"""
_HEAD: Final = rf"(?: if | while | for | with ) \ {_CODE} :"
_CLAUSE: Final = rf"elif \ {_CODE} :"
_TYPE: Final = r"""(?:
    [A-Za-z_] \w*+ (?: \[ (?: [A-Za-z_] \w*+ | ,\ | \ \|\ | \(\) )++ \] )? (?: \ \|\ )?
)++"""
_PARAMETERS: Final = rf"""(?:
      (?: \*? \w++ :\ {_TYPE} (?: =None )? (?: ,\ )? )++
    | (?: \*? \w++ (?: =None )? (?: ,\ )? )*+
)"""
_PROSE_LINE: Final = r'(?: [ !\#-\[\]-~] | "(?!") )*+ (?<!\ )'
_PROSE: Final = rf"(?=[!\#-~]) {_PROSE_LINE} (?: (?: \n {_PROSE_LINE} )++ (?<=\n) )?"
_FITS: Final = rf"(?= .{{,{LINE_LENGTH}}}+ $ )"
_PREFORMATTED: Final = re.compile(
    rf"""^ (?:
        # A docstring, whose lines may look like code.
        \ *+ "{{3}} (?s: [^"\\]++ | \\. | "(?!"") )*+ "{{3}}
      | {_FITS} (?P<margin> \ *+ ) (?:
            # Whole statements, which no later line continues.
            (?P<run> {_SIMPLE} | {_HEAD} ) $
            (?: \n {_FITS} (?P=margin) \ *+
                (?: {_SIMPLE} | {_HEAD} | {_CLAUSE} | else: ) $ )*
            (?! \n++ (?P=margin) (?: \ | else: | elif\ ) )
          | (?P<head> {_HEAD} ) $
          | (?P<clause> {_CLAUSE} ) $
          | (?P<import> from\ [\w.]++ \ import\ [\w ,]++ ) $
        )
      | (?P<decorators> (?: {_FITS} \ *+ @ (?=\w) {_CODE} \n )*+ )
        (?P<opening> (?P<indent> \ *+ ) def\ \w++ \( ) (?P<parameters> {_PARAMETERS} )
        (?P<closing> \) (?: \ ->\ {_TYPE} )? : ) $
        # Only above a statement that black would not set apart with a blank line.
        (?: \n (?P=indent) \ {{4}} "{{3}} (?P<docstring> {_PROSE} ) "{{3}}
            (?= \n (?P=indent) \ {{4}} (?! def\ | class\ | async\ ) \w ) )?
        (?P<definition>)
        # A body of `...` would join its header.
        (?! \n \ *+ \. )
    )""",
    re.ASCII | re.MULTILINE | re.VERBOSE,
)


def hide_preformatted(text: str) -> tuple[str, list[str]]:
    """Takes `unparse`'s text. Also gives the lines that each placeholder hides."""
    originals: list[str] = []

    def replace(found: re.Match[str]) -> str:
        kind = found.lastgroup
        lines = _header(found) if kind == "definition" else found[0]
        if kind is None or lines is None:
            return found[0]
        originals.append(lines)
        return (found["margin"] or found["indent"] or "") + _PLACEHOLDERS[kind]

    return text if _MARK in text else _PREFORMATTED.sub(replace, text), originals


def _header(found: re.Match[str]) -> str | None:
    """A function's decorators, `def` and docstring in black's layout, if simple."""
    opening, parameters, closing = found.group("opening", "parameters", "closing")
    margin = found["indent"] + "    "
    if ": " in parameters:
        parameters = parameters.replace("=", " = ")
    lines = [opening + parameters + closing]
    if len(lines[0]) > LINE_LENGTH and ", " in parameters and "[" not in parameters:
        inner = [margin + parameters]
        if len(inner[0]) > LINE_LENGTH:
            inner = [f"{margin}{each}," for each in parameters.split(", ")]
        lines = [opening, *inner, found["indent"] + closing]
    if max(map(len, lines)) > LINE_LENGTH:
        return None
    if found["docstring"]:
        summary, newline, rest = found["docstring"].partition("\n")
        rest = newline and f"\n{indent(dedent(rest), margin)}{margin}"
        lines.append(f'{margin}"""{summary}{rest}"""')
    return found["decorators"] + "\n".join(lines)


def restore(formatted: str, originals: list[str]) -> str:
    if not originals:
        return formatted
    remaining = iter(originals)
    return _PLACEHOLDER.sub(lambda _: next(remaining), formatted)
