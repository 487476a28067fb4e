"""The code that lies inside other code."""

from types import CodeType


def code_within(code: CodeType) -> CodeType:
    """Of the one function that it defines. From 3.14 annotations have code too."""
    inner = (each for each in code.co_consts if type(each) is CodeType)
    (function,) = (each for each in inner if each.co_name != "__annotate__")
    return function
