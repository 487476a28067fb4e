"""Fight turn-based battles between units with effects and event handlers."""

import sys
from collections import defaultdict

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 220


class Events:
    def __init__(self):
        self.handlers = defaultdict(list)

    def on(self, name, handler):
        self.handlers[name].append(handler)

    def emit(self, name, *arguments):
        for handler in self.handlers[name]:
            handler(*arguments)


class Effect:
    def __init__(self, turns, power):
        self.turns = turns
        self.power = power

    def tick(self, unit):
        self.turns -= 1

    def absorb(self, damage):
        return damage


class Burn(Effect):
    def tick(self, unit):
        super().tick(unit)
        unit.hurt(self.power, "fire")


class Shield(Effect):
    def absorb(self, damage):
        return max(0, damage - self.power)


class Point:
    def __init__(self, x, y):
        self.x = x
        self.y = y


class Stats:
    def __init__(self, health, power, reach):
        self.health = health
        self.power = power
        self.reach = reach


def sign(n):
    return (n > 0) - (n < 0)


class Unit:
    stats = Stats(health=40, power=6, reach=1)

    def __init__(self, battle, team, x, y):
        self.battle = battle
        self.team = team
        self.position = Point(x, y)
        self.health = self.stats.health
        self.alive = True
        self.effects = []

    def distance(self, other):
        a, b = self.position, other.position
        return abs(a.x - b.x) + abs(a.y - b.y)

    def wants(self, other):
        return other.team != self.team

    def choose(self):
        best = least = None
        for other in self.battle.units:
            if other.alive and self.wants(other):
                distance = self.distance(other)
                if best is None or distance < least:
                    best, least = other, distance
        return best, least

    def approach(self, target):
        position = self.position
        dx, dy = target.position.x - position.x, target.position.y - position.y
        if abs(dx) > abs(dy):
            position.x += sign(dx)
        else:
            position.y += sign(dy)
        self.battle.emit("move", self)

    def hurt(self, damage, kind):
        if not self.alive:
            return
        for effect in self.effects:
            damage = effect.absorb(damage)
        self.health -= damage
        self.battle.emit("damage", self, damage, kind)
        if self.health <= 0:
            self.alive = False
            self.battle.emit("death", self)

    def act(self, target):
        target.hurt(self.stats.power + self.battle.roll(4), "steel")

    def update(self):
        for effect in self.effects[::-1]:
            effect.tick(self)
            if effect.turns == 0:
                self.effects.remove(effect)
        if not self.alive:
            return
        target, distance = self.choose()
        if target is None:
            return
        if distance <= self.stats.reach:
            self.act(target)
        else:
            self.approach(target)


class Knight(Unit):
    stats = Stats(health=70, power=7, reach=1)

    def act(self, target):
        super().act(target)
        if self.battle.roll(3) == 1:
            self.effects.append(Shield(3, 2))


class Archer(Unit):
    stats = Stats(health=30, power=4, reach=6)

    def act(self, target):
        if self.battle.roll(10) > 2:
            target.hurt(self.stats.power, "arrow")


class Mage(Archer):
    def act(self, target):
        target.effects.append(Burn(3, 2))


class Healer(Unit):
    stats = Stats(health=25, power=3, reach=3)

    def wants(self, other):
        return other.team == self.team and other.health < other.stats.health

    def act(self, target):
        target.health = min(target.stats.health, target.health + self.stats.power)


class Battle(Events):
    def __init__(self, seed):
        super().__init__()
        self.seed = seed
        self.units = []
        self.standing = {"red": 0, "blue": 0}
        self.on("death", self.bury)

    def bury(self, unit):
        self.standing[unit.team] -= 1

    def roll(self, sides):
        self.seed = self.seed * 16807 % 2147483647
        return self.seed % sides + 1

    def enlist(self, kind, team, edge):
        self.units.append(kind(self, team, edge + self.roll(5), self.roll(20)))
        self.standing[team] += 1

    def fight(self, limit):
        for _ in range(limit):
            for unit in self.units:
                unit.update()
            self.units = [unit for unit in self.units if unit.alive]
            if self.standing["red"] == 0:
                return "blue"
            if self.standing["blue"] == 0:
                return "red"
        return "draw"


def main():
    roster = [Unit, Knight, Archer, Mage, Unit, Healer]
    tally = defaultdict(int)

    def count(key, amount=1):
        tally[key] += amount

    for seed in range(1, SIZE + 1):
        battle = Battle(seed * 7919)
        battle.on("move", lambda unit: count("moves"))
        battle.on("damage", lambda unit, damage, kind: count(kind, damage))
        battle.on("death", lambda unit: count(f"{unit.team} losses"))
        for _ in range(12):
            battle.enlist(roster[battle.roll(len(roster)) - 1], "red", 0)
            battle.enlist(roster[battle.roll(len(roster)) - 1], "blue", 20)
        count(f"won by {battle.fight(200)}")
    for key, total in sorted(tally.items()):
        print(f"{key}: {total}")


main()
