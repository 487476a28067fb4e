"""Patterns as regular expressions, spelled for people rather than for speed."""

from __future__ import annotations

import ast
import re
from itertools import groupby
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.typed.library.calls import Call
from intopy.languages.lua.inferred.patterns import Pattern
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import key_of
from intopy.runtime.lua.patterns.items import EVERY_BYTE, REPEATS, Item, parse_pattern

_SHORTHANDS: Final = {name: parse_pattern(f"%{name}")[0].members for name in "ds"}
_CONTROLS: Final = {"\t": r"\t", "\n": r"\n", "\r": r"\r"}
_MOST_STRIPPED: Final = 10
_MARKS: Final = {"open": "(", "close": ")", "position": "()", "end": r"\Z"}
_ESCAPE_OR_SET: Final = re.compile(r"\\.|\[(?:\\.|[^\]])*\]")


def compiled(call: Call, pattern: Pattern, prefix: str = "") -> ast.expr:
    """A constant of the module. It leaves out the pattern's anchor."""
    emitter = call.emitter
    source = prefix + "".join(map(_item, pattern.items))

    def make() -> ast.expr:
        kind = build.RAW if "\\" in source else None
        code = build.call(emitter.standard("re", "compile"), ast.Constant(source, kind))
        flags = ["ASCII"] * bool(re.search(r"\\[dsDS]", source))
        flags += ["DOTALL"] * ("." in _ESCAPE_OR_SET.sub("", source))
        if flags:
            names = [emitter.standard("re", it) for it in flags]
            code.args.append(build.union(names))
        return code

    return emitter.constant(("pattern", source), _name(call), make)


def _name(call: Call) -> str:
    """After the function that has it, or else after the text that it searches."""
    subject, owner = call.nodes[0], call.emitter.scope.name
    text = subject.local.variable.name if type(subject) is ir.Read else key_of(subject)
    text = None if text and text.lower() in owner.lower() else text
    words = [it.strip("_").upper() for it in (owner, text) if it and len(it) > 2]
    names = [f"_{'_'.join([*words[:count], 'PATTERN'])}" for count in (1, 2)]
    return names[names[0] in call.emitter.imports.origins]


def few_characters(members: int) -> ast.Constant | None:
    """A small set, as `str.strip` takes one."""
    if members >> 128 or not 0 < members.bit_count() <= _MOST_STRIPPED:
        return None
    return ast.Constant("".join(chr(it) for it in range(128) if members >> it & 1))


def _item(item: Item) -> str:
    if item.kind in _MARKS:
        return _MARKS[item.kind]
    if item.kind == "reference":
        return f"(?:\\{item.capture})"
    if item.kind == "frontier":
        # Lua sees a zero byte beyond each end of the subject.
        if item.members & 1:
            outside = _set(item.members ^ EVERY_BYTE)
            return f"(?<={outside})(?!{outside})"
        return f"(?<!{_set(item.members)})(?={_set(item.members)})"
    repeat = item.kind.replace("-", "*?") if item.kind in REPEATS else ""
    return _set(item.members) + repeat


def _set(members: int) -> str:
    if members in (0, EVERY_BYTE):
        return "." if members else r"[^\s\S]"
    if members.bit_count() == 1:
        return _character(members.bit_length() - 1, r"\.^$*+?{}[]|()")
    # A set that holds all beyond ASCII must also hold all beyond a byte, for text.
    is_complement = members >> 128 == EVERY_BYTE >> 128
    members ^= EVERY_BYTE if is_complement else 0
    listed = ""
    for name, bits in _SHORTHANDS.items():
        if members == bits:
            return "\\" + (name.upper() if is_complement else name)
        if members & bits == bits and not (name == "d" and members >> 65 & 1):
            listed, members = f"{listed}\\{name}", members ^ bits
    for is_member, run in groupby(range(256), lambda code: members >> code & 1):
        codes = [_character(code, r"\^-[]") for code in run] if is_member else []
        listed += f"{codes[0]}-{codes[-1]}" if len(codes) > 3 else "".join(codes)
    return f"[{'^' * is_complement}{listed}]"


def _character(code: int, special: str) -> str:
    character = chr(code)
    if character in special:
        return "\\" + character
    return _CONTROLS.get(character) or (
        character if 32 <= code < 127 else f"\\x{code:02x}"
    )
