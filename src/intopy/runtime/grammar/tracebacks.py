"""Reading a traceback for the parser's frames, and making those name the grammar."""

import os
from collections.abc import Iterator
from types import FrameType, TracebackType

from intopy.runtime.cpython.columns import has_columns
from intopy.runtime.generated import text_of
from intopy.runtime.positions import SiteMap
from intopy.runtime.source_map import sites_of_file


def entries(error: BaseException) -> Iterator[TracebackType]:
    entry = error.__traceback__
    while entry is not None:
        yield entry
        entry = entry.tb_next


def deepest_position(error: RecursionError) -> int | None:
    """Where the innermost rule started, unless an action caused the overflow."""
    frames = [entry.tb_frame for entry in entries(error)]
    rules = [frame for frame in frames if frame.f_code.co_name.startswith("rule_")]
    if not rules or frames.index(rules[-1]) < len(frames) // 2:
        return None
    index: int = rules[-1].f_locals[rules[-1].f_code.co_varnames[1]]
    return index


def point_into_grammar(error: Exception, path: str, grammar: str) -> None:
    """Code compiled straight from a grammar names it already. A file has a map."""
    sites = sites_of_file(text_of(path)) if path.endswith(".py") else SiteMap(None)
    if sites.rows is None:
        return
    grammar = os.path.join(os.path.dirname(path), grammar)
    rebuilt = None
    for entry in reversed(list(entries(error))):
        frame, offset, line = entry.tb_frame, entry.tb_lasti, entry.tb_lineno
        is_generated = frame.f_globals.get("__file__") == path and has_columns(
            frame.f_code
        )
        if is_generated and (origin := sites.site(frame.f_code, offset).line):
            frame, offset, line = _frame_in(frame, grammar), -1, origin
        rebuilt = TracebackType(rebuilt, frame, offset, line)
    error.__traceback__ = rebuilt


def _raise() -> None:
    raise LookupError


def _frame_in(frame: FrameType, filename: str) -> FrameType:
    """A finished frame with the same name and variables, in another file."""
    # With no flags it runs as a module does, and its variables are the mapping given.
    code = _raise.__code__.replace(
        co_filename=filename, co_name=frame.f_code.co_name, co_flags=0
    )
    try:
        exec(code, {}, dict(frame.f_locals))
    except LookupError as error:
        frame = list(entries(error))[-1].tb_frame
    return frame
