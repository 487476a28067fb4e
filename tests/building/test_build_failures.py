"""What `intopy build` says when it cannot build, and that it then changes nothing."""

import os
import signal
import subprocess
import time
import tomllib
from pathlib import Path

import pytest
from built_packages import CACHE, build, run_build
from command_line import INTOPY, ROOT, listing, output_of, python, write
from packaging.requirements import Requirement

from intopy.host.building.native.requirements import MYPY_RELEASE

MAIN = """\
def main() -> None:
    print({})


if __name__ == "__main__":
    main()
"""
CHECK = """\
import pytest
from intopy.pytest_port import check_run


def test_main(request: pytest.FixtureRequest) -> None:
    check_run(request, "main", record="golden/main", folder={!r})
"""


@pytest.fixture(autouse=True)
def package(workspace):
    write({"shop/__init__.py": "", "shop/main.py": MAIN.format(1)})


def refusal(*arguments, **options):
    before = {path: Path(path).read_bytes() for path in listing(".")}
    status, output, errors = run_build(*arguments, **options)
    assert (status, output) == (1, "") and "Traceback" not in errors
    assert {path: Path(path).read_bytes() for path in listing(".")} == before
    return errors


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("shop -o .", "shop would lie in or over the source"),
        ("shop -o shop/out", "shop/out/shop would lie in or over the source"),
        ("shop -o link", "link/shop would lie in or over the source"),
        ("shop -o out --keep shop", "choose another --keep"),
        ("shop -o shop --wheel", "would lie in or over the source"),
        ("shop -o taken", "taken/shop exists, and is not a build"),
        ("shop -o shop/main.py", "would lie in or over the source"),
        ("shop -o notes.txt", "cannot write notes.txt/shop: "),
        ("shop/main.py -o out", "is a file; build takes the folder"),
        ("absent -o out", "cannot read absent: "),
        ("taken -o out", "found no Python in taken"),
        ("my-shop -o out", "Python cannot import a package named 'my-shop'"),
        ("json -o out", "Python already has a module named 'json'"),
    ],
)
def test_a_wrong_path_gets_one_line(arguments, message):
    write({"taken/shop/notes.txt": "mine", "notes.txt": ""})
    write({"my-shop/a.py": "", "json/a.py": ""})
    os.symlink("shop", "link")
    errors = refusal(*arguments.split())
    assert message in errors and errors.count("\n") == 1


@pytest.mark.parametrize(
    "text, message",
    [
        ("é = 1\r\nx = 'é' +\r\n", "bad.py:2:10: error: invalid syntax"),
        ("\ufeffreturn", "bad.py:1:1: error: 'return' outside function"),
        (b"x = 1\ny = 2\nz = 'caf\xe9'", "bad.py:3:9: error: this is not UTF-8"),
        ("x = 1".encode("utf-16"), "bad.py:1:1: error: this is not UTF-8"),
        ("x = 1\0", "bad.py:1:6: error: a source cannot hold a zero byte"),
        ("é = 'é'; x: int = é", "bad.py:1:19: error: Incompatible types in assignment"),
        ("from ...far import x", "bad.py:1:1: error: Relative import climbs"),
        ("# coding: none\n", "bad.py:1:1: error: its coding line is wrong"),
    ],
)
def test_a_fault_in_the_source_is_shown_in_place(text, message):
    write({"shop/bad.py": text})
    assert refusal("shop", "-o", "out").startswith(f"shop/{message}")


def test_a_missing_compiler_gets_one_line():
    errors = refusal("shop", "-o", "out", variables={"CC": "no-such-compiler"})
    assert errors.startswith("intopy: build needs a C compiler, and found no no-such")
    assert errors.count("\n") == 1


@pytest.mark.parametrize(
    "change, message",
    [
        (
            "importlib.metadata.Distribution.discover = lambda **_: iter(())\n"
            "sys.modules['mypy'] = sys.modules['setuptools'] = None",
            "build needs mypy: pip install 'intopy[native]'",
        ),
        (
            "importlib.metadata.version = lambda _: '2.2.0'",
            f"build needs mypy {MYPY_RELEASE}, not 2.2.0: pip install 'intopy[native]'",
        ),
        ("sysconfig.get_path = lambda _: 'absent'", "build needs Python's headers: "),
        (
            "sysconfig.get_config_vars()['Py_GIL_DISABLED'] = 1",
            "build needs a Python with the GIL",
        ),
    ],
)
def test_anything_else_that_is_missing_gets_one_line(change, message):
    text = f"import importlib.metadata, sys, sysconfig, intopy.cli\n{change}\n"
    status, _, errors = python(
        "-c",
        text + "sys.exit(intopy.cli.main(sys.argv[1:]))",
        "build",
        "shop",
        "-o",
        "out",
    )
    assert status == 1 and errors.startswith(f"intopy: {message}")
    assert errors.count("\n") == 1


def test_the_extra_installs_the_mypy_that_a_build_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = Requirement(project["optional-dependencies"]["native"][0]).specifier
    major, minor = map(int, MYPY_RELEASE.split("."))
    releases = [f"{major}.{minor + step}.1" for step in (-1, 0, 1)]
    assert list(wanted.filter(releases)) == [f"{MYPY_RELEASE}.1"]


def test_a_failed_check_leaves_the_old_build():
    write({"shop/test_golden.py": CHECK.format("../data"), "data/word": "1"})
    write({"shop/main.py": MAIN.format("open('word').read()")})
    write({"shop/golden/main.out": "1\n"})
    assert build("shop", "out").report["checks"] == 1
    write({"shop/main.py": MAIN.format(2)})
    errors = refusal("shop", "-o", "out")
    assert "-1\n+2\n" in errors and "fails on the source too" in errors
    write({"shop/main.py": MAIN.format("int(hasattr(main, '__code__'))")})
    assert "fails on the build alone" in refusal("shop", "-o", "out")


def test_a_module_that_the_c_compiler_fails_on_stays_interpreted():
    # The macro spoils the C of one function, which is all that has this name.
    write({"shop/odd.py": "def f(poison: int) -> int: return poison"})
    write({"shop/other.py": "def g() -> int: return 1"})
    flags = "-O0 -Dcpy_r_poison=0"
    built = build("shop", "out", flags=flags, interpreted=["odd.py"])
    assert built.report["interpreted"]["shop/odd.py"].startswith("the C compiler fails")
    assert output_of(built.run("-c", "import shop.odd; print(shop.odd.f(3))")) == "3\n"


def test_a_compiler_that_fails_on_everything_is_an_error():
    errors = refusal("shop", "-o", "out", flags="--no-such-option")
    assert errors.startswith("intopy: the C compiler fails: ")
    assert "--no-such-option" in errors and errors.count("\n") == 1


def test_ctrl_c_stops_all_that_a_build_started(tmp_path):
    slow = tmp_path / "slow-compiler"
    slow.write_text(f"#!/bin/sh\necho $$ >> {tmp_path}/started\nexec sleep 100\n")
    slow.chmod(0o755)
    (temporary := tmp_path / "temporary").mkdir()
    variables = {"CC": str(slow), "TMPDIR": str(temporary), "INTOPY_CACHE": str(CACHE)}
    with subprocess.Popen(
        [*INTOPY, "build", "shop", "-o", "out"],
        env=os.environ | variables,
        stderr=subprocess.PIPE,
    ) as running:
        while not (tmp_path / "started").exists() and running.poll() is None:
            time.sleep(0.05)
        running.send_signal(signal.SIGINT)
        assert running.communicate()[1] == b"intopy: interrupted\n"
    assert running.returncode == 130
    assert not os.path.exists("out") and not listing(temporary)
    for number in (tmp_path / "started").read_text().split():
        state = Path("/proc", number, "stat")
        assert not state.exists() or state.read_text().split()[2] in "ZRX"
