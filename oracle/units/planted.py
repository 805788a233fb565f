"""Seeded cartridges with a planted circuit: an endless supply of games whose mechanism is known.

Some twenty *sources* change slowly and at random. A few of them feed a tree of gates, which a value climbs
by one layer a frame, and whose root is the output. The rest is there to mislead: a decoy circuit on other
sources, and *bystanders*, which follow the output and do nothing. The program has no pointers and no stack,
and the timer paces it, so no contents of RAM can derail it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import shake_128
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.support.checks import as_array, whole_number
from core.support.errors import WorkbenchError
from core.vcs.hardware.machine import CYCLES_PER_LINE, RAM_SIZE
from core.vcs.hardware.registers import CXCLR, RIOT_NAMES, TIA_WRITE_NAMES
from core.vcs.rom.assembler import assemble
from core.vcs.rom.rom import Rom, load_rom
from core.vcs.study.outputs import RamByte

HIGHEST_SOURCE = 31
"""In play a source lies between 0 and this, so a sum of seven cannot overflow."""
HIGHEST_SHOWN = 127
"""A sprite moves a pixel for each step of its cell, up to this value."""
_SHORTEST_HOLD, _HOLD_MASK = 32, 63
_TAPS = 0x39
_RAM_START = 0x80
_SAMPLES = 256


class _GateKind(NamedTuple):
    arity: int
    formula: Callable[..., Any]
    """From the level and the sources' values."""
    code: str
    """Leaves the result in A, at the label `done`."""


_KINDS = {
    "copy": _GateKind(1, lambda _, a: a, "LDA {0}"),
    "threshold": _GateKind(
        1,
        lambda level, a: HIGHEST_SOURCE * (a >= level),
        "LDA #0 | LDX {0} | CPX #{level} | BCC {done} | LDA #{high}",
    ),
    "sum": _GateKind(
        2, lambda _, a, b: np.minimum(a + b, 255), "LDA {0} | CLC | ADC {1} | BCC {done} | LDA #255"
    ),
    "difference": _GateKind(
        2, lambda _, a, b: abs(a - b), "LDA {0} | SEC | SBC {1} | BCS {done} | EOR #255 | ADC #1"
    ),
    "min": _GateKind(2, lambda _, a, b: np.minimum(a, b), "LDA {0} | CMP {1} | BCC {done} | LDA {1}"),
    "max": _GateKind(2, lambda _, a, b: np.maximum(a, b), "LDA {0} | CMP {1} | BCS {done} | LDA {1}"),
    "select": _GateKind(
        3,
        lambda level, a, b, c: np.where(a >= level, b, c),
        "LDA {1} | LDX {0} | CPX #{level} | BCS {done} | LDA {2}",
    ),
}
# A select comes up often because few trees have room for one, and few of those prove lively.
_DRAWN_KINDS = ("threshold", "min", "max") + ("sum", "difference") * 2 + ("copy", "select") * 3


@dataclass(frozen=True)
class Gate:
    """In each frame, a gate's target gets a function of what its sources held when the frame began.

    Attributes:
        kind: With sources a, b and c: "copy" (a), "sum" (a + b, at most 255), "difference" (|a − b|), "min",
            "max", "threshold" (31 if a ≥ level, else 0) or "select" (b if a ≥ level, else c).
            A redundant pair is two copies of one cell that meet in a "max".
        sources: The cells that it reads.
        target: The cell that it writes.
        level: What a threshold or a select compares with.
    """

    kind: str
    sources: tuple[int, ...]
    target: int
    level: int = 0

    def value(self, ram: NDArray[np.int64]) -> NDArray[np.int64]:
        """What it writes, (...), given RAM of shape (128, ...)."""
        return _KINDS[self.kind].formula(self.level, *(ram[cell] for cell in self.sources))


class SourceCells(NamedTuple):
    """When `countdown` runs out, after 32 to 95 frames, `cell` takes the value that waits in `upcoming`.

    Since that was drawn a whole turn before, the random generator takes at least 32 frames to reach a source.
    """

    cell: int
    upcoming: int
    countdown: int


@dataclass(frozen=True)
class Planted:
    """A generated cartridge and its mechanism, as `planted_cartridge` returns it. Cells are RAM indices.

    Attributes:
        seed: What it was drawn from.
        rom: The cartridge.
        output: The circuit's last cell.
        inputs: The sources that feed it.
        bystanders: Cells that follow the output and that nothing reads.
        gates: The circuit. A gate comes after those that feed it, so the last writes the output.
        side_gates: Those of the decoy circuit and of the bystanders, in the same order.
        sources: All the sources, inputs or not.
        generator: The low and high byte of the shift register that draws their values and turns.
        sprites: The cell that gives the x of "P0" (the output), "P1" (the decoy's result) and "BL" (a source
            that feeds nothing).
    """

    seed: int
    rom: Rom
    output: RamByte
    inputs: tuple[int, ...]
    bystanders: tuple[int, ...]
    gates: tuple[Gate, ...] = field(repr=False)
    side_gates: tuple[Gate, ...] = field(repr=False)
    sources: tuple[SourceCells, ...] = field(repr=False)
    generator: tuple[int, int] = field(repr=False)
    sprites: dict[str, int] = field(repr=False, hash=False)

    def step(self, ram: ArrayLike, swcha: int = 0xFF) -> NDArray[np.uint8]:
        """A model of one frame.

        Args:
            ram: (128,), before the frame.
            swcha: What the joystick port reads; by default the stick is at rest.

        Returns:
            (128,), after the frame.
        """
        before = as_array(ram)
        if (
            before.shape != (RAM_SIZE,)
            or before.dtype.kind not in "iu"
            or (before != before.astype("u1")).any()
        ):
            raise WorkbenchError(f"RAM is {RAM_SIZE} whole numbers from 0 to 255.")
        before = before.astype(np.int64)
        after = before.copy()
        for gate in self.gates + self.side_gates:
            after[gate.target] = gate.value(before)
        low, high = self.generator
        state = before[high] << 8 | (before[low] + whole_number(swcha, "SWCHA", 0, 255)) & 0xFF
        for cell, upcoming, countdown in self.sources:
            after[countdown] = (before[countdown] - 1) & 0xFF
            if not after[countdown]:
                after[cell] = before[upcoming]
                after[upcoming] = (state := _shifted(state)) & HIGHEST_SOURCE
                after[countdown] = ((state := _shifted(state)) & _HOLD_MASK) + _SHORTEST_HOLD
        after[high], after[low] = divmod(state, 256)
        return after.astype(np.uint8)


def planted_cartridge(seed: int, *, rewired: bool = False) -> Planted:
    """Generate a cartridge. A seed gives the same bytes on every machine.

    Args:
        seed: From 0 to 2⁶⁴ − 1.
        rewired: Whether to draw the circuit again, on sources that the first one does not read. The sources,
            the decoy, and the cells of the output and the bystanders stay, so either runs on the other's RAM.
            This serves the randomisation check of Adebayo et al. (2018).

    Example:
        from oracle.units.planted import planted_cartridge

        planted = planted_cartridge(7)
        task = wb.Task(wb.Console(planted.rom), [0] * 15, planted.output)
    """
    seed = whole_number(seed, "A cartridge's seed", 0, 2**64 - 1)
    dice = _Dice(f"{seed} layout")
    free = iter(dice.shuffled(range(RAM_SIZE)))
    sources = tuple(SourceCells(next(free), next(free), next(free)) for _ in range(dice.between(20, 24)))
    generator, output = (next(free), next(free)), next(free)
    bystanders = tuple(next(free) for _ in range(dice.between(1, 2)))
    start = {cell: dice.between(0, 255) for cell in generator}
    for cell, upcoming, countdown in sources:
        start |= {each: dice.between(0, HIGHEST_SOURCE) for each in (cell, upcoming)}
        start[countdown] = dice.between(1, _HOLD_MASK)

    cells = [source.cell for source in sources]
    decoy = _draw_circuit(dice, cells[14:17], 2, [next(free) for _ in range(8)])
    name = f"generated-{seed}" + ("-rewired" if rewired else "")
    dice = _Dice(name)
    inputs = (cells[7:14] if rewired else cells[:7])[: dice.between(4, 7)]
    gates = _draw_circuit(dice, inputs, dice.between(3, 4), [output, *free])
    # One bystander shares the output's causes, and the other is its effect.
    followers = (gates[-1], Gate("copy", (output,), output))
    side_gates = decoy + tuple(
        replace(gate, target=cell) for gate, cell in zip(followers, bystanders, strict=False)
    )
    sprites = {"P0": output, "P1": decoy[-1].target, "BL": cells[17]}

    image = _image(_program(gates + side_gates, sources, generator, sprites, start))
    rom = replace(load_rom(image), name=name)
    return Planted(
        seed,
        rom,
        RamByte(output),
        tuple(sorted(inputs)),
        bystanders,
        gates,
        side_gates,
        sources,
        generator,
        sprites,
    )


def planted_by_name(name: object) -> Planted | None:
    """The cartridge that an id such as "generated-7" stands for."""
    found = re.fullmatch(r"generated-(0|[1-9][0-9]{0,19})", name) if isinstance(name, str) else None
    return planted_cartridge(int(found[1])) if found else None


def rom_or_generated(game: Any) -> Any:
    """A generated cartridge's ROM for its id, and anything else as it is."""
    return planted.rom if (planted := planted_by_name(game)) else game


def find_planted(rom: Rom) -> Planted | None:
    """The mechanism of a ROM, if it is a generated cartridge."""
    planted = planted_by_name(rom.name)
    return planted if planted and planted.rom.md5 == rom.md5 else None


class _Dice:
    """Draws from a hash, since neither numpy nor `random` promises to keep its ways of drawing."""

    def __init__(self, key: str) -> None:
        self._hashes = (shake_128(f"{key} {draw}".encode()) for draw in count())

    def bytes(self, size: int) -> bytes:
        return next(self._hashes).digest(size)

    def between(self, low: int, high: int) -> int:
        return low + int.from_bytes(self.bytes(8)) % (high - low + 1)

    def shuffled(self, items: Iterable[int]) -> list[int]:
        return sorted(items, key=lambda _: self.bytes(8))


def _draw_circuit(dice: _Dice, inputs: Sequence[int], layers: int, cells: Sequence[int]) -> tuple[Gate, ...]:
    """Draw trees, with their root in the first of `cells`, until one is lively on a sample of play."""
    noise = np.frombuffer(dice.bytes(len(inputs) * _SAMPLES), np.uint8).reshape(-1, 1, _SAMPLES)
    # Beside the sample stands a copy for each input, in which that one has its value of another moment.
    sample = np.zeros((RAM_SIZE, 1 + len(inputs), _SAMPLES), np.int64)
    sample[inputs] = noise & HIGHEST_SOURCE
    for copy, cell in enumerate(inputs, 1):
        sample[cell, copy] = np.roll(sample[cell, 0], 1)
    while True:
        gates = []
        for gate in _draw_tree(dice, inputs, layers, cells[0], iter(cells[1:])):
            if gate.kind in ("threshold", "select"):  # At the median, it goes each way half of the time.
                gate = replace(gate, level=int(np.sort(sample[gate.sources[0], 0])[_SAMPLES // 2]))
            sample[gate.target] = gate.value(sample)
            gates.append(gate)
        if _is_lively(sample[cells[0], 0], sample[cells[0], 1:]):
            return tuple(gates)


def _draw_tree(dice: _Dice, inputs: Sequence[int], layers: int, root: int, free: Iterator[int]) -> list[Gate]:
    """Gates that bring every input to the root in exactly `layers` frames."""
    if not layers:
        return []
    room = 2 ** (layers - 1)  # The most inputs that a branch is given.
    if layers > 1 and len(inputs) <= room // 2 and dice.between(1, 4) == 1:
        shared, *pair = next(free) if layers > 2 else inputs[0], next(free), next(free)
        copies = [Gate("copy", (shared,), cell) for cell in pair]
        return [*_draw_tree(dice, inputs, layers - 2, shared, free), *copies, Gate("max", tuple(pair), root)]
    kinds = [kind for kind in _DRAWN_KINDS if _KINDS[kind].arity <= len(inputs) <= _KINDS[kind].arity * room]
    kind = kinds[dice.between(0, len(kinds) - 1)]
    arity = _KINDS[kind].arity
    branches = {next(free) if layers > 1 else inputs[turn]: inputs[turn::arity] for turn in range(arity)}
    below = [gate for cell, own in branches.items() for gate in _draw_tree(dice, own, layers - 1, cell, free)]
    return [*below, Gate(kind, tuple(branches), root)]


def _is_lively(output: NDArray[np.int64], swapped: NDArray[np.int64]) -> bool:
    """Whether the output spreads and fits the screen, each input often matters, and most usually do."""
    ordered, matters = np.sort(output), (swapped != output).mean(axis=1)
    spreads = ordered[3 * _SAMPLES // 4] - ordered[_SAMPLES // 4] >= 12 and len(set(output.tolist())) >= 24
    return spreads and ordered[-1] <= HIGHEST_SHOWN and matters.min() >= 0.25 and (matters > 0.5).mean() > 0.5


def _shifted(state: int) -> int:
    """Eight steps of the 16-bit shift register, which leave a fresh low byte."""
    for _ in range(8):
        state = (state << 1 & 0xFFFF) ^ (_TAPS if state >> 15 else 0)
    return state


def _image(program: str) -> bytes:
    """4K from $F000 on, which start at the label `start`. A `|` parts statements, as a new line does."""
    registers = {name: address for address, name in (*enumerate(TIA_WRITE_NAMES), *RIOT_NAMES.items())}
    code, labels = assemble(program.replace("|", "\n"), 0xF000, registers.__getitem__)
    return code.ljust(4096 - 4, b"\0") + labels["start"].to_bytes(2, "little") * 2


def _program(
    gates: Sequence[Gate],
    sources: Sequence[SourceCells],
    generator: tuple[int, int],
    sprites: dict[str, int],
    start: dict[int, int],
) -> str:
    """A frame of 262 lines: the gates in the vertical blank, then the sources, then the sprites.

    The sprites' code stands first, because a branch across a page would upset their timing. The gates run
    from the root down, so each reads what the layer below wrote a frame ago.
    """
    low, high = (_RAM_START + cell for cell in generator)
    lines = "\n".join
    return f"""
        sprites: | {lines(_place(sprite, _RAM_START + cell) for sprite, cell in sprites.items())}
        STA HMOVE | STA WSYNC
        LDA #255 | STA GRP0 | STA GRP1 | STA ENABL | {"STA WSYNC |" * 8}
        LDA #0 | STA GRP0 | STA GRP1 | STA ENABL
        {_timed("picture", 67)} | LDA #2 | STA VBLANK
        {_timed("overscan", 30)}
        frame: | LDA #2 | STA VSYNC | STA WSYNC | STA WSYNC | STA WSYNC | LDA #0 | STA VSYNC
        {_timed("gates", 37, lines(map(_gate_code, reversed(gates))))} | STA VBLANK
        LDA SWCHA | CLC | ADC {low} | STA {low}
        {_timed("sources", 110, lines(_source_code(source, low, high) for source in sources))}
        JMP sprites

        start: | CLD
        {lines(f"LDA #{start.get(cell, 0)} | STA {_RAM_START + cell}" for cell in range(RAM_SIZE))}
        LDA #0 | {lines(f"STA {register}" for register in range(CXCLR))}
        LDA #44 | STA COLUP0 | LDA #156 | STA COLUP1 | LDA #14 | STA COLUPF | LDA #48 | STA CTRLPF
        JMP frame
    """


def _timed(label: str, lines: int, code: str = "") -> str:
    """Take this many lines, however long the code takes, and leave 0 in A."""
    ticks = (lines * CYCLES_PER_LINE - 40) // 64
    return f"LDA #{ticks} | STA TIM64T | {code} | {label}: | BIT TIMINT | BPL {label} | LDA #0 | STA WSYNC"


def _gate_code(gate: Gate) -> str:
    done, addresses = f"gate{gate.target}", [_RAM_START + cell for cell in gate.sources]
    code = _KINDS[gate.kind].code.format(*addresses, level=gate.level, high=HIGHEST_SOURCE, done=done)
    return f"{code} | {done}: | STA {_RAM_START + gate.target}"


def _source_code(source: SourceCells, low: int, high: int) -> str:
    cell, upcoming, countdown = (_RAM_START + each for each in source)

    def draw(label: str) -> str:
        return f"""LDY #8 | LDA {low} | {label}: | ASL | ROL {high} | BCC {label}even | EOR #{_TAPS}
            {label}even: | DEY | BNE {label} | STA {low}"""

    return f"""
        DEC {countdown} | BNE held{cell}
        LDA {upcoming} | STA {cell}
        {draw(f"value{cell}")} | AND #{HIGHEST_SOURCE} | STA {upcoming}
        {draw(f"turn{cell}")} | AND #{_HOLD_MASK} | CLC | ADC #{_SHORTEST_HOLD} | STA {countdown}
        held{cell}:
    """


def _place(sprite: str, address: int) -> str:
    """Two lines. A round of the loop is 15 pixels, and the remainder becomes a fine move."""
    return f"""
        LDA {address} | CMP #{HIGHEST_SHOWN} | BCC fits{sprite} | LDA #{HIGHEST_SHOWN}
        fits{sprite}: | CLC | ADC #21 | SEC | STA WSYNC
        delay{sprite}: | SBC #15 | BCS delay{sprite}
        EOR #7 | ASL | ASL | ASL | ASL | STA HM{sprite} | STA RES{sprite} | STA WSYNC
    """
