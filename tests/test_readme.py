"""The README shows what intopy really does."""

import doctest
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"```{language}\n(.*?)```", README, re.DOTALL)[1]


def test_the_python_is_the_recorded_port_of_the_lua():
    assert block("lua") == (ROOT / "examples/depot/van.lua").read_text()
    assert block("python") in (ROOT / "golden/ports/depot/van.py").read_text()


def test_the_session_runs():
    example = doctest.DocTestParser().get_doctest(block("pycon"), {}, "README", None, 0)
    assert doctest.DocTestRunner().run(example) == (0, 3)


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
