"""Finds a program's housekeeping cells: its frame counters, random seeds and sprite pointers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from core.study.causes import UNSET
from core.vcs.console.actions import seeded_actions
from core.vcs.console.console import Console
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.hardware.registers import GRP0, GRP1
from core.vcs.rerun.batch import Replay
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import GameCause
from core.vcs.trace.nodes import VALUE, backward_pass
from core.vcs.trace.places import TIA
from core.vcs.trace.recording import Frame, Recording

Finding = tuple[int, str, str]
"""Cell, name and note."""

_FRAMES = 1200
_GAP = 149  # Odd, so that the moments fall on every phase of a game's flicker.
_AHEAD = 8
_PERIODS = (60, 64, 128, 256)  # Where counters wrap. A position that moves a pixel a frame wraps near 160.


def housekeeping(rom: Rom) -> list[Finding]:
    """The roles that 20 seconds of seeded play show, with the evidence for each.

    - "frame_counter": it takes the same step of one in 95% of frames, and runs through 60, 64, 128 or
      256 values;
    - "random_seed": it takes 100 values or more, by 64 or more different steps of which none is a tenth of
      all, and it feeds on itself: at most moments, a poke still shows in it over four frames later;
    - "sprite_pointer_lo" and "sprite_pointer_hi": in a traced frame at each moment, most reads through
      the pair, as in `LDA (pointer),Y`, fetch a value that ends in a player's graphics register.
    """
    ram, replays = _play(rom)
    return [*_frame_counters(ram), *_random_seeds(ram, replays), *_sprite_pointers(replays)]


def _play(rom: Rom) -> tuple[NDArray[np.uint8], list[Replay]]:
    """RAM before each frame, (frames, 128), and a few moments with the actions that followed."""
    console, ram, replays = Console(rom), [], []
    actions = tuple(islice(seeded_actions(rom.game, "housekeeping"), _FRAMES + _AHEAD))
    for frame in range(_FRAMES):
        if frame and frame % _GAP == 0:
            replays.append(Replay(rom, console.save(), actions[frame : frame + _AHEAD]))
        ram.append(console.ram.copy())
        console.step(actions[frame])
        if console.game_over:
            console.reset()
    return np.array(ram), replays


def _frame_counters(ram: NDArray[np.uint8]) -> Iterator[Finding]:
    steps = np.diff(ram, axis=0).view(np.int8)
    for step, way in ((1, "up"), (-1, "down")):
        for cell in np.flatnonzero((steps == step).mean(axis=0) >= 0.95).tolist():
            if (period := len(np.unique(ram[:, cell]))) in _PERIODS:
                yield cell, "frame_counter", f"counts {way} every frame, through {period} values"


def _random_seeds(ram: NDArray[np.uint8], replays: Sequence[Replay]) -> Iterator[Finding]:
    for cell in range(RAM_SIZE):
        values, steps = len(np.unique(ram[:, cell])), np.diff(ram[:, cell])
        taken = Counter(steps[steps != 0].tolist())
        erratic = values >= 100 and len(taken) >= 64 and max(taken.values()) < 0.1 * taken.total()
        # Scratch cells can look as erratic, but forget a poke at once.
        if erratic and 2 * sum(_remembers(replay, cell) for replay in replays) > len(replays):
            yield cell, "random_seed", f"jumps among {values} values, each made from the last"


def _remembers(replay: Replay, cell: int) -> bool:
    table = np.array([[int(replay.start.ram[cell]) ^ 0x5A], [UNSET]])
    batches = replay.run([GameCause.ram(cell)], table, lambda runs: runs.history, history=True, threads=1)
    poked, undisturbed = np.concatenate(batches)[:, _AHEAD // 2 :, cell]
    return bool((poked != undisturbed).any())


def _sprite_pointers(replays: Sequence[Replay]) -> Iterator[Finding]:
    reads: Counter[int] = Counter()
    drawn: Counter[int] = Counter()
    for replay in replays:
        frame = Recording(replay.first(1)).frame(0)
        indirect = (op.MODE[frame.rows["opcode"]] == op.IZY) & (frame.rows["source"] >= 0)
        pointers = frame.rows["argument"] & 0xFF
        reads.update(pointers[indirect].tolist())
        drawn.update(pointers[indirect & _feeds_players(frame)].tolist())
    for address, count in sorted(drawn.items()):
        if RAM_SIZE <= address < 0xFF and 2 * count > reads[address]:
            note = f"the players' graphics are read through ${address:02X} and ${address + 1:02X}"
            yield address - RAM_SIZE, "sprite_pointer_lo", note
            yield address - RAM_SIZE + 1, "sprite_pointer_hi", note


def _feeds_players(frame: Frame) -> NDArray[np.bool_]:
    """For each instruction, whether a value that it made flows into GRP0 or GRP1."""
    marks = np.isin(frame.nodes["place"], (TIA + GRP0, TIA + GRP1)).astype(np.uint64)[:, None]
    backward_pass(frame.nodes, marks, VALUE)
    feeds = np.zeros(len(frame.rows), bool)
    made = slice(len(frame.last_defs), None)
    feeds[frame.nodes["row"][made][marks[made, 0] != 0]] = True
    return feeds
