"""A query engine: filters, joins, groups and sorts over tables of sales."""

import sys
from operator import itemgetter

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 25
REGIONS = ("north", "south", "east", "west", "islands")


class Term:
    pass


class Column(Term):
    def __init__(self, name):
        self.name = name

    def value(self, row):
        return row[self.name]


class Literal(Term):
    def __init__(self, constant):
        self.constant = constant

    def value(self, row):
        return self.constant


class Binary(Term):
    def __init__(self, *operands):
        self.left, self.right = (
            each if isinstance(each, Term) else Literal(each) for each in operands
        )

    def value(self, row):
        return self.combine(self.left.value(row), self.right.value(row))


class Product(Binary):
    def combine(self, left, right):
        return left * right


class Above(Binary):
    def combine(self, left, right):
        return left > right


class Differs(Binary):
    def combine(self, left, right):
        return left != right


class Both(Binary):
    def value(self, row):
        return self.left.value(row) and self.right.value(row)


class Count:
    def __init__(self):
        self.result = 0

    def add(self, value):
        self.result += 1


class Sum(Count):
    def add(self, value):
        self.result += value


class Largest:
    def __init__(self):
        self.result = None

    def add(self, value):
        if self.result is None or value > self.result:
            self.result = value


class Distinct(Count):
    def __init__(self):
        super().__init__()
        self.seen = set()

    def add(self, value):
        if value not in self.seen:
            self.seen.add(value)
            super().add(value)


class Plan:
    def where(self, condition):
        return Filter(self, condition)

    def extend(self, name, term):
        return Extend(self, name, term)

    def join(self, other, key):
        return Join(self, other, key)

    def group(self, key, *outputs):
        return Group(self, key, outputs)

    def top(self, count, *columns):
        return Top(self, count, columns)


class Scan(Plan):
    def __init__(self, stored):
        self.stored = stored

    def __iter__(self):
        return iter(self.stored)


class Filter(Plan):
    def __init__(self, source, condition):
        self.source, self.condition = source, condition

    def __iter__(self):
        return (row for row in self.source if self.condition.value(row))


class Mapping(Plan):
    def __iter__(self):
        return map(self.convert, self.source)


class Extend(Mapping):
    def __init__(self, source, name, term):
        self.source, self.name, self.term = source, name, term

    def convert(self, row):
        return {**row, self.name: self.term.value(row)}


class Join(Mapping):
    def __init__(self, source, other, key):
        self.source, self.other, self.key = source, other, key

    def __iter__(self):
        self.index = {row[self.key]: row for row in self.other}
        return super().__iter__()

    def convert(self, row):
        return row | self.index[row[self.key]]


class Group(Plan):
    def __init__(self, source, key, outputs):
        self.source, self.key, self.outputs = source, key, outputs

    def __iter__(self):
        groups = {}
        for row in self.source:
            key = row[self.key]
            totals = groups.get(key)
            if totals is None:
                totals = [(name, kind(), of) for name, kind, of in self.outputs]
                groups[key] = totals
            for _, total, of in totals:
                total.add(row[of])
        for key, totals in groups.items():
            yield {self.key: key} | {name: total.result for name, total, _ in totals}


class Top(Plan):
    def __init__(self, source, count, columns):
        self.source, self.count, self.columns = source, count, columns

    def __iter__(self):
        rows = sorted(self.source, key=itemgetter(*self.columns), reverse=True)
        return iter(rows[: self.count])


def main():
    seed = 7

    def random(limit):
        nonlocal seed
        seed = seed * 16807 % 2147483647
        return seed % limit + 1

    customers = [
        {"customer": i, "region": REGIONS[random(5) - 1]} for i in range(1, 401)
    ]
    products = [{"product": f"P{i}", "price": random(90)} for i in range(1, 151)]
    sales = [
        {
            "sale": i,
            "customer": random(400),
            "product": f"P{random(150)}",
            "quantity": random(30),
        }
        for i in range(1, 8001)
    ]

    for turn in range(1, SIZE + 1):
        priced = (
            Scan(sales)
            .where(Above(Column("quantity"), turn % 10))
            .join(Scan(products), "product")
            .extend("amount", Product(Column("price"), Column("quantity")))
        )
        wanted = Both(Differs(Column("region"), "islands"), Above(Column("amount"), 50))
        regions = (
            priced.join(Scan(customers), "customer")
            .where(wanted)
            .group(
                "region", ("revenue", Sum, "amount"), ("buyers", Distinct, "customer")
            )
        )
        for row in regions.top(2, "revenue", "region"):
            print(row["region"], row["revenue"], row["buyers"])
        buyers = priced.group(
            "customer", ("visits", Count, "sale"), ("largest", Largest, "amount")
        )
        for row in buyers.top(3, "visits", "customer"):
            print(row["customer"], row["visits"], row["largest"])


main()
