"""Bookkeeping: imports an untidy bank statement into a double-entry journal."""

import re
import sys
from collections import Counter, defaultdict
from datetime import date

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 80000

PAYEES = (
    "Corner Market",
    "City Rail",
    "Bread, Butter & Co",
    'The "Blue" Cafe',
    "Harbour Fuel",
    "Northern Power",
    "Book Barn",
    "Night Market, Stall 4",
)
DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
MONEY = re.compile(r"(-?)(\d+)\.(\d\d)")


class Rejected(Exception):
    pass


def quoted_field(line, start):
    pieces, position = [], start + 1
    while True:
        close = line.find('"', position)
        if close < 0:
            raise Rejected("unclosed quote")
        pieces.append(line[position:close])
        if not line.startswith('"', close + 1):
            return '"'.join(pieces), close + 1
        position = close + 2


def split_csv(line):
    fields, position, end = [], 0, len(line)
    while position <= end:
        if line.startswith('"', position):
            field, stop = quoted_field(line, position)
        else:
            stop = line.find(",", position)
            if stop < 0:
                stop = end
            field = line[position:stop]
        fields.append(field)
        position = stop + 1
    return fields


def join_csv(fields):
    return ",".join(
        [
            (
                '"' + field.replace('"', '""') + '"'
                if "," in field or '"' in field
                else field
            )
            for field in fields
        ]
    )


def parse_date(text):
    match = DATE.fullmatch(text)
    if not match:
        raise Rejected("malformed date")
    try:
        return date(int(match[1]), int(match[2]), int(match[3]))
    except ValueError:
        raise Rejected("no such day") from None


def parse_money(text):
    match = MONEY.fullmatch(text.replace(",", ""))
    if not match:
        raise Rejected("malformed amount")
    sign, whole, cents = match.groups()
    amount = int(whole) * 100 + int(cents)
    return -amount if sign else amount


def format_money(amount):
    whole, cents = divmod(abs(amount), 100)
    return f"{'-' if amount < 0 else ''}{whole:,}.{cents:02}"


class Account:
    def __init__(self, name):
        self.name, self.balance = name, 0
        self.by_month = defaultdict(int)

    def post(self, day, amount):
        self.by_month[f"{day.year}-{day.month:02}"] += amount
        self.balance += amount

    def busiest_month(self):
        totals = self.by_month
        return max(
            sorted(totals), key=lambda month: abs(totals[month]), default="never"
        )


class LimitedAccount(Account):
    def __init__(self, name, overdraft):
        super().__init__(name)
        self.overdraft = overdraft

    def post(self, day, amount):
        if self.balance + amount < -self.overdraft:
            raise Rejected("over the limit")
        super().post(day, amount)


class Journal:
    def __init__(self, bank, rules):
        self.bank, self.rules = bank, rules
        self.accounts, self.seen = {bank.name: bank}, set()

    def account(self, name):
        if name not in self.accounts:
            self.accounts[name] = Account(name)
        return self.accounts[name]

    def classify(self, payee, amount):
        for name, applies in self.rules:
            if applies(payee, amount):
                return name
        return "expenses:other"

    def import_line(self, line):
        fields = split_csv(line)
        if len(fields) != 4:
            raise Rejected("wrong number of fields")
        reference, when, payee, money = fields
        if reference in self.seen:
            raise Rejected("duplicate")
        day, amount = parse_date(when), parse_money(money)
        self.bank.post(day, amount)
        self.account(self.classify(payee.lower(), amount)).post(day, -amount)
        self.seen.add(reference)


def statement():
    seed = 2024

    def random(n):
        nonlocal seed
        seed = seed * 48271 % 2147483647
        return seed % n + 1

    for number in range(1, SIZE + 1):
        payee, amount = PAYEES[random(len(PAYEES)) - 1], -random(20000)
        if number % 25 == 0:
            payee, amount = "Payroll", 200000 + random(60000)
        when = f"{2019 + random(5)}-{random(12):02}-{random(31):02}"
        fields = [f"T{number}", when, payee, format_money(amount)]
        fault = random(100)
        if fault == 1:
            fields[0] = f"T{random(number)}"
        elif fault == 2:
            fields[3] = "n/a"
        elif fault == 3:
            fields.pop()
        yield join_csv(fields) + (',"see note' if fault == 4 else "")


def mentions(*words):
    search = re.compile("|".join(words)).search
    return lambda payee, _: search(payee)


def main():
    rules = [
        ("income:salary", lambda _, amount: amount > 0),
        ("expenses:food", mentions("market", "bread", "cafe")),
        ("expenses:travel", mentions("rail", "fuel")),
        ("expenses:home", mentions("power", "water")),
    ]
    journal = Journal(LimitedAccount("assets:bank", 150000), rules)
    rejected = Counter()
    for line in statement():
        try:
            journal.import_line(line)
        except Rejected as reason:
            rejected[str(reason)] += 1

    for name, account in sorted(journal.accounts.items()):
        balance = format_money(account.balance)
        print(f"{name:16} {balance:>16}  busiest in {account.busiest_month()}")
    for reason, count in rejected.items():
        print(f"rejected {count}: {reason}")


main()
