"""A package manager: resolves the requirements of many projects against a registry."""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 3500

TOPICS = ("log", "json", "http", "sql", "test", "cli", "auth", "mail")
LAYERS = ("core", "util", "client", "server", "kit")
OPERATORS = (">=",) * 5 + ("^",) * 5 + ("~", "=")
BUMPS = ("patch",) * 4 + ("minor",) * 3 + ("major",)
REQUIREMENT = re.compile(r"(\S+) (\W+)(.+)")


class Failure(Exception):
    def __init__(self, kind, detail):
        self.kind, self.detail = kind, detail


class Version(NamedTuple):
    major: int
    minor: int = 0
    patch: int = 0

    @classmethod
    def parse(cls, text):
        return cls(*map(int, text.split(".")))

    def __str__(self):
        return f"{self.major}.{self.minor}.{self.patch}"

    def bump(self, part):
        if part == "major":
            return Version(self.major + 1)
        if part == "minor":
            return Version(self.major, self.minor + 1)
        return Version(self.major, self.minor, self.patch + 1)


def between(low, high):
    return lambda version: low <= version < high


TESTS = {
    "^": lambda base: between(base, base.bump("major")),
    "~": lambda base: between(base, base.bump("minor")),
    ">=": lambda base: lambda version: version >= base,
    "=": lambda base: lambda version: version == base,
}


class Requirement:
    def __init__(self, text):
        self.name, operator, number = REQUIREMENT.fullmatch(text).groups()
        self.text, self.allows = text, TESTS[operator](Version.parse(number))


@dataclass
class Release:
    name: str
    version: Version
    needs: list[Requirement]
    yanked: bool = False

    def label(self):
        return f"{self.name}@{self.version}"


class Registry:
    def __init__(self):
        self.releases = {}

    def publish(self, name, version, needs, yanked):
        release = Release(name, version, [Requirement(text) for text in needs], yanked)
        self.releases.setdefault(name, []).insert(0, release)

    def candidates(self, need):
        if need.name not in self.releases:
            raise Failure("unknown", need.name)
        for release in self.releases[need.name]:
            if not release.yanked and need.allows(release.version):
                yield release


class Resolver:
    def __init__(self, registry, patience=300):
        self.registry, self.patience = registry, patience
        self.chosen, self.queue, self.tries, self.clash = {}, [], 0, None

    def satisfy(self, position):
        length = len(self.queue)
        if position == length:
            return True
        need = self.queue[position]
        if current := self.chosen.get(need.name):
            if need.allows(current.version):
                return self.satisfy(position + 1)
            self.clash = need.text
            return False
        self.clash = need.text
        for release in self.registry.candidates(need):
            self.tries += 1
            if self.tries > self.patience:
                raise Failure("gave up", need.text)
            self.chosen[need.name] = release
            self.queue += release.needs
            if self.satisfy(position + 1):
                return True
            del self.queue[length:]
        self.chosen.pop(need.name, None)
        return False

    def plan(self, needs):
        """The releases to install, each after those that it needs."""
        self.queue += needs
        if not self.satisfy(0):
            raise Failure("conflict", self.clash)
        order, visited = [], set()

        def visit(name):
            if name not in visited:
                visited.add(name)
                release = self.chosen[name]
                for need in release.needs:
                    visit(need.name)
                order.append(release)

        for need in needs:
            visit(need.name)
        return order


def main():
    seed, registry, names = 31, Registry(), []

    def roll(sides):
        nonlocal seed
        seed = seed * 16807 % 2147483647
        return seed % sides

    def choose(items):
        return items[roll(len(items))]

    def some_need():
        name = choose(names)
        release = choose(registry.releases[name])
        return f"{name} {choose(OPERATORS)}{release.version}"

    for layer in LAYERS:
        for topic in TOPICS:
            name, number = f"{topic}-{layer}", Version(1)
            for _ in range(10):
                needs = [some_need() for _ in range(min(len(names), roll(3)))]
                registry.publish(name, number, needs, roll(20) == 0)
                number = number.bump(choose(BUMPS))
            names.append(name)

    counts, examples, installs, tries = Counter(), {}, 0, 0
    for project in range(1, SIZE + 1):
        needs = [Requirement(some_need()) for _ in range(3 + roll(4))]
        if project % 50 == 0:
            needs.append(Requirement("left-pad ^1.0.0"))
        resolver = Resolver(registry)
        try:
            order = resolver.plan(needs)
        except Failure as failure:
            kind, detail = failure.kind, failure.detail
        else:
            kind, detail = "resolved", " ".join(release.label() for release in order)
            installs += len(order)
        counts[kind] += 1
        examples[kind] = detail
        tries += resolver.tries

    print(f"{installs} releases installed, of {tries} tried")
    for kind in ("resolved", "conflict", "gave up", "unknown"):
        print(f"{kind:8} {counts[kind]:5}, such as {examples.get(kind, 'none')}")


main()
