import os
import re

import pytest
from command_line import ROOT, intopy, output_of, python, write


@pytest.mark.parametrize("page", ["python.md", "embedding.md"])
def test_every_example_runs(page, workspace):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    for kind, block in blocks:
        heading, _, rest = block.partition("\n")
        if kind == "lua":
            write({heading.split()[1]: block})
        elif kind == "sh":
            output_of(intopy(*block.split()[1:]))
        elif kind == "python":
            assert rest in (workspace / heading.split()[1]).read_text(encoding="utf-8")
        else:
            assert kind == "pycon"
    write({"page.txt": text.replace(": ./", f": .{os.sep}")})
    status, output, errors = python("-m", "doctest", "-o", "ELLIPSIS", "page.txt")
    assert (status, output, errors) == (0, "", ""), output
