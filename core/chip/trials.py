"""What becomes of a game, or of a circuit's outputs, when transistors are broken."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from core.chip.coupled import ConsoleChip
from core.chip.kernels.consoles import NOT_YET
from core.chip.simulator import STRETCH, Simulator, Stuck, checked_stuck
from core.chip.work import Lesions, LesionTrial
from core.support.checks import briefly, whole_number
from core.support.errors import WorkbenchError
from core.support.progress import Progress, part, quiet

MOST_FRAMES = 60
_HALF_CYCLES_WITHOUT_GAME = 32
AnyCircuit = TypeVar("AnyCircuit", bound=Simulator)


def try_lesions(
    circuit: Simulator,
    lesions: Mapping[int, Stuck],
    frames: int = 2,
    *,
    moment: str = "",
    progress: Progress = quiet,
) -> LesionTrial:
    """Run a circuit on as it is, and again with some transistors broken. It is left as it is.

    Args:
        circuit: A `ConsoleChip`, whose pictures are compared. Of any other, 32 half-cycles of outputs are.
        lesions: "off" or "on", by transistor.
        frames: How many a `ConsoleChip` finishes. Each takes seconds.
        moment: Where it stands, in words, to keep with the result.
        progress: Called with the share done.

    Example:
        print(wb.try_lesions(wb.Simulator(wb.demo_netlist("counter")), {3: "off"}))
    """
    if not isinstance(circuit, Simulator):
        raise WorkbenchError(f"This needs a Simulator or a chip, not {briefly(circuit)}.")
    if not isinstance(lesions, Mapping):
        raise WorkbenchError(f"Lesions are a dict such as {{3: 'off'}}, not {briefly(lesions)}.")
    frames = whole_number(frames, "The number of frames", 1, MOST_FRAMES)
    made = tuple(sorted((circuit.netlist.transistor(n), checked_stuck(how)) for n, how in lesions.items()))
    if isinstance(circuit, ConsoleChip):
        return _on_console(circuit, made, frames, moment, progress)
    pins, broken = circuit.netlist.outputs, with_lesions(circuit, made)
    healthy, lesioned = (
        each.run(_HALF_CYCLES_WITHOUT_GAME, pins).astype(np.uint8) for each in (circuit.fork(), broken)
    )
    first = next((int(step) + 1 for step in np.flatnonzero((healthy != lesioned).any(axis=1))), None)
    return LesionTrial(made, moment, len(healthy), first, broken.ringing, healthy, lesioned, pins=pins)


def with_lesions(circuit: AnyCircuit, lesions: Lesions) -> AnyCircuit:
    broken = circuit.fork()
    for transistor, stuck in lesions:
        broken.lesion(transistor, stuck)
    return broken


def _on_console(
    chip: ConsoleChip, lesions: Lesions, frames: int, moment: str, progress: Progress
) -> LesionTrial:
    healthy = _after(chip.fork(), frames, part(progress, 0, 0.4))
    length = healthy.half_cycles - chip.half_cycles
    first = _first_difference(chip, lesions, length, part(progress, 0.4, 0.6))
    broken = healthy  # A console that sees the same bus does the same.
    if first is not None:
        broken = _after(with_lesions(chip, lesions), frames, part(progress, 0.6, 1))
    usual, drawn = (_rows_drawn(each, chip.frames + frames) for each in (healthy, broken))
    picture = broken.console.screen
    if drawn < usual:  # The console leaves an old frame there, in which a dead game would look healthy.
        picture[drawn:] = 0
    return LesionTrial(
        lesions,
        moment,
        length,
        first,
        broken.ringing,
        healthy.console.screen,
        picture,
        "PAL" if chip.console.tv_format == "PAL" else "NTSC",
        cells=tuple(np.flatnonzero(healthy.ram[0] != broken.ram[0]).tolist()),
        cut_at=drawn if drawn < usual else None,
    )


def _rows_drawn(chip: ConsoleChip, frame: int) -> int:
    """Of this frame's picture, counted from 1. A chip that rings may never have begun it."""
    begun = chip.frames + chip.console.mid_frame == frame
    return min(int(chip.console._machine["tia"]["row"][0]), len(chip.console.screen)) if begun else 0


def _after(chip: ConsoleChip, frames: int, progress: Progress) -> ConsoleChip:
    for frame in range(frames):
        chip.step_frame(progress=part(progress, frame / frames, (frame + 1) / frames))
    return chip


def _first_difference(chip: ConsoleChip, lesions: Lesions, length: int, progress: Progress) -> int | None:
    """The bus is compared as the clock rises, with that of a healthy lane."""
    pair = chip.fork(2)
    for transistor, stuck in lesions:
        pair.lesion_each([transistor], stuck, first_lane=1)
    for done in range(0, length, STRETCH):
        progress(done / length)
        pair.advance(min(STRETCH, length - done))
        if (cycle := int(pair.sockets["differs_at"][1])) != NOT_YET:
            return 2 * cycle + 1 - chip.half_cycles
    return None
