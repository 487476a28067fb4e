"""Build trees of text widgets and lay them out at several widths."""

import re
import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
GOODS = ["brass hinge", "oak plank", "copper wire", "linseed oil", "glass pane"]
NOTE = (
    "Order ${number} holds ${count} lines and comes to ${total} cents. It leaves "
    "the ${depot} depot once every line is picked, and any shortfall "
    "follows at no charge."
)
PLACEHOLDER = re.compile(r"\$\{(\w+)\}")
WORD = re.compile(r"([a-z])(\w*)")


def fit(s, width, align):
    if len(s) > width:
        return s[: width - 1] + "~"
    if align == "right":
        return s.rjust(width)
    if align == "centre":
        return f"{s:^{width}}"
    return s.ljust(width)


def wrap(s, width):
    lines = []
    line, *words = s.split()
    for word in words:
        if len(line) + 1 + len(word) <= width:
            line = f"{line} {word}"
        else:
            lines.append(line)
            line = word
    lines.append(line)
    return lines


class Widget:
    children = ()

    def __init__(self, padding=0, weight=1):
        self.padding = padding
        self.weight = weight

    def render(self, width):
        if self.padding == 0:
            return self.paint(width)
        margin = " " * self.padding
        return [
            f"{margin}{line}{margin}" for line in self.paint(width - 2 * self.padding)
        ]

    def count(self):
        return 1 + sum(child.count() for child in self.children)


class Label(Widget):
    align = "left"

    def __init__(self, value, **options):
        super().__init__(**options)
        self.value = value

    def content(self):
        return self.value

    def paint(self, width):
        return [fit(self.content(), width, self.align)]


class Heading(Label):
    align = "centre"

    def content(self):
        return WORD.sub(lambda word: word[1].upper() + word[2], self.value)


class Money(Label):
    align = "right"

    def content(self):
        return f"${self.value // 100}.{self.value % 100:02}"


class Paragraph(Label):
    def __init__(self, template, values, **options):
        text = PLACEHOLDER.sub(lambda name: str(values[name[1]]), template)
        super().__init__(text, **options)

    def paint(self, width):
        return [fit(line, width, self.align) for line in wrap(self.content(), width)]


class Gauge(Widget):
    fill = "#"

    def __init__(self, percent, **options):
        super().__init__(**options)
        self.percent = percent

    def paint(self, width):
        room = width - 7
        filled = room * self.percent // 100
        bar = self.fill * filled + "." * (room - filled)
        return [f"[{bar}] {self.percent:3}%"]


class Column(Widget):
    def __init__(self, children, **options):
        super().__init__(**options)
        self.children = children

    def paint(self, width):
        return [line for child in self.children for line in child.render(width)]


class Frame(Column):
    def __init__(self, title, children, **options):
        super().__init__(children, **options)
        self.title = title

    def paint(self, width):
        rule = "+" + "-" * (width - 2) + "+"
        inside = [
            fit(self.title.upper(), width - 2, "centre"),
            *super().paint(width - 2),
        ]
        return [rule, *[f"|{line}|" for line in inside], rule]


class Row(Column):
    def __init__(self, children, gap=" ", **options):
        super().__init__(children, **options)
        self.gap = gap

    def share(self, width):
        weights = sum(child.weight for child in self.children)
        room = width - len(self.gap) * (len(self.children) - 1)
        widths = [room * child.weight // weights for child in self.children]
        widths[0] += room - sum(widths)
        return widths

    def paint(self, width):
        widths = self.share(width)
        blocks = [child.render(widths[i]) for i, child in enumerate(self.children)]
        lines = []
        for y in range(max(map(len, blocks))):
            cells = [
                block[y] if y < len(block) else " " * widths[i]
                for i, block in enumerate(blocks)
            ]
            lines.append(self.gap.join(cells))
        return lines


def invoice(number):
    rows, total = [], 0
    count = 4 + number % 5
    for i in range(1, count + 1):
        cents = number * i * 137 % 50000
        total += cents
        name = Label(f"{i}. {GOODS[(number + i) % len(GOODS)]}", weight=2)
        picked = Gauge((number + i * 17) % 101, weight=2)
        rows.append(Row([name, picked, Money(cents)], gap=" | "))
    depot = "south" if number % 2 else "north"
    values = {"number": number, "count": count, "total": total, "depot": depot}
    notes = [Paragraph(NOTE, values, padding=1), Money(total, padding=1)]
    body = Row([Frame("items", rows, weight=2), Frame("notes", notes)])
    return Column([Heading(f"statement of order number {number}"), body])


def main():
    widgets = size = 0
    for number in range(1, SIZE + 1):
        root = invoice(number)
        widgets += root.count()
        for width in range(72, 121, 16):
            page = "\n".join(root.render(width))
            size += len(page)
    print(page)
    print(f"{widgets} widgets, {size} bytes")


main()
