"""`intopy check` finds no false error in Debian's Lua libraries."""

import json
from pathlib import Path

import pytest
from command_line import intopy
from test_debian_libraries import PACKAGES, lua_files

from intopy.languages.lua.language import LANGUAGE

# A real bug: dkjson's test indexes pcall's status, where it means the decoded table.
REAL_FAULT = 'print ("1e+2 decoded incorrectly:", r[1])'


@pytest.mark.parametrize("package", PACKAGES)
def test_no_false_error_in_a_package(package):
    status, output, _ = intopy("check", "--format=json", *lua_files(package))
    errors = [each for each in json.loads(output) if each["severity"] == "error"]
    for error in errors:
        line = Path(error["file"]).read_bytes().splitlines()[error["line"] - 1]
        assert line.decode().strip() == REAL_FAULT, error
    assert status == bool(errors)


@pytest.mark.parametrize("package", PACKAGES)
def test_no_false_error_in_any_file_alone(package):
    for path in lua_files(package):
        source = LANGUAGE.read(str(path), path.read_bytes())
        [found] = LANGUAGE.check([source], ())
        for each in found:
            line = source.line_text(source.line_of(each.labels[0].start))
            assert each.severity == "warning" or line.strip() == REAL_FAULT, path
