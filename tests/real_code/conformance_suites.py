"""The outside test suites that `conformance.py` runs, and what each must reach."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Project:
    repository: str
    revision: str
    # Tells its folder from that of another revision's clone.
    suffix: str = ""

    @property
    def name(self):
        return self.repository.partition("/")[2] + self.suffix


@dataclass(frozen=True)
class Block:
    file: str
    first: int
    last: int
    reason: str


@dataclass(frozen=True)
class Suite:
    title: str
    project: Project
    files: list[str]
    expected: int
    # Of Lua, as `--lua` takes it.
    version: str = "5.4"
    # Where in the project the files run.
    folder: str = "."
    # Lua code that runs before each file.
    setup: str = ""
    arguments: tuple[str, ...] = ()
    lua_path: str = "./?.lua"
    # Matches the output once for each test that passes. Without it, files are counted.
    # A file that ends with an error counts for nothing either way.
    pass_pattern: str = ""
    blocks_left_out: tuple[Block, ...] = ()
    # Pairs of names and a reason.
    files_left_out: tuple[tuple[str, str], ...] = ()

    @property
    def unit(self):
        return ("test" if self.pass_pattern else "file") + "s" * (self.expected != 1)


# The tag v5.4.8.
_LUA = Project("lua/lua", "6e22fedb74cf0c9b6656e9fce8b7331db847c605")
_LUA_SETUP = "_port=true _soft=true"
# The slowest comes first, so that the others run beside it.
_LUA_UNMODIFIED = """constructs attrib bitwise closure errors events goto literals math
nextvar pm sort strings tpack utf8 vararg"""
_LUA_BLOCKS = (
    Block("calls.lua", 474, 487, "`string.dump` has its own format"),
    Block("coroutine.lua", 339, 356, "It sets a hook"),
    Block("files.lua", 425, 459, "It finds the loop's file with `debug.getlocal`"),
    Block("locals.lua", 784, 808, "It sets a hook"),
)
_PENLIGHT = Project("lunarmodules/Penlight", "c317508c90cb384da22e79f6bd405eb4e406fc79")
_PENLIGHT_SETUP = "package.loaded.lfs = {}"
_PENLIGHT_PATH = "lua/?.lua;lua/?/init.lua;./?.lua"
_PENLIGHT_BLOCK = Block(
    "tests/test-utils3.lua", 66, 73, "It replaces the `_ENV` of a running function"
)
_PENLIGHT_UNMODIFIED = """__vector class class3 class4 compat comprehension config data
data2 date func lapp lexer list list2 map orderedmap pretty seq sip stringio tablex
tablex3 template template2 types url utils2 xml"""
_LUA_51_FILES = """constructs attrib calls closure errors events literals locals nextvar
sort strings vararg"""
_LUAUNIT = Project("bluebird75/luaunit", "9678c933e71cb26adcdfa6cf1baceb926398eb48")
JSON = Project("rxi/json.lua", "dbf4b2dd2eb7c23be2773c89eb059dadd6436f94")
PLC = Project("philanc/plc", "9efed4113a1a5dcb12a1f526cd65561756e6d648")

SUITES = [
    Suite(
        "Lua's suite, unmodified",
        _LUA,
        [f"{name}.lua" for name in _LUA_UNMODIFIED.split()],
        expected=16,
        folder="testes",
        setup=_LUA_SETUP,
        files_left_out=(
            ("cstack db gc gengc", "They test the C implementation"),
            ("api big code main verybig", "They skip themselves under these settings"),
        ),
    ),
    Suite(
        "Lua's suite, less one block each",
        _LUA,
        [block.file for block in _LUA_BLOCKS],
        expected=4,
        folder="testes",
        setup=_LUA_SETUP,
        blocks_left_out=_LUA_BLOCKS,
    ),
    Suite(
        "json.lua",
        JSON,
        ["test.lua"],
        expected=14,
        folder="test",
        pass_pattern=r"^\[pass\] ",
    ),
    Suite(
        "lume",
        Project("rxi/lume", "98847e7812cf28d3d64b289b03fad71dc704547d"),
        ["test.lua"],
        expected=262,
        folder="test",
        pass_pattern=r"^\[\x1b\[32mPASS",
    ),
    Suite(
        "luaunit",
        _LUAUNIT,
        ["run_unit_tests.lua"],
        expected=214,
        arguments=("--output", "tap"),
        pass_pattern=r"^ok +\d+\t",
    ),
    Suite(
        "plc",
        PLC,
        ["test_all.lua"],
        expected=22,
        pass_pattern=r"^test_\w+: ok",
    ),
    Suite(
        "Penlight, unmodified",
        _PENLIGHT,
        [f"tests/test-{name}.lua" for name in _PENLIGHT_UNMODIFIED.split()],
        expected=29,
        setup=_PENLIGHT_SETUP,
        lua_path=_PENLIGHT_PATH,
        files_left_out=(
            (
                "app class2 dir import_into path strict utils",
                "They need the C module `lfs`, and fail without it under lua5.4 too",
            ),
        ),
    ),
    Suite(
        "Penlight, less one block",
        _PENLIGHT,
        [_PENLIGHT_BLOCK.file],
        expected=1,
        setup=_PENLIGHT_SETUP,
        lua_path=_PENLIGHT_PATH,
        blocks_left_out=(_PENLIGHT_BLOCK,),
    ),
]
SUITES += [
    Suite(
        "Lua 5.1's suite",
        Project("yuin/gopher-lua", "75f497656b1c6864139dd2a7d88cf96d09550814"),
        [f"{name}.lua" for name in _LUA_51_FILES.split()],
        expected=12,
        version="5.1",
        folder="_lua5.1-tests",
    ),
    *(
        replace(suite, title=f"{suite.title} under {version}", version=version)
        for version in ("5.1", "5.2", "jit")
        for suite in SUITES
        if suite.title in ("json.lua", "luaunit")
    ),
    Suite(
        "Penlight under 5.1",
        _PENLIGHT,
        [
            f"tests/test-{name}.lua"
            for name in (*_PENLIGHT_UNMODIFIED.split(), "utils3")
        ],
        expected=30,
        version="5.1",
        setup=_PENLIGHT_SETUP,
        lua_path=_PENLIGHT_PATH,
    ),
]


def _own_suite(version, revision, blocks):
    """The twenty files that count for 5.4, from the tag of another version."""
    project = Project("lua/lua", revision, f"-{version}")
    release = version.rpartition(".")[0]
    names = [f"{name}.lua" for name in _LUA_UNMODIFIED.split()]
    names += (block.file for block in _LUA_BLOCKS)
    cut = [name for name in names if any(block.file == name for block in blocks)]
    whole = [name for name in names if name not in cut]
    suite = Suite("", project, [], 0, release, folder="testes", setup=_LUA_SETUP)
    title = f"Lua {release}'s suite"
    return [
        replace(suite, title=f"{title}, unmodified", files=whole, expected=len(whole)),
        replace(
            suite,
            title=f"{title}, less some blocks",
            files=cut,
            expected=len(cut),
            blocks_left_out=blocks,
        ),
    ]


SUITES += _own_suite(
    "5.3.6",
    "75ea9ccbea7c4886f30da147fb67b693b2624c26",
    (
        Block("calls.lua", 381, 390, "`string.dump` has its own format"),
        Block("closure.lua", 45, 56, "It expects equal closures to be one object"),
    ),
)
SUITES += _own_suite(
    "5.5.0",
    "a5522f06d2679b8f18534fd6a9968f7eb539dc31",
    (
        Block("calls.lua", 512, 531, "`string.dump` has its own format"),
        Block("coroutine.lua", 400, 417, "It sets a hook"),
        Block("errors.lua", 327, 328, "It counts the constants of Lua's bytecode"),
        Block("files.lua", 429, 463, "It finds the loop's file with `debug.getlocal`"),
        Block("locals.lua", 829, 853, "It sets a hook"),
        Block("sort.lua", 22, 22, "It measures the memory that is reserved"),
        Block("sort.lua", 35, 35, "It measures the memory that is reserved"),
        Block("vararg.lua", 249, 249, "It expects a call to allocate nothing"),
    ),
)
