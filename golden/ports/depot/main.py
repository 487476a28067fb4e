from sys import argv

from intopy.ported import LuaError, error_message, to_integer

from .parcels import Express, Parcel
from .van import Van

TOWNS = ["Ely", "Rye", "Wem"]


def heaviest(list_: list[Parcel]) -> tuple[Parcel, int]:
    best, at = list_[0], 1
    for i, parcel in enumerate(list_, 1):
        if parcel.grams > best.grams:
            best, at = parcel, i
    return best, at


def main() -> None:
    van = Van(20000)
    takings: dict[str, int] = {}
    for n in range(1, to_integer(argv[1]) + 1):
        town, grams = TOWNS[n % len(TOWNS)], n % 900 + 1
        parcel: Parcel = Express(town, grams) if n % 4 == 0 else Parcel(town, grams)
        if not van.load(parcel):
            for sent in van.unload():
                takings[sent.town] = takings.get(sent.town, 0) + sent.price()
            van.load(parcel)

    for town in TOWNS:
        print(f"{town}: {takings.get(town, 0)}")
    parcel, at = heaviest(van.parcels)
    print(f"heaviest left: {parcel}, at {at}")

    try:
        Parcel("Ely", 0)
    except LuaError as failure:
        problem = error_message(failure)
        print(problem)


if __name__ == "__main__":
    main()
