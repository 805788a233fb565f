"""Patching the ROM on the timeline, and taking patches to and from files."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from core.support.checks import as_path
from core.support.errors import WorkbenchError, unknown_name
from core.support.files import PathLike, read_bytes, write_atomically, write_together
from core.vcs.debugger.addresses import CARTRIDGE, bank_size
from core.vcs.debugger.annotation.symbol_export import symbol_text
from core.vcs.debugger.disassembly import Line
from core.vcs.debugger.inspecting import Inspector
from core.vcs.debugger.symbols.files import SUFFIXES
from core.vcs.rom.assembler import assemble
from core.vcs.rom.companion import companion_of, companion_text
from core.vcs.rom.ips import apply_ips, make_ips
from core.vcs.rom.patches import Patch, checked_run, difference
from core.vcs.rom.rom import Rom, is_bundled_file, with_patch
from core.vcs.timeline.edits import Edit, EditKind

_NOP = b"\xea"
_MOST_IPS_MEGABYTES = 4


class Assembled(NamedTuple):
    """What `Debugger.assemble` wrote. As text, it says how that fits the old code.

    Attributes:
        offset: In the ROM's image.
        data: The new bytes, with any NOPs that fill the gap to the next instruction.
        length: How many of them were asked for.
        replaced: The `Line`s that they cover.
    """

    offset: int
    data: bytes
    length: int
    replaced: tuple[Line, ...]

    @property
    def fit(self) -> str:
        """Such as "1 byte shorter than DEC $B9"."""
        old = self.replaced[0]
        if not (more := self.length - len(old.data)):
            return f"as long as {old.text}"
        return f"{_bytes(abs(more))} {'longer' if more > 0 else 'shorter'} than {old.text}"

    def __str__(self) -> str:
        nops, lost = len(self.data) - self.length, [line.text for line in self.replaced[1:]]
        results = [f"it overwrites {' and '.join(lost)}"] * bool(lost)
        results += [f"{nops} NOP{'s fill' if nops > 1 else ' fills'} the gap"] * bool(nops)
        return f"The new code is {self.fit}{', so ' * bool(results)}{', and '.join(results)}."


class CodeTooLong(WorkbenchError):
    """New code would overwrite the instructions after the one that it replaces."""


class OtherSize(WorkbenchError):
    """An IPS patch changes the ROM's size, and so makes another cartridge, whose file is `data`."""

    data = b""


class Patcher(Inspector):
    """The part of `Debugger` that changes the ROM. A patch is an edit like any other."""

    def patch_rom(self, offset: int, data: bytes | Iterable[int] | int, *, amend: bool = False) -> None:
        """Change bytes of the ROM from here on, on a new branch. `undo` takes it back.

        Args:
            offset: In the ROM's image. `offset_of` gives that of an address.
            data: The new bytes, or one as a number.
            amend: Whether to stay on this branch if a patch has just made it, as for strokes of one drawing.

        Example:
            debugger.patch_rom(0x100, b"\\xea\\xea")
            assert debugger.rom.patch and not debugger.rom.original.patch
        """
        self._patch((checked_run(offset, data, len(self.rom.image)),), amend)

    def offset_of(self, address: int | str, bank: int | None = None) -> int:
        """The offset in the ROM's image of what the CPU sees at an address; the reverse of `locate`.

        Args:
            address: A number, text such as "$F000", or a symbol.
            bank: By default that of the symbol, or else the one that is mapped now.

        Example:
            opcode = debugger.rom.image[debugger.offset_of("$F000")]
        """
        line, size = self.disassemble(address, bank, 0, 0)[0], bank_size(self.rom)
        if line.bank is None or not line.address & CARTRIDGE:
            raise WorkbenchError(f"${line.address:04X} is not in the ROM; a cell is changed with a poke.")
        return line.bank * size + line.address % size

    def assemble(
        self,
        address: int | str,
        source: str,
        bank: int | None = None,
        *,
        overwrite: bool = False,
        dry_run: bool = False,
    ) -> Assembled:
        """Patch in code in the place of an instruction. NOPs fill any gap up to the next one.

        Args:
            address: Of the instruction: a number, text such as "$F000", or a symbol.
            source: In dasm's syntax, a statement to a line, with the names of cells, registers and symbols.
            bank: By default that of the symbol, or else the one that is mapped now.
            overwrite: Whether longer code may replace the next instructions too. If not, it is refused.
            dry_run: Whether only to tell what would be written.

        Returns:
            `Assembled`, which as text says whether the code is longer or shorter than the old.

        Example:
            print(debugger.assemble("$F000", "NOP"))
        """
        offset, size = self.offset_of(address, bank), bank_size(self.rom)
        origin = self.breakpoints.code_address(address)
        code = assemble(str(source), origin, self._value_of, min(len(self.rom.image), CARTRIDGE)).code
        if not code:
            raise WorkbenchError("There is nothing to assemble; write an instruction such as LDA #3.")
        if len(code) > (room := size - offset % size):
            raise WorkbenchError(f"The new code has {_bytes(len(code))}, but its bank ends after {room}.")
        lines = self.disassemble(origin, offset // size, 0, len(code))
        replaced = tuple(line for line in lines if line.address < origin + len(code))
        covered = min(sum(len(line.data) for line in replaced), room)
        done = Assembled(offset, code.ljust(covered, _NOP), len(code), replaced)
        if replaced[1:] and not overwrite:
            lost = " and ".join(line.text for line in replaced[1:])
            raise CodeTooLong(f"The new code is {done.fit}, and would overwrite {lost}.")
        if not dry_run:
            self.patch_rom(offset, done.data)
        return done

    def is_patched(self, line: Line) -> bool:
        """Whether a line of `disassemble` differs from the original ROM.

        Example:
            patched = [line for line in debugger.disassemble() if debugger.is_patched(line)]
        """
        if line.bank is None or not self.rom.patch:
            return False
        size = bank_size(self.rom)
        start = line.bank * size + line.address % size
        return any(start - len(run) < offset < start + len(line.data) for offset, run in self.rom.patch)

    @property
    def hacked_rom(self) -> Rom:
        """The ROM with all of this branch's patches, later ones too: `debugger.hacked_rom.patch`."""
        later = (edit.patch for edit in self.timeline.branch.patches if edit.position > self.position)
        return with_patch(self.rom, sum(later, self.rom.patch))

    def save_rom(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the ROM with all of this branch's patches, in the size and layout of its original file.

        Beside it go a file `NAME.vcs.toml`, by which it opens with this game's controller, rules and labels,
        and a `NAME.sym` of the symbols and the user's names, unless symbols are there already.

        Args:
            path: Usually ends in ".bin".
            overwrite: Whether it may be the file that the ROM was read from. A bundled game's never is.

        Example:
            debugger.save_rom("hack.bin")
        """
        path, rom, names = as_path(path), self.hacked_rom, self.names
        spare_original(rom, path, overwrite)
        files: dict[PathLike, bytes] = {path: rom.file_bytes}
        settings = rom.inherited.changed(rom.settled.keywords)  # Rules then need no symbols.
        files[companion_of(path)] = companion_text(rom.file_bytes, settings).encode()
        has_symbols = any(os.path.lexists(path.with_suffix(suffix)) for suffix in SUFFIXES)
        if (names.symbols or names.own or names.labels) and not has_symbols:
            files.setdefault(
                path.with_suffix(".sym"), symbol_text(self.annotations.program(), names).encode()
            )
        write_together(files)

    def save_ips(self, path: PathLike) -> None:
        """Write all of this branch's patches as one IPS patch of the original file.

        Example:
            debugger.patch_rom(0x100, b"\\xea\\xea")
            debugger.save_ips("hack.ips")
        """
        if not (rom := self.hacked_rom).patch:
            raise WorkbenchError("The ROM is not patched on this branch, so an IPS patch would be empty.")
        spare_original(rom, path := as_path(path))
        write_atomically(path, make_ips(rom.original.file_bytes, rom.file_bytes))

    def load_ips(self, path: PathLike) -> int:
        """Apply an IPS patch from here on, as one edit on a new branch. Returns how many bytes it changes.

        One that changes the ROM's size makes another cartridge, and is refused; see `wb.apply_ips`.

        Example:
            debugger.patch_rom(0x100, b"\\xea\\xea")
            debugger.save_ips("hack.ips")
            wb.Debugger("pong").load_ips("hack.ips")
        """
        path, rom = as_path(path), self.rom
        label, old = repr(path.name), rom.file_bytes
        new = apply_ips(old, read_bytes(path, "an IPS patch", _MOST_IPS_MEGABYTES), label)
        if len(new) != len(old):
            error = OtherSize(
                f"{label} makes another cartridge, of {len(new):,} bytes in place of {len(old):,}."
            )
            error.data = new
            raise error
        if not (patch := difference(rom.image, rom.layout.image_in(new))):
            raise WorkbenchError(f"{label} changes nothing in this ROM; it may have been applied already.")
        self._patch(patch)
        return sum(len(run) for _, run in patch)

    def _patch(self, patch: Patch, amend: bool = False) -> None:
        self.timeline.edit(Edit(self.position, EditKind.PATCH, patch=patch), amend=amend)

    def _value_of(self, name: str) -> int:
        """As dasm would have it: a program may give a register another of its mirrors."""
        names = self.names
        if name in names.symbols and name not in names.own.values():
            return names.symbols[name]
        for value in (names.constant(name), names.look_up(name)):
            if value is not None:
                return value
        try:
            return (
                names.address(name) if len(name) > 2 else names.all()[name]
            )  # Two letters could pass for hex.
        except (KeyError, WorkbenchError):
            raise unknown_name("symbol", name, names.all(), "a number in hex begins with $") from None


def spare_original(rom: Rom, path: Path, overwrite: bool = False) -> None:
    if is_bundled_file(path):
        raise WorkbenchError(f"{str(path)!r} lies among the bundled games; save in another folder.")
    if not overwrite and rom.came_from(path):
        raise WorkbenchError(f"{str(path)!r} is the original ROM; save under another name.")


def _bytes(count: int) -> str:
    return f"{count} byte{'s' * (count != 1)}"
