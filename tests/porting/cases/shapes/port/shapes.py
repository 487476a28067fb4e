"""Plane figures."""


class Shape:
    name: str

    def describe(self) -> str:
        return f"{self.name} of area {self.area()}"

    def area(self) -> int:
        raise NotImplementedError


class Square(Shape):
    name = "square"

    def __init__(self, side: int) -> None:
        self.side = side

    def area(self) -> int:
        return self.side * self.side


class Box(Shape):
    hole: Square | None = None
    name = "box"

    def __init__(self, width: int, height: int = 1) -> None:
        self.width, self.height = width, height

    def area(self) -> int:
        """A box with a hole has less."""
        area = self.width * self.height
        if self.hole is not None:
            area -= self.hole.area()
        return area
