"""Arithmetic that a build does in machine words, on integers of every size."""

from collections.abc import Callable

from intopy.ported import wrap

_MASK_64 = 0xFFFFFFFFFFFFFFFF
EDGES = [
    sign * (2**bits + offset)
    for sign in (1, -1)
    for bits in (0, 31, 32, 62, 63, 64, 100)
    for offset in (-1, 0)
]


def on_pairs(function: Callable[[int, int], object]) -> list[object]:
    return [function(left, right) for left in EDGES for right in EDGES[::3]]


def on_counts(function: Callable[[int, int], object]) -> list[object]:
    return [function(bits, count) for bits in EDGES for count in (0, 1, 32, 63, 64)]


def modular(a: int, b: int) -> tuple[int, ...]:
    return (
        wrap(a * b + a - b),
        wrap(-a ^ ~b | 0xBB67AE8584CAA73B),
        (a * 16777619 ^ b) & 0xFFFFFFFF,
        (a * b) % 2**32 + (a * 31 - b) % 4294967296 + (a * b) % 1000003,
        a * b & _MASK_64,
        wrap(a << 32) | b,
        wrap(a << 32) & b,
        wrap(a << 70) ^ (b & _MASK_64),
        ~wrap(a + b) >> 3,
        (a & _MASK_64) >> 6 ^ wrap(b),
        wrap((a >> 7) + (b >> 70)),
        wrap(a) + wrap(b),
    )


def case_modular() -> object:
    return on_pairs(modular)


def stirred(a: int, b: int) -> object:
    items, entries = [a, b, 0], {1: a, 5: b}
    items[2] = wrap(items[0] * entries[5] + items[-2])
    entries[items[1] & 1] = (entries[1] << 5 ^ items[2]) & _MASK_64
    items[a * b & 1] = items[2] * 31 & 0xFFFFFFFF
    return items, entries


def case_items() -> object:
    return on_pairs(stirred)


def case_a_missing_item() -> object:
    return wrap(EDGES[0] * EDGES[99])


def rotated(bits: int, count: int) -> int:
    return ((bits & _MASK_64) >> count) | wrap(bits << (64 - count))


def shifted(bits: int, count: int) -> tuple[int, int]:
    return wrap(bits) >> count + 1, (bits << count | bits >> count) & 0xFFFFFFFF


def case_shifts() -> object:
    return on_counts(rotated), on_counts(shifted)


def case_negative_count() -> object:
    return rotated(1, 65)


def mixed(a: int, b: int) -> object:
    signed, unsigned, either = wrap(a), b & _MASK_64, wrap(b)
    kept: int = 1
    grown = wrap(a)
    for _ in range(3):
        signed, kept = wrap(signed * 31 + unsigned), signed
        unsigned ^= unsigned >> 7
        either = unsigned if kept & 1 else either
        grown += signed
    return signed * 2, unsigned + 1, either, [kept], f"{signed:x}", grown, signed < b


def case_variables() -> object:
    return on_pairs(mixed)


def captured(a: int, b: int) -> object:
    total = wrap(a + b)

    def grow() -> int:
        nonlocal total
        total <<= 40
        return 1

    return wrap(grow()) | total, total


def case_captured_variable() -> object:
    return on_pairs(captured)


def case_unbound_variable() -> object:
    if not EDGES:
        late = wrap(EDGES[0] + 1)
    return wrap(late + 1)
