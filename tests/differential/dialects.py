"""What generated programs may use in each version of Lua, and its real Lua."""

import importlib
import re
from dataclasses import dataclass
from functools import cache, lru_cache

_STRING = re.compile(r"'.*?'")
_LIBRARY_NAME = re.compile(
    r"\b(?:math|table|string|coroutine|utf8|bit|bit32)\.\w+"
    r"|\b(?:rawlen|[gs]etfenv|newproxy|loadstring)\b"
)
_ATTRIBUTES = "<const>|<close>"
_INTEGER_OPERATORS = r"//|<<|>>|[&|]|~(?!=)"


@dataclass(frozen=True)
class Dialect:
    version: str
    lupa_module: str
    # A pattern for the forms that this version can't parse, or would never finish.
    excluded: str = ""
    # Patterns, each with what a finished program says in its place.
    respellings: tuple = ()
    has_constant_loop_variables: bool = False
    has_global_declarations: bool = False
    # A pattern for sources that only lupa's build of it may accept.
    extensions: bytes = b"(?!)"

    def real_lua(self):
        module = importlib.import_module(f"lupa.{self.lupa_module}")
        runtime = module.LuaRuntime(encoding=None)
        # LuaJIT's compiler and its interpreter differ, as on the sign of a zero.
        runtime.execute("if jit then jit.off() end")
        return runtime

    def compiles(self, source):
        return _loader(self)(source)

    def allows(self, text):
        """Whether this version has the syntax and library of a piece of a program."""
        return _allows(self, text)

    def allowed(self, choices):
        """Those that it allows. A choice is text, or a tuple that holds some."""
        return [
            choice
            for choice in choices
            if all(
                self.allows(part)
                for part in (choice if type(choice) is tuple else [choice])
                if type(part) is str
            )
        ]

    def respell(self, text):
        for pattern, replacement in self.respellings:
            text = re.sub(pattern, replacement, text)
        return text


@cache
def _loader(dialect):
    # LuaJIT and 5.1 would take a first byte of 27 for the start of bytecode.
    return dialect.real_lua().eval(
        "function(s) return s:byte() ~= 27 and (loadstring or load)(s, '') ~= nil end"
    )


@cache
def _has(dialect, name):
    return dialect.real_lua().eval(f"(pcall(function() assert({name}) end))")


@lru_cache(maxsize=10_000)
def _allows(dialect, text):
    code = dialect.respell(_STRING.sub("''", text))
    if dialect.excluded and re.search(dialect.excluded, code):
        return False
    return all(_has(dialect, name) for name in _LIBRARY_NAME.findall(code))


def _without_fractions(call):
    return call[0].replace("1.5", "1")


# Before 5.4, a loop's counter overflows, or is too large to step.
_BEFORE_54 = rf"{_ATTRIBUTES}|math\.m..integer [-+] \d,"
_BEFORE_53 = f"{_BEFORE_54}|{_INTEGER_OPERATORS}"
# A bug of 5.1 and 5.2: with a fourth value, a loop's locals get the wrong registers.
_FOURTH_VALUE = "0, closer"
_DOUBLES = (
    (r"math\.maxinteger(?! - \d,)", "9007199254740991"),
    (r"math\.mininteger(?! \+ \d,)", "(-9007199254740992)"),
    (r"\b1 << (\d+)", r"(2 ^ \1)"),
)
_LUA_51 = (*_DOUBLES, (r"table\.unpack", "unpack"), (r"(?<=\s);", "do end;"))
# LuaJIT casts a position in a string to 32 bits, which C leaves undefined for more.
_WIDE_POSITIONS = r"\b(?:sub|byte)\([^()]*\$(?:K|integer)"
# Lua leaves open which of a constructor's equal keys wins. LuaJIT sets constants first.
_REPEATED_KEYS = r"\{\[(?:1|\$string\$)\] = \$any\$"
# An item may be nil, and LuaJIT picks another border of the copy.
_MOVED_HOLE = r"table\.move\(\{\$integer\$"
# A bug of LuaJIT on x86-64: these two count with a position's fraction, and index
# without it, so they lose or repeat items.
_WHOLE_POSITIONS = (
    r"(?m)^do local v0.*\n.*note\(table\.(?:move|remove)\(.*",
    _without_fractions,
)

DIALECTS = {
    dialect.version: dialect
    for dialect in (
        Dialect("5.1", "lua51", f"{_BEFORE_53}|goto|::|{_FOURTH_VALUE}", _LUA_51),
        # Only a build for POSIX or C99 has the format `%a`, and lupa's is neither.
        Dialect(
            "5.2",
            "lua52",
            f"{_BEFORE_53}|{_FOURTH_VALUE}",
            (*_DOUBLES, ("'%a'", "'%e'")),
        ),
        Dialect("5.3", "lua53", _BEFORE_54),
        Dialect("5.4", "lua54"),
        Dialect(
            "5.5",
            "lua55",
            # An item may be nil, and 5.5 picks another border of a list with a hole.
            r"\{\$integer\$, ",
            has_constant_loop_variables=True,
            has_global_declarations=True,
        ),
        # Its latest builds have `&`, which its releases and intopy lack.
        Dialect(
            "jit",
            "luajit21",
            f"{_BEFORE_53}|{_WIDE_POSITIONS}|{_REPEATED_KEYS}|{_MOVED_HOLE}",
            (*_LUA_51, ("return 1 & 3", "return 1 @"), _WHOLE_POSITIONS),
            extensions=rb"[&|!?]|~(?!=)|<<|>>|//|[-+*/%.]=|->|\d_|continue|const",
        ),
    )
}
LUA_54 = DIALECTS["5.4"]
