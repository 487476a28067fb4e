"""A stock exchange: traders of several kinds send orders to matching engines."""

import math
import sys
from collections import defaultdict

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 6000


class Order:
    rests = False

    def __init__(self, owner, side, quantity):
        self.owner, self.side, self.remaining = owner, side, quantity

    def accepts(self, price):
        return True

    def visible(self):
        return self.remaining

    def fill(self, quantity):
        self.remaining -= quantity


class Market(Order):
    pass


class Limit(Order):
    rests = True

    def __init__(self, owner, side, quantity, price):
        super().__init__(owner, side, quantity)
        self.price = price
        self.level = self.before = self.after = None

    def accepts(self, price):
        return price <= self.price if self.side == "buy" else price >= self.price


class Immediate(Limit):
    rests = False


class Iceberg(Limit):
    def __init__(self, owner, side, quantity, price, slice):
        super().__init__(owner, side, quantity, price)
        self.slice = slice

    def visible(self):
        return min(self.slice, self.remaining)


class Level:
    def __init__(self, price):
        self.price = price
        self.first = self.last = None

    def append(self, order):
        order.level, order.before, order.after = self, self.last, None
        if self.last:
            self.last.after = order
        else:
            self.first = order
        self.last = order

    def unlink(self, order):
        if order.before:
            order.before.after = order.after
        else:
            self.first = order.after
        if order.after:
            order.after.before = order.before
        else:
            self.last = order.before
        order.level = None


class Ladder:
    def __init__(self, sign):
        self.sign, self.levels, self.by_price = sign, [], {}

    def best(self):
        levels = self.levels
        while levels and not levels[-1].first:
            del self.by_price[levels.pop().price]
        return levels[-1] if levels else None

    def level_at(self, price):
        if level := self.by_price.get(price):
            return level
        position = len(self.levels)
        while position and (self.levels[position - 1].price - price) * self.sign > 0:
            position -= 1
        level = self.by_price[price] = Level(price)
        self.levels.insert(position, level)
        return level


class Book:
    def __init__(self, symbol, price):
        self.symbol, self.price = symbol, price
        self.ladders = {"buy": Ladder(1), "sell": Ladder(-1)}
        self.listeners = []

    def subscribe(self, listener):
        self.listeners.append(listener)

    def cancel(self, order):
        if order.level:
            order.level.unlink(order)

    def trade(self, order, price, quantity):
        order.fill(quantity)
        signed = quantity if order.side == "buy" else -quantity
        order.owner.settle(self.symbol, signed, price)

    def submit(self, order):
        opposite = self.ladders["sell" if order.side == "buy" else "buy"]
        while order.remaining > 0:
            level = opposite.best()
            if not level or not order.accepts(level.price):
                break
            resting = level.first
            quantity = min(order.remaining, resting.visible())
            self.trade(order, level.price, quantity)
            self.trade(resting, level.price, quantity)
            level.unlink(resting)
            if resting.remaining > 0:
                level.append(resting)
            self.price = level.price
            for listener in self.listeners:
                listener(level.price, quantity)
        if order.remaining > 0 and order.rests:
            self.ladders[order.side].level_at(order.price).append(order)
        return order


class Trader:
    def __init__(self, seed, book):
        self.seed, self.book = seed, book
        self.cash, self.holdings = 0, defaultdict(int)

    def random(self, limit):
        self.seed = self.seed * 48271 % 2147483647
        return self.seed % limit

    def settle(self, symbol, quantity, price):
        self.cash -= quantity * price
        self.holdings[symbol] += quantity

    def worth(self):
        return self.cash + self.holdings[self.book.symbol] * self.book.price


class Maker(Trader):
    def __init__(self, seed, book):
        super().__init__(seed, book)
        self.quotes = ()

    def quote(self, side, price):
        return Limit(self, side, 20 + self.random(30), price)

    def act(self):
        for quote in self.quotes:
            self.book.cancel(quote)
        middle, spread = self.book.price, 1 + self.random(6)
        self.quotes = (
            self.book.submit(self.quote("buy", middle - spread)),
            self.book.submit(self.quote("sell", middle + spread)),
        )


class Whale(Maker):
    def quote(self, side, price):
        return Iceberg(self, side, 200, price, 15)


class Gambler(Trader):
    def act(self):
        side = "buy" if self.random(2) == 0 else "sell"
        self.book.submit(Market(self, side, 1 + self.random(60)))


class Follower(Trader):
    def __init__(self, seed, book):
        super().__init__(seed, book)
        self.average = book.price
        book.subscribe(self.observe)

    def observe(self, price, quantity):
        self.average = self.average * 0.9 + price * 0.1

    def act(self):
        price = self.book.price
        if abs(price - self.average) > 1.5:
            side = "sell" if price > self.average else "buy"
            self.book.submit(Immediate(self, side, 25, math.floor(self.average)))


def main():
    traders, volumes = [], defaultdict(int)

    def counter(symbol):
        def count(price, quantity):
            volumes[symbol] += quantity

        return count

    for number, symbol in enumerate(("ORE", "TEA", "INK"), 1):
        book = Book(symbol, 5000 * number)
        book.subscribe(counter(symbol))
        for kind in (Maker, Gambler, Whale, Gambler, Follower, Maker, Gambler):
            traders.append(kind(len(traders) * 7919 + 1, book))

    for _ in range(SIZE):
        for trader in traders:
            trader.act()

    for trader in traders:
        symbol, name = trader.book.symbol, type(trader).__name__.lower()
        print(f"{symbol} {name:8} {trader.worth():10} of {volumes[symbol]}")


main()
