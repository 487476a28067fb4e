import threading

import pytest

from intopy.syntax.depth import Descent


def descend(descent, levels, at_bottom):
    if not levels:
        return at_bottom()
    return descent.into(descend, descent, levels - 1, at_bottom)


def test_goes_deeper_than_the_recursion_limit_and_leaves_no_thread():
    before, descent = set(threading.enumerate()), Descent()
    assert descend(descent, 3000, lambda: descent.depth) == 3000
    assert descent.depth == 0
    assert set(threading.enumerate()) <= before


def test_siblings_share_a_thread_at_any_depth():
    descent = Descent()

    def siblings():
        return {descent.into(threading.current_thread) for _ in range(3)}

    for levels in range(1, 130):
        assert len(descend(descent, levels, siblings)) == 1


def test_an_error_comes_back_through_every_thread():
    before = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError):
        descend(Descent(), 200, lambda: 1 // 0)
    assert set(threading.enumerate()) <= before
