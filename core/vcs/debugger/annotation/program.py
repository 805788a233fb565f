"""Which bytes of a ROM are code, data or graphics, and at which addresses they lie.

The user's marks come first, then what was seen in play, and then what `rom.walk` finds by following the code
from the reset vector and from every instruction that is known.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.vcs.debugger.addresses import CARTRIDGE
from core.vcs.debugger.annotation.layout import BankLayout
from core.vcs.debugger.annotation.sightings import CALLED, COLOURED, DREW, JUMPED, RAN, READ
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.rom.walk import Walker

ABSOLUTE = (op.ABS, op.ABX, op.ABY, op.IND)
_LONGEST_TABLE = 32
"""So many bytes after the base of an indexed read are taken for its table, if nothing else is known."""


class ByteKind(IntEnum):
    """What a byte of the ROM is."""

    UNKNOWN = 0
    CODE = 1
    DATA = 2
    GRAPHICS = 3
    """It reaches GRP0, GRP1, PF0, PF1 or PF2."""
    COLOURS = 4
    """It reaches a colour register."""


class RangeMark(NamedTuple):
    """The user's word that the offsets from `start` up to `stop` are of a kind."""

    start: int
    stop: int
    kind: ByteKind


class Program:
    """A ROM as it is understood at one time. Its arrays are by offset in the image.

    Attributes:
        kinds: Each byte's `ByteKind`.
        seen: Whether the byte was run or read in play.
        starts: Whether an instruction begins there. One may begin inside another.
        ran: Whether an instruction was seen to begin there.
        sightings: Those that hold for this image, with its patches.
    """

    def __init__(
        self,
        image: bytes,
        layout: BankLayout,
        sightings: np.ndarray,
        marks: tuple[RangeMark, ...],
        walker: Walker,
    ) -> None:
        self.image, self.layout = image, layout
        self._bytes = np.frombuffer(image + bytes(2), np.uint8)
        in_image = (sightings["code"] < layout.end) & (sightings["source"] < len(image))
        sightings = sightings[in_image]
        code = sightings["code"]
        holds = (code < 0) | (self.instructions(code) == sightings["instruction"])
        self.sightings = sightings[holds]
        runs = self.sightings[(self.sightings["deed"] == RAN) & (self.sightings["code"] >= 0)]
        self._pcs = dict(zip(runs["code"].tolist(), runs["pc"].tolist(), strict=True))
        self.ran = self._mask(runs["code"])

        self._walk(walker, self._pcs)
        self._walk_patched(walker, sightings[~holds])
        self._origins = layout.origins(image, self._pcs, walker.found.code)
        marked = [at for mark in marks if mark.kind == ByteKind.CODE for at in self._sweep(mark)]
        self._walk(walker, {at: self.address_of(at) for at in marked})
        self._pcs = walker.found.code | self._pcs
        self._classify(np.array([at for at in walker.found.code if at < layout.end], np.int64))
        if marks:
            self._obey(marks, marked)

    def address_of(self, offset: int) -> int:
        """Going by where its bank runs. The DPC's graphics have no address, and are counted from 0."""
        bank, within = divmod(offset, self.layout.size)
        return self._origins[bank] + within if offset < self.layout.end else offset - self.layout.end

    def instructions(self, offsets: np.ndarray) -> NDArray[np.int64]:
        """The bytes of the instructions at these offsets, little-endian."""
        whole = sum(self._bytes[offsets + nth].astype(np.int64) << 8 * nth for nth in range(3))
        return np.asarray(whole & ((1 << 8 * op.LENGTH[self._bytes[offsets]].astype(np.int64)) - 1))

    def operand(self, offset: int) -> int | None:
        """The address that the instruction at an offset names, if it names one."""
        opcode = self.image[offset]
        mode, data = op.MODE[opcode], self.image[offset + 1 : offset + int(op.LENGTH[opcode])]
        if not data or mode == op.IMM:
            return None
        if mode == op.REL:
            return (self._pc(offset) + 2 + int.from_bytes(data, signed=True)) & 0xFFFF
        return int.from_bytes(data, "little")

    def target(self, offset: int) -> int | None:
        """The offset of the ROM byte that the instruction at an offset names, if that can be told."""
        address, opcode = self.operand(offset), self.image[offset]
        if address is None or not address & CARTRIDGE or op.ACCESS[opcode] & op.WRITES:
            return None
        if op.ACCESS[opcode] and self.layout.is_port(address):
            return None
        found = self.layout.offset_from(offset, self._pc(offset), address)
        bank = self._banks_reached.get(offset) if found is None else None
        return found if bank is None else self.layout.offset(address, bank)

    def _pc(self, offset: int) -> int:
        return self._pcs.get(offset) or self.address_of(offset)

    @cached_property
    def _banks_reached(self) -> dict[int, int]:
        """By instruction, the bank that it was seen to read or lead to, where that is always the same."""
        seen = self.sightings[np.isin(self.sightings["deed"], (READ, CALLED, JUMPED))]
        seen, banks = seen[seen["source"] >= 0], dict[int, set[int]]()
        for code, bank in zip(
            seen["code"].tolist(), (seen["source"] // self.layout.size).tolist(), strict=True
        ):
            banks.setdefault(code, set()).add(bank)
        return {code: min(each) for code, each in banks.items() if len(each) == 1}

    def _walk(self, walker: Walker, entries: dict[int, int]) -> None:
        for offset, pc in entries.items():
            if offset not in walker.found.code:
                walker.follow_from(pc, self.layout.segments(offset, pc))

    def _walk_patched(self, walker: Walker, outdated: np.ndarray) -> None:
        """Where other bytes ran there is still code, unless an instruction now reaches over the place."""
        for offset, pc in sorted(outdated[outdated["deed"] == RAN][["code", "pc"]].tolist()):
            earlier = (at for at in (offset - 2, offset - 1) if at in walker.found.code or at in self._pcs)
            if not any(at + int(op.LENGTH[self.image[at]]) > offset for at in earlier):
                self._walk(walker, {offset: pc})

    def _sweep(self, mark: RangeMark) -> Iterator[int]:
        at = mark.start
        while at < min(mark.stop, self.layout.end):
            yield at
            at += int(op.LENGTH[self.image[at]])

    def _classify(self, walked: np.ndarray) -> None:
        kinds = self.kinds = np.zeros(len(self.image), np.uint8)
        for deed, kind in ((READ, ByteKind.DATA), (COLOURED, ByteKind.COLOURS), (DREW, ByteKind.GRAPHICS)):
            sources = self.sightings["source"][self.sightings["deed"] == deed]
            kinds[sources[sources >= 0]] = kind
        ran = np.flatnonzero(self.ran)
        kinds[self._spans(ran)] = ByteKind.CODE
        self.seen = kinds > 0

        # A walk that leads through bytes that were only ever read has strayed.
        walked = walked[(kinds[self._spans(walked)] <= ByteKind.CODE).all(axis=0)]
        self.starts = self.ran | self._mask(walked)
        kinds[self._spans(walked)] = ByteKind.CODE
        kinds[self.layout.end :] = ByteKind.GRAPHICS
        self._guess_tables()

    def _obey(self, marks: tuple[RangeMark, ...], code: list[int]) -> None:
        """An instruction that reaches into marked data is none, and what is left of it is unknown."""
        said = np.zeros_like(self.kinds)
        for start, stop, kind in marks:
            said[start:stop] = kind
        starts = np.flatnonzero(self.starts & (said == ByteKind.UNKNOWN) | self._mask(np.array(code, int)))
        starts = starts[(said[self._spans(starts)] <= ByteKind.CODE).all(axis=0)]
        self.starts = self._mask(starts)
        self.kinds = np.where(said, said, np.where(self.kinds == ByteKind.CODE, 0, self.kinds))
        self.kinds[self._spans(starts)] = ByteKind.CODE

    def _guess_tables(self) -> None:
        starts, kinds = np.flatnonzero(self.starts), self.kinds
        opcodes = self._bytes[starts]
        reads = np.isin(op.MODE[opcodes], ABSOLUTE) & (op.ACCESS[opcodes] == op.READS)
        for at in starts[reads & (self._bytes[starts + 2] & (CARTRIDGE >> 8) > 0)].tolist():
            if (base := self.target(at)) is not None:
                table = kinds[base : base + (1 if op.MODE[self.image[at]] == op.ABS else _LONGEST_TABLE)]
                table = table[: (table.tobytes() + b"\1").index(ByteKind.CODE)]
                table[table == ByteKind.UNKNOWN] = ByteKind.DATA
        for at in self.layout.vectors:
            vectors = kinds[at : at + 4]
            vectors[vectors == ByteKind.UNKNOWN] = ByteKind.DATA

    def _spans(self, starts: np.ndarray) -> np.ndarray:
        """(3, instructions): the offsets of their bytes. A short one's last is repeated."""
        steps = np.minimum(np.arange(3)[:, None], op.LENGTH[self._bytes[starts]] - 1)
        return np.asarray(np.minimum(starts + steps, len(self.image) - 1))

    def _mask(self, offsets: np.ndarray) -> NDArray[np.bool_]:
        mask = np.zeros(len(self.image), bool)
        mask[offsets] = True
        return mask
