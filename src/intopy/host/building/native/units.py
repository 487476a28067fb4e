"""Makes the C file of each module depend on as little of the others as it can.

Object files are cached by their text, so an edit then recompiles only what it affects.
This leans on the layout of mypyc's C. A declaration that it wrongly drops is an error
of the compiler's, never a wrong program.
"""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Mapping
from typing import Final

_WORD: Final = re.compile(r"\w+")
_OWN_INCLUDE: Final = re.compile(r'^#include "(__native\w*\.h)"\n', re.MULTILINE)
_DECLARATION: Final = re.compile(
    r"^extern [^(\[\n]*?(\w+)(?:[(\[].*)?;\n"
    r"|^typedef struct \{\n(?: .*\n)*\} (\w+);\n+"
    r"|^#ifndef MYPYC_DECLARED_(\w+)\n(?:.*\n)*?#endif\n+",
    re.MULTILINE,
)
_FUNCTION: Final = re.compile(
    r"^(?!static)(\w[^(\n]*\b(CPyDef_\w+)\(.*\)) \{\n(?:(?!\}\n).*\n)*\}\n",
    re.MULTILINE,
)
_STATIC: Final = re.compile(r"^static\s[^(=;\[]*?(\w+) ?[(=;\[]", re.MULTILINE)
_CALL: Final = re.compile(r"\bCPyDef_\w+(?=\()")
_LITERAL: Final = re.compile(r"(?<=[ )])CPyStatics\[(\d+)\]")
_LITERALS_MADE: Final = re.compile(r"if \(CPyStatics_Initialize\([^}]*\}\n")
# In lines of C. The compiler would not inline a longer function.
_SMALL: Final = 200


def separate_units(files: Mapping[str, str]) -> dict[str, str]:
    """Takes and gives the files that mypyc writes with `multi_file`."""
    main = next(name for name, text in files.items() if _LITERALS_MADE.search(text))
    units = {name: text for name, text in files.items() if name.endswith(".c")}
    del units[main]
    small = {name: _small_functions(text) for name, text in units.items()}
    includes = "".join(it[0] for it in _OWN_INCLUDE.finditer(files[main]))
    header = _expanded(includes, files, set())
    tables, filling = "", ""
    for name, text in units.items():
        others = ChainMap(*(each for home, each in small.items() if home != name))
        text = _with_callees(_OWN_INCLUDE.sub("", text), others)
        table = f"CPyStatics{name.removesuffix('.c').encode().hex()}"
        text, indexes = _with_own_literals(text, table)
        units[name] = f"{_needed_part(header, text)}extern PyObject *{table}[];\n{text}"
        tables += f"PyObject *{table}[{len(indexes) + 1}];\n"
        for own, shared in enumerate(indexes):
            filling += f"    {table}[{own}] = CPyStatics[{shared}];\n"
    rest = _LITERALS_MADE.sub(lambda it: it[0] + filling, files[main])
    return units | {main: header + tables + _OWN_INCLUDE.sub("", rest)}


def _expanded(text: str, files: Mapping[str, str], seen: set[str]) -> str:
    def contents(include: re.Match[str]) -> str:
        if include[1] in seen:
            return ""
        seen.add(include[1])
        return _expanded(files[include[1]], files, seen)

    return _OWN_INCLUDE.sub(contents, text)


def _small_functions(text: str) -> dict[str, re.Match[str]]:
    """Those that name nothing which is private to their file."""
    private = set(_STATIC.findall(text))
    return {
        found[2]: found
        for found in _FUNCTION.finditer(text)
        if found[0].count("\n") <= _SMALL
        and private.isdisjoint(_WORD.findall(found[0]))
    }


def _with_callees(text: str, others: Mapping[str, re.Match[str]]) -> str:
    """Gives a module its own copies of others' small functions, to inline."""
    copied: dict[str, re.Match[str]] = {}
    pending = [text]
    while pending:
        for name in _CALL.findall(pending.pop()):
            if name in others and name not in copied:
                copied[name] = others[name]
                pending.append(others[name][0])
    heads = "".join(f"static {found[1]};\n" for found in copied.values())
    bodies = "".join(f"static {found[0]}" for found in copied.values())
    return _CALL.sub(
        lambda call: f"Copy_{call[0]}" if call[0] in copied else call[0],
        heads + text + bodies,
    )


def _with_own_literals(text: str, table: str) -> tuple[str, list[str]]:
    """mypyc numbers all literals together, so a new one would change every module."""
    indexes: dict[str, int] = {}

    def own(literal: re.Match[str]) -> str:
        return f"{table}[{indexes.setdefault(literal[1], len(indexes))}]"

    return _LITERAL.sub(own, text), list(indexes)


def _needed_part(header: str, text: str) -> str:
    used = set(_WORD.findall(text + _DECLARATION.sub("", header)))
    needed = []
    # A declaration may name earlier ones.
    for found in reversed([*_DECLARATION.finditer(header)]):
        if (found[1] or found[2] or found[3]) in used:
            needed.append(found.start())
            used.update(_WORD.findall(found[0]))
    kept = set(needed)
    return _DECLARATION.sub(lambda it: it[0] if it.start() in kept else "", header)
