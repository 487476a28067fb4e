"""Makes Python's own lists, dicts and objects of tables, where nothing can tell.

Inference says which tables share a shape and never escape. `survey` then checks the IR
as a type checker would: a shape's tables may go only where just that shape is held, and
to operations that have a native form. `forms` chooses among the shapes that pass, and
`rewriting` replaces their operations. Every other table stays as it is.
"""

from __future__ import annotations

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.passes.native_tables.forms import choose_forms
from intopy.languages.lua.passes.native_tables.rewriting import Rewriter
from intopy.languages.lua.passes.native_tables.survey import Survey


def make_tables_native(chunk: ir.Chunk, is_optimised: bool) -> None:
    survey = Survey(chunk.main)
    if survey.observes_collection:
        return
    if forms := choose_forms(survey, chunk.source_names, is_optimised):
        chunk.forms = {form.kind: form for form in forms.values()}
        Rewriter(survey, forms).run()
