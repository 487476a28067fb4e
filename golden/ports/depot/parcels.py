from intopy.ported import LuaError


class Parcel:
    """What can be sent, and what it costs."""

    def __init__(self, town: str, grams: int) -> None:
        if grams <= 0:
            raise LuaError("a parcel must weigh something")
        self.town, self.grams = town, grams

    def price(self) -> int:
        """The price in cents."""
        return 300 + self.grams // 50

    def __str__(self) -> str:
        return f"{self.town}, {self.grams} g"


class Express(Parcel):
    def __init__(self, town: str, grams: int, hours: int = 24) -> None:
        super().__init__(town, grams)
        self.hours = hours

    def price(self) -> int:
        return super().price() + 2400 // self.hours
