"""Image processing: puts noisy pictures through recipes of filters."""

import math
import sys
from collections import defaultdict
from functools import partial
from itertools import accumulate

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 30

RECIPES = (
    "median | equalise | gamma 2.2",
    "blur | edges",
    "resize 1.25 | gamma 0.8 | resize 0.5 | blur",
    "equalise | emboss",
    "gamma -1",
    "resize 0.01",
)
WINDOW = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]


class RecipeError(Exception):
    pass


def clamp(value, low, high):
    return low if value < low else high if value > high else value


class Image:
    def __init__(self, width, height, shade):
        self.width, self.height = width, height
        self.rows = [
            [clamp(math.floor(shade(x, y) + 0.5), 0, 255) for x in range(width)]
            for y in range(height)
        ]

    def get(self, x, y):
        """Beyond an edge, the nearest pixel repeats."""
        return self.rows[clamp(y, 0, self.height - 1)][clamp(x, 0, self.width - 1)]

    def map(self, change):
        return Image(self.width, self.height, lambda x, y: change(self.rows[y][x]))

    def histogram(self):
        counts = [0] * 256
        for row in self.rows:
            for level in row:
                counts[level] += 1
        return counts

    def mean(self):
        total = sum(level * count for level, count in enumerate(self.histogram()))
        return total / (self.width * self.height)

    def sketch(self, y):
        return "".join(" .:-=+*#"[level // 32] for level in self.rows[y])


class Filter:
    def apply(self, image):
        return Image(image.width, image.height, partial(self.pixel, image))


class Convolution(Filter):
    def __init__(self, kernel, divisor=1):
        self.taps = [
            (dx, dy, weight)
            for (dx, dy), weight in zip(WINDOW, kernel, strict=True)
            if weight
        ]
        self.divisor = divisor

    def pixel(self, image, x, y):
        total = 0
        for dx, dy, weight in self.taps:
            total += weight * image.get(x + dx, y + dy)
        return total / self.divisor


class Blur(Convolution):
    def __init__(self):
        super().__init__((1, 2, 1, 2, 4, 2, 1, 2, 1), 16)


class Edges(Filter):
    def __init__(self):
        self.across = Convolution((-1, 0, 1, -2, 0, 2, -1, 0, 1))
        self.down = Convolution((-1, -2, -1, 0, 0, 0, 1, 2, 1))

    def pixel(self, image, x, y):
        return math.hypot(self.across.pixel(image, x, y), self.down.pixel(image, x, y))


class Median(Filter):
    def pixel(self, image, x, y):
        return sorted([image.get(x + dx, y + dy) for dx, dy in WINDOW])[4]


class Equalise(Filter):
    def apply(self, image):
        area = image.width * image.height
        levels = [255 * below / area for below in accumulate(image.histogram())]
        return image.map(lambda level: levels[level])


class Gamma(Filter):
    def __init__(self, gamma=0):
        if gamma <= 0:
            raise RecipeError("gamma must be positive")
        self.exponent = 1 / gamma

    def apply(self, image):
        return image.map(lambda level: 255 * (level / 255) ** self.exponent)


def mix(a, b, share):
    return a + (b - a) * share


class Resize(Filter):
    def __init__(self, scale=1):
        self.scale = scale

    def apply(self, image):
        width, height = int(image.width * self.scale), int(image.height * self.scale)
        if width < 1 or height < 1:
            raise RecipeError("no pixels would be left")

        def shade(x, y):
            x, y = x / self.scale, y / self.scale
            left, top = int(x), int(y)
            across = x - left
            upper = mix(image.get(left, top), image.get(left + 1, top), across)
            lower = mix(image.get(left, top + 1), image.get(left + 1, top + 1), across)
            return mix(upper, lower, y - top)

        return Image(width, height, shade)


FILTERS = {
    "blur": Blur,
    "edges": Edges,
    "median": Median,
    "equalise": Equalise,
    "gamma": Gamma,
    "resize": Resize,
}


def picture(number):
    noise = number

    def shade(x, y):
        nonlocal noise
        x, y = x + 1, y + 1
        noise = (noise * 75 + 74) % 65537
        if noise % 40 == 0:
            return 255
        inside = (x - 20 - number % 24) ** 2 + (y - 24) ** 2 < 200
        ripple = 40 * math.sin(x / 5) * math.cos(y / 7)
        return (170 if inside else 70) + ripple + noise % 16

    return Image(64, 48, shade)


def develop(image, recipe):
    for step in recipe.split("|"):
        name, *settings = step.split()
        if name not in FILTERS:
            raise RecipeError(f"no filter named {name}")
        image = FILTERS[name](*map(float, settings)).apply(image)
    return image


def main():
    brightness, outcomes = defaultdict(float), {}
    for number in range(1, SIZE + 1):
        original = picture(number)
        for recipe in RECIPES:
            try:
                result = develop(original, recipe)
            except RecipeError as error:
                outcomes[recipe] = f"failed, {error}"
            else:
                brightness[recipe] += result.mean()
                sketch = result.sketch(result.height // 2 - 1)
                outcomes[recipe] = f"{brightness[recipe]:.4f} [{sketch}]"

    for recipe, outcome in outcomes.items():
        print(f"{recipe}: {outcome}")


main()
