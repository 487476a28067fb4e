import pytest
from inference_support import inferred


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("type(math.floor(x))", ["math.floor", "type"]),
        ("local insert = table.insert insert(t, 1)", ["table.insert"]),
        ("local floor = math and math.floor floor(x)", ["math.floor"]),
        ("local unpack = table.unpack or unpack unpack(t)", ["table.unpack"]),
        ("local string = _G.string string.rep(s, 2)", ["string.rep"]),
        ("local function type() end type() math.other()", []),
    ],
)
def test_likely_library(text, names):
    members = inferred(text, "library").facts.likely_library.values()
    assert sorted(member.name for member in members) == names
