"""Break each transistor, switch the console on, and see whether the game boots.

A game *boots* when two VSYNCs come 200 to 330 scanlines apart, within 1.2 times the healthy chip's time, and
before the chip rings. Counts of lethal lesions depend on these choices.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.chip.coupled import ConsoleChip
from core.chip.kernels.consoles import NOT_YET
from core.chip.kernels.lanes import MOST_LANES
from core.chip.netlist import Netlist
from core.chip.simulator import STRETCH, Stuck, checked_stuck
from core.chip.visual6502 import NetlistSource, load_netlist
from core.study.display import BarChart, ResultView, ShownResult
from core.support.checks import listed
from core.support.errors import WorkbenchError
from core.support.progress import Progress, part, quiet
from core.support.threads import map_in_threads, thread_count
from core.vcs.console.console import Console
from core.vcs.rom.rom import RomSource

PATIENCE = 1.2
_LONGEST_BOOT = 400_000  # Cycles, or about 20 frames.


@dataclass(frozen=True, eq=False)
class LesionTable(ShownResult):
    """What each of some lesions does to one game. Cycles count from the end of reset.

    Attributes:
        stuck: "off" or "on".
        transistors: Their numbers, (lesions,).
        first_difference: The first cycle in which the chip rings, or its 13 address pins, its direction or a
            byte that it writes differ from the healthy chip's; -1 if there is none in the time allowed.
        boots: Whether the game boots.
        ringing: Whether the chip failed to settle, before it had both booted and differed.
        healthy_cycles: How long the healthy chip takes to boot.
    """

    stuck: Stuck
    transistors: NDArray[np.intp]
    first_difference: NDArray[np.int64]
    boots: NDArray[np.bool_]
    ringing: NDArray[np.bool_]
    healthy_cycles: int

    def _view(self) -> ResultView:
        unseen, lethal = self.first_difference < 0, ~self.boots
        counts = {
            "does not boot": int(lethal.sum()),
            "boots, but differs": int((~lethal & ~unseen).sum()),
            "never differs": int((~lethal & unseen).sum()),
        }
        columns = {name: getattr(self, name) for name in ("first_difference", "boots", "ringing")}
        return ResultView(
            f"stuck {self.stuck}",
            ", ".join(f"{name}: {count:,}" for name, count in counts.items()),
            {"transistor": self.transistors} | columns,
            BarChart(list(counts), list(counts.values()), "lesions"),
        )


def lesion_table(
    game: RomSource,
    stuck: Stuck = "off",
    transistors: Iterable[int] | None = None,
    netlist: NetlistSource = None,
    *,
    threads: int | None = None,
    progress: Progress = quiet,
) -> LesionTable:
    """Break transistors one at a time, switch the console on, and see whether the game boots.

    Each lesion has a lane, which those that are the same share. The whole chip takes minutes.

    Args:
        game: An id or a ROM.
        stuck: "off" never conducts, and "on" always does.
        transistors: Their numbers; by default all.
        netlist: A folder with the three files of visual6502, or a `Netlist`. By default they are downloaded.
        threads: How many to use; by default one for each core.
        progress: Called with the share done.

    Returns:
        A `LesionTable`, such as `wb.lesion_table("pitfall", "off", range(8))`, whose `to_frame()` has a row
        for each transistor.
    """
    stuck, chip, console = checked_stuck(stuck), load_netlist(netlist), Console(game)
    every = range(len(chip.gates))
    numbers = np.array(
        [chip.transistor(n) for n in (every if transistors is None else listed(transistors))], int
    )
    healthy = _boot_time(console, chip, part(progress, 0, 0.02))
    tried, places = np.unique(_stand_ins(chip, stuck)[numbers], return_inverse=True)
    real = tried[tried >= 0]
    batches = np.array_split(real, max(-(-len(real) // (MOST_LANES - 1)), 1))
    done = np.zeros(len(batches))

    def run(index: int) -> NDArray[np.int64]:
        def report(share: float) -> None:
            done[index] = share
            progress(0.02 + 0.98 * done.mean())

        lanes = ConsoleChip.switched_on(console, chip, batches[index].tolist(), stuck)
        return _outcomes(lanes, round(PATIENCE * healthy), report)[1:]

    harmless = np.tile([NOT_YET, True, False], (len(tried) - len(real), 1))
    found = np.concatenate([harmless, *map_in_threads(run, range(len(batches)), thread_count(threads))])[
        places
    ]
    return LesionTable(stuck, numbers, found[:, 0], found[:, 1] != 0, found[:, 2] != 0, healthy)


def _stand_ins(netlist: Netlist, stuck: Stuck) -> NDArray[np.intp]:
    """For each transistor, the first with the same lesion, or -1 where a twin in parallel takes over."""
    wiring = np.sort(netlist.channels)
    if stuck == "off":
        wiring = np.column_stack([wiring, netlist.gates])
    _, firsts, kinds, counts = np.unique(wiring, True, True, True, axis=0)
    return firsts[kinds] if stuck == "on" else np.where(counts[kinds] > 1, -1, firsts[kinds])


def _boot_time(console: Console, netlist: Netlist, progress: Progress) -> int:
    chip = ConsoleChip.switched_on(console, netlist)
    while chip.sockets["booted_at"][0] == NOT_YET:
        progress(min(chip.half_cycles / (2 * _LONGEST_BOOT), 1))
        if chip.half_cycles > 2 * _LONGEST_BOOT:
            raise WorkbenchError(f"{console.rom.name} draws no regular frame even on a healthy chip.")
        chip.advance(STRETCH)
    return int(chip.sockets["booted_at"][0])


def _outcomes(chip: ConsoleChip, cycles: int, progress: Progress) -> NDArray[np.int64]:
    """For each lane: its first difference, whether it boots, and whether it rings."""
    sockets = chip.sockets
    for done in range(0, 2 * cycles, STRETCH):
        progress(done / (2 * cycles))
        chip.advance(min(STRETCH, 2 * cycles - done))
        chip.retire((sockets["booted_at"] != NOT_YET) & (sockets["differs_at"] != NOT_YET))
    return np.column_stack([sockets["differs_at"], sockets["booted_at"] != NOT_YET, chip.rung])
