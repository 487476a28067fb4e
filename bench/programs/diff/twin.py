"""Compare revisions of a text by Myers's algorithm, write patches, and apply them."""

import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
WORDS = ("local", "value", "end", "return", "if", "then", "count", "name", "for", "do")

seed = 17


def random(limit):
    global seed
    seed = seed * 48271 % 2147483647
    return seed % limit


def join(lines):
    return "\n".join(lines) + "\n"


def comes_from_above(reach, k, d):
    return k == -d or (k != d and reach[k - 1] < reach[k + 1])


def explore(a, b):
    """How far each diagonal reaches, for each number of edits short of the last."""
    n, m = len(a), len(b)
    trace, previous = [], {1: 0}
    for d in range(n + m + 1):
        trace.append(previous)
        reach = {}
        for k in range(-d, d + 1, 2):
            above = comes_from_above(previous, k, d)
            x = previous[k + 1] if above else previous[k - 1] + 1
            y = x - k
            while x < n and y < m and a[x] == b[y]:
                x, y = x + 1, y + 1
            if x >= n and y >= m:
                return trace, d
            reach[k] = x
        previous = reach


def diff(a, b):
    trace, distance = explore(a, b)
    edits, x, y = [], len(a), len(b)
    for d in range(distance, 0, -1):
        k = x - y
        added = comes_from_above(trace[d], k, d)
        k += 1 if added else -1
        x = trace[d][k]
        y = x - k
        edits.append(("+", x, b[y]) if added else ("-", x, a[x]))
    return edits[::-1]


def write_patch(edits):
    lines, position = [], None
    for sign, at, text in edits:
        if at != position:
            lines.append(f"@@ {at} @@")
        lines.append(sign + text)
        position = at + 1 if sign == "-" else at
    return join(lines)


def apply_patch(old, patch):
    new, used = [], 0
    for line in patch.splitlines():
        sign, text = line[0], line[1:]
        if sign == "@":
            at = int(text.strip("@ "))
            new += old[used:at]
            used = at
        elif sign == "+":
            new.append(text)
        else:
            assert old[used] == text, "the patch does not fit"
            used += 1
    return new + old[used:]


def random_line():
    words = [WORDS[random(len(WORDS))] for _ in range(random(4) + 1)]
    return "  " * random(3) + " ".join(words)


def revise(old):
    new = []
    for line in old:
        chance = random(40)
        if chance < 2:
            new.append(random_line())
        if chance == 0 or chance > 2:
            new.append(line)
    return new


def main():
    lines = [random_line() for _ in range(500)]
    changes = size = 0
    for _ in range(SIZE):
        revised = revise(lines)
        edits = diff(lines, revised)
        patch = write_patch(edits)
        lines = apply_patch(lines, patch)
        assert join(lines) == join(revised), "the patch gives another text"
        changes += len(edits)
        size += len(patch)
    print(patch, end="")
    print(f"{changes} changes in {size} bytes, leaving {len(lines)} lines")


main()
