"""Why is this pixel this colour?"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache

import numpy as np

from core.support.errors import WorkbenchError
from core.vcs.console.objects import BACKGROUND, OBJECT_NAMES, OBJECT_TITLES, winners
from core.vcs.debugger.names import Names
from core.vcs.hardware import registers as reg
from core.vcs.hardware.machine import CLOCKS_PER_LINE, CYCLES_PER_LINE, HBLANK, WIDTH
from core.vcs.hardware.tia.painter import BLANK_WIDTH, SCORE_MODE
from core.vcs.rerun.batch import Replay
from core.vcs.study.causes import GameCause
from core.vcs.study.outputs import Pixel
from core.vcs.study.task import GameTask
from core.vcs.trace.chains import ChainOrigin, Step, backward_slice, place_name
from core.vcs.trace.nodes import KINDS
from core.vcs.trace.recording import Frame, Recording

LOOK_BACK = 16
"""How many frames are searched for a register's last write."""

_FEW = 4
_KEPT_BITS = {reg.TIA_WRITE_NAMES[register]: bits for register, bits in reg.KEPT_BITS.items()}
_ORIGIN_WORDS = {
    "value": "made from",
    "address": "looked up with",
    "timing": "timed by",
    "branch": "decided by",
}


@dataclass(frozen=True)
class RegisterChain:
    """A TIA register as it stood when the beam passed, and how it came to."""

    register: str
    role: str
    """"colour", "shape", "position", "size", "control" or "blanking"."""
    value: int
    steps: tuple[Step, ...]
    """Latest first, so the first is the write. Empty if that came before the frames searched."""
    origins: tuple[ChainOrigin, ...]

    @property
    def strongest(self) -> tuple[Step, ...]:
        """The write and the latest steps that carried its value, up to the one that read it from the ROM."""
        carried = [*self.steps[:1], *(step for step in self.steps[1:] if step.kind == "value")]
        reads = [(at, it) for at, it in enumerate(carried, 1) if it.source and it.source.kind == "rom"]
        # A mask that changed nothing is passed over, for the load that already had the value.
        kept = _KEPT_BITS.get(self.register, 0xFF)
        whole = [at for at, it in reads if it.text.startswith("LD") and (it.value or 0) & kept == self.value]
        end = next(iter(whole or [at for at, _ in reads]), len(carried))
        return tuple(carried[:end] if end <= _FEW else [*carried[: _FEW - 1], carried[end - 1]])

    @property
    def source(self) -> int | None:
        """The offset of the ROM byte at which `strongest` ends, if it ends at one."""
        cause = self.strongest[-1].source if self.steps else None
        return cause.index if cause and cause.kind == "rom" else None

    def __str__(self) -> str:
        value = self.value if self.role == "position" else f"${self.value:02X}"
        heading = f"{self.role}: {self.register} = {value}"
        if not self.steps:
            return f"{heading}, not written in the frames searched"
        groups = {
            kind: [place_name(each.cause, each.address) for each in self.origins if each.kind == kind]
            for kind in KINDS
        }
        summary = [f"{_ORIGIN_WORDS[kind]} {', '.join(causes)}" for kind, causes in groups.items() if causes]
        return "\n  ".join([heading, *map(str, self.steps), *summary])


@dataclass(frozen=True)
class Provenance:
    """What gave one pixel its colour, as `why_pixel` found it. Printed, it tells the whole story.

    Attributes:
        x: The pixel's column.
        y: Its row.
        colour: A palette index.
        object: The winner, "P0" to "PF" or "BK"; None where the beam was off or never came.
        hidden: Other objects on the pixel, which lost it.
        summary: All that in one sentence.
        chains: One for each TIA register involved, with its `register`, `role` and `value`, the instructions
            that made it (`steps`, latest first) and the causes that they started from (`origins`).
            The few steps to read first are its `strongest`.

    Example:
        why = wb.why_pixel(task, 80, 100)
        {chain.register: [origin.cause for origin in chain.origins] for chain in why.chains}
    """

    x: int
    y: int
    colour: int
    object: str | None
    hidden: tuple[str, ...]
    summary: str
    chains: tuple[RegisterChain, ...]

    @property
    def sources(self) -> dict[str, int]:
        """By role, the ROM offset that a register's value came from: `why.sources.get("shape")`."""
        return {chain.role: chain.source for chain in self.chains if chain.source is not None}

    def __str__(self) -> str:
        return "\n".join([self.summary, *map(str, self.chains)])


def why_pixel(task: GameTask, x: int, y: int, *, names: Names | None = None) -> Provenance:
    """Trace a pixel of the screen at the task's horizon back to RAM cells and ROM bytes.

    It finds the object that won the pixel, and takes a backward slice from each TIA register that coloured,
    shaped or placed it, through at most the last 16 frames.

    Args:
        task: Its state and actions are played; its causes and output play no part.
        x: The column, from 0 to 159.
        y: The row, from 0 at the top.
        names: Names for addresses in the instructions' text, such as `debugger.names`. By default they
            are the task's, or else the symbols of the file beside the ROM.

    Example:
        print(wb.why_pixel(task, 80, 100))
    """
    if not isinstance(task, GameTask):
        raise WorkbenchError(f"A pixel is traced in a Task, not in a {type(task).__name__}.")
    Pixel(x, y).check(task.state.buffers.shape[1])
    x, y = int(x), int(y)
    colour, covering = int(task.undisturbed.screens[0, y, x]), task.undisturbed.objects[0, y, x]
    return trace_pixel(task.replay, x, y, colour, covering, names or task.system.names or Names(task.rom))


def trace_pixel(
    replay: Replay, x: int, y: int, colour: int, covering: np.ndarray, names: Names
) -> Provenance:
    """`colour` and `covering` are the pixel's in the screen and the object map with which the replay ends."""
    recording = Recording(replay, max(len(replay.actions) - LOOK_BACK, 0))
    last, start = recording.frames[-1], f"Pixel ({x}, {y}) has colour ${colour:02X}"

    def no_object(reason: str, *chains: RegisterChain) -> Provenance:
        return Provenance(x, y, colour, None, (), start + reason, chains)

    before = _rows_before(recording, x, y)
    if before is None:
        return no_object(" from an earlier frame; this one did not draw it.")
    machine = recording.machine(last, before)[0]
    registers, winner = machine["tia"]["registers"].tolist(), int(winners(covering))

    @cache
    def frame_of(number: int) -> Frame:
        return recording.frame(number, before) if number == last else recording.frame(number)

    def chain(role: str, register: int) -> RegisterChain:
        steps, origins = backward_slice(recording, frame_of, register, names)
        return RegisterChain(str(GameCause("tia", register)), role, registers[register], steps, origins)

    if registers[reg.VBLANK] & 2:
        return no_object(": VBLANK is on.", chain("blanking", reg.VBLANK))
    if x < BLANK_WIDTH and colour == covering == 0 and _under_bar(machine, y):
        return no_object(": HMOVE blanks a line's first 8 pixels.")
    hidden = [index for index in range(BACKGROUND) if (covering >> index) & 1 and index != winner]
    over = f", in front of {' and '.join(OBJECT_TITLES[index] for index in hidden)}" if hidden else ""
    involved = {"colour": _colour_register(winner, registers, x, colour)} | _shaping(winner, machine, x)
    return Provenance(
        x,
        y,
        colour,
        OBJECT_NAMES[winner],
        tuple(OBJECT_NAMES[index] for index in hidden),
        f"{start}: it shows {OBJECT_TITLES[winner]}{over}.",
        tuple(chain(*each) for each in involved.items()),
    )


def _rows_before(recording: Recording, x: int, y: int) -> int | None:
    """How many of the last frame's instructions had their say in a pixel. The TIA itself is asked."""
    last = recording.frames[-1]
    clock = (recording.rom.game.first_line + y) * CLOCKS_PER_LINE + HBLANK + x
    counts = range(1, len(recording.rows(last)) + 1)
    found = bisect_left(counts, True, key=lambda n: recording.machine(last, n)["tia"]["drawn_to"][0] > clock)
    return found if 0 < found < len(counts) else None


def _under_bar(machine: np.void, y: int) -> bool:
    """Whether a black pixel at the left edge is HMOVE's doing, and not a black background's."""
    line = machine["wiring"]["first_line"] + y
    moved = (machine["tia"]["hmove_at"] + 1) // CYCLES_PER_LINE == line and machine["wiring"]["hmove_blanks"]
    return bool(moved or machine["tia"]["registers"][reg.COLUBK])


def _colour_register(winner: int, registers: list[int], x: int, colour: int) -> int:
    score_colour = reg.COLUP0 + (x >= WIDTH // 2)
    if winner == reg.PF and registers[reg.CTRLPF] & SCORE_MODE and registers[score_colour] == (colour & 0xFE):
        return score_colour
    return (reg.COLUP0, reg.COLUP1, reg.COLUP0, reg.COLUP1, reg.COLUPF, reg.COLUPF, reg.COLUBK)[winner]


def _shaping(winner: int, machine: np.void, x: int) -> dict[str, int]:
    """The registers that put the winner on this pixel, by role."""
    registers, side = machine["tia"]["registers"], winner & 1
    if winner == BACKGROUND:
        return {}
    if winner == reg.PF:
        cell = 39 - x // 4 if x >= WIDTH // 2 and machine["tia"]["reflected"] else x // 4 % 20
        return {"shape": reg.PF0 + (cell >= 4) + (cell >= 12), "control": reg.CTRLPF}
    if winner == reg.BL:
        enabled = reg.OLDENABL if registers[reg.VDELBL] else reg.ENABL
        return {"shape": enabled, "position": reg.POSBL, "size": reg.CTRLPF}
    placed = {"position": reg.POSP0 + winner, "size": reg.NUSIZ0 + side}
    if winner >= reg.M0:
        return {"shape": reg.ENAM0 + side} | placed
    graphics = (reg.OLDGRP0 if registers[reg.VDELP0 + side] else reg.GRP0) + side
    reflection = {"control": reg.REFP0 + side} if registers[reg.REFP0 + side] else {}
    return {"shape": graphics} | placed | reflection
