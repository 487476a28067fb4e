"""Types and descriptions from LuaLS and LDoc comments. They are never proofs."""

from intopy.languages.lua.annotations.attaching import read_annotations
from intopy.languages.lua.annotations.contradictions import contradictions, widen
from intopy.languages.lua.annotations.docstrings import describe, docstring_text
from intopy.languages.lua.annotations.meaning import expand, kinds_of
from intopy.languages.lua.annotations.records import Annotations, Entry, Signature

__all__ = [
    "Annotations",
    "Entry",
    "Signature",
    "contradictions",
    "describe",
    "docstring_text",
    "expand",
    "kinds_of",
    "read_annotations",
    "widen",
]
