"""Runs a program under real Lua and in each form that intopy compiles it to.

A program logs what it sees by appending strings to the global table `arg`.

Real Lua is lupa's, which is built without the compatibility with 5.3 that lua5.4 and
intopy have. So a program must not use `math.pow` and its like, or set `__lt` without
`__le`. tests/runtime/lua/test_stock_lua.py compares those with lua5.4.
"""

import ast
import re
import warnings

from dialects import DIALECTS

from intopy import lua
from intopy.emit.comments import is_comment
from intopy.emit.positions import prepare_for_compile
from intopy.emit.translation import Options
from intopy.host.generating import generate
from intopy.languages.lua.passes.recording import Probes
from intopy.languages.lua.porting.record.__main__ import translate_with_probes
from intopy.languages.lua.syntax.lexer import lua_source
from intopy.languages.lua.translate import translate
from intopy.runtime.lua import LuaError, new_table, raw_length, recording
from intopy.runtime.lua.core.stack import ChunkInfo
from intopy.runtime.lua.core.state import State, active_state
from intopy.runtime.lua.core.versions import VERSIONS
from intopy.runtime.lua.loader.chunks import instantiate
from intopy.runtime.lua.startup.opening import open_state

ROLES = ("main", "script", "library")
# "plain" is readable code and "run" is what `intopy run` executes. The files hold the
# same two after black and with a source map, which takes several times as long.
FORMS = ("plain", "run", "plain file", "optimised file")
# Arguments of `limited_log`. The limits are too high to stop any generated program.
LIMITED_FORMS = {
    "max_steps": {"max_steps": 10**9},
    "max_memory": {"max_memory": 1 << 30},
    "load under max_memory": {"is_loaded": True, "max_memory": 1 << 30},
}
# "recorded" is "run" with the probes that a port adds.
_DIRECT = ("run", "recorded")
ARGUMENTS = ("a", "7")
_REAL = """function(text, ...)
  local log, load = {}, loadstring or load
  _G.arg = log
  local main = type(text) == "function" and text or assert(load(text, "@p.lua"))
  local ok, failure = pcall(main, ...)
  if not ok then log[#log + 1] = type(failure) == "string" and failure or "failed" end
  return log
end"""


def real_log(text, version="5.4"):
    return _log(DIALECTS[version].real_lua(), text.encode())


def limited_log(text, is_loaded=False, **options):
    """With `is_loaded`, Lua's `load` compiles the text, and optimises it less."""
    runtime = lua.LuaRuntime(None, full_library=True, **options)
    return _log(runtime, text if is_loaded else runtime.compile(text, "@p.lua"))


def _log(runtime, chunk):
    log = runtime.eval(_REAL)(chunk, *map(str.encode, ARGUMENTS))
    return _without_addresses(log[at + 1].decode("latin-1") for at in range(len(log)))


def _without_addresses(lines):
    """Nor the places that LuaJIT gives its few functions that are written in Lua."""
    lines = (re.sub(r"\[builtin:\w+\]:0: ", "", line) for line in lines)
    return [re.sub(r": 0x[0-9a-f]+", ": ADDRESS", line) for line in lines]


def our_log(text, role, form, folder, is_early=None, version="5.4"):
    """`is_early` gives metatables a Python class at once, as a new state does.

    Without it they get one only after heavy use. By default half of all texts have it.
    """
    eager_classes_left = 256 * (len(text) % 2 if is_early is None else is_early)
    code, chunk = compiled(text.encode(), role, form, folder, version)
    state = open_state(State(version=VERSIONS[version]))
    state.classes.eager_classes_left = eager_classes_left
    token = active_state.set(state)
    log = state.globals["arg"] = new_table()
    ending = []
    try:
        instantiate(code, chunk, state.globals, is_main=True)(*ARGUMENTS)
    except LuaError as error:
        ending = [error.value if isinstance(error.value, str) else "failed"]
    finally:
        active_state.reset(token)
    return _without_addresses([log[at + 1] for at in range(raw_length(log))] + ending)


def compiled(data, role, form, folder, version="5.4"):
    """The code object and its chunk. Code that a user may import must not warn."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore" if form in _DIRECT else "error", SyntaxWarning)
        return _compile(data, role, form, folder, version)


def _compile(data, role, form, folder, version):
    if form.endswith("file"):
        text = generate("p.lua", data, f"lua:{version}", role, form == "optimised file")
        path = folder / "p.py"
        path.write_text(text, encoding="utf-8")
        return compile(text, path, "exec"), ChunkInfo.for_file(
            "@p.lua", str(path), text
        )
    source = lua_source("p.lua", data, VERSIONS[version])
    options = Options(role, form in _DIRECT, form in _DIRECT)
    if form == "recorded":
        # Only one program runs at a time, and those before it need no probes now.
        recording.probes.clear()
        translation = translate_with_probes(Probes(), "p.lua", None, source, options)
    else:
        translation = translate(source, options)
    if form == "plain":
        _drop_comments(translation.module.body)
    prepare_for_compile(translation.module, translation.sites)
    code = compile(translation.module, "p.lua", "exec")
    return code, ChunkInfo("@p.lua", translation.sites.encode())


def _drop_comments(body):
    body[:] = [ast.Pass() if is_comment(each) else each for each in body]
    for statement in body:
        for field in ("body", "orelse"):
            _drop_comments(getattr(statement, field, []))
