from functools import singledispatch


@singledispatch
def kind(value: object) -> str:
    return "other"


@kind.register
def _(value: float) -> str:
    return "float"


@kind.register
def _(value: int) -> str:
    return "int"


def case_dispatch_by_annotations() -> object:
    return kind(1), kind(1.5), kind("a")
