"""Find routes across a weighted grid with three searches, then span it."""

import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 50
WIDTH = 70

seed = 42


def random(limit):
    global seed
    seed = seed * 16807 % 2147483647
    return seed % limit


class Heap:
    def __init__(self):
        self.entries = []

    def push(self, item, priority):
        entries = self.entries
        slot = len(entries)
        entries.append(None)
        while slot > 0:
            parent = (slot - 1) // 2
            if entries[parent][0] <= priority:
                break
            entries[slot] = entries[parent]
            slot = parent
        entries[slot] = priority, item

    def pop(self):
        entries = self.entries
        top, last = entries[0], entries.pop()
        if entries:
            size, slot, child = len(entries), 0, 1
            while child < size:
                if child + 1 < size and entries[child + 1][0] < entries[child][0]:
                    child += 1
                if last[0] <= entries[child][0]:
                    break
                entries[slot] = entries[child]
                slot, child = child, child * 2 + 1
            entries[slot] = last
        return top[1]


class Node:
    def __init__(self, x, y):
        self.x = x
        self.y = y
        self.edges = []


class Edge:
    def __init__(self, source, target, cost):
        self.source = source
        self.target = target
        self.cost = cost


class Graph:
    def __init__(self):
        self.nodes = []
        self.edges = []

    def add_node(self, x, y):
        node = Node(x, y)
        self.nodes.append(node)
        return node

    def connect(self, a, b, cost):
        edge = Edge(a, b, cost)
        self.edges.append(edge)
        a.edges.append(edge)
        b.edges.append(Edge(b, a, cost))


class Grid(Graph):
    def __init__(self, width, cost):
        super().__init__()
        self.width = width
        for y in range(width):
            for x in range(width):
                node = self.add_node(x, y)
                if x > 0:
                    self.connect(node, self.at(x - 1, y), cost())
                if y > 0:
                    self.connect(node, self.at(x, y - 1), cost())

    def at(self, x, y):
        return self.nodes[y * self.width + x]


class Dijkstra:
    name = "dijkstra"

    def __init__(self):
        self.expanded = 0

    def priority(self, cost, node, goal):
        return cost

    def relax(self, edge, goal):
        target = edge.target
        cost = self.costs[edge.source] + edge.cost
        known = self.costs.get(target)
        if known is None or cost < known:
            self.costs[target] = cost
            self.previous[target] = edge.source
            self.frontier.push(target, self.priority(cost, target, goal))

    def path_to(self, node):
        path = []
        while node is not None:
            path.insert(0, node)
            node = self.previous.get(node)
        return path

    def find(self, start, goal):
        self.costs, self.previous = {start: 0}, {}
        self.frontier = Heap()
        self.frontier.push(start, 0)
        settled = set()
        while self.frontier.entries:
            node = self.frontier.pop()
            if node is goal:
                return self.path_to(goal), self.costs[goal]
            if node not in settled:
                settled.add(node)
                self.expanded += 1
                for edge in node.edges:
                    if edge.target not in settled:
                        self.relax(edge, goal)
        raise LookupError("no route")


class AStar(Dijkstra):
    name = "a-star"

    def __init__(self, least_cost=1):
        super().__init__()
        self.least_cost = least_cost

    def estimate(self, node, goal):
        return (abs(node.x - goal.x) + abs(node.y - goal.y)) * self.least_cost

    def priority(self, cost, node, goal):
        return cost + self.estimate(node, goal)


class Greedy(AStar):
    name = "greedy"

    def priority(self, cost, node, goal):
        return self.estimate(node, goal)


class DisjointSets:
    def __init__(self, items):
        self.parent = {item: item for item in items}
        self.size = dict.fromkeys(items, 1)

    def find(self, item):
        if self.parent[item] is not item:
            self.parent[item] = self.find(self.parent[item])
        return self.parent[item]

    def union(self, a, b):
        a, b = self.find(a), self.find(b)
        if a is b:
            return False
        if self.size[a] < self.size[b]:
            a, b = b, a
        self.parent[b] = a
        self.size[a] += self.size[b]
        return True


def spanning_cost(graph):
    sets, queue, total = DisjointSets(graph.nodes), Heap(), 0
    for edge in graph.edges:
        queue.push(edge, edge.cost)
    while queue.entries:
        edge = queue.pop()
        if sets.union(edge.source, edge.target):
            total += edge.cost
    return total


def main():
    grid = Grid(WIDTH, lambda: 10 + random(30))
    trips = [
        (grid.at(random(WIDTH), random(WIDTH)), grid.at(random(WIDTH), random(WIDTH)))
        for _ in range(SIZE)
    ]
    for finder in Dijkstra(), AStar(10), Greedy():
        steps = total = 0
        for start, goal in trips:
            path, cost = finder.find(start, goal)
            steps += len(path)
            total += cost
        print(f"{finder.name:8} steps {steps} cost {total} expanded {finder.expanded}")
    print("spanning tree", spanning_cost(grid))


main()
