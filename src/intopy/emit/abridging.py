"""Sparing black the statements that it would leave as they are.

Black's time goes by the token, and most of `unparse`'s lines are short and already in
its style. Those give way to stand-ins, around which black puts the same blank lines.

    def f(a: Items) -> None:        def ǂ():
        x = g(a)                        ǂ
        if x:                           if ǂ:
            return                          y = a[x + 1:]
        for x in a:
            y = a[x + 1:]
"""

import re
from typing import Final

from intopy.emit.spelling import LINE_LENGTH

# One column wide, so that no stand-in is longer than what it replaces.
_MARK: Final = "ǂ"
_STAND_INS: Final = {
    "run": _MARK,
    "head": f"if {_MARK}:",
    "clause": f"elif {_MARK}:",
    "decorator": f"@{_MARK}",
    "import": f"import {_MARK}",
    "definition": f"def {_MARK}():",
}
_STAND_IN: Final = re.compile(rf"^[ @a-z]*+{_MARK}.*", re.MULTILINE)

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
_FITS: Final = rf"(?= .{{,{LINE_LENGTH}}}+ $ )"
_SETTLED: Final = re.compile(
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
          | (?P<decorator> @ (?=\w) {_CODE} ) $
          | (?P<import> from\ [\w.]++ \ import\ [\w ,]++ ) $
          | (?P<definition> def\ \w++ \( {_PARAMETERS} \) (?: \ ->\ {_TYPE} )? : ) $
            # A body of `...` would join its header.
            (?! \n \ *+ \. )
        )
    )""",
    re.ASCII | re.MULTILINE | re.VERBOSE,
)


def abridge(text: str) -> tuple[str, list[str]]:
    """Takes `unparse`'s text. Also gives the lines for which each stand-in stands."""
    originals: list[str] = []

    def replace(found: re.Match[str]) -> str:
        lines, kind = found[0], found.lastgroup
        if kind == "definition" and ": " in lines:
            lines = lines.replace("=", " = ")
            kind = kind if len(lines) <= LINE_LENGTH else None
        if kind is None:
            return lines
        originals.append(lines)
        return found["margin"] + _STAND_INS[kind]

    return text if _MARK in text else _SETTLED.sub(replace, text), originals


def restore(formatted: str, originals: list[str]) -> str:
    if not originals:
        return formatted
    remaining = iter(originals)
    return _STAND_IN.sub(lambda _: next(remaining), formatted)
