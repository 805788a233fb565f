"""The backward slice of a TIA register: the instructions that made its value, and where they got it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.vcs.debugger.disassembly import decode_row
from core.vcs.debugger.names import Names
from core.vcs.hardware.bus import is_ram, is_tia
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.machine import CYCLES_PER_LINE, RAM_SIZE
from core.vcs.hardware.registers import KEPT_BITS
from core.vcs.study.causes import GameCause
from core.vcs.trace import places
from core.vcs.trace.dependence import DEFS
from core.vcs.trace.nodes import BRANCH, KINDS, TIMING, backward_pass
from core.vcs.trace.places import CARTRIDGE, NOWHERE, TIA
from core.vcs.trace.recording import Frame, Recording

_UNRELATED = len(KINDS)
_LOADS_CONSTANT = (op.MODE == op.IMM) & (op.OPERATION <= op.LDY)


@dataclass(frozen=True)
class Step:
    """An instruction on the way to a register. Of one that ran several times, this is the last run."""

    frame: int
    """Of the task's horizon, from 0."""
    scanline: int
    row: int
    """How many instructions of its frame ran before it."""
    address: int
    offset: int
    """In the ROM file; -1 for code in RAM."""
    text: str
    value: int | None
    """The byte that it stored, or left in A, X or Y."""
    source: GameCause | None
    """The RAM cell or ROM byte that it read."""
    target: GameCause | None
    """The RAM cell or TIA register that it wrote."""
    kind: str
    """How it bears on the register: as a "value", an "address" or by "timing"."""
    times: int
    source_address: int | None = None
    """Where the CPU saw `source`, if that is a ROM byte. Its cause has only the offset."""

    def __str__(self) -> str:
        value = "" if self.value is None else f"= ${self.value:02X}"
        source = (
            f" from {place_name(self.source, self.source_address)}"
            if self.source and self.source != self.target
            else ""
        )
        target = f" into {self.target}" if self.target else ""
        repeats = f" ({self.times} times)" if self.times > 1 else ""
        where = f"frame {self.frame} line {self.scanline:3}  ${self.address:04X}"
        return f"{where}  {self.text:16}{value}{source}{target}{repeats}".rstrip()


@dataclass(frozen=True)
class ChainOrigin:
    """Where a chain ends: a RAM cell as a frame began, a ROM byte, an input or a register set long ago."""

    cause: GameCause
    kind: str
    """"value", "address", "timing", or "branch" if it only decided which instructions ran."""
    address: int | None = None
    """Where the CPU saw it, if it is a ROM byte."""


def place_name(cause: GameCause, address: int | None) -> str:
    """Beside instructions, a ROM byte goes by its address."""
    return str(cause) if address is None else f"ROM ${address:04X}"


def backward_slice(
    recording: Recording, frame_of: Callable[[int], Frame], register: int, names: Names
) -> tuple[tuple[Step, ...], tuple[ChainOrigin, ...]]:
    """The steps, latest first, and the origins of a register as it stands after the last frame's rows.

    Registers are followed into as many earlier frames as it takes. A RAM cell is an origin unless the frame
    before the last worked it out afresh, as games do that run their logic below the picture.
    """
    wanted = np.full(recording.places, _UNRELATED)
    wanted[TIA + register] = 0
    steps: dict[tuple[int, int], Step] = {}
    origins: dict[GameCause, int] = {}

    def note(cause: GameCause | None, kind: int) -> None:
        if cause is not None:
            origins[cause] = min(origins.get(cause, kind), kind)

    for number in reversed(recording.frames):
        frame = frame_of(number)
        kinds = _path_kinds(frame, wanted)
        for key, step in _steps(frame, number, kinds, recording, names).items():
            if steps.setdefault(key, step) is step and step.source and step.source.kind == "rom":
                note(step.source, KINDS.index(step.kind))
        wanted, earlier = kinds[: recording.places].copy(), number > recording.frames[0]
        for place in np.flatnonzero(wanted < _UNRELATED).tolist():
            goes_on = earlier and wanted[place] < BRANCH
            if goes_on and not RAM_SIZE <= place < CARTRIDGE:
                goes_on = number == recording.frames[-1] and _kills(frame_of(number - 1), place)
            if not goes_on or place in (places.JOYSTICK, places.PADDLE, places.SWITCHES):
                note(_cause_at(recording, place, number), int(wanted[place]))
                wanted[place] = _UNRELATED
        if wanted.min() == _UNRELATED:
            break
    ranked = sorted(origins, key=lambda cause: (origins[cause], cause))
    addresses = {step.source: step.source_address for step in steps.values()}
    ends = (ChainOrigin(cause, KINDS[origins[cause]], addresses.get(cause)) for cause in ranked)
    return tuple(steps.values()), tuple(ends)


def _path_kinds(frame: Frame, wanted: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each node, the most direct kind of path from it to what the wanted places hold at the end."""
    kinds = np.full(len(frame.nodes), _UNRELATED)
    for kind in reversed(range(len(KINDS))):
        kinds[_ancestors(frame, frame.last_defs[wanted <= kind], kind)] = kind
    return kinds


def _ancestors(frame: Frame, nodes: NDArray[np.int32], least_direct: int) -> NDArray[np.bool_]:
    marks = np.zeros((len(frame.nodes), 1), np.uint64)
    marks[nodes] = 1
    backward_pass(frame.nodes, marks, least_direct)
    return marks[:, 0] != 0


def _kills(frame: Frame, cell: int) -> bool:
    """Whether a frame leaves a value in a cell that owes nothing to its old one."""
    return not _ancestors(frame, frame.last_defs[[cell]], BRANCH)[cell]


def _steps(
    frame: Frame, number: int, kinds: NDArray[np.int64], recording: Recording, names: Names
) -> dict[tuple[int, int], Step]:
    by_row = np.full(len(frame.rows), _UNRELATED)
    np.minimum.at(by_row, frame.nodes["row"][recording.places :], kinds[recording.places :])
    stored = frame.nodes[(kinds <= TIMING) & (frame.nodes["place"] != NOWHERE)]
    written = dict(zip(stored["row"].tolist(), stored["place"].tolist(), strict=True))
    indices = np.flatnonzero(by_row <= TIMING)
    keys = list(zip(frame.rows["code"][indices].tolist(), frame.rows["pc"][indices].tolist(), strict=True))
    last_run, times = dict(zip(keys, indices.tolist(), strict=True)), Counter(keys)
    steps = {}
    for key, index in sorted(last_run.items(), key=lambda item: -item[1]):
        row = frame.rows[index]
        steps[key] = Step(
            number,
            int(row["cycle"]) // CYCLES_PER_LINE,
            index,
            address=key[1],
            offset=key[0],
            text=decode_row(row, recording.rom, names).text,
            value=_value(frame.rows, index),
            source=_source(row),
            target=recording.cause_at.get(written.get(index, NOWHERE)),
            kind=KINDS[by_row[index]],
            times=times[key],
            source_address=_source_address(row),
        )
    return steps


def _value(rows: np.ndarray, index: int) -> int | None:
    row = rows[index]
    if op.ACCESS[row["opcode"]] & op.WRITES:
        return None if _is_strobe(int(row["address"])) else int(row["result"])
    written = [name for bit, name in enumerate("axy") if (DEFS[row["opcode"]] >> bit) & 1]
    return int(rows[index + 1][written[0]]) if written and index + 1 < len(rows) else None


def _source(row: np.void) -> GameCause | None:
    if _LOADS_CONSTANT[row["opcode"]] and row["code"] >= 0:
        return GameCause.rom(int(row["code"]) + 1)
    if op.ACCESS[row["opcode"]] & op.READS and is_ram(int(row["address"])):
        return GameCause.ram(int(row["address"]) % RAM_SIZE)
    if row["cell"] >= 0:
        return GameCause.cartridge_ram(int(row["cell"]))
    return GameCause.rom(int(row["source"])) if row["source"] >= 0 else None


def _source_address(row: np.void) -> int | None:
    if (source := _source(row)) is None or source.kind != "rom":
        return None
    return int(row["pc"] + 1 if _LOADS_CONSTANT[row["opcode"]] else row["address"]) & 0xFFFF


def _cause_at(recording: Recording, place: int, frame: int) -> GameCause | None:
    return (
        GameCause.input(frame) if place in (places.JOYSTICK, places.PADDLE) else recording.cause_at.get(place)
    )


def _is_strobe(address: int) -> bool:
    return bool(is_tia(address)) and (address & 0x3F) not in KEPT_BITS
