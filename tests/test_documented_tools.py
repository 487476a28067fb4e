"""Every example on the pages about data and tools, run in order in one folder."""

import re
import shlex
import sys

import pytest
from command_line import INTOPY, ROOT, command, write

BLOCK = re.compile(r'^```(\w*)(?: title="(.*?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
COMMANDS = f"""
intopy() {{ {shlex.join(INTOPY)} "$@"; }}
python() {{ {shlex.quote(sys.executable)} "$@"; }}
exec 2>&1
"""


@pytest.mark.parametrize("page", ["data.md", "tools.md"])
def test_examples(page, workspace):
    blocks = BLOCK.findall((ROOT / "docs" / page).read_text("utf-8"))
    assert blocks
    for kind, file_name, text in blocks:
        if file_name:
            write({file_name: text})
        elif kind == "python":
            exec(text, {})
        else:
            assert kind == "console"
            for line, shown in re.findall(r"\$ (.*)\n((?:(?!\$ ).*\n)*)", text):
                assert command(["bash", "-c", COMMANDS + line])[1] == shown
