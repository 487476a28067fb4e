"""What a second build does. One package is edited and built again, step by step."""

import pytest
from built_packages import build_files, python_with, run_build
from command_line import listing, output_of

FILES = {
    "numbers.py": """\
def twice(number: int) -> int:
    return 2 * number
""",
    "words.py": """\
def greeting() -> str:
    return "hello"
""",
    "main.py": """\
from .numbers import twice


def main() -> None:
    print("twice", twice(21))


if __name__ == "__main__":
    main()
""",
    "data/old.txt": "old",
}


@pytest.fixture
def built(tmp_path):
    return build_files(tmp_path, FILES)


def rebuild(built, *options):
    return output_of(run_build(built.source, "-o", built.folder, *options))


def c_files(built, keep):
    rebuild(built, "--keep", keep)
    prefix = "__native_sample___"
    paths = (keep / "c").glob(f"{prefix}[a-z]*.c")
    return {path.stem.removeprefix(prefix): path.read_text() for path in paths}


def test_an_edit_changes_only_the_c_that_it_affects(built, tmp_path):
    def changed_by(module, text):
        before = dict(units)
        (built.source / f"{module}.py").write_text(text)
        units.update(c_files(built, tmp_path / "keep"))
        return {name for name in units if units[name] != before[name]}

    units = c_files(built, tmp_path / "keep")
    more = "class Word:\n    text = 'a'\n\n\ndef pair() -> tuple[str, int]:\n"
    more += "    return Word().text + 'b', 10**30\n"
    assert changed_by("words", FILES["words.py"] + more) == {"words"}
    # The caller has its own copy of a small function, for the compiler to inline.
    tripled = FILES["numbers.py"].replace("2", "3")
    assert changed_by("numbers", tripled) == {"numbers", "main"}
    assert output_of(built.run("-m", "sample.main")) == "twice 63\n"


def test_a_build_is_made_again_only_if_it_or_its_source_changed(built):
    target = built.folder / "sample"
    assert "is up to date" in rebuild(built)
    output_of(python_with(built.folder, "-m", "compileall", "-q", target))
    assert "is up to date" in rebuild(built)
    next(target.glob("main.*.*")).unlink()
    assert rebuild(built).startswith("Built")

    (target / "data" / "saved.txt").write_text("the user's")
    (target / "logs").mkdir()
    (built.source / "data" / "old.txt").rename(built.source / "data" / "new.txt")
    (built.source / "words.py").unlink()
    assert rebuild(built).startswith("Built")
    assert listing(target / "data") == ["new.txt", "saved.txt"]
    assert (target / "logs").is_dir()
    assert not [path for path in listing(built.folder) if "words" in path]
    assert [path.name for path in built.folder.iterdir()] == ["sample"]
