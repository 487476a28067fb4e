"""Expected output, with placeholders for what differs from one run to the next.

Output is held as text with one code point for each byte.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import reduce
from os.path import commonprefix
from typing import Final

ADDRESS: Final = "<?address?>"
NUMBER: Final = "<?number?>"
TEXT: Final = "<?text?>"
# These two have a line to themselves. The second can only be the first line.
LINES: Final = "<?lines?>"
ANY_ORDER: Final = "<?any order?>"
_ESCAPE: Final = "<??>"

_NUMBER: Final = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_MEANINGS: Final = {
    ADDRESS: "0x[0-9a-f]+",
    # A column of numbers may be padded on either side.
    NUMBER: rf" *(?:{_NUMBER}|-?inf|-?nan) *",
    TEXT: ".*",
    _ESCAPE: r"<\?",
}
_PLACEHOLDER: Final = re.compile("({})".format("|".join(map(re.escape, _MEANINGS))))
_OBJECT: Final = re.compile(r"(\w: |file \()0x[0-9a-f]{8,}")
# These are addresses even if a system gives every run the same ones.
_PLAIN_OBJECT: Final = re.compile(r"\b((?:table|function|thread): )0x[0-9a-f]{8,}")
_PADDED_NUMBER: Final = re.compile(rf"( *(?:{_NUMBER}|{re.escape(NUMBER)}) *)")
_TOKEN: Final = re.compile(rf"{_PLACEHOLDER.pattern[1:-1]}|[\w.]+|.", re.DOTALL)


def pattern_of(samples: Sequence[str]) -> str:
    """Matches each of the samples, and keeps all that they have in common."""
    texts = [sample.replace("<?", _ESCAPE) for sample in samples]
    texts = [_PLAIN_OBJECT.sub(rf"\1{ADDRESS}", text) for text in texts]
    if len(set(texts)) > 1:
        texts = [_OBJECT.sub(rf"\1{ADDRESS}", text) for text in texts]
    outputs = [text.split("\n") for text in texts]
    if len(set(texts)) > 1 and len({tuple(sorted(it)) for it in outputs}) == 1:
        return f"{ANY_ORDER}\n{texts[0]}"
    pattern = "\n".join(reduce(_merge, outputs))
    return pattern if all(matches(pattern, it) for it in samples) else LINES


def has_varying_values(pattern: str) -> bool:
    return any(each in pattern for each in (NUMBER, TEXT, LINES))


def is_mostly_unstable(pattern: str, output: str) -> bool:
    """Whether a pattern fixes less than half of an output that it matches."""
    fixed = _PLACEHOLDER.sub("", pattern.replace(LINES, ""))
    return (LINES in pattern or TEXT in pattern) and 2 * len(fixed) < len(output)


def matches(pattern: str, output: str) -> bool:
    return first_difference(pattern, output) is None


def first_difference(pattern: str, output: str) -> int | None:
    """How much of the output agrees with the pattern, or None if all of it does."""
    if "<?" not in pattern:
        return None if pattern == output else len(commonprefix([pattern, output]))
    wanted, lines = pattern.split("\n"), output.split("\n")
    if wanted[0] == ANY_ORDER:
        return _unordered_difference(wanted[1:], lines)
    segments: list[list[str]] = [[]]
    for line in wanted:
        if line == LINES:
            segments.append([])
        else:
            segments[-1].append(line)
    at = 0
    for number, segment in enumerate(segments):
        latest = len(lines) - len(segment)
        is_last = number == len(segments) - 1
        starts = [0] if not number else range(max(at, latest * is_last), latest + 1)
        start = next((it for it in starts if _fits(segment, lines, it)), None)
        if start is None or (is_last and start != latest):
            at += _agreeing(segment, lines, at)
            rest = commonprefix([*segment[at : at + 1], *lines[at : at + 1]])
            return sum(len(line) + 1 for line in lines[:at]) + len(rest) * (not number)
        at = start + len(segment)
    return None


def with_matches_kept(pattern: str, output: str) -> str:
    """The output as a pattern, which has the old placeholders where they still fit."""
    loose = [it for it in dict.fromkeys(pattern.split("\n")) if _PLACEHOLDER.search(it)]
    # The most exact first, so that a line of `<?text?>` alone doesn't take every line.
    loose = sorted((it for it in loose if it != TEXT), key=len, reverse=True)
    fixed = set(pattern.split("\n"))

    def kept(line: str) -> str:
        fitting = (it for it in loose if line not in fixed and _is_match(it, line))
        return next(fitting, line.replace("<?", _ESCAPE))

    return "\n".join(map(kept, output.split("\n")))


def _fits(segment: Sequence[str], lines: Sequence[str], start: int) -> bool:
    return _agreeing(segment, lines, start) == len(segment)


def _agreeing(segment: Sequence[str], lines: Sequence[str], start: int) -> int:
    count = 0
    while count < len(segment) and start + count < len(lines):
        if not _is_match(segment[count], lines[start + count]):
            break
        count += 1
    return count


def _unordered_difference(wanted: Sequence[str], lines: Sequence[str]) -> int | None:
    missing = Counter(wanted)
    missing.subtract(
        _OBJECT.sub(rf"\1{ADDRESS}", it.replace("<?", _ESCAPE)) for it in lines
    )
    faults = sum(map(abs, missing.values()))
    return max(len(wanted) - faults, 0) if faults else None


def _is_match(pattern: str, line: str) -> bool:
    if "<?" not in pattern:
        return pattern == line
    parts = (_MEANINGS.get(it) or re.escape(it) for it in _PLACEHOLDER.split(pattern))
    return re.fullmatch("".join(parts), line, re.DOTALL) is not None


def _merge(pattern: list[str], lines: list[str]) -> list[str]:
    if len(pattern) == len(lines) and LINES not in pattern:
        return list(map(_merge_line, pattern, lines))
    merged: list[str] = []
    matcher = SequenceMatcher(None, _shapes(pattern), _shapes(lines))
    for tag, start, end, other, other_end in matcher.get_opcodes():
        own = pattern[start:end]
        if tag == "equal" or (end - start == other_end - other and LINES not in own):
            merged += map(_merge_line, own, lines[other:other_end])
        else:
            merged.append(LINES)
    return merged


def _shapes(lines: list[str]) -> list[str]:
    return [_PADDED_NUMBER.sub("0", line) for line in lines]


def _merge_line(pattern: str, line: str) -> str:
    if pattern == line:
        return pattern
    own, other = _PADDED_NUMBER.split(pattern), _PADDED_NUMBER.split(line)
    if own[::2] == other[::2]:
        return "".join(_merge_numbers(zip(own, other, strict=True)))
    own, other = _TOKEN.findall(pattern), _TOKEN.findall(line)
    start = _shared(own, other)
    end = len(own) - _shared(own[start:][::-1], other[start:][::-1])
    return "".join([*own[:start], TEXT, *own[end:]]).replace(TEXT * 2, TEXT)


def _merge_numbers(pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    for own, other in pairs:
        before = " " * (own[:1] == other[:1] == " ")
        after = " " * (own[-1:] == other[-1:] == " ")
        yield own if own == other else f"{before}{NUMBER}{after}"


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
