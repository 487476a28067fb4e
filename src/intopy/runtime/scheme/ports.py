"""Ports, and reading and writing."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from io import BytesIO, StringIO
from typing import IO, Final, NoReturn, TypeVar, final

from intopy.runtime.scheme.calls import then
from intopy.runtime.scheme.control import new_parameter
from intopy.runtime.scheme.printer import to_text
from intopy.runtime.scheme.text import piece
from intopy.runtime.scheme.values import (
    EOF,
    Opaque,
    Procedure,
    String,
    Value,
    as_bytevector,
    as_char,
    as_index,
    as_instance,
    as_procedure,
    as_text,
    expected,
    fail,
    span,
)
from intopy.runtime.scheme.vectors import as_byte, bytevector_copy


def file_error(error: OSError | ValueError, *irritants: Value) -> NoReturn:
    reason = error.strerror if isinstance(error, OSError) else None
    fail(f"{reason or error}{':' if irritants else ''}", *irritants, kind="file")


class Port(Opaque):
    is_open = True

    def close(self) -> None:
        self.is_open = False


@final
class TextualInputPort(Port):
    """`more` gives the next line of a stream, or nothing at its end."""

    def __init__(self, text: str, more: Callable[[], str] = str) -> None:
        self.text = text
        self.position = 0
        self.fold_case = False
        self._more = more

    def refill(self) -> bool:
        try:
            line = self._more()
        except OSError as error:
            file_error(error)
        if line:
            self.text, self.position = self.text[self.position :] + line, 0
        return bool(line)

    def peek(self, count: int) -> str:
        while len(self.text) - self.position < count and self.refill():
            pass
        return self.text[self.position : self.position + count]

    def take(self, count: int) -> str:
        text = self.peek(count)
        self.position += len(text)
        return text


@final
class TextualOutputPort(Port):
    """With no stream of its own, it follows one of `sys`, which a host may replace."""

    def __init__(self, stream: IO[str] | None, standard: str = "") -> None:
        self._stream = stream
        self._standard = standard

    @property
    def stream(self) -> IO[str]:
        return self._stream or getattr(sys, self._standard) or StringIO()

    def write(self, text: str) -> None:
        try:
            self.stream.write(text)
        except OSError as error:
            if self._standard:
                raise
            file_error(error)

    def close(self) -> None:
        super().close()
        if self._stream is not None:
            _close(self._stream)


@final
class BinaryInputPort(Port):
    def __init__(self, data: bytes | bytearray) -> None:
        self.stream = BytesIO(data)


@final
class BinaryOutputPort(Port):
    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream

    def write(self, data: bytes | bytearray) -> None:
        try:
            self.stream.write(data)
        except OSError as error:
            file_error(error)

    def close(self) -> None:
        super().close()
        _close(self.stream)


def _close(stream: IO[str] | IO[bytes]) -> None:
    """A stream in memory stays open, for `get-output-string`."""
    try:
        if not isinstance(stream, StringIO | BytesIO):
            stream.close()
    except OSError as error:
        file_error(error)


def _read_standard_input() -> str:
    if sys.stdout is not None:
        sys.stdout.flush()  # A prompt comes before the wait.
    return sys.stdin.readline() if sys.stdin is not None else ""


current_input_port: Final = new_parameter(TextualInputPort("", _read_standard_input))
current_output_port: Final = new_parameter(TextualOutputPort(None, "stdout"))
current_error_port: Final = new_parameter(TextualOutputPort(None, "stderr"))

Kind = TypeVar("Kind", bound=Port)


def _open(port: Value, kind: type[Kind], default: Procedure) -> Kind:
    checked = as_instance(default() if port is None else port, kind)
    return checked if checked.is_open else expected("an open port", checked)


def _source(port: Value) -> TextualInputPort:
    return _open(port, TextualInputPort, current_input_port)


def _sink(port: Value) -> TextualOutputPort:
    return _open(port, TextualOutputPort, current_output_port)


def _byte_source(port: Value) -> BytesIO:
    return _open(port, BinaryInputPort, current_input_port).stream


def _byte_sink(port: Value) -> BinaryOutputPort:
    return _open(port, BinaryOutputPort, current_output_port)


def is_port(value: Value) -> bool:
    return isinstance(value, Port)


def is_input_port(value: Value) -> bool:
    return isinstance(value, TextualInputPort | BinaryInputPort)


def is_output_port(value: Value) -> bool:
    return isinstance(value, TextualOutputPort | BinaryOutputPort)


def is_textual_port(value: Value) -> bool:
    return isinstance(value, TextualInputPort | TextualOutputPort)


def is_binary_port(value: Value) -> bool:
    return isinstance(value, BinaryInputPort | BinaryOutputPort)


def is_input_port_open(port: Value) -> bool:
    return as_instance(port, Port).is_open and is_input_port(port)


def is_output_port_open(port: Value) -> bool:
    return as_instance(port, Port).is_open and is_output_port(port)


def close_port(port: Value) -> None:
    as_instance(port, Port).close()


def close_input_port(port: Value) -> None:
    close_port(port if is_input_port(port) else expected("an input port", port))


def close_output_port(port: Value) -> None:
    close_port(port if is_output_port(port) else expected("an output port", port))


def call_with_port(port: Value, function: Value) -> Value:
    def finish(result: Value) -> Value:
        close_port(port)
        return result

    return then(lambda: as_procedure(function)(as_instance(port, Port)), finish)


def open_input_string(text: Value) -> Value:
    return TextualInputPort(as_text(text))


def open_output_string() -> Value:
    return TextualOutputPort(StringIO(newline=""))


def get_output_string(port: Value) -> String:
    stream = as_instance(port, TextualOutputPort).stream
    if not isinstance(stream, StringIO):
        expected("a string port", port)
    return String(stream.getvalue())


def open_input_bytevector(data: Value) -> Value:
    return BinaryInputPort(as_bytevector(data))


def open_output_bytevector() -> Value:
    return BinaryOutputPort(BytesIO())


def get_output_bytevector(port: Value) -> bytearray:
    stream = as_instance(port, BinaryOutputPort).stream
    if not isinstance(stream, BytesIO):
        expected("a bytevector port", port)
    return bytearray(stream.getvalue())


def eof_object() -> Value:
    return EOF


def is_eof_object(value: Value) -> bool:
    return value is EOF


def read(port: Value = None) -> Value:
    from intopy.runtime.scheme.reader import Reader, ReadError

    source = _source(port)
    while True:
        reader = Reader(source.text, source.position, source.fold_case)
        try:
            value = reader.read()
        except ReadError as error:
            if error.is_incomplete and _refill_whole_list(source):
                continue
            source.position = reader.position
            fail(f"read: {error.message}", kind="read")
        if value is not EOF or not source.refill():
            source.position, source.fold_case = reader.position, reader.fold_case
            return value


def _refill_whole_list(source: TextualInputPort) -> bool:
    """Reads lines until the open list closes, so as not to parse again at each."""
    from intopy.runtime.scheme.lexer import scan

    depth = offset = 0
    has_more = False
    while source.refill():
        has_more = True
        while (token := scan(source.text, offset))[0] not in ("end", "unclosed"):
            kind, _, offset = token
            depth += kind.startswith("open") - (kind == "close")
            if kind == "close" and depth <= 0:
                return True
        if depth <= 0:
            break
    return has_more


def read_char(port: Value = None) -> Value:
    return _source(port).take(1) or EOF


def peek_char(port: Value = None) -> Value:
    return _source(port).peek(1) or EOF


def read_line(port: Value = None) -> Value:
    source = _source(port)
    if not source.peek(1):
        return EOF
    text, start = source.text, source.position
    end = text.find("\n", start)
    line = text[start:] if end < 0 else text[start:end]
    line, found, rest = line.partition("\r")
    source.position = min(start + len(line) + 1 + bool(found and not rest), len(text))
    return String(line)


def read_string(count: Value, port: Value = None) -> Value:
    text = _source(port).take(as_index(count))
    return String(text) if text or count == 0 else EOF


def is_char_ready(port: Value = None) -> bool:
    source = _source(port)
    if source.position < len(source.text) or source._more is str:
        return True
    return _has_input(sys.stdin.fileno())


def _has_input(descriptor: int) -> bool:
    if sys.platform == "win32":  # There `select` takes only sockets.
        from _winapi import PeekNamedPipe
        from msvcrt import get_osfhandle, kbhit

        if os.isatty(descriptor):
            return kbhit()
        try:
            return bool(PeekNamedPipe(get_osfhandle(descriptor))[0])
        except OSError:  # It is a file, or a pipe that has ended.
            return True
    from select import select

    return bool(select([descriptor], [], [], 0)[0])


def read_u8(port: Value = None) -> Value:
    data = _byte_source(port).read(1)
    return data[0] if data else EOF


def peek_u8(port: Value = None) -> Value:
    byte = read_u8(port)
    if byte is not EOF:
        _byte_source(port).seek(-1, 1)
    return byte


def is_u8_ready(port: Value = None) -> bool:
    _byte_source(port)
    return True


def read_bytevector(count: Value, port: Value = None) -> Value:
    data = _byte_source(port).read(as_index(count))
    return bytearray(data) if data or count == 0 else EOF


def read_bytevector_in_place(
    target: Value, port: Value = None, start: Value = 0, end: Value = None
) -> Value:
    data = as_bytevector(target)
    room = memoryview(data)[span(len(data), start, end)]
    return _byte_source(port).readinto(room) or (EOF if len(room) else 0)


def display(value: Value, port: Value = None) -> None:
    """A plain `str` of any length is written as it is."""
    _sink(port).write(value if type(value) is str else to_text(value, quoting=False))


def write(value: Value, port: Value = None) -> None:
    _sink(port).write(to_text(value))


def write_shared(value: Value, port: Value = None) -> None:
    _sink(port).write(to_text(value, labelling="shared"))


def write_simple(value: Value, port: Value = None) -> None:
    _sink(port).write(to_text(value, labelling="none"))


def newline(port: Value = None) -> None:
    _sink(port).write("\n")


def write_char(char: Value, port: Value = None) -> None:
    _sink(port).write(as_char(char))


def write_string(
    text: Value, port: Value = None, start: Value = 0, end: Value = None
) -> None:
    _sink(port).write(piece(text, start, end))


def write_u8(byte: Value, port: Value = None) -> None:
    _byte_sink(port).write(bytes([as_byte(byte)]))


def write_bytevector(
    data: Value, port: Value = None, start: Value = 0, end: Value = None
) -> None:
    _byte_sink(port).write(bytevector_copy(data, start, end))


def flush_output_port(port: Value = None) -> None:
    sink = _byte_sink(port) if type(port) is BinaryOutputPort else _sink(port)
    try:
        sink.stream.flush()
    except OSError as error:
        file_error(error)
