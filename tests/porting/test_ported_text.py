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
    *("^%s*(.-)%s*$", "[ a]*(.-)[ a]*$", "^[a ]+", "%s+$", "^a*$", "^.?$"),
    *("(%s)%1", "%.", "[]^-]", "%p", "%c", "b?", "\\\\", "%(", "c.$", "%b()"),
]
SEARCHES = [
    "print((s:match(P)), s:match(P) or s:match('b') or 0, (s:gsub(P, '')))",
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
    "print(tonumber(arg[1]) or -1, tonumber(s:match('%d+')), tonumber(s) or #s)",
]
BYTES = [
    "local t = {s:byte(1, -1)} print(string.char(65, table.unpack(t)):reverse())",
    "local t = {#s, 1, 2, 3, 4} print(('>I2Bf'):pack(table.unpack(t)):byte(2, 4))",
    "print(string.pack('>B i2 I8 f d', #s, -#s, -#s, #s / 3, #s):byte(1, -1))",
    "for i = -4, -2 do print(('>i2'):unpack(s .. '\\255\\1ab', i)) end",
    "for i = 1, #s do local a, b = ('<bI8'):unpack(s:rep(20), i) print(a, b) end",
    "for at, code in utf8.codes(s .. '\\u{20AC}') do print(at + code) end",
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
# A recorded run lets these raise instead of giving nil.
FOUND = [
    "local k, v = (s .. 'k=v'):match('(%a)=(%a)') print(k .. v)",
    "local a, b, c = (s .. 'k=v'):match('(%a)(=)(%a)') print(a .. b .. c)",
    "local a, b = (s .. 'k=v'):match('()=()') print(a + b, s:match('^%s*(.-)%s*$'))",
    "local a, b, c = (s .. '=1'):find('=(%d)') print(a, b, c, ((s .. '1'):find('%d')))",
    "local a, b = (s .. '=='):find('==', 1, true) print(a, b, ((s .. '='):find('=')))",
    "local t = s .. 'z' for i = 1, #t do print(t:byte(i) + t:byte(-1)) end",
    "local function f(t) return t:match('(%a)=(%a)') end print(f(s .. 'k=v'))",
    "local function f(t) return t:match('(%a)=(%a)') end local a, b = f(s) print(a, b)",
    "local function f(t) return t:gsub('a', 'b') end print(f(s))",
    "local t = load('return ...')(s) print(t:upper(), load('return ...')(s):sub(2))",
]
TEXT = [
    "print((s .. 'éa'):upper(), ('É' .. s):lower(), ((s .. 'é٣'):gsub('%d', '#')))",
    "for word in (s .. ' né\\u{A0}e'):gmatch('%S+') do print(word) end",
    "print((s .. 'é=ü'):match('([^=]+)=(.*)$') or '', ((s .. 'é'):gsub('%W+', '-')))",
    "io.write(s, 1, 'é\\n') print(string.char(65), ('%s é'):format(s))",
]
GROUPS = {
    "found": FOUND,
    "text": TEXT,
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
    porter = LuaPorter(project)
    if group == "found":
        porter.record(Run("main.lua"))
    draft = porter.translate(frozenset())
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
    assert group != "text" or "byte_strings" not in draft.files["main.py"]
    expected = output_of("lua5.4", "main.lua")
    assert output_of(sys.executable, "-m", "ported.main") == expected
