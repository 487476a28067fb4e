"""A build's shortcuts have the results of the runtime, which is held to Lua's."""

import re
from pathlib import Path

from built_packages import python_with, run_build
from command_line import output_of

from intopy.host.building.runtime_functions import FUNCTIONS
from intopy.runtime.lua.ported import shortcuts

SOURCE = Path(__file__).with_name("dynamic_operations")


def test_each_operation_gives_the_same_through_its_shortcut(tmp_path):
    report = output_of(run_build(SOURCE, "-o", tmp_path, "--keep", tmp_path / "kept"))

    assert "2 compiled, 0 interpreted" in report
    expected, actual = (
        output_of(python_with(folder, "-m", f"{SOURCE.name}.operations")).splitlines()
        for folder in (SOURCE.parent, tmp_path)
    )
    assert actual == expected
    rewritten = tmp_path / "kept" / "python" / SOURCE.name
    compiled = "".join(path.read_text() for path in rewritten.glob("_intopy/*.py"))
    for path in Path(shortcuts.__file__).parent.glob("*.py"):
        for definition in re.findall(r"^(?:def|class) \w+", path.read_text(), re.M):
            assert definition in compiled
    loader = (tmp_path / SOURCE.name / "_intopy" / "__init__.py").read_text()
    for module, names in FUNCTIONS.items():
        assert f"_intopy.{'_'.join(module.split('.')[-2:])}'" in loader
        for name in names:
            assert f"def {name}(" in compiled
