"""What a thread needs to make re-runs, kept from one batch to the next."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

import numpy as np

from core.support.spare_memory import register_release
from core.vcs.console.wiring import Machine, copy_machine
from core.vcs.rerun.sharing import MEMO, forget

_idle: list[tuple[Hashable, Machine, np.ndarray]] = []
register_release(_idle.clear)


@contextmanager
def scratch_for(game: Hashable, origin: Machine) -> Iterator[tuple[Machine, np.ndarray]]:
    """A machine that is wired like `origin`, and a `MEMO`, which no other thread is using.

    `game` stands for all that a state leaves out: the ROM, the wiring, and the offsets that may be patched.
    """
    try:
        last_game, machine, memo = _idle.pop()
    except IndexError:
        last_game, memo = None, np.zeros(1, MEMO)
    if last_game != game:
        machine = copy_machine(origin)
        forget(memo)
    yield machine, memo
    _idle.append((game, machine, memo))


def forget_segments() -> None:
    """For benchmarks, which would otherwise time work that has been done before."""
    for _, _, memo in _idle:
        forget(memo)
