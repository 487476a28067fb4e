"""A language that another package registers through an entry point."""

import os
import shutil
from pathlib import Path

import pytest
from command_line import intopy, modules_imported, output_of, python, write

PACKAGE = Path(__file__).with_name("outside_package")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target"]
    output_of(python("-m", "pip", "install", *options, str(folder), str(PACKAGE)))
    return folder


@pytest.fixture
def site(installed, workspace, monkeypatch):
    folder = shutil.copytree(installed, workspace.with_name("site"))
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    write({"bill.sum": "1 + 20\n+ 300", "bad.sum": "1 +"})
    return folder


def test_every_command_serves_it(site):
    assert output_of(intopy("run", "bill.sum")) == "321\n"
    assert output_of(intopy("run", "--lang", "sums", "-e", "2+2")) == "4\n"
    assert output_of(intopy("repl", "--lang", "sums", input="1 +\n2\n")) == "3\n"
    output_of(intopy("transpile", "bill.sum", "-o", "made.py"))
    assert output_of(python("made.py")) == "321\n"
    status, found, _ = intopy("check", ".")
    assert status == 1 and "bad.sum:1:4: error: expected a number" in found
    importing = "import intopy; intopy.install(); import bill; print(bill.total + 1)"
    assert output_of(python("-c", importing)) == "321\n322\n"


def test_its_hook_gives_the_ir(site):
    with (site / "intopy_sums" / "language.py").open("a") as file:
        file.write("LANGUAGE.dump_ir = lambda source: f'ir of {source.name}'\n")
    assert output_of(intopy("ast", "bill.sum", "--ir")) == "ir of bill.sum\n"


def test_an_edited_package_is_not_served_from_the_cache(site):
    assert output_of(intopy("run", "bill.sum")) == "321\n"
    assert "max" not in output_of(intopy("transpile", "bill.sum"))
    path = site / "intopy_sums" / "translate.py"
    path.write_text(path.read_text().replace('"sum"), terms', '"max" ), terms'))
    assert output_of(intopy("run", "bill.sum")) == "300\n"
    assert "max" in output_of(intopy("transpile", "bill.sum"))


def test_a_broken_package_is_named_and_passed_over(site):
    (site / "intopy_sums" / "__init__.py").write_text("ENTRY = None")
    status, _, errors = intopy("run", "bill.sum")
    assert status == 2
    assert errors.startswith("intopy: ignoring language sums: ")
    assert "Traceback" not in errors


def test_a_built_in_language_looks_for_no_others(site):
    write({"hello.monkey": "puts(1)"})
    for words in (["hello.monkey"], ["--lang", "monkey", "hello.monkey"]):
        imported = modules_imported("run", *words)
        assert "intopy.runtime.monkey.program" in imported
        assert not imported & {"importlib.metadata", "intopy_sums"}
