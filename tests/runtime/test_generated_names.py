import sys

from intopy.runtime.naming import generated_stem


def test_no_module_of_this_python_is_shadowed():
    stems = {generated_stem(name) for name in sys.stdlib_module_names}
    assert stems.isdisjoint(sys.stdlib_module_names)


def test_only_taken_names_change():
    assert generated_stem("game") == "game"
    assert generated_stem("game_lua") == "game_lua"
    assert generated_stem("json") == "json_lua"
    assert generated_stem("greenlet", "scm") == "greenlet_scm"


def test_a_renamed_file_takes_no_other_sources_name():
    stems = ["json", "json_lua", "json_lua_lua"]
    assert len(set(map(generated_stem, stems))) == len(stems)


def test_no_tool_loads_a_generated_file_unasked():
    assert generated_stem("conftest") == "conftest_lua"
    assert generated_stem("Conftest") == "Conftest_lua"
    assert generated_stem("sitecustomize") == "sitecustomize_lua"
