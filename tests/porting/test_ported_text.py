"""The forms of `string` give what lua5.4 gives, on inputs that no run recorded."""

import os
import subprocess
import sys

import pytest
from command_line import not_under_wine

from intopy.emit.ports import Run
from intopy.languages.lua.porting.driver import LuaPorter
from intopy.languages.lua.porting.project import read_project

pytestmark = not_under_wine

SUBJECTS = (
    r"""{"", "a", "abc", " a b  ", "k=v, x=12", "a.b\\c\n", "(a(b))%", "A-]^\0z"}"""
)
PATTERNS = [
    *("", "a", "^a", "a*", "^%s*", "%s*$", ".", ".-", "%w+", "%W", "[%d.]+", "[^%s,]*"),
    *("(%w)=(%w+)", "(%w)(=)(%w+)", "()", "()b()", "^(.-)%s*$", "%f[%w]%w", "%f[%z]"),
    *("(%s)%1", "%.", "[]^-]", "%p", "%c", "b?", "\\\\", "%(", "c.$", "%b()"),
]
SEARCHES = [
    "print((s:match(P)))",
    "local a, b, c = s:match(P) print(a, b, c)",
    "local a, b, c = s:find(P) print(a, b, c)",
    "if s:find(P) then print(s) end",
    "for i = -3, 11, 2 do local a, b = s:find(P, i) print(a, b) end",
    "for i = 0, 11, 3 do print((s:match(P, i))) end",
    "for a, b in s:gmatch(P) do print(a, b) end",
    "print((s:gsub(P, '<%0\\\\%%1>')), (s:gsub(P, '-', 1)), (s:gsub(P, '%11')))",
    "local a, n = s:gsub(P, '') print(a, n)",
    "print((s:gsub(P, function(x) return '[' .. x .. ']' end)))",
    "print((s:gsub(P, function(x) if x == 'a' then return 1.5 end end, #s - 2)))",
    "local t = {a = 'A', k = ''} print((s:gsub(P, t)))",
]
POSITIONS = [
    "for i = -5, 5 do for j = -5, 5 do print(s:sub(i, j)) end print(s:sub(i)) end",
    "for i = 0, 4 do print(s:sub(i, i), s:sub(i, 2), s:sub(i + 1), s:sub(i, -2)) end",
    "for i = -4, -2 do print(s:sub(i), s:sub(i, i), s:sub(1, i), s:sub(i, 2)) end",
    "print(s:sub(0), s:sub(-1), s:sub(2, -1), s:sub(1, 0), s:sub(4 / 2, 6 / 2))",
    "for i = -1, 2 do print(s:rep(i), s:rep(i, ', ')) end",
    "for i = -9, 12 do local a, b = s:find('', i, true) print(a, b) end",
    "for i = 1, 4 do print((s:find('b', i)), s:find('.', i, true) == nil) end",
    "print(s:upper(), s:lower(), s:len(), tonumber(s, 16), tonumber(s, 36))",
    "io.write(s, #s, '\\n')",
]
BYTES = [
    "print(select('#', s:match('(%w)=(%w)')), select('#', s:find('b')))",
    "for i = -5, 5 do print(s:byte(i) or 'none', select('#', s:byte(i))) end",
    "local a, b = s:byte(2, 3) print(a, b, s:byte(-2, -1))",
    "print(s:reverse(), string.char(65, #s + 200), (s .. '\\233\\255'):upper())",
    "print((('\\200' .. s):gsub('[\\128-\\255]', '?')), ('\\160\\133'):match('%s'))",
    "local a, b, at = string.unpack('<i2B', s .. '\\255\\254\\253') print(a, b, at)",
]
WHOLE_FORMATS = ["d", "5d", "-5d", "05d", "+d", "-05i", "x", "04X", "o", "g", ".1s"]
REAL_FORMATS = [".0f", "08.2f", "-8.1f", "+g", ".3e", "G", ".14g", "s", "9s"]
FORMATS = [
    *(
        f"for _, n in ipairs{{0, 7, -42, 1 << 62}} do print(('%{it}|'):format(n)) end"
        for it in WHOLE_FORMATS
    ),
    *(
        "for _, x in ipairs{0.5, -0.0, 1e20, 2.5e-7, math.huge, -math.huge} do"
        f" print(('%{it}|'):format(x), ('%{it}|'):format(x - x)) end"
        for it in REAL_FORMATS
    ),
    "print(('%d%% {%s} %-5s|%5.2s'):format(6 / 2, nil, true, 'abc'))",
    "print(('\\195\\169a'):upper(), ('\\195\\137'):lower())",
]
GROUPS = {
    "searches": [
        search.replace("P", f'"{pattern}"')
        for pattern in PATTERNS
        for search in SEARCHES
    ],
    "positions": POSITIONS + FORMATS,
    "bytes": BYTES,
}


@pytest.mark.parametrize("group", GROUPS)
def test_forms_agree_with_lua(group, tmp_path):
    source = f"local subjects = {SUBJECTS}\n" + "".join(
        f"print('case {number}') for _, s in ipairs(subjects) do {case} end\n"
        for number, case in enumerate(GROUPS[group])
    )
    (tmp_path / "main.lua").write_text(source)
    project = read_project(tmp_path, {"main.lua": source.encode()}, [Run("main.lua")])
    draft = LuaPorter(project).translate(frozenset())
    (tmp_path / "ported").mkdir()
    for name, text in draft.files.items():
        (tmp_path / "ported" / name).write_text(text, encoding="utf-8")

    def output_of(*command):
        environment = os.environ | {"PYTHONUTF8": "1"}
        ended = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True
        )
        assert ended.stderr == b""
        return ended.stdout.split(b"case ")

    assert not draft.exact
    expected = output_of("lua5.4", "main.lua")
    assert output_of(sys.executable, "-m", "ported.main") == expected
