"""A replay, and batches of its re-runs on threads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.study.causes import UNSET, Causes, checked_values
from core.support.checks import as_array
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet
from core.support.threads import map_in_threads, thread_count
from core.vcs.console.controls import CONTROLS, is_plugged, played_words
from core.vcs.console.state import State, chip_view, state_size
from core.vcs.console.wiring import Machine, build_machine
from core.vcs.hardware.machine import COLLISIONS, OBJECTS, PIXELS, RAM_SIZE, STATE, WIDTH
from core.vcs.hardware.sites import INPUT, ROM
from core.vcs.rerun.kernel import SITE, rerun
from core.vcs.rerun.scratch import scratch_for
from core.vcs.rerun.sharing import MOST_PATCHES
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import GameCause, check_fitted

Result = TypeVar("Result")

_FRAMES_PER_BATCH = 4096  # Few enough to cancel promptly.
_MOST_RUNS_PER_BATCH = 256
_NO_SITES = np.zeros(0, SITE)


@dataclass(frozen=True)
class Runs:
    """How a batch of re-runs ended. The first axis of every array is the re-run."""

    rom: Rom
    start: State
    ends: np.ndarray
    """`STATE` records."""
    screens: NDArray[np.uint8]
    """Empty unless pixels were asked for."""
    objects: NDArray[np.uint8]
    """Object maps (see `core.vcs.console.objects`); empty unless asked for."""
    history: NDArray[np.uint8]
    """RAM after each frame, (runs, frames, 128); empty unless asked for."""

    def __len__(self) -> int:
        return len(self.ends)

    @property
    def ram(self) -> NDArray[np.uint8]:
        return self.ends["ram"]

    def derailed(self, undisturbed: "Runs") -> NDArray[np.bool_]:
        """Which re-runs jammed, left their code or stopped making frames, unlike the undisturbed run."""
        return derailed(self.ends, undisturbed.ends)


def derailed(states: np.ndarray, undisturbed: np.ndarray) -> NDArray[np.bool_]:
    return (states["faults"] & ~undisturbed["faults"]) != 0


@dataclass(frozen=True)
class Replay:
    """A start state with the actions that follow it."""

    rom: Rom
    start: State
    actions: tuple[int, ...]

    def run(
        self,
        causes: Sequence[GameCause],
        values: ArrayLike,
        read: Callable[[Runs], Result],
        *,
        clamp: bool | Sequence[bool] = False,
        detail: int = COLLISIONS,
        history: bool = False,
        threads: int | None = None,
        progress: Progress = quiet,
    ) -> list[Result]:
        """Re-run once for each row of `values`, (runs, causes), where `UNSET` leaves a cause alone.

        Args:
            read: Gets the re-runs a batch at a time, so that their screens need not all be kept.
            clamp: Whether the causes, or which of them, keep their values against the program's writes.
            detail: `COLLISIONS`, `PIXELS` for the last screens, or `OBJECTS` for their object maps too.
            history: Whether to keep the RAM after every frame.

        Returns:
            What `read` gave for each batch, in the order of the rows.

        Example:
            task.replay.run([wb.Cause.ram(49)], [[0], [80]], lambda runs: runs.ram, threads=1)  # [(2, 128)]
        """
        table = checked_values(causes := Causes(causes), values)
        sites = copy_records(_sites_of(causes, self.rom, len(self.actions)))
        if as_array(clamp).shape not in ((), (len(causes),)):
            raise WorkbenchError(f"`clamp` is one truth value, or one for each of the {len(causes)} causes.")
        sites["clamped"] = clamp
        shares = self.can_share and all(
            can_share(causes[column], True) for column in np.flatnonzero(sites["clamped"])
        )
        order = np.argsort(sites["frame"], kind="stable")
        sites, table = sites.take(order), table.take(order, axis=1)
        origin, horizon = self.origin(detail), len(self.actions)
        start = chip_view(origin).view(STATE)

        def run_batch(rows: np.ndarray) -> Result:
            runs = self.blank_runs(np.zeros(len(rows), STATE), detail, history)
            starts, actions = copy_records(start, len(rows)), self._words(sites, rows)
            play(origin, starts, actions, runs, shares, sites, rows)
            return read(runs)

        threads = thread_count(threads)
        size = min(_FRAMES_PER_BATCH // horizon, _MOST_RUNS_PER_BATCH, -(-len(table) // threads)) or 1
        batches = [table[first : first + size] for first in range(0, len(table) or 1, size)]
        return map_in_threads(run_batch, batches, threads, progress)

    def _words(self, sites: np.ndarray, values: np.ndarray) -> NDArray[np.int64]:
        """The input word of each frame of each re-run, once the inputs among the causes are set."""
        actions = np.array([self.actions], np.int64).repeat(len(values), axis=0)
        for column in np.flatnonzero(sites["kind"] == INPUT):
            frame, runs = sites["frame"][column], values[:, column] != UNSET
            stop = None if sites["clamped"][column] else frame + 1
            control, given = CONTROLS[sites["index"][column]], values[runs, column, None].astype(np.int64)
            actions[runs, frame:stop] = control.put(actions[runs, frame:stop], given)
        return played_words(self.rom.game, actions)

    @property
    def can_share(self) -> bool:
        """Re-runs share work by comparing `STATE` records, which must hold all of the cartridge's RAM."""
        return state_size(self.rom) == STATE.itemsize

    def first(self, frames: int) -> "Replay":
        return replace(self, actions=self.actions[:frames])

    def machine(self, detail: int = COLLISIONS) -> Machine:
        """A new machine in the start state."""
        machine = build_machine(self.rom, self.start.tv_format)
        self.start.load_into(machine)
        machine["detail"] = detail
        return machine

    def origin(self, detail: int = COLLISIONS) -> Machine:
        """Like `machine`, with no faults yet, but shared and not to be changed."""
        return _origin(self.first(0), detail)

    def blank_runs(self, ends: np.ndarray, detail: int, history: bool = False) -> Runs:
        """Runs with these ends, and with room for whatever else is asked for."""

        def room(wanted: bool, *shape: int) -> NDArray[np.uint8]:
            return np.empty((len(ends) * wanted, *shape), np.uint8)

        picture = (self.start.buffers.shape[1], WIDTH)
        screens, objects = room(detail >= PIXELS, *picture), room(detail >= OBJECTS, *picture)
        return Runs(self.rom, self.start, ends, screens, objects, room(history, len(self.actions), RAM_SIZE))

    def undisturbed(self) -> Runs:
        """The one run with nothing set, in full detail."""
        return self.run((), [[]], lambda runs: runs, detail=OBJECTS, history=True)[0]


@lru_cache(4)
def _origin(replay: Replay, detail: int) -> Machine:
    """A search makes thousands of small batches, each quicker than building a machine."""
    machine = replay.machine(detail)
    machine["faults"] = 0
    return machine


@lru_cache(64)
def _sites_of(causes: Causes, rom: Rom, horizon: int) -> np.ndarray:
    for cause in causes:
        check_reach(cause, rom, horizon)
    return np.array([(*cause.site, cause.frame, False) for cause in causes], SITE)


def as_bytes(records: np.ndarray) -> NDArray[np.uint8]:
    """A view with a row for each record. numpy copies records field by field: slowly, and without padding."""
    return records.view(np.uint8).reshape(len(records), records.itemsize)


def copy_records(records: np.ndarray, count: int = 1) -> np.ndarray:
    """A new array with `count` copies of each record."""
    return as_bytes(records).repeat(count, axis=0).reshape(-1).view(records.dtype)


def can_share(cause: GameCause, clamped: bool) -> bool:
    """A clamp on a register is no part of a state, so such a re-run cannot share its work."""
    return cause.kind in ("ram", "rom", "input") or not clamped


def play(
    origin: Machine,
    starts: np.ndarray,
    actions: NDArray[np.int64],
    runs: Runs,
    shares: bool = True,
    sites: np.ndarray = _NO_SITES,
    values: np.ndarray | None = None,
) -> NDArray[np.bool_]:
    """Fill `runs` by the kernel `rerun`, and return which drew a whole picture in their last step.

    They share no work if they have over `MOST_PATCHES` between them.
    """
    values = np.zeros((len(runs), 0), np.int16) if values is None else values
    offsets, patches, count = _rom_patches(origin, sites, values)
    game = runs.rom, runs.start.tv_format, offsets.tobytes()
    whole = np.empty(len(runs), bool)
    outputs = whole, runs.ends, runs.history, runs.screens, runs.objects
    with scratch_for(game, origin) as (machine, memo):
        memo = memo if shares and count <= MOST_PATCHES else memo[:0]
        rerun(machine, origin, starts, actions, sites, values, offsets, patches, memo, *outputs)
    return whole


def _rom_patches(origin: Machine, sites: np.ndarray, values: np.ndarray) -> tuple[NDArray, NDArray, int]:
    """The offsets that any run changes, the ROM's own bytes there for each run, and how many changes."""
    if not (in_rom := sites["kind"] == ROM).any():
        return np.zeros(0, np.int64), np.zeros((len(values), 0), np.uint8), 0
    image, offsets, given = origin["rom"][0], sites["index"][in_rom], values[:, in_rom]
    patched = (given != UNSET) & (given != image[offsets])
    offsets = np.unique(offsets[patched.any(axis=0)])
    return offsets, np.tile(image[offsets], (len(values), 1)), int(patched.sum())


def check_reach(cause: GameCause, rom: Rom, horizon: int) -> None:
    if cause.frame >= horizon:
        raise WorkbenchError(f"The cause {cause} lies beyond the horizon of {horizon} frames.")
    if cause.kind == "input" and cause.index and not is_plugged(rom.game, CONTROLS[cause.index]):
        plugged = " and ".join(rom.game.controllers)
        raise WorkbenchError(f"The cause {cause} has no controller: those of {rom.name} are {plugged}.")
    check_fitted(cause, rom)
