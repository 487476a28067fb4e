"""Runs Lua scripts against `typed_values`, which `require "values"` gives them.

The first argument is the form of their code: readable or optimised.
"""

import sys
from pathlib import Path

import typed_values

import intopy
from intopy.ported import PortError, open_module, to_lua
from intopy.runtime.lua import call, callee, false, fields, true
from intopy.runtime.lua.loader.sources import load_generated

_ENV = open_module()


def attempt(function=None, *_):
    """False if the border refuses something."""
    try:
        callee(function)()
    except PortError:
        return false
    return true


form, *scripts = sys.argv[1:]
_ENV["attempt"] = attempt
fields(fields(_ENV.package).loaded)["values"] = to_lua(typed_values)
for script in scripts:
    print(f"== {Path(script).name}")
    if form == "readable":
        text = intopy.transpile(Path(script).read_bytes(), name=script, library=True)
        generated = Path(Path(script).stem + ".py")
        generated.write_text(text, encoding="utf-8")
        call(load_generated(script, str(generated), _ENV))
    else:
        call(_ENV.dofile, script)
