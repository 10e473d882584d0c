from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from cka_explorer.scenes.memo import Memo


def test_a_class_that_asks_at_once_computes_once():
    memo, together, calls = Memo(4), Barrier(20), []

    def ask(_):
        together.wait()
        return memo("scene", lambda: calls.append(sum(range(300_000))) or len(calls))

    with ThreadPoolExecutor(20) as visitors:
        assert set(visitors.map(ask, range(20))) == {1}


def test_it_forgets_the_least_recently_used_and_never_keeps_a_failure():
    memo = Memo(2)
    assert [memo(key, lambda k=k: k) for k, key in enumerate("abacab")] == [0, 1, 0, 3, 0, 5]
    with pytest.raises(ZeroDivisionError):
        memo("d", lambda: 1 / 0)
    assert memo("d", lambda: 7) == 7
