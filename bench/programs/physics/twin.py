"""Simulate a hanging cloth and a box of colliding balls."""

import math
import sys
from itertools import combinations

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 500


class Body:
    def __init__(self, x, y, mass):
        self.x, self.y = x, y
        self.vx = self.vy = 0.0
        self.fx = self.fy = 0.0
        self.mass = mass

    def push(self, fx, fy):
        self.fx += fx
        self.fy += fy

    def integrate(self, dt):
        self.vx += self.fx / self.mass * dt
        self.vy += self.fy / self.mass * dt
        self.x += self.vx * dt
        self.y += self.vy * dt
        self.fx = self.fy = 0.0

    def offset_to(self, other):
        dx, dy = other.x - self.x, other.y - self.y
        return dx, dy, math.sqrt(dx * dx + dy * dy)

    def energy(self):
        return 0.5 * self.mass * (self.vx * self.vx + self.vy * self.vy)


class Anchor(Body):
    def integrate(self, dt):
        self.fx = self.fy = 0.0


class Ball(Body):
    restitution = 0.8

    def __init__(self, x, y, radius):
        super().__init__(x, y, radius * radius * 4)
        self.radius = radius
        self.bounces = 0

    def integrate(self, dt):
        super().integrate(dt)
        if self.y < self.radius and self.vy < 0:
            self.vy *= -self.restitution
            self.bounces += 1
        if (self.x < 0 and self.vx < 0) or (self.x > 10 and self.vx > 0):
            self.vx *= -self.restitution
            self.bounces += 1


class Field:
    def __init__(self, bodies, strength):
        self.bodies = bodies
        self.strength = strength

    def apply(self):
        for body in self.bodies:
            fx, fy = self.force_on(body)
            body.push(fx, fy)


class Gravity(Field):
    def force_on(self, body):
        return 0.0, -self.strength * body.mass


class Drag(Field):
    def force_on(self, body):
        return -self.strength * body.vx, -self.strength * body.vy


class Contacts(Field):
    def apply(self):
        for a, b in combinations(self.bodies, 2):
            dx, dy, distance = a.offset_to(b)
            overlap = a.radius + b.radius - distance
            if overlap > 0:
                scale = self.strength * overlap / distance
                a.push(-dx * scale, -dy * scale)
                b.push(dx * scale, dy * scale)


class Spring:
    def __init__(self, a, b, stiffness):
        self.a, self.b = a, b
        self.stiffness = stiffness
        _, _, self.rest = a.offset_to(b)

    def tension(self, length):
        return self.stiffness * (length - self.rest)

    def apply(self):
        dx, dy, length = self.a.offset_to(self.b)
        scale = self.tension(length) / length
        self.a.push(dx * scale, dy * scale)
        self.b.push(-dx * scale, -dy * scale)


class Rope(Spring):
    def tension(self, length):
        return 0.0 if length < self.rest else super().tension(length)


class World:
    def __init__(self, dt):
        self.dt = dt
        self.time = 0.0
        self.bodies = []
        self.forces = []

    def step(self):
        for force in self.forces:
            force.apply()
        for body in self.bodies:
            body.integrate(self.dt)
        self.time += self.dt

    def summary(self):
        energy = sum(body.energy() for body in self.bodies)
        mass = sum(body.mass for body in self.bodies)
        height = sum(body.y * body.mass for body in self.bodies) / mass
        return f"time {self.time:.2f} energy {energy:.6f} height {height:.6f}"


def hang_cloth(world, width):
    above = {}
    for row in range(1, width + 1):
        left = None
        for column in range(1, width + 1):
            kind = Anchor if row == 1 and column % 3 == 1 else Body
            knot = kind(column * 0.5 + row * 0.1, 20 - row * 0.5, 0.2)
            world.bodies.append(knot)
            if left is not None:
                world.forces.append(Spring(left, knot, 60.0))
            if column in above:
                world.forces.append(Rope(above[column], knot, 90.0))
            left = above[column] = knot


def drop_balls(world, count):
    balls = [
        Ball(i * 37 % 100 / 10, 1 + i * 0.3, 0.3 + i % 3 * 0.1)
        for i in range(1, count + 1)
    ]
    world.bodies += balls
    world.forces.append(Contacts(balls, 400.0))
    return balls


def main():
    world = World(0.005)
    hang_cloth(world, 10)
    balls = drop_balls(world, 20)
    world.forces += [Gravity(world.bodies, 9.81), Drag(world.bodies, 0.02)]
    for _ in range(5):
        for _ in range(SIZE):
            world.step()
        print(world.summary())
    print("bounces", sum(ball.bounces for ball in balls))


main()
