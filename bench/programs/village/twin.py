"""Villagers gather, eat and sleep, each steered by a behaviour tree."""

import math
import sys
from collections import defaultdict
from dataclasses import dataclass

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 6000
ITEMS = ("berries", "wood", "stone")
SUCCESS, FAILURE, RUNNING = "success", "failure", "running"


class Node:
    status = None

    def start(self, agent):
        pass

    def tick(self, agent):
        if self.status != RUNNING:
            self.start(agent)
        self.status = self.update(agent)
        return self.status

    def abort(self):
        self.status = None


class Composite(Node):
    def __init__(self, *children):
        self.children = children
        self.current = 0

    def start(self, agent):
        self.current = 0

    def update(self, agent):
        while self.current < len(self.children):
            status = self.children[self.current].tick(agent)
            if status != self.continue_on:
                return status
            self.current += 1
        return self.continue_on

    def abort(self):
        super().abort()
        for child in self.children:
            child.abort()


class Sequence(Composite):
    continue_on = SUCCESS


class Selector(Composite):
    continue_on = FAILURE


class Priority(Composite):
    """Asks every child again on each tick, so that an earlier one can interrupt."""

    def update(self, agent):
        for index, child in enumerate(self.children):
            status = child.tick(agent)
            if status != FAILURE:
                if index < self.current:
                    self.children[self.current].abort()
                self.current = index
                return status
        return FAILURE


class Condition(Node):
    def __init__(self, test):
        self.test = test

    def update(self, agent):
        return SUCCESS if self.test(agent) else FAILURE


class Task(Node):
    def __init__(self, duration, finish):
        self.duration, self.finish = duration, finish

    def start(self, agent):
        self.remaining = self.duration

    def update(self, agent):
        self.remaining -= 1
        if self.remaining > 0:
            return RUNNING
        return SUCCESS if self.finish(agent) else FAILURE


class Visit(Node):
    def __init__(self, kind):
        self.kind = kind

    def start(self, agent):
        agent.target = agent.nearest(agent.sites[self.kind])

    def update(self, agent):
        if agent.target is None:
            return FAILURE
        return SUCCESS if agent.approach(agent.target) else RUNNING


class Located:
    def distance_to(self, other):
        dx, dy = other.x - self.x, other.y - self.y
        return math.sqrt(dx * dx + dy * dy)

    def nearest(self, sites):
        candidates = (site for site in sites if site.is_open())
        return min(candidates, key=self.distance_to, default=None)


class Inventory:
    def transfer(self, other, item, wanted):
        amount = min(wanted, self.items[item])
        self.items[item] -= amount
        other.items[item] += amount
        return amount > 0


class Building(Located, Inventory):
    def __init__(self, x, y):
        self.x, self.y, self.items = x, y, defaultdict(int)

    def is_open(self):
        return True

    def update(self, dt):
        pass


class Resource(Building):
    def __init__(self, x, y, item):
        super().__init__(x, y)
        self.item, self.growth = item, 0

    def is_open(self):
        return self.items[self.item] > 0

    def update(self, dt):
        self.growth += dt
        if self.growth >= 4:
            self.growth = 0
            if self.items[self.item] < 12:
                self.items[self.item] += 1


@dataclass
class Needs:
    hunger: float = 0
    fatigue: float = 0


class Villager(Located, Inventory):
    def __init__(self, x, y, speed, sites, brain):
        self.x, self.y, self.items = x, y, defaultdict(int)
        self.speed, self.sites, self.brain = speed, sites, brain
        self.needs = Needs()
        self.meals = self.walked = 0
        self.target = None

    def approach(self, place):
        distance = self.distance_to(place)
        if distance <= self.speed:
            return True
        self.x += (place.x - self.x) / distance * self.speed
        self.y += (place.y - self.y) / distance * self.speed
        self.walked += self.speed
        return False

    def update(self, dt):
        needs = self.needs
        needs.hunger = min(100, needs.hunger + dt)
        needs.fatigue = min(100, needs.fatigue + dt * self.speed / 2)
        self.brain.tick(self)


def eat(villager):
    villager.items["berries"] -= 1
    villager.needs.hunger = 0
    villager.meals += 1
    return True


def sleep(villager):
    villager.needs.fatigue = 0
    return True


def fetch(kind, item, amount):
    return Sequence(
        Visit(kind), Task(3 * amount, lambda v: v.target.transfer(v, item, amount))
    )


def brain(item):
    return Priority(
        Sequence(
            Condition(lambda v: v.needs.fatigue > 90), Visit("house"), Task(20, sleep)
        ),
        Sequence(
            Condition(lambda v: v.needs.hunger > 60),
            Selector(
                Condition(lambda v: v.items["berries"] > 0),
                fetch("house", "berries", 1),
                fetch("berries", "berries", 2),
            ),
            Task(4, eat),
        ),
        Sequence(
            fetch(item, item, 3),
            Visit("house"),
            Task(2, lambda v: v.transfer(v.target, item, 10)),
        ),
    )


def main():
    seed = 11

    def random(limit):
        nonlocal seed
        seed = seed * 48271 % 2147483647
        return seed % limit

    sites, world, villagers = defaultdict(list), [], []

    def spawn(group, entity):
        group.append(entity)
        world.append(entity)

    for _ in range(4):
        spawn(sites["house"], Building(random(100), random(100)))
    for item in ITEMS:
        for _ in range(8):
            spawn(sites[item], Resource(random(100), random(100), item))
        for _ in range(10):
            x, y, speed = random(100), random(100), 1 + random(8) / 8
            spawn(villagers, Villager(x, y, speed, sites, brain(item)))

    for _ in range(SIZE):
        for entity in world:
            entity.update(0.25)

    for number, house in enumerate(sites["house"], 1):
        for item in ITEMS:
            print(f"house {number}: {house.items[item]} {item}")
    for villager in villagers:
        print(f"{villager.meals} meals, walked {villager.walked:.1f}")


main()
