"""A program's symbols: reading them, finding them beside a ROM, and looking up what an address is called."""

import glob
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from core.support.checks import as_path
from core.support.errors import WorkbenchError
from core.support.files import PathLike
from core.vcs.debugger.addresses import CARTRIDGE, is_ram
from core.vcs.debugger.symbols.files import SUFFIXES, Symbol, SymbolFile, read_symbol_file
from core.vcs.debugger.symbols.roles import with_roles
from core.vcs.rom.files import is_zip, read_file
from core.vcs.rom.image import md5_of
from core.vcs.rom.rom import Rom
from resources.cartridges import cartridge_file, cartridge_ids

_SMALLEST_ROM = 0x800


@dataclass(frozen=True, eq=False)
class Symbols(Mapping[str, int]):
    """The address behind each name, with the best name for an address first.

    Attributes:
        constants: The names whose values only look like addresses, and so name nothing.
        banks: The bank of each label that is known to lie in one of several.
        came_with_rom: Whether they were found beside the ROM, rather than chosen by the user.
        sizes: The bytes that a listing's `ds` sets aside for a variable, where they are several.
        unplaced: The labels whose bank is unknown. They can be looked up, but name no place.
        file: Where they were read, unless that was in an earlier session.
        notices: What the user should be told about the reading.
    """

    addresses: dict[str, int] = field(default_factory=dict)
    constants: dict[str, int] = field(default_factory=dict)
    banks: dict[str, int] = field(default_factory=dict)
    came_with_rom: bool = False
    sizes: dict[str, int] = field(default_factory=dict)
    unplaced: tuple[str, ...] = ()
    file: Path | None = None
    notices: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> int:
        return self.addresses[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.addresses)

    def __len__(self) -> int:
        return len(self.addresses)

    def at(self, address: int) -> list[str]:
        """The names of exactly this address."""
        return [name for name in self._near.get(address % _SMALLEST_ROM, ()) if self[name] == address]

    def label(self, address: int, bank: int | None, mask: int) -> str:
        """What a place in the cartridge is called, or "". `mask` has the bits that tell it from mirrors."""
        names = [
            name
            for name in self._mirrored(address, mask)
            if name not in self._unplaced and self.banks.get(name, bank) == bank
        ]
        return min(names, key=lambda name: (self[name] != address, name not in self.banks), default="")

    def may_have_label(self, address: int, mask: int) -> bool:
        """Whether a label of unknown bank may be this place's."""
        return not self._unplaced.isdisjoint(self._mirrored(address, mask))

    def foreign_label(self, address: int, bank: int | None) -> str:
        """The label that an operand in one bank spells out by the origin of another, or ""."""
        names = self.at(address)
        if names and names[0] in self._unplaced:  # Alone, it is right as a number, whatever its bank.
            return names[0] if len(names) == 1 else ""
        return "" if (bank, address // CARTRIDGE) in self._origins else next(iter(names), "")

    def later_byte(self, address: int, mask: int) -> str:
        """Such as "SCORE+2", for a byte of a variable after its first; or else ""."""
        steps = {name: (address & mask) - (self[name] & mask) for name in self.sizes if name in self}
        within = [name for name, step in steps.items() if 0 < step < self.sizes[name]]
        name = min(within, key=steps.__getitem__, default="")
        return name and f"{name}+{steps[name]}"

    def _mirrored(self, address: int, mask: int) -> list[str]:
        near = self._near.get(address % _SMALLEST_ROM, ())
        return [name for name in near if not (self[name] ^ address) & mask]

    @cached_property
    def _unplaced(self) -> frozenset[str]:
        return frozenset(self.unplaced)

    @cached_property
    def _near(self) -> dict[int, list[str]]:
        names = defaultdict(list)
        for name, address in self.items():
            names[address % _SMALLEST_ROM].append(name)
        return names

    @cached_property
    def _origins(self) -> set[tuple[int | None, int]]:
        return {(bank, self[name] // CARTRIDGE) for name, bank in self.banks.items()}


def read_symbols(path: PathLike, rom: Rom | None = None) -> Symbols:
    """The symbols in a file. Without the ROM, only the author's capitals tell constants from variables."""
    path = as_path(path)
    return _from_file(path, read_symbol_file(path, rom), rom)


def as_symbols(addresses: Mapping[str, int], rom: Rom | None) -> Symbols:
    """A plain table of names, such as a session of format 1 holds, with its constants and banks found."""
    if isinstance(addresses, Symbols):
        return addresses
    return _table([Symbol(name, value) for name, value in addresses.items() if name], rom, placed=True)


def symbols_beside(rom: Rom) -> Symbols:
    """Those of the best file beside the ROM. The faults of any that it was preferred to become notices.

    A listing is best if its bytes are the ROM's, and the last resort if a few of them differ.
    """
    rom = rom.original
    files, faults, paths = dict[Path, SymbolFile](), dict[Path, str](), _files_beside(rom)
    for path in paths:
        try:
            files[path] = read_symbol_file(path, rom)
        except WorkbenchError as error:
            faults[path] = str(error)
    if not files:
        return Symbols(came_with_rom=True, notices=tuple(faults.values()))
    best = min(files, key=lambda path: files[path].changed_lines > 0)
    faults |= {path: f"{_staleness(path, file)}, so it was not used." for path, file in files.items()}
    notices = [faults[path] for path in paths[: paths.index(best)]]
    found = _from_file(best, files[best], rom)
    others = {path: file for path, file in files.items() if path.parent == best.parent}
    return replace(found, came_with_rom=True, notices=(*notices, *found.notices, *_omissions(best, others)))


def _from_file(path: Path, file: SymbolFile, rom: Rom | None) -> Symbols:
    symbols = _table(file.symbols, rom)
    notices = [
        f"Left out the lines of {path.name!r} that are no symbols, such as line {n}."
        for n in file.unread_lines[:1]
    ]
    if file.changed_lines:
        notices.append(f"{_staleness(path, file)}, so its names may be out of date.")
    if unplaced := symbols.unplaced:
        notices.append(
            f"{path.name!r} does not tell the bank of {len(unplaced):,} of its labels, such as "
            f"{unplaced[0]}, so a breakpoint there stops in every bank. A listing (dasm -l) would tell."
        )
    return replace(symbols, file=path, notices=tuple(notices))


def _staleness(path: Path, file: SymbolFile) -> str:
    return f"The listing {path.name!r} differs from the ROM in {file.changed_lines:,} of its lines"


def _omissions(best: Path, files: dict[Path, SymbolFile]) -> list[str]:
    """Renaming changes no byte, and LIST OFF hides lines, so even a listing that fits may lack names."""
    words = files[best].words
    return [
        f"{path.name!r} has names that the listing {best.name!r} lacks, such as {each.name}. "
        "The listing was used, but may be partial or of another build."
        for path, file in files.items()
        for each in (file.symbols if words and not file.words else ())
        if each.name.isidentifier()
        and each.name not in words
        and (is_ram(each.value) or each.value & CARTRIDGE)
    ][:1]


def _files_beside(rom: Rom) -> list[Path]:
    files: list[Path] = []
    with suppress(OSError, WorkbenchError):
        if path := rom.path:
            for suffix in SUFFIXES:
                pattern = glob.escape(path.stem) + "".join(f"[{c}{c.upper()}]" for c in suffix)
                files += sorted(filter(Path.is_file, path.parent.glob(pattern)), reverse=True)
            if files and not (is_zip(data := read_file(path)) or md5_of(data) == rom.md5):
                files = []  # The ROM has been built again, and its symbols with it.
    return files + ([cartridge_file(rom.game.id, ".sym")] if rom.game.id in cartridge_ids() else [])


def _table(symbols: list[Symbol], rom: Rom | None, placed: bool = False) -> Symbols:
    symbols, by_name = with_roles(symbols, rom) if symbols else [], dict[str, Symbol]()
    for symbol in symbols if placed else _numbered(list(_with_locals_placed(symbols))):
        by_name.setdefault(symbol.name, symbol)
    addresses = {name: each for name, each in by_name.items() if each.is_address is not False}
    return Symbols(
        {name: each.value for name, each in addresses.items()},
        {name: each.value for name, each in by_name.items() if name not in addresses},
        {name: each.bank for name, each in addresses.items() if each.bank is not None},
        sizes={name: each.size for name, each in addresses.items() if each.size > 1},
        unplaced=tuple(name for name, each in addresses.items() if each.unplaced),
    )


def _numbered(symbols: list[Symbol]) -> list[Symbol]:
    """A listing's locals that share a name are counted, a macro's last: "Draw.loop", "Draw.loop.2"."""
    seen, names = Counter[str](), {}
    local = dict.fromkeys(each for each in symbols if each.subroutine is not None)
    for each in sorted(local, key=lambda each: (each.from_macro, each.bank or 0, each.value)):
        seen[each.name] += 1
        names[each] = each.name if seen[each.name] == 1 else f"{each.name}.{seen[each.name]}"
    return [replace(each, name=names.get(each, each.name)) for each in symbols]


def _with_locals_placed(symbols: list[Symbol]) -> Iterator[Symbol]:
    """A local label is called after its SUBROUTINE, or else the label above it in its bank: "Draw.loop"."""
    labels = [each for each in reversed(symbols) if each.value & CARTRIDGE and "." not in each.name]
    labels = sorted((each for each in labels if each.is_address is not False), key=lambda each: each.value)
    starts = [each.value for each in labels]
    for symbol in symbols:
        if symbol.name[0] == ".":
            above = (labels[index] for index in reversed(range(bisect_right(starts, symbol.value))))
            scope = symbol.subroutine or next(
                (each.name for each in above if symbol.bank in (None, each.bank)), ""
            )
            yield replace(symbol, name=scope + symbol.name)
        else:
            yield symbol
