"""The terminal's side of `intopy repl`: editing, history and highlighting."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from prompt_toolkit import PromptSession, print_formatted_text
from prompt_toolkit.formatted_text import PygmentsTokens
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.output import create_output
from prompt_toolkit.styles import Style
from pygments.lexers import find_lexer_class_by_name, get_lexer_by_name
from pygments.util import ClassNotFound

from intopy.host.cache import user_folder
from intopy.host.terminal import wants_colour
from intopy.languages import registry

# The terminal's own colours, which suit its background.
_STYLE = Style.from_dict(
    {
        "pygments.keyword": "ansimagenta",
        "pygments.operator": "ansidefault",
        "pygments.operator.word": "ansimagenta",
        "pygments.name.builtin": "ansicyan",
        "pygments.name.function": "ansiblue",
        "pygments.literal.string": "ansigreen",
        "pygments.literal.number": "ansiyellow",
        "pygments.comment": "ansibrightblack",
    }
)


class Editor:
    def __init__(self, language: str, is_complete: Callable[[bytes], bool]) -> None:
        self._is_complete = is_complete
        # Standard error, if the results go to a file.
        self._output = create_output(always_prefer_tty=True)
        keys = KeyBindings()
        keys.add("enter")(self._run_or_continue)
        keys.add("escape", "enter")(lambda event: event.current_buffer.newline())
        keys.add("tab")(lambda event: event.current_buffer.insert_text("  "))
        self._prompt: PromptSession[str] = PromptSession(
            "> ",
            prompt_continuation=". ",
            multiline=True,
            key_bindings=keys,
            history=_history(registry.without_dialect(language)),
            lexer=None if os.environ.get("NO_COLOR") else _lexer(language),
            style=_STYLE,
            include_default_pygments_style=False,
            enable_suspend=True,
            output=self._output,
        )

    def greet(self, line: str) -> None:
        print_formatted_text(line, output=self._output)

    def read(self) -> bytes:
        """Empty for an input abandoned by Ctrl-C. Ctrl-D raises `EOFError`."""
        self.start_line()
        try:
            return _encode(self._prompt.prompt(handle_sigint=False))
        except KeyboardInterrupt:
            return b""

    def start_line(self) -> None:
        """Ends any unfinished line of output: only then does a row of spaces wrap."""
        if os.environ.get("TERM") != "dumb":
            self._output.enable_autowrap()
            self._output.write_raw(" " * self._output.get_size().columns + "\r")
            self._output.flush()

    def show_python(self, text: str) -> None:
        if not wants_colour(sys.stdout):
            sys.stdout.write(text)
            return
        tokens = PygmentsTokens(list(get_lexer_by_name("python").get_tokens(text)))
        print_formatted_text(
            tokens, end="", style=_STYLE, include_default_pygments_style=False
        )

    def _run_or_continue(self, event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if event.app.layout.is_searching:
            from prompt_toolkit.search import accept_search

            accept_search()
        elif self._is_complete(_encode(buffer.text)):
            buffer.validate_and_handle()
        else:
            buffer.newline()


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _lexer(language: str) -> PygmentsLexer | None:
    name = getattr(registry.load(language), "highlighter", language)
    try:
        return PygmentsLexer(find_lexer_class_by_name(name))
    except ClassNotFound:
        return None


class _SavedHistory(FileHistory):
    def store_string(self, string: str) -> None:
        """A full disk, or text that isn't Unicode, must not end the session."""
        with suppress(OSError, UnicodeError):
            super().store_string(string)


def _history(language: str) -> History:
    folder = user_folder("XDG_STATE_HOME", "~/.local/state")
    if folder is None:
        return InMemoryHistory()
    path = Path(folder, f"{language}_history")
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
    except OSError:
        return InMemoryHistory()
    return _SavedHistory(path)
