"""A shop's stock, and what to order next."""

from dataclasses import dataclass


@dataclass(slots=True, eq=False)
class Item:
    name: str
    count: int
    cents: int


stock: list[Item] = [
    Item("anvil", 2, 12500),
    Item("rope", 40, 399),
    Item("lantern", 0, 1850),
]


def shortfall(count: int) -> int:
    """How many to order, in boxes of six, to have at least ten."""
    order = 0
    while count + order < 10:
        order += 6
    return order


def main() -> None:
    total = 0
    for i in range(len(stock)):
        item = stock[i]
        order = shortfall(item.count)
        if order > 0:
            print(f"order {order} of {item.name}")
            total += order * item.cents
    print(f"{float(total) / 100:.2f} in all")


if __name__ == "__main__":
    main()
