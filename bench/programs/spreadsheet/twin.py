"""A spreadsheet of sales that is edited, recalculated and redrawn."""

import operator
import re
import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 7000
ROWS = 40
PRECEDENCE = {"(": 0, "+": 1, "-": 1, "*": 2, "/": 2}
CALL = re.compile(r"([A-Z]+)\(([A-Z])(\d+):[A-Z](\d+)\)")
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: "#DIV/0" if b == 0 else a / b,
}


class Formula:
    """Its value is a number, or a string that names an error."""

    def collect(self, cells):
        pass


class Constant(Formula):
    def __init__(self, value):
        self.value = value

    def evaluate(self):
        return self.value


class Reference(Formula):
    def __init__(self, cell):
        self.cell = cell

    def evaluate(self):
        return self.cell.get()

    def collect(self, cells):
        cells.add(self.cell)


class Operation(Formula):
    def __init__(self, symbol, left, right):
        self.apply, self.left, self.right = OPERATORS[symbol], left, right

    def evaluate(self):
        a, b = self.left.evaluate(), self.right.evaluate()
        if isinstance(a, str):
            return a
        if isinstance(b, str):
            return b
        return self.apply(a, b)

    def collect(self, cells):
        self.left.collect(cells)
        self.right.collect(cells)


class Summary(Formula):
    """A function of a range, which skips the cells that hold errors."""

    def __init__(self, cells):
        self.cells = cells

    def evaluate(self):
        numbers = [
            value for cell in self.cells if not isinstance(value := cell.get(), str)
        ]
        return self.reduce(numbers) if numbers else "#N/A"

    def collect(self, cells):
        cells.update(self.cells)


class Sum(Summary):
    def reduce(self, numbers):
        return sum(numbers)


class Average(Summary):
    def reduce(self, numbers):
        return sum(numbers) / len(numbers)


class Max(Summary):
    def reduce(self, numbers):
        return max(numbers)


FUNCTIONS = {"SUM": Sum, "AVERAGE": Average, "MAX": Max}


def operand(sheet, word):
    if match := CALL.fullmatch(word):
        name, column, first, last = match.groups()
        return FUNCTIONS[name](sheet.range(column, int(first), int(last)))
    return Constant(float(word)) if word[0].isdigit() else Reference(sheet.cell(word))


def read(sheet, text):
    """Turn the text of a formula into a tree, with a stack of pending operators."""
    output, pending = [], []

    def unwind(level):
        while pending and PRECEDENCE[pending[-1]] >= level:
            right, left = output.pop(), output.pop()
            output.append(Operation(pending.pop(), left, right))

    for word in text.split():
        if word == ")":
            unwind(1)
            pending.pop()
        elif word in PRECEDENCE:
            if word != "(":
                unwind(PRECEDENCE[word])
            pending.append(word)
        else:
            output.append(operand(sheet, word))
    unwind(1)
    return output[0]


class Cell:
    """Marked stale by an edit, and computed again when read."""

    def __init__(self, sheet):
        self.sheet, self.formula, self.value, self.stale = sheet, None, 0, False
        self.sources, self.dependents = set(), set()

    def assign(self, formula):
        for source in self.sources:
            source.dependents.remove(self)
        self.formula, self.sources = formula, set()
        formula.collect(self.sources)
        for source in self.sources:
            source.dependents.add(self)
        self.invalidate()

    def invalidate(self):
        self.stale = True
        for dependent in self.dependents:
            if not dependent.stale:
                dependent.invalidate()

    def get(self):
        if self.stale:
            self.value = self.formula.evaluate()
            self.stale = False
            self.sheet.computed += 1
        return self.value

    def display(self):
        value = self.get()
        return f"{value:>12}" if isinstance(value, str) else f"{value:12.2f}"


class Sheet:
    def __init__(self):
        self.cells, self.history, self.computed = {}, [], 0

    def cell(self, address):
        if address not in self.cells:
            self.cells[address] = Cell(self)
        return self.cells[address]

    def range(self, column, first, last):
        return [self.cell(f"{column}{row}") for row in range(first, last + 1)]

    def set(self, address, text):
        cell = self.cell(address)
        if cell.formula:
            self.history.append((cell, cell.formula))
        cell.assign(read(self, text))

    def undo(self):
        if self.history:
            cell, formula = self.history.pop()
            cell.assign(formula)

    def line(self, row):
        return "".join([self.cell(f"{column}{row}").display() for column in "ABCDEF"])


def main():
    seed = 3

    def random(limit):
        nonlocal seed
        seed = seed * 48271 % 2147483647
        return seed % limit

    sheet = Sheet()
    sheet.set("T1", "0.25")
    for row in range(1, ROWS + 1):
        sheet.set(f"A{row}", str(random(20)))
        sheet.set(f"B{row}", f"{random(90)}.5")
        sheet.set(f"C{row}", f"A{row} * B{row} * ( 1 + T1 )")
        sheet.set(f"D{row}", f"D{row - 1} + C{row}")
        sheet.set(f"E{row}", f"C{row} / A{row} - B{row}")
        sheet.set(f"F{row}", f"AVERAGE(C{max(1, row - 4)}:C{row})")
    names = ("SUM", "AVERAGE", "SUM", "MAX", "AVERAGE", "MAX")
    for column, name in zip("ABCDEF", names, strict=True):
        sheet.set(f"{column}{ROWS + 1}", f"{name}({column}1:{column}{ROWS})")

    errors = 0
    for step in range(1, SIZE + 1):
        row, action = random(ROWS) + 1, random(20)
        if action < 9:
            sheet.set(f"A{row}", str(random(20)))
        elif action < 14:
            sheet.set(f"B{row}", f"{random(90)}.25 + A{random(ROWS) + 1} / 4")
        elif action < 15:
            sheet.set("T1", f"{random(30)} / 128")
        else:
            sheet.undo()
        screen = f"{sheet.line(row)}\n{sheet.line(ROWS + 1)}"
        if "#" in screen:
            errors += 1
        if step % 500 == 0:
            print(screen)
    print(f"{sheet.computed} cells computed, {errors} screens with errors")


main()
