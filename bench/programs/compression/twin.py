"""Compress a text with LZW, pack the codes into bytes, and undo both."""

import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 150000
WIDTH = 14
TEXT = "the quick river runs under a stone bridge and past mills"
WORDS = TEXT.split()


def compress(text):
    known = {chr(code): code for code in range(256)}
    codes, prefix = [], ""
    for character in text:
        longer = prefix + character
        if longer in known:
            prefix = longer
        else:
            codes.append(known[prefix])
            if len(known) < 1 << WIDTH:
                known[longer] = len(known)
            prefix = character
    codes.append(known[prefix])
    return codes


def expand(codes):
    known = [chr(code) for code in range(256)]
    pieces, previous = [], None
    for code in codes:
        piece = known[code] if code < len(known) else previous + previous[0]
        if previous and len(known) < 1 << WIDTH:
            known.append(previous + piece[0])
        pieces.append(piece)
        previous = piece
    return "".join(pieces)


def pack(codes):
    data, held, bits = bytearray(), 0, 0
    for code in codes:
        held, bits = held | code << bits, bits + WIDTH
        while bits >= 8:
            data.append(held & 255)
            held, bits = held >> 8, bits - 8
    data.append(held)
    return data


def unpack(data):
    codes, held, bits = [], 0, 0
    for byte in data:
        held, bits = held | byte << bits, bits + 8
        if bits >= WIDTH:
            codes.append(held & (1 << WIDTH) - 1)
            held, bits = held >> WIDTH, bits - WIDTH
    return codes


def main():
    seed = 1
    for _ in range(4):
        words = []
        for _ in range(SIZE):
            seed = seed * 16807 % 2147483647
            words.append(WORDS[seed % len(WORDS)])
        text = " ".join(words)
        data = pack(compress(text))
        assert expand(unpack(data)) == text
        print(len(text), len(data))


main()
