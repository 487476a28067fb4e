import pytest

from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax.lexer import lua_source
from intopy.languages.lua.syntax.parser import parse
from intopy.syntax.diagnostics import MAXIMUM_ERRORS, SourceError


def source_error(text):
    source = lua_source("a.lua", text if isinstance(text, bytes) else text.encode())
    with pytest.raises(SourceError) as caught:
        analyse_scopes(parse(source), source, primitives_of())
    return caught.value


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("if a != b then\n  f()\nend", "use '~=' for 'not equal'"),
        ("if a && b then f() end", "use 'and'"),
        ("while a || b do f() end", "use 'or'"),
        ("if !a then f() end", "use 'not'"),
        ("x += 1", "x = x + y"),
        ("x ..= 'a'", "x = x .. y"),
        ("if x = 1 then\n  f()\nend", "use '==' to compare"),
        ("if (x = 1) then f() end", "use '==' to compare"),
        ("repeat f() until x = 1", "use '==' to compare"),
        ("x == 1", "use '=' to assign"),
        ("if a then\n  f()\nelse if b then\n  g()\nend", "write 'elseif'"),
        ("if a then\nelif b then\n  f()\nend", "write 'elseif'"),
        ("// it's a note for you\nx = 1", "a comment starts with '--'"),
        ("x = 1 // add one to it", "a comment starts with '--'"),
        ("t = {\n  a = 1\n  b = function()\n    f()\n  end,\n}", "expected ','"),
        ("t = {a: 1}", "name = value"),
        ("t = [1, 2]", "between braces"),
        ("if x == 'a then return end\nf()", "unfinished string"),
        ("x = 'a\\d'", "patterns escape with '%'"),
        ("x = “a”", "unexpected character '“'"),
        ("x = 1..2", "space between a number and '..'"),
        ("fucntion f(a)\n  return a\nend", "did you mean 'function'?"),
        ("if a then\n  f()\nedn", "did you mean 'end'?"),
        ("for i = 1, 2 do continue end", "goto continue"),
        ("local end = 1\nf()", "reserved word"),
        ("if (x) {\n  y = 1\n} else {\n  f()\n}", "1:8: error: a block takes no"),
        ("function f() {\n  return 1\n}", "a block takes no braces"),
        ("\n\nfunction f()\n  g()\n", "close the 'function' on line 3"),
        ("function f()\n  return 1\n\nfunction g() end", "'function' on line 1"),
        ("function f()\n  for a in b do\n    g()\nend\nf()", "'for' on line 2"),
        ("f(function()\n  if a then\n    b()\nend)\nx = 1", "'if' on line 2"),
        ("function f()\n  print(1\n  x = 2\nend", "close the '(' on line 2"),
        ("function f()\n  return 1\n  local x\nend", "after a 'return'"),
        ("f()\nend\ng()", "no open block"),
        ("goto a\nlocal x\n::a:: f()", "skips this declaration"),
        ("x = 1".encode("utf-16"), "UTF-16"),
        ("x = 1".encode("utf-16-be"), "UTF-16"),
        (b"\x7fELF\x02\x01\x01\0\0\0\n\x01\n\x02", "binary file"),
        (b"\x1bLuaT\0\x19\x93\r\n", "precompiled"),
    ],
)
def test_one_error_gives_one_diagnostic_with_its_cause(text, words):
    error = source_error(text)
    assert words in str(error)
    assert len(error.diagnostics) == 1


def test_several_errors_in_one_run():
    error = source_error("""local k <const> = 1
k = 2
function f(a b)
  if a != 1 then
    x = = 2
  end
  return ...
end
t = {1 2}
function g()
""")
    assert [
        (each.code, error.source.line_of(each.labels[0].start))
        for each in error.diagnostics
    ] == [
        ("constant-assigned", 2),
        ("expected-token", 3),
        ("foreign-operator", 4),
        ("expected-expression", 5),
        ("missing-comma", 9),
        ("unclosed-block", 10),
    ]


@pytest.mark.parametrize("line", ["x = = 1\n", "break\n"])
def test_errors_are_capped(line):
    assert len(source_error(line * 1000).diagnostics) == MAXIMUM_ERRORS
