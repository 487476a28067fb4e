"""The code that lies inside other code."""

from types import CodeType


def inner_code(code: CodeType) -> list[CodeType]:
    """From 3.14 annotations have code of their own, which no program runs."""
    inner = (each for each in code.co_consts if type(each) is CodeType)
    return [each for each in inner if each.co_name != "__annotate__"]


def code_within(code: CodeType) -> CodeType:
    """Of the one function that it defines."""
    (inner,) = inner_code(code)
    return inner
