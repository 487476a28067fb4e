"""Lua's view of Python's call stack.

A level is a frame of generated code or of a `@builtin` function. The frames of the
runtime's helpers lie between levels, and tell how one came to call the next.

A state's stack ends where Python entered it, since all below may be another state's.
It goes on only where one of the state's own callbacks has called it again.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from sys import _getframe
from types import CodeType, FrameType, FunctionType, TracebackType
from typing import Final, TypeAlias, TypeVar

from intopy.runtime.cpython.code_objects import code_within
from intopy.runtime.cpython.weak_containers import ByIdentity
from intopy.runtime.lua.core.state import charge, current_state
from intopy.runtime.lua.core.values import Table, Value, from_text
from intopy.runtime.lua.core.wording import worded
from intopy.runtime.positions import NO_FUNCTION, TAIL, Site, SiteMap

Builtin = TypeVar("Builtin", bound=Callable[..., object])

# The global that marks a module as generated from Lua. It holds a `ChunkInfo`.
CHUNK_KEY: Final = "__lua_chunk__"
# Holds the `id` of the state that loaded the module, unless Python itself did.
STATE_KEY: Final = "__lua_state__"
# The global that marks a module as part of a port. It has a `ChunkInfo` too.
PORT_KEY: Final = "__lua_port__"
# The global that marks a module as compiled: see `ported.compiled`.
OUTLINE_KEY: Final = "__lua_outline__"
# The global that marks generated code through which Python calls Lua.
CALL_WRAPPER_KEY: Final = "__lua_call_wrapper__"
# Where each function has its own globals: the keyword parameter whose default they are,
# and the global that refers weakly to the chunk's own function.
ENVIRONMENT: Final = "_ENV"
MAIN_KEY: Final = "__lua_main__"
# Holds a readable module's globals, for as long as all its functions have the same.
SHARED_KEY: Final = "__lua_shared_globals__"
# Only code that has this name calls an iterator with no helper between.
DIRECT_ITERATION: Final = "iterator_triple"
# All optimised code that speculates imports this, and no readable code does.
INLINE_MODULE: Final = "intopy.runtime.lua.inline"
_MAX_SOURCE_LENGTH: Final = 59
_NAMES_PER_STEP: Final = 64
_FRAMES_PER_STEP: Final = 32
_builtins: Final[ByIdentity[CodeType, None]] = ByIdentity()
# The frame below each of these, in place of its `f_back`: see `unwound_by`.
_callers: Final[dict[FrameType, FrameType | None]] = {}
# Helpers that run as if an error had already removed the frames below them, with the
# code of the frames that stop such an error.
_discarding: Final[dict[int, Container[int]]] = {}
_catchers: Final[set[int]] = set()
_entries: Final[set[int]] = set()
_reentries: Final[set[int]] = set()

_ITERATOR: Final = "for iterator", "for iterator"
_UNNAMED: Final = "", ""
# What a helper calls, by its module and name. "" stands for its local `event`.
_ROLES: Final = {
    ("operators", "by_metamethod"): ("metamethod", ""),
    ("operators", "operate"): ("metamethod", ""),
    ("operators", "order"): ("metamethod", ""),
    ("operators", "length"): ("metamethod", "len"),
    ("operators", "length_without_event"): ("metamethod", "len"),
    ("operators", "_concat_with_metamethods"): ("metamethod", "concat"),
    ("indexing", "inherited"): ("metamethod", "index"),
    ("indexing", "store_absent"): ("metamethod", "newindex"),
    ("classes", "__get__"): ("metamethod", "index"),
    ("table_comparisons", "equals"): ("metamethod", "eq"),
    ("closing", "_close"): ("metamethod", "close"),
    ("loops", "_rows"): _ITERATOR,
    ("loops", "each_item"): _ITERATOR,
    ("inline", "next_iteration"): _ITERATOR,
    ("pacing", "run_finalizers"): ("metamethod", "__gc"),
    ("errors", "throw"): _UNNAMED,
}
_HELPER_NAMES: Final = frozenset(name for _, name in _ROLES)


def builtin(function: Builtin) -> Builtin:
    """Marks a library function, whose frames count as levels of the stack."""
    _builtins[function.__code__] = None
    return function


def makes_builtin(function: Builtin) -> Builtin:
    """Marks the closure that a function defines, once for all that it will make."""
    _builtins[code_within(function.__code__)] = None
    return function


def catches_errors(function: Builtin) -> Builtin:
    """Marks a function that makes a protected call."""
    _catchers.add(id(function.__code__))
    return function


def after_error(function: Builtin) -> Builtin:
    """Marks a helper that runs as if called by what will catch the error."""
    _discarding[id(function.__code__)] = _catchers
    return function


def after_unwinding(function: Builtin) -> Builtin:
    """Marks a helper that runs as if on an empty stack."""
    _discarding[id(function.__code__)] = ()
    return function


def enters_state(function: Builtin) -> Builtin:
    """Marks a function through which Python calls Lua."""
    _entries.add(id(function.__code__))
    return function


def reenters_state(function: Builtin) -> Builtin:
    """Marks a helper of such a function, for a state that is already running."""
    _reentries.add(id(function.__code__))
    return function


def is_entry(frame: FrameType) -> bool:
    """Whether Python called Lua here."""
    chunk: ChunkInfo | None = frame.f_globals.get(CHUNK_KEY)
    if chunk is not None:
        return chunk.is_entry and frame.f_code.co_name == "<module>"
    return id(frame.f_code) in _entries or CALL_WRAPPER_KEY in frame.f_globals


def has_lua_frames() -> bool:
    """Whether any state has a level on the running stack."""
    frame: FrameType | None = _getframe(1)
    while frame is not None:
        if CHUNK_KEY in frame.f_globals or id(frame.f_code) in _builtins.by_id:
            return True
        frame = frame.f_back
    return False


def short_source(name: str, is_for_parser: bool = False) -> str:
    """A chunk's name as messages show it."""
    room = current_state().version.source_room
    extra = room.for_parser if is_for_parser else 0
    name = name.partition("\0")[0]
    if name[:1] == "=":
        return name[1 : _MAX_SOURCE_LENGTH + extra + 1]
    if name[:1] == "@":
        fits = len(name) - 1 <= room.whole_path + extra
        return name[1:] if fits else "..." + name[-(room.path + extra) :]
    line = name[: max(room.whole_text, room.text) + extra]
    for ending in room.line_ends:
        line = line.partition(ending)[0]
    if line != name or len(name) > room.whole_text + extra:
        name = line[: room.text + extra] + "..."
    return f'[string "{name}"]'


class ChunkInfo:
    """A chunk's name and sites. The sites are decoded when first needed."""

    __slots__ = (
        "_name",
        "_encoded_sites",
        "_python_path",
        "_sites",
        "is_entry",
        "may_speculate",
    )

    def __init__(self, name: str, encoded_sites: bytes | str) -> None:
        self._name = name
        # From `SiteTable.encode`, or else the text of a generated file.
        self._encoded_sites = encoded_sites
        # False for a readable file, whose sites then need no decoding to tell.
        self.may_speculate = True
        self._python_path: str | None = None
        self._sites: SiteMap | None = None
        # Whether it is a module whose import entered the state, with no helper between.
        self.is_entry = False

    @staticmethod
    def for_file(name: str, python_path: str, text: str) -> ChunkInfo:
        chunk = ChunkInfo(name, text)
        chunk._python_path = python_path
        chunk.may_speculate = INLINE_MODULE in text
        return chunk

    @property
    def is_generated(self) -> bool:
        return self._python_path is not None

    @property
    def sites(self) -> SiteMap:
        if self._sites is None:
            encoded = self._encoded_sites
            if isinstance(encoded, bytes):
                self._sites = SiteMap.decode(encoded)
            else:
                from intopy.runtime.source_map import sites_of_file

                self._sites = sites_of_file(encoded)
        return self._sites

    def sites_of(self, code: CodeType) -> SiteMap:
        return self.sites

    @property
    def name(self) -> str:
        """An edited file goes by its own name, as its lines are its own."""
        if self._python_path is not None and self.sites.rows is None:
            return "@" + from_text(self._python_path)
        return self._name


def chunk_of(function: object) -> ChunkInfo | None:
    """None for a function that was not written in Lua."""
    if type(function) is not FunctionType:
        return None
    chunk: ChunkInfo | None = function.__globals__.get(CHUNK_KEY)
    return chunk


# Those of the loaded modules, with their qualified names, by the `id` of their code.
LoadedFunctions: TypeAlias = dict[int, list[tuple[str, Value]]]


class Level:
    """One call in progress. A library function's has no chunk and no site."""

    __slots__ = ("frame", "chunk", "site", "_top")

    def __init__(
        self,
        frame: FrameType,
        chunk: ChunkInfo | None,
        site: Site | None,
        top: FrameType | None,
    ) -> None:
        self.frame = frame
        self.chunk = chunk
        self.site = site
        # The innermost frame of the helpers that it called, or else its own.
        self._top = top

    @property
    def line(self) -> int:
        return -1 if self.site is None else self.site.line

    def place(self) -> str:
        if self.chunk is None:
            return ""
        source = short_source(self.chunk.name)
        if self.line < 0:
            return worded(current_state().version, "{}:-1: ", source)
        return f"{source}:{self.line}: "

    def operand(self, position: int) -> str:
        """Such as "local 'x'", for an operand of the operation under way."""
        if self.site is None:
            return ""
        helpers = [frame.f_code.co_name for frame in self._helpers()]
        if "_call_through_metamethod" in helpers and (role := self._role()):
            return "" if role == _UNNAMED else f"{role[0]} '{role[1]}'"
        names = self.site.names
        return names[position] if -len(names) <= position < len(names) else ""

    def called_as(self) -> tuple[str, str]:
        """Such as ("method", "rep"), or ("", "string.rep"), or ("", "?")."""
        kind, name = self.name_at_call()
        if kind or current_state().version.names_loaded_functions == "never":
            return kind, name or "?"
        return "", self.global_name() or "?"

    def name_at_call(self) -> tuple[str, str]:
        """What the caller's code names this function, or two empty strings."""
        version = current_state().version
        callers = levels(_below(self.frame))
        if version.tail_calls == "traceless":
            callers = (each for each in callers if not each._makes_tail_call())
        caller = next(callers, None)
        if caller is None or caller.site is None or self.was_tail_called():
            return _UNNAMED
        written = worded(version, "".join(caller.site.names[:1]))
        kind, _, name = written.partition(" '")
        kind, name = caller._role() or (kind, name[:-1])
        if (kind, name) == _ITERATOR:
            return version.iterator_name
        if kind == "metamethod" and name != "__gc":
            prefix = version.event_prefix
            return _UNNAMED if prefix is None else (kind, prefix + name)
        return kind, name

    def extra_arguments(self) -> int:
        """How many a chain of `__call` metamethods has put before the call's own."""
        caller = _below(self.frame)
        if caller is None or caller.f_code.co_name != "_call_through_metamethod":
            return 0
        return len(caller.f_locals.get("receivers", [None]))

    def was_tail_called(self) -> bool:
        if current_state().version.tail_calls == "traceless":
            return False
        caller = None if self.site is None else next(levels(_below(self.frame)), None)
        return caller is not None and caller._makes_tail_call()

    def global_name(self, loaded: LoadedFunctions | None = None) -> str:
        """Such as "string.rep", if a loaded module holds this function."""
        code = self.frame.f_code
        known = loaded_functions() if loaded is None else loaded
        for name, function in known.get(id(code), ()):
            if not code.co_freevars or function is self.function():
                return name.removeprefix("_G.")
        return ""

    def function(self, known: Callable[[], Iterable[object]] = tuple) -> Value:
        from intopy.runtime.cpython.frame_functions import function_of

        return function_of(self.frame, known)

    def _makes_tail_call(self) -> bool:
        if self.site is None or not self.site.flags & TAIL:
            return False
        return self._top is self.frame or self._role() is None

    def _helpers(self) -> list[FrameType]:
        helpers, frame = [], self._top
        while frame is not None and frame is not self.frame:
            helpers.append(frame)
            frame = _below(frame) if _callers else frame.f_back
        return helpers

    def _role(self) -> tuple[str, str] | None:
        """What it is calling, if that is not the callee that its site names."""
        for frame in self._helpers():
            role = _role_of(frame)
            if role == ("metamethod", ""):
                return "metamethod", frame.f_locals["event"][2:]
            if role is not None:
                return role
        return None


class TailCall(Level):
    """What some versions leave of a function that has made a tail call."""

    __slots__ = ()

    def name_at_call(self) -> tuple[str, str]:
        return _UNNAMED


def _role_of(frame: FrameType) -> tuple[str, str] | None:
    module = frame.f_globals.get("__name__", "").rpartition(".")[2]
    return _ROLES.get((module, frame.f_code.co_name))


def makes_callback(frame: FrameType) -> bool:
    """Whether it is calling a metamethod or an iterator, or is a library function."""
    code = frame.f_code
    chunk: ChunkInfo | None = frame.f_globals.get(CHUNK_KEY)
    if chunk is None:
        return id(code) in _builtins.by_id or (
            code.co_name in _HELPER_NAMES and _role_of(frame) is not None
        )
    return DIRECT_ITERATION in code.co_names and chunk.sites.site(
        code, frame.f_lasti
    ).names[:1] == ("{} '{}'".format(*_ITERATOR),)


def loaded_functions() -> LoadedFunctions:
    found: LoadedFunctions = {}
    for name, function in _loaded_values():
        if type(function) is FunctionType:
            function = getattr(function, "__wrapped__", function)  # Under limits.
        if (code := getattr(function, "__code__", None)) is not None:
            found.setdefault(id(code), []).append((name, function))
    return found


def _loaded_values() -> Iterator[tuple[str, Value]]:
    """Modules and their fields, each with its qualified name."""
    registry = getattr(current_state(), "registry", None)
    loaded = None if registry is None else vars(registry).get("_LOADED")
    if not isinstance(loaded, Table):
        return
    charge(len(vars(loaded)) // _NAMES_PER_STEP)
    for prefix, module in vars(loaded).items():
        if type(prefix) is not str:
            continue
        if isinstance(module, Table):
            charge(len(vars(module)) // _NAMES_PER_STEP)
            for name, value in vars(module).items():
                if type(name) is str and not isinstance(value, Table):
                    yield f"{prefix}.{name}", value
        else:
            yield prefix, module


def _below(frame: FrameType) -> FrameType | None:
    return _callers.get(frame, frame.f_back)


def levels(frame: FrameType | None) -> Iterator[Level]:
    """The levels from a frame down to the start of its coroutine, or of its state."""
    top = frame
    block_site: Site | None = None
    has_callee = callee_is_lua = is_reentered = False
    count = 0
    while frame is not None:
        if not (count := count + 1) % _FRAMES_PER_STEP:
            charge(1)
        below = _below(frame) if _callers else frame.f_back
        chunk: ChunkInfo | None = frame.f_globals.get(CHUNK_KEY)
        if chunk is not None:
            site = (chunk._sites or chunk.sites).site(frame.f_code, frame.f_lasti)
            if site.is_in_block:
                block_site = block_site or site
            elif site.function != NO_FUNCTION:
                found = Level(frame, chunk, block_site or site, top)
                if not (has_callee and found._makes_tail_call()):
                    yield found
                elif (trace := current_state().version.tail_calls) == "traceless":
                    pass
                elif not callee_is_lua:
                    yield found
                elif trace == "counted":
                    yield TailCall(frame, None, None, top)
                has_callee = True
                top, block_site, callee_is_lua = below, None, True
            if chunk.is_entry and is_entry(frame):
                return
        elif id(frame.f_code) in _builtins.by_id:
            yield Level(frame, None, None, top)
            top, block_site, callee_is_lua, has_callee = below, None, False, True
        elif (survivors := _discarding.get(id(frame.f_code))) is not None:
            top = below = _next_survivor(below, survivors)
        elif id(frame.f_code) in _reentries:
            is_reentered = True
        elif not is_reentered and is_entry(frame):
            return
        if top is below:
            is_reentered = False
        frame = below


def _next_survivor(
    frame: FrameType | None, survivors: Container[int]
) -> FrameType | None:
    """An error is never caught below the place where Python called Lua."""
    while frame is not None and id(frame.f_code) not in survivors:
        frame = None if is_entry(frame) else _below(frame)
    return frame


def level(depth: int, frame: FrameType | None = None) -> Level | None:
    """0 is the running Lua or library function, 1 its caller, and so on."""
    if depth >= 0:
        for found in levels(frame or _getframe(1)):
            if not depth:
                return found
            depth -= 1
    return None


def where(depth: int) -> str:
    """Such as "game.lua:3: ", or nothing for a library function."""
    found = level(depth, _getframe(1))
    return "" if found is None or (depth and found.line < 0) else found.place()


class unwound_by:
    """Gives where a Python error was raised. In the block, its frames are levels."""

    def __init__(self, error: BaseException) -> None:
        self._traceback = error.__traceback__
        self._added: dict[FrameType, FrameType | None] = {}

    def __enter__(self) -> str:
        here = _getframe(1)
        outer = here.f_back
        # The first entry is the frame that caught the error, and is still running.
        entry = self._traceback and self._traceback.tb_next
        while entry is not None:
            frame = entry.tb_frame
            if frame is not outer and frame is not here:
                if frame.f_back is not outer:
                    self._added[frame] = outer
                outer = frame
            entry = entry.tb_next
        self._added[here] = outer
        _callers.update(self._added)
        found = next((found for found in levels(here) if found.chunk), None)
        return "" if found is None else found.place()

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        for frame in self._added:
            _callers.pop(frame, None)
        self._added.clear()
