def count_char(wanted, text):
    found = 0
    for char in text:
        if char == wanted:
            found += 1
    return found


def line(n):
    return f"entry {n} of the long list has the value {n * n}"


def rotated(text):
    return text[6:] + text[:6]


def run(count):
    total = 0
    for n in range(count, 0, -1):
        text = line(n)
        total += count_char("1", text) + (1 if rotated(text) < "5" else 0)
    return total


print(run(250_000))
