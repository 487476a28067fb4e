import ast

from intopy.emit.walking import walk

SAMPLE = """
import a.b as c
@d
def f(g: int, /, h=1, *i, j, k=2, **m) -> n:
    global o
    p: q
    r = s if t else (u := -v[w:x] + y.z)
    try:
        with a as b, c: return f(*a, b=f"{c!r:{d}}"), {**a, b: c}, [a for b in c if d]
    except A as b: raise c from d
    except: del a
    else: a += b < c and d
    finally: lambda a=b: c
    for a in b:
        if a: break
        else: continue
    match a:
        case A(b, c=[1, None, *d]) | {"e": f, **g} if h: pass
class A(B, c=d): e
"""


def test_it_finds_what_ast_walk_does_in_the_same_order():
    tree = ast.parse(SAMPLE)
    unplaced = ast.expr_context | ast.operator | ast.boolop | ast.unaryop | ast.cmpop
    assert walk([tree]) == [n for n in ast.walk(tree) if not isinstance(n, unplaced)]
