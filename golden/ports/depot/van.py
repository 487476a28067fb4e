from __future__ import annotations

from collections.abc import Iterator

from .parcels import Parcel


class Van:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.parcels: list[Parcel] = []
        self.grams = 0

    def load(self, parcel: Parcel) -> bool:
        if self.grams + parcel.grams > self.limit:
            return False
        self.parcels.append(parcel)
        self.grams += parcel.grams
        return True

    def unload(self) -> Iterator[Parcel]:
        """Parcels come out in the reverse of the order that they went in."""
        while self.parcels:
            yield self.parcels.pop()
        self.grams = 0
