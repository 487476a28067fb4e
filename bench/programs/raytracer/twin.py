"""Trace spheres on a chequered floor, with shadows and reflections."""

import math
import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 180
EPSILON = 1e-6


class Vector:
    __slots__ = ("x", "y", "z")

    def __init__(self, x, y, z):
        self.x = x
        self.y = y
        self.z = z

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, k):
        return Vector(self.x * k, self.y * k, self.z * k)

    def dot(self, other):
        return self.x * other.x + self.y * other.y + self.z * other.z

    def tint(self, other):
        return Vector(self.x * other.x, self.y * other.y, self.z * other.z)

    def length(self):
        return math.sqrt(self.dot(self))

    def unit(self):
        return self * (1 / self.length())

    def reflect(self, normal):
        return self - normal * (2 * self.dot(normal))


SKY = Vector(0.1, 0.15, 0.3)
AMBIENT = Vector(0.05, 0.05, 0.05)


class Shape:
    def __init__(self, material):
        self.material = material
        self.hits = 0

    def blocks(self, origin, direction, limit):
        distance = self.intersect(origin, direction)
        return distance is not None and distance < limit


class Sphere(Shape):
    def __init__(self, centre, radius, material):
        super().__init__(material)
        self.centre = centre
        self.radius = radius

    def intersect(self, origin, direction):
        offset = self.centre - origin
        along = offset.dot(direction)
        if along < 0:
            return None
        depth = self.radius * self.radius - (offset.dot(offset) - along * along)
        if depth < 0:
            return None
        distance = along - math.sqrt(depth)
        return distance if distance > EPSILON else None

    def normal_at(self, point):
        return (point - self.centre).unit()


class Plane(Shape):
    def __init__(self, normal, offset, material):
        super().__init__(material)
        self.normal = normal
        self.offset = offset

    def intersect(self, origin, direction):
        slope = self.normal.dot(direction)
        if slope >= 0:
            return None
        distance = (self.normal.dot(origin) + self.offset) / -slope
        return distance if distance > EPSILON else None

    def normal_at(self, point):
        return self.normal


class Matte:
    reflectance = 0.0

    def __init__(self, colour):
        self.colour = colour

    def colour_at(self, point):
        return self.colour

    def shade(self, point, normal, to_light, direction):
        return self.colour_at(point) * normal.dot(to_light)


class Glossy(Matte):
    def __init__(self, colour, reflectance):
        super().__init__(colour)
        self.reflectance = reflectance

    def shade(self, point, normal, to_light, direction):
        diffuse = super().shade(point, normal, to_light, direction)
        glint = max(0.0, direction.reflect(normal).dot(to_light))
        return diffuse + self.colour * glint**20


class Chequered(Matte):
    reflectance = 0.25

    def __init__(self, colour, other):
        super().__init__(colour)
        self.other = other

    def colour_at(self, point):
        square = math.floor(point.x) + math.floor(point.z)
        return self.colour if square % 2 == 0 else self.other


class Scene:
    def __init__(self, shapes, lights):
        self.shapes = shapes
        self.lights = lights
        self.rays = 0

    def nearest(self, origin, direction):
        found, least = None, math.inf
        for shape in self.shapes:
            distance = shape.intersect(origin, direction)
            if distance is not None and distance < least:
                found, least = shape, distance
        return found, least

    def shadowed(self, origin, direction, limit):
        return any(shape.blocks(origin, direction, limit) for shape in self.shapes)

    def trace(self, origin, direction, bounces):
        self.rays += 1
        shape, distance = self.nearest(origin, direction)
        if shape is None:
            return SKY
        shape.hits += 1
        point = origin + direction * distance
        normal, material = shape.normal_at(point), shape.material
        colour = AMBIENT
        for position, light in self.lights:
            offset = position - point
            to_light = offset.unit()
            if normal.dot(to_light) > 0 and not self.shadowed(
                point, to_light, offset.length()
            ):
                colour += material.shade(point, normal, to_light, direction).tint(light)
        if bounces > 0 and material.reflectance > 0:
            mirrored = self.trace(point, direction.reflect(normal), bounces - 1)
            colour += mirrored * material.reflectance
        return colour


def level(channel):
    return min(255, math.floor(channel * 255))


def main():
    floor = Chequered(Vector(0.9, 0.9, 0.9), Vector(0.1, 0.1, 0.1))
    shapes = [Plane(Vector(0.0, 1.0, 0.0), 1.0, floor)]
    for i in range(1, 6):
        colour = Vector(i / 5, 0.5, 1 - i / 5)
        material = Glossy(colour, 0.5) if i % 2 else Matte(colour)
        shapes.append(Sphere(Vector(1.4 * (i - 3), 0.0, 4.0 + i % 3), 0.8, material))
    lights = [
        (Vector(-4.0, 5.0, 0.0), Vector(0.7, 0.6, 0.5)),
        (Vector(5.0, 3.0, 1.0), Vector(0.3, 0.4, 0.5)),
    ]
    scene = Scene(shapes, lights)
    eye = Vector(0.0, 0.5, -1.0)
    checksum = 0
    for row in range(SIZE):
        for column in range(SIZE):
            direction = Vector(column / SIZE - 0.5, 0.4 - row / SIZE, 1.0).unit()
            colour = scene.trace(eye, direction, 3)
            brightness = level(colour.x) + level(colour.y) + level(colour.z)
            checksum = (checksum * 31 + brightness) % 1000003
    print(f"rays {scene.rays} checksum {checksum}")
    for shape in shapes:
        print(shape.hits)


main()
