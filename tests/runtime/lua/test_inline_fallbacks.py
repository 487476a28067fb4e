"""What optimised code calls when the guard of an inline library call fails."""

import pytest

from intopy.languages.lua.primitives import primitives_of
from intopy.runtime.lua import inline
from intopy.runtime.lua.core.values import Userdata
from intopy.runtime.lua.library.base import lua_type
from intopy.runtime.lua.library.strings.basics import byte, sub
from intopy.runtime.lua.operations.deoptimisation import Deoptimise


def test_every_fallback_that_an_inline_form_names_is_exported():
    primitives = primitives_of()
    tables = map(primitives.members_of, ["", *primitives.modules])
    members = [member for table in tables for member in table.values()]
    named = {member.inline.fallback for member in members if member.inline}
    assert len(named) > 1 and named - {""} <= {*inline.__all__}


def test_a_string_function_takes_up_to_two_positions():
    assert inline.call_on_string(byte, "") is None
    assert inline.call_on_string(byte, "ab") == 97
    assert inline.call_on_string(byte, "ab", -1) == 98
    assert inline.call_on_string(sub, "abc", -3, -2) == "ab"


@pytest.mark.parametrize("arguments", [(None,), (1,), ("a", "1"), ("a", 1, 1.5)])
def test_arguments_that_might_be_an_error_deoptimise(arguments):
    with pytest.raises(Deoptimise):
        inline.call_on_string(sub, *arguments)


def test_type_takes_anything():
    assert inline.call_on_anything(lua_type, Userdata()) == "userdata"
