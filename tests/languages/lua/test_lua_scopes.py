from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax.lexer import lua_source
from intopy.languages.lua.syntax.parser import parse


def analyse(text):
    source = lua_source("c", text.encode())
    scopes = analyse_scopes(parse(source), source, primitives_of())
    return scopes, {each.name: each for each in scopes.declared.values()}


def names(variables):
    return [variable.name for variable in variables]


def test_a_local_is_visible_only_after_its_statement():
    text = "local x = x do local x = x end repeat local y until y return x, y"
    scopes, _ = analyse(text)
    first, _, third = scopes.declared.values()
    assert list(scopes.locals.values()) == [first, third, first]
    assert names(scopes.globals) == ["x", "y"]


def test_globals_belong_to_the_nearest_environment():
    scopes, variables = analyse("a = _ENV local _ENV = {} b()")
    assert list(scopes.globals.values()) == [scopes.environment, variables["_ENV"]]
    assert (scopes.environment.reads, scopes.environment.indexings) == (2, 1)


def test_captures_pass_through_the_functions_between():
    scopes, variables = analyse("""local a, b
        local function outer() return function(...) b = g(a, ...) b = 1 end end""")
    main, outer, inner = scopes.functions.values()
    assert names(outer.upvalues) == names(inner.upvalues) == ["b", "_ENV", "a"]
    assert main.upvalues == outer.assigned_upvalues == []
    assert names(inner.assigned_upvalues) == ["b"]
    assert variables["a"].captured_by == variables["b"].captured_by == [outer]
    assert variables["b"].is_assigned_by_closure and not variables["a"].is_assigned
    assert (inner.uses_vararg, outer.uses_vararg) == (True, False)
    assert (len(outer.returns), len(inner.returns)) == (1, 0)


def test_reads_and_indexings():
    _, variables = analyse("local t t.a = t[t] t:m() function t.f() end t = 1")
    assert (variables["t"].reads, variables["t"].indexings) == (5, 3)
    assert variables["t"].is_assigned and not variables["t"].is_assigned_by_closure


def test_initializers():
    _, variables = analyse("local a, b, c = 1, f() local d = f() local e, g = 1")
    assert [name for name, each in variables.items() if each.initializer] == [*"ade"]


def test_variables_in_loops():
    _, variables = analyse("""local a
        for b in f do local c = function(d) local e end end
        ::top:: local g do local h end if g then goto top end local i""")
    assert [name for name, each in variables.items() if each.is_in_loop] == [*"bcgh"]


def test_gotos_find_their_labels():
    scopes, _ = analyse("goto a\ndo goto a\n::a:: end\n::a::\ndo goto a end")
    lines = {goto.line: label.line for goto, label in scopes.labels.items()}
    assert lines == {1: 4, 2: 3, 5: 4}
