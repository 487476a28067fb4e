class Base:
    def __init__(self) -> None:
        self.__count = 1

    def count(self) -> int:
        return self.__count


class Heir(Base):
    def __init__(self) -> None:
        super().__init__()
        self.__count = 2


def case_private_names() -> object:
    return Heir().count()
