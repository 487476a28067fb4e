"""Simulate a production line whose stations are generators joined by buffers."""

import sys
from collections import defaultdict, deque

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 110000


class Clock:
    def __init__(self, seed):
        self.now = 0
        self.agenda = defaultdict(list)
        self.seed = seed
        self.switches = 0

    def random(self, low, high):
        self.seed = self.seed * 16807 % 2147483647
        return low + self.seed % (high - low + 1)

    def schedule(self, process, delay):
        self.agenda[self.now + delay].append(process)

    def run(self, finish):
        while self.now < finish:
            if due := self.agenda.pop(self.now, None):
                for process in due:
                    self.switches += 1
                    process.resume()
            else:
                self.now += 1


class Process:
    def __init__(self, clock):
        self.clock = clock
        self.steps = self.run()
        clock.schedule(self, 0)

    def resume(self):
        delay = next(self.steps)
        if delay is not None:
            self.clock.schedule(self, delay)

    def wake(self):
        self.clock.schedule(self, 0)


class Buffer:
    def __init__(self, capacity):
        self.capacity = capacity
        self.items, self.takers, self.givers = deque(), deque(), deque()
        self.stalls = 0

    def put(self, process, item):
        while len(self.items) >= self.capacity:
            self.stalls += 1
            self.givers.append(process)
            yield
        self.items.append(item)
        if self.takers:
            self.takers.popleft().wake()

    def take(self, process):
        while not self.items:
            self.takers.append(process)
            yield
        if self.givers:
            self.givers.popleft().wake()
        return self.items.popleft()


class Part:
    def __init__(self, born, quality, pieces):
        self.born = born
        self.quality = quality
        self.pieces = pieces


class Supplier(Process):
    def __init__(self, clock, output):
        super().__init__(clock)
        self.output = output

    def run(self):
        while True:
            yield self.clock.random(1, 5)
            yield from self.output.put(self, Part(self.clock.now, 50, 1))


class Machine(Process):
    def __init__(self, clock, input, output, slowest):
        super().__init__(clock)
        self.input, self.output = input, output
        self.slowest = slowest
        self.busy = 0

    def fetch(self):
        return self.input.take(self)

    def finish(self, part):
        part.quality += self.clock.random(-10, 20)
        return True

    def run(self):
        while True:
            part = yield from self.fetch()
            duration = self.clock.random(1, self.slowest)
            yield duration
            self.busy += duration
            if self.finish(part):
                yield from self.output.put(self, part)


class Assembler(Machine):
    def fetch(self):
        a = yield from super().fetch()
        b = yield from super().fetch()
        return Part(
            min(a.born, b.born), (a.quality + b.quality) // 2, a.pieces + b.pieces
        )


class Inspector(Machine):
    threshold = 55

    def finish(self, part):
        return part.quality >= self.threshold


class Depot(Process):
    def __init__(self, clock, input):
        super().__init__(clock)
        self.input = input
        self.shipped = self.pieces = self.waited = 0

    def run(self):
        while True:
            part = yield from self.input.take(self)
            self.shipped += 1
            self.pieces += part.pieces
            self.waited += self.clock.now - part.born


def main():
    clock = Clock(7)
    buffers = [Buffer(4) for _ in range(5)]
    for _ in range(3):
        Supplier(clock, buffers[0])
    line = [(Machine, 4, 7), (Machine, 3, 5), (Assembler, 2, 6), (Inspector, 1, 3)]
    machines = [
        kind(clock, buffers[i], buffers[i + 1], slowest)
        for i, (kind, count, slowest) in enumerate(line)
        for _ in range(count)
    ]
    depot = Depot(clock, buffers[-1])

    clock.run(SIZE)

    print(f"switches {clock.switches} shipped {depot.shipped} pieces {depot.pieces}")
    print(f"mean wait {depot.waited / depot.shipped:.3f}")
    for machine in machines:
        print(f"busy {machine.busy / SIZE:.3f}")
    for buffer in buffers:
        print("stalls", buffer.stalls)


main()
