"""One step for many runs at once, in which runs that cannot be told apart share the work.

A step is cut into *legs* of a few scanlines. What a leg does depends only on the chips and on the RAM cells
that it reads before writing them. So one run plays it, and every run that agrees on those takes over its
chips and the cells that it wrote, and keeps the rest of its own RAM.
"""

import numpy as np
from numba import int64

from core.hardware.beam import settle
from core.hardware.frame import NO_PAUSE, begin_step, end_step, run_until
from core.hardware.intrinsics import assign
from core.hardware.jit import Record, entry, inline, outline
from core.hardware.machine import COLLISIONS, CYCLES_PER_LINE, RAM_SIZE, STATE

LEGS = 14
"""In a step. The last one takes all that is left."""
_LEG_CYCLES = 24 * CYCLES_PER_LINE  # Shorter legs share more, but cost more to look up.
_WORDS = STATE.itemsize // 8
_LEG = np.dtype(
    [
        ("before", "i8", _WORDS),  # The player's state, as words.
        ("ram", "u1", RAM_SIZE),
        ("read", "u1", RAM_SIZE),  # 0xFF for the cells that the leg depends on.
        ("written", "u1", RAM_SIZE),
        ("after", STATE),
        ("left", "i8"),
        ("cycles", "i8"),
        ("painter", "i8"),  # The run that played it, or NOBODY if the picture did not grow.
    ],
    align=True,
)
NOBODY = -1


def _chip_words() -> np.ndarray:
    """All ones for each word of a state that runs must have in common, whatever their leg does."""
    state = np.full(_WORDS, -1).view(STATE)
    state["ram"] = state["cpu"]["left"] = 0
    return state.view(np.int64)


_CHIPS = _chip_words()
_FACTORS = np.random.default_rng(0).integers(1 << 62, size=_WORDS + RAM_SIZE) * 2 + 1
_CHIP_FACTORS, _CELL_FACTORS = _FACTORS[:_WORDS] & _CHIPS, _FACTORS[_WORDS:]


def step_together(machine: np.ndarray, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """Advance `states` in place, each by its own action, using `machine` as scratch. Nothing is drawn.

    Returns the run that played each leg of each run's picture, (runs, LEGS). Runs with equal rows drew alike.
    """
    machine["detail"] = COLLISIONS
    painters = np.full((len(states), LEGS), NOBODY, np.int32)
    words = states.view(np.int64).reshape(len(states), _WORDS)
    legs, keys = np.empty(len(states), _LEG), np.empty(len(states), np.int64)
    _step_together(machine, states, words, actions, painters, legs, keys)
    return painters


@entry
def _step_together(
    machine: np.ndarray,
    states: np.ndarray,
    words: np.ndarray,
    actions: np.ndarray,
    painters: np.ndarray,
    legs: np.ndarray,
    keys: np.ndarray,
) -> None:
    m = machine[0]
    for run in range(len(states)):
        assign(m, states[run])
        begin_step(m, actions[run])
        assign(states[run], m)
    for stage in range(LEGS):
        played = 0
        for run in range(len(states)):
            state = states[run]
            if not state.mid_step:
                continue
            if state.cpu.pc & 0x1000:
                state.cpu.bus = 0  # The next opcode replaces it.
            found = _look_up(legs, keys, played, state, words[run])
            if found == played:
                played += 1
                stop = NO_PAUSE if stage == LEGS - 1 else (state.cpu.cycle // _LEG_CYCLES + 1) * _LEG_CYCLES
                _play(m, legs[found], state, words[run], run, stop)
            _follow(legs[found], state)
            painters[run, stage] = legs[found].painter


@inline
def _look_up(legs: np.ndarray, keys: np.ndarray, played: int, state: Record, words: np.ndarray) -> int:
    """The played leg that fits this state, or else the next free one, with its key set.

    The key starts as a hash of the chips, and takes in the cells read by each leg that it wrongly leads to.
    """
    key = 0
    for index in range(_WORDS):
        key += words[index] * _CHIP_FACTORS[index]
    for found in range(played):
        if keys[found] == key:
            leg = legs[found]
            if _fits(leg, state, words):
                return found
            key += 1
            for cell in range(RAM_SIZE):
                key += int64(state.ram[cell] & leg.read[cell]) * _CELL_FACTORS[cell]
    keys[played] = key
    return played


@inline
def _fits(leg: Record, state: Record, words: np.ndarray) -> bool:
    """Whether the leg would go the same way from this state."""
    cells, chips = False, 0
    for cell in range(RAM_SIZE):
        cells |= (state.ram[cell] ^ leg.ram[cell]) & leg.read[cell] != 0
    for index in range(_WORDS):
        chips |= (words[index] ^ leg.before[index]) & _CHIPS[index]
    # An instruction takes two cycles or more, so with this many left neither run can meet the step's limit.
    same_limit = state.cpu.left == leg.left or min(state.cpu.left, leg.left) > leg.cycles
    return same_limit and not cells and not chips


@outline
def _play(m: Record, leg: Record, state: Record, words: np.ndarray, run: int, stop: int) -> None:
    """Emulate a leg from this state, and note what it used and what it did."""
    assign(m, state)
    for cell in range(RAM_SIZE):
        m.read_first[cell] = m.written[cell] = 0
    run_until(m, stop)
    settle(m)  # No leg leaves pixels for a later one to paint.
    if m.cpu.left <= 0:
        end_step(m)
    for index in range(_WORDS):
        leg.before[index] = words[index]
    for cell in range(RAM_SIZE):
        leg.ram[cell] = state.ram[cell]
        leg.read[cell] = 0xFF * m.read_first[cell]
        leg.written[cell] = m.written[cell]
    assign(leg.after, m)
    leg.left, leg.cycles = state.cpu.left, m.cpu.cycle - state.cpu.cycle
    leg.painter = run if m.tia.drawn_to != state.tia.drawn_to else NOBODY


@inline
def _follow(leg: Record, state: Record) -> None:
    """Take a state to the end of a leg that fits it."""
    after, spare = leg.after, state.cpu.left - leg.left
    for cell in range(RAM_SIZE):  # What `after` holds in the other cells is of no use to anyone.
        after.ram[cell] = after.ram[cell] if leg.written[cell] else state.ram[cell]
    assign(state, after)
    if state.mid_step:
        state.cpu.left += spare
