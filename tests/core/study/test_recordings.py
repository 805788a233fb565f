import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import workbench as wb
from core.study.recordings import cached_work
from core.support.progress import quiet


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_thread_waits_for_work_that_is_under_way_and_takes_it_up_if_that_is_cancelled(cancelled):
    begun, go_on, tries = threading.Event(), threading.Event(), []

    @cached_work(1)
    def work(key, *, progress):
        tries.append(key)
        progress(0)
        return key

    def hold(_done):
        begun.set()
        go_on.wait(60)
        if cancelled:
            raise wb.Cancelled

    with ThreadPoolExecutor(2) as pool:
        pool.submit(work, "pong", progress=hold)
        begun.wait(60)
        second = pool.submit(work, "pong", progress=quiet)
        with pytest.raises(TimeoutError):
            second.result(0.2)
        go_on.set()
    assert (second.result(), len(tries)) == ("pong", 1 + cancelled)
