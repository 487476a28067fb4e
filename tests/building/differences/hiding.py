def len(items: object) -> int:
    return 0


class Box:
    def __len__(self) -> int:
        return 2


def case_a_module_that_hides_a_builtin() -> object:
    return bool(Box()), f"{5:3}"
