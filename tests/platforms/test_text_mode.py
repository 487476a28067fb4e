"""Windows' text mode, which is tried here on any system."""

import io

from hypothesis import given, settings
from hypothesis import strategies as st

from intopy.runtime.lua.streams.text_mode import TextReader

CONTENTS = st.lists(st.sampled_from(b"ab\r\r\r\n\n\n\x1a"), max_size=12).map(bytes)


def translated(data):
    return data.partition(b"\x1a")[0].replace(b"\r\n", b"\n")


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(CONTENTS, st.integers(1, 5))
def test_reading_may_go_on_from_any_position_that_it_tells(data, count):
    file, reader, text = io.BytesIO(data), TextReader(), b""
    while piece := reader.read(file.read, count):
        for position in range(len(piece) + 1):
            offset = file.tell() - reader.bytes_after(position)
            assert translated(data[:offset]) == text + piece[:position]
            assert translated(data[offset:]) == translated(data)[len(text) + position :]
        text += piece
    assert text == translated(data)
