"""`intopy build`, as a user runs it."""

import pytest
from built_packages import build
from command_line import ROOT, output_of

DEPOT = ROOT / "golden" / "ports" / "depot"


@pytest.fixture(scope="module")
def depot(tmp_path_factory):
    return build(DEPOT, tmp_path_factory.mktemp("built"))


def test_a_built_program_prints_the_same(depot):
    expected = (DEPOT / "golden" / "main_1000.out").read_text()
    assert output_of(depot.run("-m", "depot.main", "1000")) == expected


def test_its_functions_are_compiled(depot):
    text = "from depot.main import main; print(type(main).__name__)"
    assert output_of(depot.run("-c", text)) == "builtin_function_or_method\n"
